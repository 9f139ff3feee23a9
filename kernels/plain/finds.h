/* Sources in single pixels: finding them, CLEAN-SC's step, DAMAS's sweeps, and their spots. */
#ifndef BEAMCAM_PLAIN_FINDS_H
#define BEAMCAM_PLAIN_FINDS_H

#include "kernels/climb.h"
#include "kernels/plain/plain.h"

#include <string.h>

/* The back end's own: Q of one layer's matrix at CLIMB_POINTS pixels. `is_new` says that this
 * thread has not been asked about that matrix yet. */
static void steer_pattern(steer_plan *plan, const buffer *matrices, bin_run bins, int layer,
                          bool is_new, const int *pixels, real *forms);

static bool is_summit(search_grid grid, const real *q, int point)
{
    for (int which = 0; which < 9; which++)
        if (q[climb_neighbour(grid, point, which)] > q[point])
            return false;
    return true;
}

/* The highest summits, highest first. Returns their count. */
static int choose_starts(const steer_spec *spec, search_grid grid, const real *q,
                         int starts[CLIMB_STARTS + 1])
{
    const int n_points = grid.n_cols * grid.n_rows;
    const real top = -find_lowest(q, n_points, -1);
    const float threshold = climb_threshold(grid, spec->n_cols, spec->n_rows, (float)top);
    int count = 0;
    for (int point = 0; point < n_points; point++) {
        if (!((float)q[point] >= threshold) || !is_summit(grid, q, point))
            continue;
        int rank = count;
        for (; rank > 0 && q[starts[rank - 1]] < q[point]; rank--)
            starts[rank] = starts[rank - 1];
        starts[rank] = point;
        count += count < CLIMB_STARTS;
    }
    return count;
}

static void find_peak(steer_plan *pixels, const buffer *matrices, bin_run bins, search_grid grid,
                      search_step step)
{
    const steer_spec *spec = &pixels->spec;
#pragma omp parallel for schedule(dynamic) num_threads(pixels->dev->n_threads) if (bins.count > 1)
    for (int i = 0; i < bins.count; i++) {
        real *height = (real *)step.heights + bins.first + i;
        if ((step.resumes && !(*height > 0)) || !host_goes_on(pixels->dev))
            continue;
        int starts[CLIMB_STARTS + 1], found = 0;
        const int n_starts = choose_starts(
            spec, grid, (const real *)grid.layers + (size_t)i * grid.n_cols * grid.n_rows, starts);
        *height = -INFINITY;
        for (int start = 0; start < n_starts; start++) {
            climber at = climb_start(grid, starts[start], spec->n_cols, spec->n_rows);
            int pattern[CLIMB_POINTS], best;
            real forms[CLIMB_POINTS];
            do {
                for (int p = 0; p < CLIMB_POINTS; p++)
                    pattern[p] = climb_pixel(&at, p);
                steer_pattern(pixels, matrices, bins, i, start + at.n_rounds == 0, pattern, forms);
                best = 0;
                for (int p = 1; p < CLIMB_POINTS; p++)
                    best = forms[p] > forms[best] ? p : best;
            } while (climb_move(&at, best, (float)forms[best], (float)*height));
            if (forms[best] > *height)
                *height = forms[best], found = pattern[best];
        }
        ((real *)step.finds.pixels)[(size_t)step.row * step.finds.n_bins + bins.first + i] =
            (real)found;
    }
}

/* The vector h of the sound that is coherent with the peak, for v = sqrt(g) w, which it gets. */
static void find_coherent(int n_mics, const buffer *matrices, int k, double height,
                          double complex *h)
{
    double complex v[HOST_MAX_MICS], y[HOST_MAX_MICS];
    for (int m = 0; m < n_mics; m++) {
        v[m] = h[m], y[m] = 0;
        for (int n = 0; n < m; n++) {
            const double complex c = load(matrices, entry(n_mics, k, m, n)) * (1 / height);
            y[m] += c * v[n];
            y[n] += conj(c) * v[m];
        }
    }
    for (int round = 0; round < CLEAN_ROUNDS; round++) {
        double sum = 1;
        for (int m = 0; m < n_mics; m++)
            sum += squared(v[m]) * squared(h[m]);
        const double shrink = 1 / sqrt(sum);
        for (int m = 0; m < n_mics; m++)
            h[m] = shrink * (y[m] + squared(h[m]) * v[m]);
    }
}

