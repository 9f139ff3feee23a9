/* One bin's cross-spectral matrix: C_mn = keep * C_mn + sum over blocks of X_m conj(X_n), n <= m.
 * Work:  a strip of columns is copied out as conj(X) and i conj(X); rows then need only products
 *        of a real number and a vector
 * Limit: fused multiply-adds */
#ifndef BEAMCAM_CPU_VECTOR_ACCUMULATE_H
#define BEAMCAM_CPU_VECTOR_ACCUMULATE_H

#include "kernels/cpu/vector/lanes.h"

/* A strip is two vectors: LANES complex numbers. */
typedef struct {
    vec times_re[2], times_im[2];
} strip;

static void load_strip(const float *x, int n_cols, strip *to)
{
    float *times_re = (float *)to->times_re, *times_im = (float *)to->times_im;
    if (n_cols < LANES)
        *to = (strip){{{0}}, {{0}}};
    for (int i = 0; i < 2 * n_cols; i += 2) {
        times_re[i] = x[i], times_re[i + 1] = -x[i + 1];
        times_im[i] = x[i + 1], times_im[i + 1] = x[i];
    }
}

static void accumulate(const float *spectra, int n_blocks, int n_mics, float keep, float *matrix)
{
    const size_t row_size = (size_t)2 * n_mics;
    strip strips[BACKEND_MAX_BLOCKS];
    for (int n = 0; n < n_mics; n += LANES) {
        for (int b = 0; b < n_blocks; b++)
            load_strip(spectra + b * row_size + (size_t)2 * n, smaller(LANES, n_mics - n),
                       &strips[b]);
        for (int m = n; m < n_mics; m += VECTOR_ROWS) {
            vec sum[VECTOR_ROWS][2] = {{{0}}};
            for (int b = 0; b < n_blocks; b++)
                for (int r = 0; r < VECTOR_ROWS; r++) {
                    const float *x =
                        spectra + b * row_size + (size_t)2 * smaller(m + r, n_mics - 1);
                    for (int v = 0; v < 2; v++)
                        sum[r][v] =
                            sum[r][v] + x[0] * strips[b].times_re[v] + x[1] * strips[b].times_im[v];
                }
            for (int r = 0; r < smaller(VECTOR_ROWS, n_mics - m); r++) {
                float *row = matrix + (m + r) * row_size + (size_t)2 * n;
                for (int i = 0; i < 2 * smaller(LANES, m + r - n + 1); i++)
                    row[i] = keep * row[i] + ((const float *)sum[r])[i];
            }
        }
    }
}

#endif
