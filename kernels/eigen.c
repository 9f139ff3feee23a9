#include "kernels/eigen.h"

#include <lapacke.h>

#include <pthread.h>
#include <stdlib.h>

/* Where OpenBLAS provides LAPACK, its own threads would fight ours, and change the last bits. */
extern int openblas_get_parallel(void) __attribute__((weak));
extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int count) __attribute__((weak));
enum { OPENBLAS_WITH_OWN_THREADS = 1 };
/* Its OpenMP build has a count for each calling thread. */
extern int omp_get_max_threads(void) __attribute__((weak));
extern void omp_set_num_threads(int count) __attribute__((weak));

/* Its count of threads belongs to the whole process, so the last imager to finish puts it back. */
static struct {
    pthread_mutex_t lock;
    int n_users, n_threads;
} blas = {PTHREAD_MUTEX_INITIALIZER};

void eigen_hold_threads(bool holds)
{
    if (!openblas_get_parallel || openblas_get_parallel() != OPENBLAS_WITH_OWN_THREADS)
        return;
    pthread_mutex_lock(&blas.lock);
    if (holds && blas.n_users++ == 0) {
        blas.n_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    } else if (!holds && --blas.n_users == 0) {
        openblas_set_num_threads(blas.n_threads);
    }
    pthread_mutex_unlock(&blas.lock);
}

/* These are the sizes that zheevd's manual asks for, and room for its blocked code. */
static int count_work(int n)
{
    return n * n + 66 * n;
}
static int count_real_work(int n)
{
    return 2 * n * n + 5 * n + 1;
}
static int count_whole_work(int n)
{
    return 5 * n + 3;
}

eigen_plan *eigen_create(device *dev, matrix_stack shape)
{
    const int n = shape.n_mics, n_threads = threads_count(dev->threads);
    const int n_rooms = n_threads < shape.n_bins ? n_threads : shape.n_bins;
    eigen_plan *plan = host_alloc(dev, sizeof *plan + n_rooms * sizeof *plan->rooms);
    if (!plan)
        return NULL;
    plan->dev = dev, plan->n_mics = n, plan->n_rooms = n_rooms;
    for (eigen_room *room = plan->rooms; room < plan->rooms + n_rooms; room++)
        *room = (eigen_room){host_alloc(dev, sizeof *room->columns * n * n),
                             host_alloc(dev, sizeof *room->values * n),
                             host_alloc(dev, sizeof *room->work * count_work(n)),
                             host_alloc(dev, sizeof *room->real_work * count_real_work(n)),
                             host_alloc(dev, sizeof *room->whole_work * count_whole_work(n))};
    if (!dev->failure)
        return plan;
    eigen_destroy(plan);
    return NULL;
}

void eigen_destroy(eigen_plan *plan)
{
    for (int i = 0; plan && i < plan->n_rooms; i++) {
        const eigen_room *room = &plan->rooms[i];
        free(room->columns);
        free(room->values);
        free(room->work);
        free(room->real_work);
        free(room->whole_work);
    }
    free(plan);
}

bool eigen_solve(const eigen_plan *plan, const eigen_room *room)
{
    const int n = plan->n_mics;
    /* LAPACK ends the whole program on some of what such a matrix leads to. */
    for (int col = 0; col < n; col++)
        for (int row = col; row < n; row++)
            if (!isfinite(creal(room->columns[col * n + row]) +
                          cimag(room->columns[col * n + row])))
                return false;
    const int n_before = omp_get_max_threads ? omp_get_max_threads() : 1;
    if (n_before > 1)
        omp_set_num_threads(1);
    const int status = LAPACKE_zheevd_work(
        LAPACK_COL_MAJOR, 'V', 'L', n, room->columns, n, room->values, room->work, count_work(n),
        room->real_work, count_real_work(n), room->whole_work, count_whole_work(n));
    if (n_before > 1)
        omp_set_num_threads(n_before);
    return status == 0;
}
