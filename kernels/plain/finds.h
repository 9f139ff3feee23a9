/* Sources in single pixels: finding them, CLEAN-SC's step, DAMAS's sweeps, and their spots. */
#ifndef BEAMCAM_PLAIN_FINDS_H
#define BEAMCAM_PLAIN_FINDS_H

#include "kernels/climb.h"
#include "kernels/plain/plain.h"

#include <string.h>

/* The back end's own, for one layer's matrix C: Q at some pixels; y = C v, without the diagonal;
 * and C -= x x^H. */
static void steer_list(const steer_plan *plan, const buffer *matrices, bin_run bins, int layer,
                       const int *pixels, int n_pixels, real *forms);
static void multiply_hollow(const device *dev, const real *matrix, int n_mics, const real *v,
                            real *y);
static void subtract_outer(const device *dev, const real *x, int n_mics, real *matrix);

/* Likewise: the grid's layers, less Q(x x^H) of the vectors that are not 0; and its product. */
static void subtract_each(steer_plan *plan, const buffer *vectors, bin_run bins, buffer *out);
static product_op multiply;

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

typedef struct {
    steer_plan *pixels;
    const buffer *matrices;
    bin_run bins;
    search_grid grid;
    search_step step;
} search_job;

typedef struct {
    int count; /* 0 before a climb's first round */
    int pixels[CLIMB_POINTS];
    real forms[CLIMB_POINTS];
} pattern;

/* Moves the pattern to the climber, and returns its best pixel. Only new pixels are steered. */
static int steer_pattern(const search_job *job, int layer, const climber *at, pattern *now)
{
    pattern known = *now, fresh = {0};
    int places[CLIMB_POINTS], best = 0;
    now->count = CLIMB_POINTS;
    for (int p = 0; p < CLIMB_POINTS; p++) {
        int old = 0;
        now->pixels[p] = climb_pixel(at, p);
        while (old < known.count && known.pixels[old] != now->pixels[p])
            old++;
        if (old < known.count) {
            now->forms[p] = known.forms[old];
            continue;
        }
        places[fresh.count] = p;
        fresh.pixels[fresh.count++] = now->pixels[p];
    }
    steer_list(job->pixels, job->matrices, job->bins, layer, fresh.pixels, fresh.count,
               fresh.forms);
    for (int i = 0; i < fresh.count; i++)
        now->forms[places[i]] = fresh.forms[i];
    for (int p = 1; p < CLIMB_POINTS; p++)
        best = now->forms[p] > now->forms[best] ? p : best;
    return best;
}

static void search_layer(void *context, int i, int thread)
{
    (void)thread;
    const search_job *job = context;
    const steer_spec *spec = &job->pixels->spec;
    const search_grid grid = job->grid;
    const search_step step = job->step;
    const int k = job->bins.first + i;
    real *height = (real *)step.heights + k;
    if ((step.resumes && !(*height > 0)) || !host_goes_on(job->pixels->dev))
        return;
    int starts[CLIMB_STARTS + 1], found = 0;
    const real *layer = (const real *)grid.layers + (size_t)i * grid.n_cols * grid.n_rows;
    const int n_starts = choose_starts(spec, grid, layer, starts);
    *height = -INFINITY;
    for (int start = 0; start < n_starts; start++) {
        float around[9];
        for (int which = 0; which < 9; which++)
            around[which] =
                (float)layer[climb_neighbour(grid, climb_middle(grid, starts[start]), which)];
        climber at = climb_start(grid, starts[start], around, (float)layer[starts[0]], spec->n_cols,
                                 spec->n_rows);
        if (at.ceiling < *height)
            continue;
        pattern near = {0};
        int best;
        do
            best = steer_pattern(job, i, &at, &near);
        while (climb_move(&at, best, (float)near.forms[best], (float)*height));
        if (near.forms[best] > *height)
            *height = near.forms[best], found = near.pixels[best];
    }
    ((real *)step.finds.pixels)[(size_t)step.row * step.finds.n_bins + k] = (real)found;
}

