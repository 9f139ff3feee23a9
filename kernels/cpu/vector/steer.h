/* Steering, for one group of points, a point in each lane.
 *
 * With w = a + ib, s = a + b and A = R + iI:   w^H A w = s^T R s - 2 a^T (R + I) b.
 * R is symmetric, so that is three real products for each pair of microphones, where the complex
 * triangle takes four.
 * In:    packed matrices (vector.h), or spectra [n_bins][n_blocks][n_mics]
 * Work:  w goes from bin to bin by one complex product, and is made afresh every FRESH_BINS bins
 * Limit: fused multiply-adds */
#ifndef BEAMCAM_CPU_VECTOR_STEER_H
#define BEAMCAM_CPU_VECTOR_STEER_H

#include "kernels/cpu/vector/paths.h"

#include <string.h>

/* Each turn adds up to 6e-8 to the error of w. */
enum { FRESH_BINS = 32 };

/* Each array is [n_padded_mics][GROUP_POINTS]. The padding microphones stay 0. */
typedef struct {
    float *re, *im, *both; /* a, b and s, before the norm */
    float *turn_re, *turn_im;
    float *taper;
    uint32_t *phase; /* at bin 1, in 2^-32 turns */
    int n_values;    /* of real microphones in each array */
    float gain[GROUP_POINTS];
} group;

/* re + i im = exp(2 pi i * phase * bin / 2^32), by Taylor series about the nearest quarter turn. */
static void make_phasors(const uint32_t *restrict phase, uint32_t bin, int count,
                         float *restrict re, float *restrict im)
{
    for (int i = 0; i < count; i++) {
        const uint32_t whole = phase[i] * bin;
        const uint32_t quarter = (whole + (1U << 29)) >> 30;
        const float x = (float)(int32_t)(whole - (quarter << 30)) * (float)(2 * M_PI / 0x1p32);
        const float y = x * x;
        const float sine =
            x + x * y * (-1.F / 6 + y * (1.F / 120 + y * (-1.F / 5040 + y * (1.F / 362880))));
        const float cosine =
            1 + y * (-.5F + y * (1.F / 24 + y * (-1.F / 720 + y * (1.F / 40320 - y / 3628800))));
        const float along = quarter & 1 ? -sine : cosine, across = quarter & 1 ? cosine : sine;
        re[i] = quarter & 2 ? -along : along;
        im[i] = quarter & 2 ? -across : across;
    }
}

static inline uint32_t find_phase(double turns)
{
    const union {
        double turns;
        uint64_t bits;
    } shifted = {turns + PATH_TURN_SHIFTER};
    return (uint32_t)shifted.bits;
}

static void trace_paths(const steer_job *job, int first_point, group *g)
{
    const steer_spec *spec = job->spec;
    const steering_form form = spec->form;
    const double turns_per_m = bin_run_turns_per_m(job->bins, spec->turns_per_m);
    double x[GROUP_POINTS], y[GROUP_POINTS], z[GROUP_POINTS], drift[GROUP_POINTS];
    double origin_m[GROUP_POINTS], taper_sum[GROUP_POINTS] = {0};
    int points[GROUP_POINTS];
    place at[GROUP_POINTS];
    for (int i = 0; i < GROUP_POINTS; i++) {
        const int point = points[i] = smaller(first_point + i, job->n_points - 1);
        at[i] = path_focus(&job->air, spec->cols[point % spec->n_cols],
                           spec->rows[point / spec->n_cols]);
        x[i] = at[i].x, y[i] = at[i].y, z[i] = at[i].z, drift[i] = at[i].drift;
        origin_m[i] = path_to_origin_m(at[i]);
    }
    bend_paths(&job->bend, (place_run){at, 1}, (place_run){&(place){0}}, GROUP_POINTS, origin_m);
    for (int m = 0; m < spec->n_mics; m++) {
        const place mic = job->mics[m];
        float *restrict taper = g->taper + (size_t)m * GROUP_POINTS;
        uint32_t *restrict phase = g->phase + (size_t)m * GROUP_POINTS;
        double paths_m[GROUP_POINTS], room[GROUP_POINTS];
        for (int i = 0; i < GROUP_POINTS; i++)
            paths_m[i] = path_length_m((place){x[i], y[i], z[i], drift[i]}, mic);
        bend_paths(&job->bend, (place_run){at, 1}, (place_run){&job->mics[m]}, GROUP_POINTS,
                   paths_m);
        const double *delays_m = find_delays(spec, points, GROUP_POINTS, m, paths_m, room);
        for (int i = 0; i < GROUP_POINTS; i++) {
            phase[i] = find_phase((origin_m[i] - delays_m[i]) * turns_per_m);
            taper[i] = path_taper(form, (float)paths_m[i]);
            taper_sum[i] += taper[i] * taper[i];
        }
    }
    for (int i = 0; i < GROUP_POINTS; i++) {
        const double norm = path_norm(form, spec->n_mics, origin_m[i], taper_sum[i]);
        g->gain[i] = (float)(norm * norm * path_diagonal_gain(spec));
    }
}

