/* What a search does to one bin's matrix, which changes from step to step and so is never packed.
 * In:    the lower triangle of C = R + iI, and vectors, all with their parts interleaved
 * Work:  a lane is a part of an entry, along a row
 * Limit: fused multiply-adds for the forms, and the second-level cache for the others */
#ifndef BEAMCAM_CPU_VECTOR_SEARCH_H
#define BEAMCAM_CPU_VECTOR_SEARCH_H

#include "kernels/cpu/vector/steer.h"
#include "kernels/host.h"

enum { LIST_POINTS = 3, LIST_ROWS = 2, VECTOR_ROOM = 2 * HOST_MAX_MICS + LANES };

/* Fills w [VECTOR_ROOM] as far as the rows read it, and returns the gain that follows its form. */
static float make_weights(const steer_job *job, int point, float *restrict w)
{
    const steer_spec *spec = job->spec;
    const steering_form form = spec->form;
    const int n_mics = spec->n_mics;
    const place at =
        path_focus(&job->air, spec->cols[point % spec->n_cols], spec->rows[point / spec->n_cols]);
    const double origin_m = path_bent_m(&job->bend, at, (place){0}),
                 turns_per_m = bin_run_turns_per_m(job->bins, spec->turns_per_m);
    uint32_t phases[HOST_MAX_MICS];
    float tapers[HOST_MAX_MICS], re[HOST_MAX_MICS], im[HOST_MAX_MICS], taper_sum = 0;
    double paths_m[HOST_MAX_MICS];
    for (int m = 0; m < n_mics; m++)
        paths_m[m] = path_length_m(at, job->mics[m]);
    bend_paths(&job->bend, (place_run){&at}, (place_run){job->mics, 1}, n_mics, paths_m);
    const double *delays_m = spec->delays_m ? spec->delays_m + (size_t)point * n_mics : paths_m;
    for (int m = 0; m < n_mics; m++) {
        phases[m] = find_phase((origin_m - delays_m[m]) * turns_per_m);
        tapers[m] = (float)paths_m[m];
    }
#pragma omp simd reduction(+ : taper_sum)
    for (int m = 0; m < n_mics; m++) {
        tapers[m] = path_taper(form, tapers[m]);
        taper_sum += tapers[m] * tapers[m];
    }
    make_phasors(phases, spec->first_bin + job->bins.first, n_mics, re, im);
    for (size_t m = 0; m < (size_t)n_mics; m++)
        w[2 * m] = tapers[m] * re[m], w[2 * m + 1] = tapers[m] * im[m];
    *(vec *)(w + (size_t)2 * n_mics) = (vec){0};
    const double norm = path_norm(form, n_mics, origin_m, taper_sum);
    return (float)(norm * norm * path_diagonal_gain(spec));
}

/* The first `count` values, which may be none, and then zeros. It reads a whole vector only if that
 * ends before `end`. */
static inline vec load_head(const float *values, int count, const float *end)
{
    whole_vec lanes;
    vec head = {0};
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = lane;
    if (values + LANES <= end)
        return (vec)(*(const whole_vec *)values & (lanes < count));
    for (int lane = 0; lane < count; lane++)
        head[lane] = values[lane];
    return head;
}

typedef struct {
    vec straight[LIST_ROWS][LIST_POINTS], crossed[LIST_ROWS][LIST_POINTS];
} row_sums;

/* With w = a + ib, lanes in turn get R a and I b; and crossed, I a and R b. */
static inline void add_entries(row_sums *sums, int r, vec entries, const float *w)
{
    const vec swapped = SHUFFLE(entries, entries, 1, 0, 3, 2);
    for (size_t p = 0; p < LIST_POINTS; p++) {
        sums->straight[r][p] += entries * *(const vec *)(w + p * VECTOR_ROOM);
        sums->crossed[r][p] += swapped * *(const vec *)(w + p * VECTOR_ROOM);
    }
}

