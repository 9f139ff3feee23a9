/* The inverse of a loaded matrix as a sum of u u^H, by Cholesky's method in float64:
 * A + load I = L L^H, and each u is the conjugate of a row of sqrt(load) / L.
 * Work:  real and imaginary parts lie in matrices of their own, so that rows are plain vectors
 * Limit: the cache */
#ifndef BEAMCAM_CPU_VECTOR_FACTOR_H
#define BEAMCAM_CPU_VECTOR_FACTOR_H

#include "kernels/cpu/vector/lanes.h"

/* Returns whether the loaded matrix is positive. */
static bool find_cholesky(const float *matrix, size_t n, double load, double *re, double *im)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            const double *a = re + i * n, *b = im + i * n, *c = re + j * n, *d = im + j * n;
            double ac = 0, bd = 0, bc = 0, ad = 0;
#pragma omp simd reduction(+ : ac, bd, bc, ad)
            for (size_t k = 0; k < j; k++) {
                ac += a[k] * c[k], bd += b[k] * d[k];
                bc += b[k] * c[k], ad += a[k] * d[k];
            }
            const double rest = matrix[2 * (i * n + j)] - ac - bd;
            if (j == i && !(rest + load > 0))
                return false;
            re[i * n + j] = j < i ? rest / c[j] : sqrt(rest + load);
            im[i * n + j] = j < i ? (matrix[2 * (i * n + j) + 1] - bc + ad) / c[j] : 0;
        }
    return true;
}

/* In place: each row of the inverse follows from those before it. `row` has room for 2 n. */
static void invert_triangle(size_t n, double *re, double *im, double *row)
{
    double *restrict row_re = row, *restrict row_im = row + n;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++)
            row_re[j] = j == i, row_im[j] = 0;
        for (size_t k = 0; k < i; k++) {
            const double a = re[i * n + k], b = im[i * n + k], *c = re + k * n, *d = im + k * n;
#pragma omp simd
            for (size_t j = 0; j <= k; j++) {
                row_re[j] -= a * c[j] - b * d[j];
                row_im[j] -= a * d[j] + b * c[j];
            }
        }
        const double scale = 1 / re[i * n + i];
        for (size_t j = 0; j <= i; j++)
            re[i * n + j] = scale * row_re[j], im[i * n + j] = scale * row_im[j];
    }
}

static bool factor_inverse(const float *matrix, int n_mics, double load, double *room, double *row,
                           float *vectors)
{
    const size_t n = n_mics;
    double *re = room, *im = room + n * n;
    if (!find_cholesky(matrix, n, load, re, im))
        return false;
    invert_triangle(n, re, im, row);
    const double root = sqrt(load);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++, vectors += 2) {
            vectors[0] = j <= i ? (float)(root * re[i * n + j]) : 0;
            vectors[1] = j <= i ? (float)(-root * im[i * n + j]) : 0;
        }
    return true;
}

#endif