static void find_peak(steer_plan *pixels, const buffer *matrices, bin_run bins, search_grid grid,
                      search_step step)
{
    threads_run(pixels->dev->threads, bins.count, search_layer,
                &(search_job){pixels, matrices, bins, grid, step});
}

/* The vector h of the sound that is coherent with the peak, for v = sqrt(g) w, which it gets. */
static void find_coherent(const device *dev, int n_mics, const real *matrix, double height,
                          double complex *h)
{
    real rounded[2 * HOST_MAX_MICS], product[2 * HOST_MAX_MICS];
    double complex v[HOST_MAX_MICS], y[HOST_MAX_MICS];
    for (int m = 0; m < n_mics; m++) {
        v[m] = h[m];
        store((buffer *)rounded, m, h[m]);
    }
    multiply_hollow(dev, matrix, n_mics, rounded, product);
    for (int m = 0; m < n_mics; m++)
        y[m] = load((const buffer *)product, m) * (1 / height);
    for (int round = 0; round < CLEAN_ROUNDS; round++) {
        double sum = 1;
        for (int m = 0; m < n_mics; m++)
            sum += squared(v[m]) * squared(h[m]);
        const double shrink = 1 / sqrt(sum);
        for (int m = 0; m < n_mics; m++)
            h[m] = shrink * (y[m] + squared(h[m]) * v[m]);
    }
}

typedef struct {
    const steer_plan *pixels;
    search_step step;
    bin_run bins;
    double damping;
    buffer *matrices, *vectors;
} step_job;

static void clean_layer(void *context, int i, int thread)
{
    (void)thread;
    const step_job *job = context;
    const steer_spec *spec = &job->pixels->spec;
    const search_step step = job->step;
    const int n_mics = spec->n_mics, k = job->bins.first + i;
    const size_t n_bins = step.finds.n_bins, at = step.row * n_bins + k;
    real *height = (real *)step.heights + k, *powers = (real *)step.finds.powers;
    powers[at] = *height > 0 && host_goes_on(job->pixels->dev) ? (real)(job->damping * *height) : 0;
    if (powers[at] == 0 ||
        (step.row > CLEAN_LOOK_BACK && powers[at] > powers[at - CLEAN_LOOK_BACK * n_bins])) {
        *height = 0;
        memset((real *)job->vectors + (size_t)2 * i * n_mics, 0, sizeof(real[2]) * n_mics);
        return;
    }
    double complex x[HOST_MAX_MICS];
    host_steering_vector(spec, job->bins, i, (int)((const real *)step.finds.pixels)[at], x);
    for (int m = 0; spec->remove_diagonal && m < n_mics; m++)
        x[m] *= sqrt(n_mics / (n_mics - 1.0));
    real *matrix = (real *)job->matrices + 2 * entry(n_mics, k, 0, 0);
    find_coherent(job->pixels->dev, n_mics, matrix, *height, x);
    for (int m = 0; m < n_mics; m++)
        store(job->vectors, (size_t)i * n_mics + m, x[m] * sqrt((double)powers[at]));
    subtract_outer(job->pixels->dev, (real *)job->vectors + (size_t)2 * i * n_mics, n_mics, matrix);
}

static buffer *find_layer(buffer *layers, int layer, int size)
{
    return (buffer *)((real *)layers + (size_t)layer * size);
}

/* Interpolates the layers of the bins that go on, and returns whether there are any. */
static bool expand_unfinished(const clean_job *job, int row)
{
    const lattice_layers *all = &job->grid;
    bool goes_on = false;
    for (int i = 0; i < job->bins.count; i++) {
        if (row > 0 && !(((const real *)job->heights)[job->bins.first + i] > 0))
            continue;
        goes_on = true;
        if (!all->col_weights)
            continue;
        lattice_layers one = *all;
        one.steered = find_layer(all->steered, i, all->n_cols * all->n_rows);
        one.expanded = find_layer(all->expanded, i, all->width * all->height);
        lattice_expand(job->pixels->dev, multiply, &one, 1);
    }
    return goes_on;
}

