/* One bin's cross-spectral matrix: C_mn = keep * C_mn + sum over blocks of X_m conj(X_n), n <= m.
 * Work:  a strip of columns is copied out as conj(X) and i conj(X); rows then need only products
 *        of a real number and a vector
 * Limit: fused multiply-adds */
#ifndef BEAMCAM_CPU_VECTOR_ACCUMULATE_H
#define BEAMCAM_CPU_VECTOR_ACCUMULATE_H

#include "kernels/cpu/vector/lanes.h"

#include <string.h>

/* A strip is two vectors: LANES complex numbers. */
typedef struct {
    vec times_re[2], times_im[2];
} strip;

/* So many strips are held at once, so that the matrix is gone through along its rows. */
enum { PANEL_STRIPS = 32 / LANES };

static inline void load_strip(const float *x, int n_cols, strip *to)
{
    float padded[2 * LANES];
    if (n_cols < LANES)
        x = memcpy(memset(padded, 0, sizeof padded), x, n_cols * sizeof(float[2]));
    for (int v = 0; v < 2; v++) {
        const vec pairs = ((const vec *)x)[v];
        to->times_re[v] = pairs * repeat_pair((const float[]){1, -1});
        to->times_im[v] = SHUFFLE(pairs, pairs, 1, 0, 3, 2);
    }
}

/* What lies past the diagonal is written back as it was. */
static inline void store_strip(const vec sums[2], int n_cols, float keep, float *row)
{
    whole_vec lanes;
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = lane;
    for (int v = 0; v < 2; v++) {
        const vec old = ((vec *)row)[v];
        vec sum = sums[v];
        if (keep != 0)
            sum += keep * old;
        const whole_vec is_inside = lanes + v * LANES < 2 * n_cols;
        ((whole_vec *)row)[v] = ((whole_vec)sum & is_inside) | ((whole_vec)old & ~is_inside);
    }
}

/* VECTOR_ROWS rows from m on, of one strip. */
static inline void add_rows_of_strip(const float *spectra, const strip *strips, int n_blocks,
                                     int n_mics, int m, int n, float keep, float *matrix)
{
    const size_t row_size = (size_t)2 * n_mics;
    vec sums[VECTOR_ROWS][2] = {{{0}}};
    for (int b = 0; b < n_blocks; b++)
        for (int r = 0; r < VECTOR_ROWS; r++) {
            const float *x = spectra + b * row_size + (size_t)2 * smaller(m + r, n_mics - 1);
            for (int v = 0; v < 2; v++)
                sums[r][v] =
                    sums[r][v] + x[0] * strips[b].times_re[v] + x[1] * strips[b].times_im[v];
        }
    for (int r = 0; r < VECTOR_ROWS; r++) {
        float *row = matrix + (m + r) * row_size + (size_t)2 * n;
        const vec of_row[2] = {sums[r][0], sums[r][1]};
        if (m + r < n_mics && n + LANES <= n_mics)
            store_strip(sums[r], m + r - n + 1, keep, row);
        else if (m + r < n_mics)
            for (int i = 0; i < 2 * (m + r - n + 1); i++)
                row[i] = (keep == 0 ? 0 : keep * row[i]) + ((const float *)of_row)[i];
    }
}

static void accumulate(const float *spectra, int n_blocks, int n_mics, float keep, float *matrix)
{
    strip strips[PANEL_STRIPS][BACKEND_MAX_BLOCKS];
    for (int first = 0; first < n_mics; first += PANEL_STRIPS * LANES) {
        const int end = smaller(first + PANEL_STRIPS * LANES, n_mics);
        for (int n = first; n < end; n += LANES)
            for (size_t b = 0; b < (size_t)n_blocks; b++)
                load_strip(spectra + 2 * (b * n_mics + n), smaller(LANES, n_mics - n),
                           &strips[(n - first) / LANES][b]);
        for (int m = first; m < n_mics; m += VECTOR_ROWS)
            for (int n = first; n < end && n <= m; n += LANES)
                add_rows_of_strip(spectra, strips[(n - first) / LANES], n_blocks, n_mics, m, n,
                                  keep, matrix);
    }
}

#endif
