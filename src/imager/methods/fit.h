/* Covariance matrix fitting in one bin, in float64: the x >= 0 that make |C - sum of x_s a_s a_s^H|
 * least, among the points that it has been offered. It is Lawson and Hanson's active set, with a
 * Cholesky factor that follows each change. docs/methods.md has the formulas. */
#ifndef BEAMCAM_FIT_H
#define BEAMCAM_FIT_H

#include <stdbool.h>

enum { FIT_MAX_SOURCES = 1024, FIT_MAX_OFFERS = 96 };

typedef struct fit fit;

/* Returns NULL for want of memory. */
fit *fit_create(int n_mics, int max_sources, bool removes_diagonal);
void fit_destroy(fit *f);

/* Takes the lower triangle of a complex matrix, and forgets all points. */
void fit_start(fit *f, const float *matrix);

/* Up to FIT_MAX_OFFERS between two calls of fit_improve. `transfer` is the point's a, complex. */
void fit_offer(fit *f, int point, const double *transfer);

typedef enum {
    FIT_IMPROVED,
    FIT_DONE, /* no point that was offered would improve it */
    FIT_FULL  /* one would, but it has max_sources */
} fit_outcome;

/* Afterwards it keeps only the points with x > 0, which are its sources. */
fit_outcome fit_improve(fit *f);

/* The lower triangle of C less the sources' matrices. */
void fit_find_residual(const fit *f, float *matrix);

/* The power that its sources would give the microphones, over what those heard; 0 with no diagonal.
 */
double fit_find_excess(const fit *f);

int fit_count_sources(const fit *f);
/* Returns a source's x. */
double fit_read_source(const fit *f, int index, int *point);

#endif
