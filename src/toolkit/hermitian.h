/* Small Hermitian matrices, one for each of a row of bins.
 *
 * Bins come last in every array, so that the loops over them are vectors. A complex row is all its
 * real parts and then all its imaginary ones. A vector has a row for each microphone, and a matrix
 * one for each pair of the lower triangle, row by row. */
#ifndef BEAMCAM_HERMITIAN_H
#define BEAMCAM_HERMITIAN_H

#include <stddef.h>

typedef struct {
    size_t n_mics, n_bins;
} hermitian_shape;

static inline size_t hermitian_count_values(hermitian_shape shape)
{
    return shape.n_bins * shape.n_mics * (shape.n_mics + 1);
}

/* Where the row of the pair (m, n) begins; n <= m. */
static inline size_t hermitian_find_pair(hermitian_shape shape, size_t m, size_t n)
{
    return (m * (m + 1) + 2 * n) * shape.n_bins;
}

/* C += w x x^H. NULL weights count as 1. */
void hermitian_add(hermitian_shape shape, float *matrices, const float *x, const float *weights);

/* Adds `loading` times the diagonal's mean, and `least`, to the diagonal. Then replaces each matrix
 * by Cholesky's factor L, with its diagonal inverted. */
void hermitian_factorise(hermitian_shape shape, float *matrices, float loading, float least);

/* The first replaces x by L^-1 x, and gives x^H C^-1 x of each bin. The second goes on from there
 * to C^-1 x. */
void hermitian_whiten(hermitian_shape shape, const float *factors, float *x, float *forms);
void hermitian_finish_solving(hermitian_shape shape, const float *factors, float *x);

#endif
