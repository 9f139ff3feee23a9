#include "src/toolkit/hermitian.h"

#include "src/common/wide.h"

#include <math.h>
#include <string.h>

/* So many bins are taken at a time where a step needs room of its own. */
enum { STRETCH = 64 };

/* y -= a z, or with `sign` -1 y -= conj(a) z, for `count` bins of rows that have n_bins. */
static inline void subtract_product(float *restrict y, const float *a, const float *z, float sign,
                                    size_t n_bins, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        y[k] -= a[k] * z[k] - sign * a[n_bins + k] * z[n_bins + k];
        y[n_bins + k] -= a[k] * z[n_bins + k] + sign * a[n_bins + k] * z[k];
    }
}

static inline void scale_row(float *restrict y, const float *factors, size_t n_bins, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        y[k] *= factors[k];
        y[n_bins + k] *= factors[k];
    }
}

WIDE_VECTORS static void add(hermitian_shape shape, float *restrict pair, const float *vectors,
                             const float *weights)
{
    const size_t n_bins = shape.n_bins;
    for (const float *x = vectors; x < vectors + 2 * n_bins * shape.n_mics; x += 2 * n_bins)
        for (const float *y = vectors; y <= x; y += 2 * n_bins, pair += 2 * n_bins) {
#pragma omp simd
            for (size_t k = 0; k < n_bins; k++) {
                const float weight = weights ? weights[k] : 1;
                pair[k] += weight * (x[k] * y[k] + x[n_bins + k] * y[n_bins + k]);
                pair[n_bins + k] += weight * (x[n_bins + k] * y[k] - x[k] * y[n_bins + k]);
            }
        }
}

void hermitian_add(hermitian_shape shape, float *matrices, const float *x, const float *weights)
{
    add(shape, matrices, x, weights);
}

WIDE_VECTORS static void factorise(hermitian_shape shape, float *matrices, size_t count,
                                   float loading, float least)
{
    float loads[STRETCH];
    for (size_t k = 0; k < count; k++)
        loads[k] = least;
    for (size_t m = 0; m < shape.n_mics; m++)
        for (size_t k = 0; k < count; k++)
            loads[k] +=
                loading / (float)shape.n_mics * matrices[hermitian_find_pair(shape, m, m) + k];
    for (size_t m = 0; m < shape.n_mics; m++)
        for (size_t n = 0; n <= m; n++) {
            float *pair = matrices + hermitian_find_pair(shape, m, n);
            for (size_t i = 0; i < n; i++)
                subtract_product(pair, matrices + hermitian_find_pair(shape, n, i),
                                 matrices + hermitian_find_pair(shape, m, i), -1, shape.n_bins,
                                 count);
            if (n < m)
                scale_row(pair, matrices + hermitian_find_pair(shape, n, n), shape.n_bins, count);
            for (size_t k = 0; n == m && k < count; k++) {
                const float loaded = pair[k] + loads[k];
                pair[k] = 1 / sqrtf(loaded > loads[k] ? loaded : loads[k]);
            }
        }
}

void hermitian_factorise(hermitian_shape shape, float *matrices, float loading, float least)
{
    for (size_t first = 0; first < shape.n_bins; first += STRETCH)
        factorise(shape, matrices + first,
                  shape.n_bins - first < STRETCH ? shape.n_bins - first : STRETCH, loading, least);
}

WIDE_VECTORS static void whiten(hermitian_shape shape, const float *pair, float *x,
                                float *restrict forms)
{
    const size_t n_bins = shape.n_bins;
    memset(forms, 0, n_bins * sizeof *forms);
    for (float *y = x; y < x + 2 * n_bins * shape.n_mics; y += 2 * n_bins, pair += 2 * n_bins) {
        for (const float *z = x; z < y; z += 2 * n_bins, pair += 2 * n_bins)
            subtract_product(y, pair, z, 1, n_bins, n_bins);
        scale_row(y, pair, n_bins, n_bins);
        for (size_t k = 0; k < n_bins; k++)
            forms[k] += y[k] * y[k] + y[n_bins + k] * y[n_bins + k];
    }
}

void hermitian_whiten(hermitian_shape shape, const float *factors, float *x, float *forms)
{
    whiten(shape, factors, x, forms);
}

void hermitian_finish_solving(hermitian_shape shape, const float *factors, float *x)
{
    const size_t n_bins = shape.n_bins;
    for (size_t n = shape.n_mics; n-- > 0;) {
        float *y = x + 2 * n * n_bins;
        for (size_t m = n + 1; m < shape.n_mics; m++)
            subtract_product(y, factors + hermitian_find_pair(shape, m, n), x + 2 * m * n_bins, -1,
                             n_bins, n_bins);
        scale_row(y, factors + hermitian_find_pair(shape, n, n), n_bins, n_bins);
    }
}
