#include "kernels/threads.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* More than so many for each core only take memory. */
enum { MOST_A_CORE = 8, MAX_THREADS = 1024 };

/* OpenMP 5's omp_pause_resource_all, which gcc has from release 9. */
extern int release_threads(int kind) __asm__("omp_pause_resource_all") __attribute__((weak));
enum { PAUSE_SOFT = 1 };

/* Threads belong to the process, and so do these. */
static atomic_int n_proven = 1;
static atomic_bool has_lost_threads;

/* OpenMP starts them again when it next needs them, in both processes. */
static void before_fork(void)
{
    if (release_threads)
        release_threads(PAUSE_SOFT);
}

static void in_child(void)
{
    has_lost_threads = !release_threads;
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, NULL, in_child);
}

static void *pass_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* Starts threads beside this one, so that all exist at once. Returns how many there were in all. */
static int try_threads(int n_wanted)
{
    pthread_t threads[MAX_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int count = 1;
    pthread_mutex_lock(&gate);
    while (count < n_wanted && pthread_create(&threads[count], NULL, pass_gate, &gate) == 0)
        count++;
    pthread_mutex_unlock(&gate);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return count;
}

/* Where a limit stops them, a quarter are taken, which leaves memory for the work. */
int threads_count(int n_wanted)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (has_lost_threads)
        return 1;
    const int most = MOST_A_CORE * omp_get_num_procs();
    int count = n_wanted > 0 ? n_wanted : omp_get_max_threads();
    count = count < most ? count : most;
    count = count < MAX_THREADS ? count : MAX_THREADS;
    if (count <= n_proven)
        return count;
    const int n_started = try_threads(count);
    if (n_started < count)
        return 1 + n_started / 4;
    n_proven = count;
    return count;
}
