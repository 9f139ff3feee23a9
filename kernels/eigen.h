/* Hermitian eigenvalue problems on the host, through LAPACK. Each thread has a room of its own. */
#ifndef BEAMCAM_EIGEN_H
#define BEAMCAM_EIGEN_H

#include "kernels/host.h"
#include "kernels/method_ops.h"

typedef struct {
    double complex *columns; /* in: the lower triangle, column by column; out: the vectors */
    double *values;          /* ascending */
    double complex *work;
    double *real_work;
    int *whole_work;
} eigen_room;

struct eigen_plan {
    device *dev;
    int n_mics, n_rooms;
    eigen_room rooms[];
};

eigen_plan *eigen_create(device *dev, matrix_stack shape);
void eigen_destroy(eigen_plan *plan);

/* There are as many rooms as threads, or as bins if those are fewer. */
static inline const eigen_room *eigen_find_room(const eigen_plan *plan, int n_bins, int bin,
                                                int thread)
{
    return &plan->rooms[n_bins <= plan->n_rooms ? bin : thread];
}

/* Fails for a matrix that is not finite. */
bool eigen_solve(const eigen_plan *plan, const eigen_room *room);

/* Call it before threads solve matrices, and with false afterwards. */
void eigen_hold_threads(bool holds);

#endif
