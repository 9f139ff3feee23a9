/* Plans steering by look-up, and deals the rows and tiles of vector/lookup.h to threads.
 *
 * Tiles are traced in batches, and a plan with only one batch, such as a lattice, keeps it. Where
 * tiles are few, each is split into runs of rows, whose sums are added in a fixed order. */
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"

#include <stdlib.h>

enum { BATCH_BYTES = 8 << 20, WANTED_ITEMS = 32, LEAST_RUN_ROWS = 4 };
static const double most_memory_share = 1.0 / 16;
/* In multiply-adds: to look up a pair at a point, to make a piece, and to trace a path. The first
 * is for each lane, since a look-up gains nothing from wider vectors. */
static const double lookup_cost = 3, piece_cost = 40, trace_cost = 60;

typedef float tile_values[LAG_TILE_POINTS];

struct lookup_plan {
    device *dev;
    steer_spec spec;
    lookup_tables tables;
    lag_range *ranges; /* [n_tiles][n_mics] */
    int batch_tiles, n_runs;
    int traced_tile;           /* the first of the batch that is held, or -1 */
    lookup_mic *traced;        /* [batch_tiles][n_mics] */
    tile_values *gains, *sums; /* [batch_tiles], and [batch_tiles][n_runs] */
    const float *matrices;     /* during steer_lookup */
};

static void enclose_tile(void *context, int tile, int thread)
{
    (void)thread;
    const lookup_plan *plan = context;
    plan->dev->vector->trace_tile(&plan->tables, tile,
                                  plan->ranges + (size_t)tile * plan->spec.n_mics, NULL, NULL);
}

static double count_pairs(const steer_spec *spec)
{
    return spec->n_mics * (spec->n_mics + 1) / 2.0;
}

static double estimate_cost(const lookup_plan *plan, lag_extent extent)
{
    const lag_tiling *tiling = &plan->tables.tiling;
    const double n_points = (double)tiling->n_tiles * tiling->tile_cols * tiling->tile_rows;
    const double of_pair = 3.0 * plan->spec.n_bins * extent.n_lags +
                           lookup_cost * plan->dev->vector->n_lanes * n_points +
                           piece_cost * tiling->n_tiles * (extent.mean + 2 * LAG_PIECES);
    return count_pairs(&plan->spec) * of_pair +
           (tiling->n_tiles > plan->batch_tiles ? trace_cost * n_points * plan->spec.n_mics : 0);
}

static bool make_tables(lookup_plan *plan, int n_lags)
{
    device *dev = plan->dev;
    const steer_spec *spec = &plan->spec;
    lookup_tables *tables = &plan->tables;
    tables->n_lags = n_lags;
    tables->basis = host_alloc(dev, sizeof(float[2]) * n_lags * spec->n_bins);
    tables->samples = host_alloc(dev, sizeof(float[2]) * n_lags * (size_t)(count_pairs(spec) + 1));
    plan->traced = host_alloc(dev, sizeof *plan->traced * plan->batch_tiles * spec->n_mics);
    plan->gains = host_alloc(dev, sizeof *plan->gains * plan->batch_tiles);
    plan->sums = host_alloc(dev, sizeof *plan->sums * plan->batch_tiles * plan->n_runs);
    tables->reaches = host_copy(dev, plan->ranges, spec->n_mics * sizeof *plan->ranges);
    if (dev->failure)
        return false;
    for (size_t i = 0; i < (size_t)tables->tiling.n_tiles * spec->n_mics; i++) {
        lag_range *reach = &tables->reaches[i % spec->n_mics];
        reach->low = plan->ranges[i].low < reach->low ? plan->ranges[i].low : reach->low;
        reach->high = plan->ranges[i].high > reach->high ? plan->ranges[i].high : reach->high;
    }
    lag_make_basis(spec, n_lags, tables->basis);
    lag_make_filter(&tables->filter);
    return true;
}

static bool prepare(lookup_plan *plan, const steer_spec *spec, double *cost)
{
    device *dev = plan->dev;
    const lag_tiling tiling = lag_choose_tiles(spec);
    const size_t n_ranges = (size_t)tiling.n_tiles * spec->n_mics;
    plan->tables = (lookup_tables){&plan->spec,
                                   path_airflow(spec->mach, spec->layer),
                                   shear_prepare(spec->layer, spec->mach),
                                   cpu_place_mics(dev, spec),
                                   lag_choose_scale(spec),
                                   tiling};
    plan->ranges = host_alloc(dev, n_ranges * sizeof *plan->ranges);
    plan->batch_tiles =
        (int)fmin(tiling.n_tiles, (double)BATCH_BYTES / sizeof(lookup_mic) / spec->n_mics);
    plan->n_runs = (int)fmin(divide_up(WANTED_ITEMS, plan->batch_tiles),
                             divide_up(spec->n_mics, LEAST_RUN_ROWS));
    plan->traced_tile = -1;
    if (!host_steer_spec_copy(dev, &plan->spec, spec) || dev->failure ||
        estimate_cost(plan, (lag_extent){LAG_GROUP}) > *cost)
        return false;
    plan->tables.tiling.order = plan->spec.order;
    threads_run(dev->threads, tiling.n_tiles, enclose_tile, plan);
    const lag_extent extent = lag_measure(plan->ranges, n_ranges);
    const double table_bytes =
        sizeof(float[2]) * (count_pairs(spec) + spec->n_bins) * extent.n_lags;
    if (extent.widest >= LOOKUP_MAX_WINDOW || table_bytes > most_memory_share * dev->memory_bytes ||
        estimate_cost(plan, extent) > *cost)
        return false;
    *cost = estimate_cost(plan, extent);
    return make_tables(plan, extent.n_lags);
}