/* The real part of the sum over n < m of conj(w_m) C_mn w_n, for w [LIST_POINTS][VECTOR_ROOM]. */
static void sum_below_diagonal(const float *matrix, int n_mics, const float *w, float *totals)
{
    const size_t row_size = (size_t)2 * n_mics;
    const float *end = matrix + n_mics * row_size;
    vec all[LIST_POINTS] = {{0}};
    for (int m = n_mics % LIST_ROWS; m < n_mics; m += LIST_ROWS) {
        const float *rows = matrix + m * row_size;
        row_sums sums = {{{{0}}}, {{{0}}}};
        int i = 0;
        for (; i + LANES <= 2 * m; i += LANES)
            for (int r = 0; r < LIST_ROWS; r++)
                add_entries(&sums, r, *(const vec *)(rows + r * row_size + i), w + i);
        for (int r = 0; r < LIST_ROWS; r++)
            add_entries(&sums, r, load_head(rows + r * row_size + i, 2 * (m + r) - i, end), w + i);
        for (int r = 0; r < LIST_ROWS; r++)
            for (size_t p = 0; p < LIST_POINTS; p++) {
                const float *own = w + p * VECTOR_ROOM + (size_t)2 * (m + r);
                all[p] += own[0] * repeat_pair((const float[]){1, -1}) * sums.straight[r][p] +
                          own[1] * sums.crossed[r][p];
            }
    }
    for (int p = 0; p < LIST_POINTS; p++) {
        totals[p] = 0;
        for (int lane = 0; lane < LANES; lane++)
            totals[p] += all[p][lane];
    }
}

static void steer_list(const steer_job *job, const float *matrix, const int *points, int n_points,
                       float *forms)
{
    const size_t n_mics = job->spec->n_mics;
    for (int first = 0; first < n_points; first += LIST_POINTS) {
        _Alignas(64) float w[LIST_POINTS][VECTOR_ROOM];
        float gains[LIST_POINTS], totals[LIST_POINTS];
        for (int p = 0; p < LIST_POINTS; p++)
            gains[p] = make_weights(job, points[smaller(first + p, n_points - 1)], w[p]);
        sum_below_diagonal(matrix, (int)n_mics, (const float *)w, totals);
        for (int p = 0; p < smaller(LIST_POINTS, n_points - first); p++) {
            double form = 2 * totals[p];
            for (size_t m = 0; m < n_mics && !job->spec->remove_diagonal; m++)
                form += matrix[2 * m * (n_mics + 1)] *
                        (w[p][2 * m] * w[p][2 * m] + w[p][2 * m + 1] * w[p][2 * m + 1]);
            forms[first + p] = (float)(gains[p] * form);
        }
    }
}

static void multiply_hollow(const float *matrix, int n_mics, const float *v, float *y)
{
    const size_t row_size = (size_t)2 * n_mics;
    const float *end = matrix + n_mics * row_size;
    /* The columns times the real parts of v, and times its imaginary parts. */
    _Alignas(64) float padded[VECTOR_ROOM], by_re[VECTOR_ROOM], by_im[VECTOR_ROOM];
    for (size_t i = 0; i < row_size + LANES; i++) {
        padded[i] = i < row_size ? v[i] : 0;
        by_re[i] = by_im[i] = 0;
    }
    for (size_t m = 0; m < (size_t)n_mics; m++) {
        const float *row = matrix + m * row_size;
        vec straight = {0}, crossed = {0};
        for (int i = 0, count = 2 * (int)m; i < count; i += LANES) {
            const vec entries =
                i + LANES <= count ? *(const vec *)(row + i) : load_head(row + i, count - i, end);
            straight += entries * *(const vec *)(padded + i);
            crossed += SHUFFLE(entries, entries, 1, 0, 3, 2) * *(const vec *)(padded + i);
            *(vec *)(by_re + i) += v[2 * m] * entries;
            *(vec *)(by_im + i) += v[2 * m + 1] * entries;
        }
        float re = 0, im = 0;
        for (int lane = 0; lane < LANES; lane += 2) {
            re += straight[lane] - straight[lane + 1];
            im += crossed[lane] + crossed[lane + 1];
        }
        y[2 * m] = re, y[2 * m + 1] = im;
    }
    for (size_t i = 0; i < row_size; i += 2) {
        y[i] += by_re[i] + by_im[i + 1];
        y[i + 1] += by_im[i] - by_re[i + 1];
    }
}

static void subtract_outer(const float *x, int n_mics, float *matrix)
{
    _Alignas(64) float times_re[VECTOR_ROOM], times_im[VECTOR_ROOM];
    for (size_t i = 0; i < (size_t)2 * n_mics; i += 2) {
        times_re[i] = times_im[i + 1] = x[i];
        times_re[i + 1] = -x[i + 1];
        times_im[i] = x[i + 1];
    }
    for (size_t m = 0; m < (size_t)n_mics; m++) {
        float *restrict row = matrix + 2 * m * n_mics;
        const float re = x[2 * m], im = x[2 * m + 1];
        for (size_t i = 0; i < 2 * m; i++)
            row[i] -= re * times_re[i] + im * times_im[i];
        row[2 * m] -= re * re + im * im;
    }
}

#endif