static void clean(const clean_job *job)
{
    const bin_run bins = job->bins;
    const search_grid grid = {job->grid.width, job->grid.height,
                              job->grid.col_weights ? job->grid.expanded : job->grid.steered};
    int row = 0;
    for (; row < job->finds.n_rows && expand_unfinished(job, row); row++) {
        const search_step step = {job->finds, row, job->heights, row > 0};
        find_peak(job->pixels, job->matrices, bins, grid, step);
        threads_run(
            job->pixels->dev->threads, bins.count, clean_layer,
            &(step_job){job->pixels, step, bins, job->damping, job->matrices, job->vectors});
        subtract_each(job->nodes, job->vectors, bins, job->grid.steered);
    }
    for (; row < job->finds.n_rows; row++)
        memset((real *)find_layer(job->finds.powers, row, job->finds.n_bins) + bins.first, 0,
               bins.count * sizeof(real));
}

typedef struct {
    const steer_spec *spec;
    bin_run bins;
    buffer *vectors;
} transfer_job;

static void transfer_row(void *context, int row, int thread)
{
    (void)thread;
    const transfer_job *job = context;
    const steer_spec *spec = job->spec;
    for (int col = 0; col < spec->n_cols; col++) {
        double complex a[HOST_MAX_MICS];
        host_transfer(spec, job->bins, row / spec->n_rows, row % spec->n_rows * spec->n_cols + col,
                      a);
        for (int m = 0; m < spec->n_mics; m++)
            store(job->vectors, ((size_t)row * spec->n_cols + col) * spec->n_mics + m, a[m]);
    }
}

static void transfer(steer_plan *plan, bin_run bins, buffer *vectors)
{
    if (host_goes_on(plan->dev))
        threads_run(plan->dev->threads, bins.count * plan->spec.n_rows, transfer_row,
                    &(transfer_job){&plan->spec, bins, vectors});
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

typedef struct {
    device *dev;
    sweep_shape shape;
    bin_run bins;
    const real *layers, *spreads;
    find_list finds;
} sweep_job;

static void sweep_layer(void *context, int i, int thread)
{
    (void)thread;
    const sweep_job *job = context;
    const sweep_shape shape = job->shape;
    const int n_points = shape.n_cols * shape.n_rows;
    const real *b = job->layers + (size_t)i * n_points;
    const real *a = job->spreads + (size_t)i * n_points * n_points;
    double rest[DAMAS_MAX_POINTS];
    real x[DAMAS_MAX_POINTS];
    for (int t = 0; t < n_points; t++)
        rest[t] = x[t] = b[t] > 0 ? b[t] : 0;
    for (int s = 0; s < n_points; s++)
        if (x[s] > 0)
            move_source(a, n_points, s, x[s], rest);
    /* Most points are 0 after a few sweeps and stay so, and then cost nothing. */
    for (int pass = 0; pass < shape.n_sweeps && host_goes_on(job->dev); pass++)
        for (int turn = 0; turn < n_points; turn++) {
            const int t = damas_point(turn, shape.n_cols, shape.n_rows);
            const real wanted = rest[t] > 0 ? (real)rest[t] : 0;
            if (wanted != x[t])
                move_source(a, n_points, t, (double)wanted - x[t], rest);
            x[t] = wanted;
        }
    for (int t = 0; t < n_points; t++)
        ((real *)job->finds.powers)[(size_t)t * job->finds.n_bins + job->bins.first + i] = x[t];
}

static void sweep(device *dev, sweep_shape shape, bin_run bins, const buffer *layers,
                  const buffer *spreads, find_list finds)
{
    if (host_goes_on(dev))
        threads_run(
            dev->threads, bins.count, sweep_layer,
            &(sweep_job){dev, shape, bins, (const real *)layers, (const real *)spreads, finds});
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
