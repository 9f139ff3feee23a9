/* The fields w^H X of a few blocks: steered at a small lattice, interpolated, and then squared.
 * Work:  to steer, a lane is a point. To interpolate, a lane is a column of the plan, and a field's
 *        real and imaginary parts go through two matrix products each
 * Limit: fused multiply-adds */
#ifndef BEAMCAM_CPU_VECTOR_FIELDS_H
#define BEAMCAM_CPU_VECTOR_FIELDS_H

#include "kernels/cpu/vector/steer.h"

/* A large array's weights do not fit the first-level cache, so each load serves several blocks. */
enum { BLOCKS_AT_ONCE = LANES == 16 ? 4 : 2 };

/* With `turns` it also does step_group's usual work, whose loads then hide behind the products. */
static inline __attribute__((always_inline)) void
find_beams(const float *x, size_t n_mics, const group *g, bool turns,
           vec beams[BLOCKS_AT_ONCE][2][GROUP_VECS])
{
    vec *re = (vec *)g->re, *im = (vec *)g->im;
    const vec *turn_re = (const vec *)g->turn_re, *turn_im = (const vec *)g->turn_im;
    vec sums[BLOCKS_AT_ONCE][2][GROUP_VECS] = {{{{0}}}};
    for (size_t m = 0; m < n_mics; m++, x += 2)
        for (size_t v = 0, at = m * GROUP_VECS; v < GROUP_VECS; v++, at++) {
            vec a = re[at], b = im[at];
            if (turns) {
                const vec turned = a * turn_re[at] - b * turn_im[at];
                im[at] = b = a * turn_im[at] + b * turn_re[at];
                re[at] = a = turned;
            }
            for (size_t block = 0; block < BLOCKS_AT_ONCE; block++) {
                const float *own = x + 2 * block * n_mics;
                sums[block][0][v] = sums[block][0][v] + own[0] * a + own[1] * b;
                sums[block][1][v] = sums[block][1][v] + own[1] * a - own[0] * b;
            }
        }
    for (int b = 0; b < BLOCKS_AT_ONCE; b++)
        for (int v = 0; v < GROUP_VECS; v++)
            beams[b][0][v] = sums[b][0][v], beams[b][1][v] = sums[b][1][v];
}

static void steer_fields(const steer_job *job, int first_point, float *scratch)
{
    const int n_mics = job->spec->n_mics, count = points_in_group(job, first_point);
    const float *x = job->spectra;
    float *restrict out = job->out + first_point, roots[GROUP_POINTS];
    group g;
    start_group(job, first_point, scratch, &g);
    for (int p = 0; p < GROUP_POINTS; p++)
        roots[p] = sqrtf(g.gain[p]);
    for (int i = 0; i < job->bins.count; i++) {
        const bool turns = i % FRESH_BINS > 0 && job->n_blocks >= BLOCKS_AT_ONCE;
        if (!turns)
            step_group(job, i, false, &g);
        for (int n_left = job->n_blocks, n_taken; n_left > 0; n_left -= n_taken) {
            vec beams[BLOCKS_AT_ONCE][2][GROUP_VECS];
            n_taken = n_left >= BLOCKS_AT_ONCE ? BLOCKS_AT_ONCE : 1;
            if (turns && n_left == job->n_blocks)
                find_beams(x, n_mics, &g, true, beams);
            else if (n_taken > 1)
                find_beams(x, n_mics, &g, false, beams);
            else
                find_beam(x, n_mics, &g, beams[0]);
            x += (size_t)2 * n_mics * n_taken;
            for (int part = 0; part < 2 * n_taken; part++, out += job->n_points)
                for (int p = 0; p < count; p++)
                    out[p] = roots[p] * ((const float *)beams[part / 2][part % 2])[p];
        }
    }
}

/* tile = left [FIELD_ROWS][n_inner] * the first FIELD_VECS vectors of right [n_inner][width] */
static inline void multiply_tile(const float *left, size_t n_inner, const float *right,
                                 size_t width, vec tile[FIELD_ROWS][FIELD_VECS])
{
    for (int r = 0; r < FIELD_ROWS; r++)
        for (int v = 0; v < FIELD_VECS; v++)
            tile[r][v] = (vec){0};
    for (size_t i = 0; i < n_inner; i++, right += width)
        for (size_t r = 0; r < FIELD_ROWS; r++)
            for (int v = 0; v < FIELD_VECS; v++)
                tile[r][v] += left[r * n_inner + i] * ((const vec *)right)[v];
}

static void add_field(const field_weights *weights, const float *field, float *room, float *sums)
{
    const size_t n_cols = weights->n_cols, n_rows = weights->n_rows, width = weights->width;
    for (size_t col = 0; col < width; col += (size_t)FIELD_VECS * LANES) {
        vec tile[FIELD_ROWS][FIELD_VECS];
        for (size_t row = 0; row < n_rows; row += FIELD_ROWS) {
            multiply_tile(field + row * n_cols, n_cols, weights->col_weights + col, width, tile);
            for (size_t r = 0; r < FIELD_ROWS; r++)
                for (int v = 0; v < FIELD_VECS; v++)
                    ((vec *)room)[(row + r) * FIELD_VECS + v] = tile[r][v];
        }
        for (size_t row = 0; row < (size_t)weights->height; row += FIELD_ROWS) {
            multiply_tile(weights->row_weights + row * n_rows, n_rows, room,
                          (size_t)FIELD_VECS * LANES, tile);
            for (size_t r = 0; r < FIELD_ROWS; r++)
                for (int v = 0; v < FIELD_VECS; v++)
                    ((vec *)(sums + (row + r) * width + col))[v] += tile[r][v] * tile[r][v];
        }
    }
}

#endif
