#include "kernels/threads.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* More than so many for each core only take memory. */
enum { MOST_A_CORE = 8, STACK_BYTES = 1 << 21, SPINS_A_LOOK = 16, CLOSING = -1 };
/* The operations of one frame follow each other sooner than a sleeping thread would wake. */
static const double spin_s = 30e-6;

/* A count that threads can wait on. */
typedef struct {
    atomic_int value, n_sleepers;
} counter;

typedef struct {
    thread_pool *pool;
    pthread_t thread;
} worker;

struct thread_pool {
    counter n_unclaimed, n_unfinished;
    /* These three may be read only while holding an item. */
    thread_work *work;
    void *context;
    int n_items;
    pid_t process;
    int n_threads;
    worker workers[]; /* the first stands for the caller */
};

static double read_clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Leaves the core to a thread that shares it. */
static void relax(void)
{
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("yield");
#endif
}

/* It may return early. */
static void await_change(counter *count, int value)
{
    const double end_s = read_clock_s() + spin_s;
    while (read_clock_s() < end_s)
        for (int i = 0; i < SPINS_A_LOOK; i++) {
            if (count->value != value)
                return;
            relax();
        }
    count->n_sleepers++;
    syscall(SYS_futex, &count->value, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
    count->n_sleepers--;
}

static void wake(counter *count, int n_threads)
{
    if (count->n_sleepers > 0)
        syscall(SYS_futex, &count->value, FUTEX_WAKE_PRIVATE, n_threads, NULL, NULL, 0);
}

static void take_items(thread_pool *pool, int thread)
{
    int n_left = pool->n_unclaimed.value;
    while (n_left > 0) {
        if (!atomic_compare_exchange_weak(&pool->n_unclaimed.value, &n_left, n_left - 1))
            continue;
        pool->work(pool->context, pool->n_items - n_left, thread);
        if (--pool->n_unfinished.value == 0)
            wake(&pool->n_unfinished, 1);
        n_left = pool->n_unclaimed.value;
    }
}

static void *serve(void *argument)
{
    const worker *self = argument;
    thread_pool *pool = self->pool;
    while (pool->n_unclaimed.value != CLOSING) {
        take_items(pool, (int)(self - pool->workers));
        await_change(&pool->n_unclaimed, 0);
    }
    return NULL;
}

static int count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int threads_default_count(void)
{
    const char *wish = getenv("OMP_NUM_THREADS");
    const long count = wish ? strtol(wish, NULL, 10) : 0;
    return count > 0 && count <= INT_MAX ? (int)count : count_cores();
}

/* The host's signals are left to its own threads. */
static void start_workers(thread_pool *pool, int n_threads)
{
    pthread_attr_t attributes;
    sigset_t all, before;
    if (pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; pool->n_threads < n_threads; pool->n_threads++) {
        worker *next = &pool->workers[pool->n_threads];
        next->pool = pool;
        if (pthread_create(&next->thread, &attributes, serve, next) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

thread_pool *threads_create(int n_threads)
{
    const int most = MOST_A_CORE * count_cores();
    n_threads = n_threads < most ? n_threads : most;
    thread_pool *pool = calloc(1, sizeof *pool + n_threads * sizeof *pool->workers);
    if (!pool)
        return NULL;
    pool->process = getpid();
    pool->n_threads = 1;
    start_workers(pool, n_threads);
    return pool;
}

void threads_destroy(thread_pool *pool)
{
    if (pool && pool->process == getpid()) {
        pool->n_unclaimed.value = CLOSING;
        wake(&pool->n_unclaimed, INT_MAX);
        for (int i = 1; i < pool->n_threads; i++)
            pthread_join(pool->workers[i].thread, NULL);
    }
    free(pool);
}

int threads_count(const thread_pool *pool)
{
    return pool ? pool->n_threads : 1;
}

/* The first `n_kept` items are not offered. */
static void offer(thread_pool *pool, int n_items, int n_kept, thread_work *work, void *context)
{
    pool->work = work;
    pool->context = context;
    pool->n_items = n_items;
    pool->n_unfinished.value = n_items - n_kept;
    pool->n_unclaimed.value = n_items - n_kept;
    wake(&pool->n_unclaimed, n_items - n_kept);
}

void threads_start(thread_pool *pool, int n_items, thread_work *work, void *context)
{
    offer(pool, n_items, 0, work, context);
}

static void finish_items(thread_pool *pool)
{
    take_items(pool, 0);
    for (int n_left; (n_left = pool->n_unfinished.value) > 0;)
        await_change(&pool->n_unfinished, n_left);
}

void threads_finish(thread_pool *pool)
{
    /* A fork has left behind the threads that held some items. */
    if (pool->n_unfinished.value > 0 && pool->process != getpid()) {
        for (int item = 0; item < pool->n_items; item++)
            pool->work(pool->context, item, 0);
        pool->n_unclaimed.value = pool->n_unfinished.value = 0;
    }
    finish_items(pool);
}

void threads_run(thread_pool *pool, int n_items, thread_work *work, void *context)
{
    if (threads_count(pool) > 1 && n_items > 1) {
        offer(pool, n_items, 1, work, context);
        work(context, 0, 0);
        finish_items(pool);
        return;
    }
    for (int item = 0; item < n_items; item++)
        work(context, item, 0);
}