static void start_group(const steer_job *job, int first_point, float *scratch, group *g)
{
    const size_t size = (size_t)job->n_padded_mics * GROUP_POINTS;
    g->re = scratch, g->im = scratch + size, g->both = scratch + 2 * size;
    g->turn_re = scratch + 3 * size, g->turn_im = scratch + 4 * size;
    g->taper = scratch + 5 * size;
    g->phase = (uint32_t *)(scratch + 6 * size);
    g->n_values = job->spec->n_mics * GROUP_POINTS;
    trace_paths(job, first_point, g);
    if (job->bins.count > 1)
        make_phasors(g->phase, 1, g->n_values, g->turn_re, g->turn_im);
}

/* Brings the steering vectors to the i-th bin of the job's run, from the one before. */
static inline void step_group(const steer_job *job, int i, bool with_both, const group *g)
{
    vec *re = (vec *)g->re, *im = (vec *)g->im, *both = (vec *)g->both;
    const vec *turn_re = (const vec *)g->turn_re, *turn_im = (const vec *)g->turn_im;
    const vec *taper = (const vec *)g->taper;
    const int n_vecs = g->n_values / LANES;
    if (i % FRESH_BINS == 0) {
        make_phasors(g->phase, job->spec->first_bin + job->bins.first + i, g->n_values, g->re,
                     g->im);
        for (int v = 0; v < n_vecs; v++) {
            re[v] *= taper[v], im[v] *= taper[v];
            both[v] = re[v] + im[v];
        }
        return;
    }
    for (int v = 0; v < n_vecs; v++) {
        const vec a = re[v] * turn_re[v] - im[v] * turn_im[v];
        const vec b = re[v] * turn_im[v] + im[v] * turn_re[v];
        re[v] = a, im[v] = b;
        if (with_both)
            both[v] = a + b;
    }
}

/* sum += left^T T right, for VECTOR_ROWS rows of T. */
static inline void add_rows(const float *rows, int n_cols, const vec *left, const vec *right,
                            vec *restrict sum)
{
    vec dot[VECTOR_ROWS][GROUP_VECS] = {{{0}}};
    for (int n = 0; n < n_cols; n++, rows += VECTOR_ROWS, right += GROUP_VECS)
        for (int r = 0; r < VECTOR_ROWS; r++)
            for (int v = 0; v < GROUP_VECS; v++)
                dot[r][v] += rows[r] * right[v];
    for (int r = 0; r < VECTOR_ROWS; r++)
        for (int v = 0; v < GROUP_VECS; v++)
            sum[v] += left[r * GROUP_VECS + v] * dot[r][v];
}

static void form_of_matrix(const float *packed, int n_mics, const group *g, vec *restrict form)
{
    const vec *re = (const vec *)g->re, *im = (const vec *)g->im, *both = (const vec *)g->both;
    for (int m = 0; m < n_mics; m += VECTOR_ROWS) {
        add_rows(packed, n_mics, re + (size_t)m * GROUP_VECS, im, form);
        packed += (size_t)n_mics * VECTOR_ROWS;
        add_rows(packed, m + VECTOR_ROWS, both + (size_t)m * GROUP_VECS, both, form);
        packed += (size_t)(m + VECTOR_ROWS) * VECTOR_ROWS;
    }
}

/* w^H x */
static inline void find_beam(const float *x, int n_mics, const group *g, vec beam[2][GROUP_VECS])
{
    const vec *re = (const vec *)g->re, *im = (const vec *)g->im;
    vec parts[4][GROUP_VECS] = {{{0}}};
    for (int m = 0; m < n_mics; m++, x += 2, re += GROUP_VECS, im += GROUP_VECS)
        for (int v = 0; v < GROUP_VECS; v++) {
            parts[0][v] += x[0] * re[v], parts[1][v] += x[1] * re[v];
            parts[2][v] += x[0] * im[v], parts[3][v] += x[1] * im[v];
        }
    for (int v = 0; v < GROUP_VECS; v++) {
        beam[0][v] = parts[0][v] + parts[3][v];
        beam[1][v] = parts[1][v] - parts[2][v];
    }
}