static void clean_step(steer_plan *pixels, search_step step, bin_run bins, double damping,
                       buffer *matrices, buffer *vectors)
{
    const steer_spec *spec = &pixels->spec;
    const int n_mics = spec->n_mics;
    const size_t n_bins = step.finds.n_bins;
#pragma omp parallel for schedule(dynamic) num_threads(pixels->dev->n_threads) if (bins.count > 1)
    for (int i = 0; i < bins.count; i++) {
        const int k = bins.first + i;
        const size_t at = step.row * n_bins + k;
        real *height = (real *)step.heights + k, *powers = (real *)step.finds.powers;
        powers[at] = *height > 0 && host_goes_on(pixels->dev) ? (real)(damping * *height) : 0;
        if (powers[at] == 0 ||
            (step.row > CLEAN_LOOK_BACK && powers[at] > powers[at - CLEAN_LOOK_BACK * n_bins])) {
            *height = 0;
            memset((real *)vectors + (size_t)2 * i * n_mics, 0, sizeof(real[2]) * n_mics);
            continue;
        }
        double complex x[HOST_MAX_MICS];
        host_steering_vector(spec, bins, i, (int)((const real *)step.finds.pixels)[at], x);
        for (int m = 0; spec->remove_diagonal && m < n_mics; m++)
            x[m] *= sqrt(n_mics / (n_mics - 1.0));
        find_coherent(n_mics, matrices, k, *height, x);
        for (int m = 0; m < n_mics; m++) {
            x[m] *= sqrt((double)powers[at]);
            store(vectors, (size_t)i * n_mics + m, x[m]);
            for (int n = 0; n <= m; n++)
                store(matrices, entry(n_mics, k, m, n),
                      load(matrices, entry(n_mics, k, m, n)) - x[m] * conj(x[n]));
        }
    }
}

static void transfer(steer_plan *plan, bin_run bins, buffer *vectors)
{
    const steer_spec *spec = &plan->spec;
    const int n_points = spec->n_cols * spec->n_rows;
    if (!host_goes_on(plan->dev))
        return;
#pragma omp parallel for num_threads(plan->dev->n_threads)
    for (int i = 0; i < bins.count * n_points; i++) {
        double complex a[HOST_MAX_MICS];
        host_transfer(spec, bins, i / n_points, i % n_points, a);
        for (int m = 0; m < spec->n_mics; m++)
            store(vectors, (size_t)i * spec->n_mics + m, a[m]);
    }
}

/* rest_t = b_t - the sum over s != t of A_ts x_s, as x_s grows by `change`. */
static void move_source(const real *spreads, int n_points, int s, double change,
                        double *restrict rest)
{
    const real *spread = spreads + (size_t)s * n_points;
    const double own = rest[s];
    for (int t = 0; t < n_points; t++)
        rest[t] -= change * spread[t];
    rest[s] = own;
}

/* Most points are 0 after a few sweeps and stay so, and then cost nothing. */
static void sweep(device *dev, sweep_shape shape, bin_run bins, const buffer *layers,
                  const buffer *spreads, find_list finds)
{
    const int n_points = shape.n_cols * shape.n_rows;
    if (!host_goes_on(dev))
        return;
#pragma omp parallel for schedule(dynamic) num_threads(dev->n_threads)
    for (int i = 0; i < bins.count; i++) {
        const real *b = (const real *)layers + (size_t)i * n_points;
        const real *a = (const real *)spreads + (size_t)i * n_points * n_points;
        double rest[DAMAS_MAX_POINTS];
        real x[DAMAS_MAX_POINTS];
        for (int t = 0; t < n_points; t++)
            rest[t] = x[t] = b[t] > 0 ? b[t] : 0;
        for (int s = 0; s < n_points; s++)
            if (x[s] > 0)
                move_source(a, n_points, s, x[s], rest);
        for (int pass = 0; pass < shape.n_sweeps && host_goes_on(dev); pass++)
            for (int turn = 0; turn < n_points; turn++) {
                const int t = damas_point(turn, shape.n_cols, shape.n_rows);
                const real wanted = rest[t] > 0 ? (real)rest[t] : 0;
                if (wanted != x[t])
                    move_source(a, n_points, t, (double)wanted - x[t], rest);
                x[t] = wanted;
            }
        for (int t = 0; t < n_points; t++)
            ((real *)finds.powers)[(size_t)t * finds.n_bins + bins.first + i] = x[t];
    }
}

static void scatter(device *dev, find_list finds, spot_shape shape, buffer *map)
{
    (void)dev;
    real *out = memset(map, 0, sizeof *out * shape.width * shape.height);
    for (size_t i = 0; i < (size_t)finds.n_rows * finds.n_bins; i++) {
        const real power = ((const real *)finds.powers)[i];
        if (!(power > 0))
            continue;
        const int pixel = (int)((const real *)finds.pixels)[i];
        const int col = pixel % shape.width, row = pixel / shape.width, radius = shape.radius;
        const int left = climb_clamp(col - radius, shape.width),
                  right = climb_clamp(col + radius, shape.width);
        for (int y = climb_clamp(row - radius, shape.height);
             y <= climb_clamp(row + radius, shape.height); y++)
            for (int x = left; x <= right; x++)
                out[y * shape.width + x] += power * spot_share(radius, x - col, y - row);
    }
}

#endif