lookup_plan *cpu_lookup_create(device *dev, const steer_spec *spec, double *cost)
{
    lookup_plan *plan = host_alloc(dev, sizeof *plan);
    if (!plan)
        return NULL;
    plan->dev = dev;
    if (prepare(plan, spec, cost))
        return plan;
    cpu_lookup_destroy(plan);
    return NULL;
}

void cpu_lookup_destroy(lookup_plan *plan)
{
    if (!plan)
        return;
    host_steer_spec_free(&plan->spec);
    free((void *)plan->tables.mics);
    free(plan->tables.basis);
    free(plan->tables.reaches);
    free(plan->tables.samples);
    free(plan->ranges);
    free(plan->traced);
    free(plan->gains);
    free(plan->sums);
    free(plan);
}

/* The longest rows come first. */
static void sample_row(void *context, int item, int thread)
{
    (void)thread;
    const lookup_plan *plan = context;
    if (host_goes_on(plan->dev))
        plan->dev->vector->sample_row(&plan->tables, plan->matrices, plan->spec.n_mics - 1 - item);
}

static void trace_tile(void *context, int index, int thread)
{
    (void)thread;
    const lookup_plan *plan = context;
    const size_t n_mics = plan->spec.n_mics;
    const int tile = plan->traced_tile + index;
    plan->dev->vector->trace_tile(&plan->tables, tile, plan->ranges + tile * n_mics,
                                  plan->traced + index * n_mics, plan->gains[index]);
}

static void look_up_run(void *context, int item, int thread)
{
    (void)thread;
    const lookup_plan *plan = context;
    const size_t n_mics = plan->spec.n_mics, index = item / plan->n_runs;
    float *sums = plan->sums[item];
    for (int i = 0; i < LAG_TILE_POINTS; i++)
        sums[i] = 0;
    for (int m = (int)n_mics - 1 - item % plan->n_runs; m >= 0 && host_goes_on(plan->dev);
         m -= plan->n_runs)
        plan->dev->vector->look_up_row(&plan->tables,
                                       plan->ranges + (plan->traced_tile + index) * n_mics,
                                       plan->traced + index * n_mics, m, sums);
}

static void store_tile(const lookup_plan *plan, int index, float *out)
{
    const lag_tiling *tiling = &plan->tables.tiling;
    tile_values *sums = plan->sums + (size_t)index * plan->n_runs;
    for (int run = 1; run < plan->n_runs; run++)
        for (int i = 0; i < LAG_TILE_POINTS; i++)
            sums[0][i] += sums[run][i];
    /* So many points follow each other in the map too. */
    const int length = tiling->order ? 1 : tiling->tile_cols;
    for (int first = 0; first < tiling->tile_cols * tiling->tile_rows; first += length) {
        bool is_spare;
        const int point = lag_point(tiling, plan->traced_tile + index, first, &is_spare);
        const int count =
            tiling->order ? 1 : (int)fmin(length, tiling->n_cols - point % tiling->n_cols);
        for (int i = 0; i < count && !is_spare; i++)
            out[point + i] = vector_average((float)plan->dev->values.sum_keep, out[point + i],
                                            plan->gains[index][first + i] * sums[0][first + i]);
    }
}

void cpu_steer_lookup(lookup_plan *plan, const buffer *matrices, buffer *out)
{
    device *dev = plan->dev;
    const int n_tiles = plan->tables.tiling.n_tiles;
    plan->matrices = (const float *)matrices;
    threads_run(dev->threads, plan->spec.n_mics, sample_row, plan);
    for (int first = 0; first < n_tiles && host_goes_on(dev); first += plan->batch_tiles) {
        const int count = n_tiles - first < plan->batch_tiles ? n_tiles - first : plan->batch_tiles;
        if (plan->traced_tile != first) {
            plan->traced_tile = first;
            threads_run(dev->threads, count, trace_tile, plan);
        }
        threads_run(dev->threads, count * plan->n_runs, look_up_run, plan);
        for (int index = 0; index < count; index++)
            store_tile(plan, index, (float *)out);
    }
}