/* sum += |w^H x|^2 */
static inline void add_beam(const float *x, int n_mics, const group *g, vec *restrict sum)
{
    vec beam[2][GROUP_VECS];
    find_beam(x, n_mics, g, beam);
    for (int v = 0; v < GROUP_VECS; v++)
        sum[v] += beam[0][v] * beam[0][v] + beam[1][v] * beam[1][v];
}

static int points_in_group(const steer_job *job, int first_point)
{
    return smaller(GROUP_POINTS, job->n_points - first_point);
}

static inline void add_to_totals(const vec *form, double *totals)
{
    for (int i = 0; i < GROUP_POINTS; i++)
        totals[i] += ((const float *)form)[i];
}

static void store_totals(const steer_job *job, int first_point, const group *g,
                         const double *totals)
{
    float *out = job->out + first_point;
    for (int i = 0; i < points_in_group(job, first_point); i++)
        out[i] = vector_average(job->keep, out[i], (float)(g->gain[i] * totals[i]));
}

static void steer_matrices(const steer_job *job, int first_point, float *scratch)
{
    const size_t n_points = job->n_points;
    double totals[GROUP_POINTS] = {0};
    group g;
    start_group(job, first_point, scratch, &g);
    for (int i = 0; i < job->bins.count; i++) {
        vec form[GROUP_VECS] = {{0}};
        step_group(job, i, true, &g);
        form_of_matrix(job->packed + i * vector_packed_size(job->n_padded_mics), job->n_padded_mics,
                       &g, form);
        add_to_totals(form, totals);
        for (int p = 0; job->bins.layered && p < points_in_group(job, first_point); p++)
            job->out[i * n_points + first_point + p] = g.gain[p] * ((const float *)form)[p];
    }
    if (!job->bins.layered)
        store_totals(job, first_point, &g, totals);
}

static void steer_vectors(const steer_job *job, int first_point, float *scratch)
{
    const int n_mics = job->spec->n_mics;
    const float *x = job->spectra;
    double totals[GROUP_POINTS] = {0};
    group g;
    start_group(job, first_point, scratch, &g);
    for (int i = 0; i < job->bins.count; i++) {
        vec form[GROUP_VECS] = {{0}};
        step_group(job, i, false, &g);
        for (int b = 0; b < job->n_blocks; b++, x += (size_t)2 * n_mics)
            add_beam(x, n_mics, &g, form);
        add_to_totals(form, totals);
    }
    /* |w_m| is the same in every bin, so the diagonal goes in one step. */
    for (int m = 0; job->spec->remove_diagonal && m < n_mics; m++)
        for (int i = 0; i < GROUP_POINTS; i++) {
            const double taper = g.taper[m * GROUP_POINTS + i];
            totals[i] -= taper * taper * job->mic_powers[m];
        }
    store_totals(job, first_point, &g, totals);
}

/* sum -= the sum of |w_m x_m|^2 */
static inline void take_diagonal(const float *x, int n_mics, const group *g, vec *restrict sum)
{
    const vec *taper = (const vec *)g->taper;
    for (int m = 0; m < n_mics; m++, x += 2, taper += GROUP_VECS)
        for (int v = 0; v < GROUP_VECS; v++)
            sum[v] -= (x[0] * x[0] + x[1] * x[1]) * taper[v] * taper[v];
}

static void steer_each(const steer_job *job, int first_point, float *scratch)
{
    const int n_mics = job->spec->n_mics, count = points_in_group(job, first_point);
    const float *x = job->spectra;
    float *out = job->out + first_point;
    group g;
    start_group(job, first_point, scratch, &g);
    for (int i = 0; i < job->bins.count; i++) {
        step_group(job, i, false, &g);
        for (int b = 0; b < job->n_blocks; b++, x += (size_t)2 * n_mics, out += job->n_points) {
            if (job->subtracts && vector_is_zero(x, (size_t)2 * n_mics))
                continue;
            vec form[GROUP_VECS] = {{0}};
            add_beam(x, n_mics, &g, form);
            if (job->spec->remove_diagonal)
                take_diagonal(x, n_mics, &g, form);
            for (int p = 0; p < count; p++) {
                const float q = g.gain[p] * ((const float *)form)[p];
                out[p] = job->subtracts ? out[p] - q : q;
            }
        }
    }
}

#endif
