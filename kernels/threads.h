/* A pool of threads that sleep while there is no work. The caller works too, and waits only for
 * items that another thread has begun. So a busy machine slows it no more than it must, and a
 * forked child, which has none of the threads, does all the work itself. */
#ifndef BEAMCAM_THREADS_H
#define BEAMCAM_THREADS_H

typedef struct thread_pool thread_pool;

/* `thread` counts from 0, which is the caller. */
typedef void thread_work(void *context, int item, int thread);

/* What OMP_NUM_THREADS says, or else one for each core that this process may use. */
int threads_default_count(void);

/* It has fewer threads where the system refuses more. Returns NULL only for want of memory. */
thread_pool *threads_create(int n_threads);
void threads_destroy(thread_pool *pool);

/* For these two, a NULL pool is the caller alone. One thread at a time may use a pool. */
int threads_count(const thread_pool *pool);
void threads_run(thread_pool *pool, int n_items, thread_work *work, void *context);

/* The same in two steps, between which the caller may do other work. If it forks meanwhile, the
 * child does every item again. */
void threads_start(thread_pool *pool, int n_items, thread_work *work, void *context);
void threads_finish(thread_pool *pool);

#endif
