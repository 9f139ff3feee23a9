/* The plan of steering by look-up (kernels/lags.h), and the samples of its correlations.
 * Work:  for the ranges, a block is a tile and a warp a microphone. For the samples, a lane is a
 *        pair of one row, and takes a group of lags through its warp's share of the bins
 * Limit: latency */
#include "kernels/cuda/lookup.cuh"

#include <algorithm>
#include <stdlib.h>

constexpr int RANGE_THREADS = 256, SAMPLE_WARPS = 8, LEAST_RUN_ROWS = 8;
/* More would leave room for fewer thread blocks on a multiprocessor. */
constexpr int USUAL_STAGED = 256;
constexpr double MOST_MEMORY_SHARE = 1.0 / 16;
/* In multiply-adds: to look up a pair at a point, to make a piece, and for each multiprocessor to
 * start the kernels. */
constexpr double LOOKUP_COST = 16, PIECE_COST = 60, START_COST = 5e6;

struct lookup_plan {
    device *dev;
    lookup_tables tables;
    int n_bins, widest;
    float4 *d_basis;
};

static __global__ void __launch_bounds__(RANGE_THREADS)
    find_ranges(slice part, lookup_tables tables)
{
    __shared__ double x[LAG_TILE_POINTS], y[LAG_TILE_POINTS], z[LAG_TILE_POINTS],
        drift[LAG_TILE_POINTS], middle_m[LAG_TILE_POINTS];
    __shared__ int points[LAG_TILE_POINTS];
    const geometry &scene = tables.scene;
    for (int i = threadIdx.x; i < LAG_TILE_POINTS; i += RANGE_THREADS) {
        bool is_spare;
        points[i] = lag_point(&tables.tiling, block_x(part), i, &is_spare);
        const place at = place_of_point(scene, points[i]);
        x[i] = at.x, y[i] = at.y, z[i] = at.z, drift[i] = at.drift;
        middle_m[i] = find_middle_m(tables, points[i], at);
    }
    __syncthreads();
    for (int m = threadIdx.x / WARP; m < scene.n_mics; m += RANGE_THREADS / WARP) {
        double least = INFINITY, most = -INFINITY;
        for (int i = threadIdx.x % WARP; i < LAG_TILE_POINTS; i += WARP) {
            const double lag =
                (find_route(scene, points[i], {x[i], y[i], z[i], drift[i]}, m).delay_m -
                 middle_m[i]) *
                tables.scale.pieces_per_m;
            least = fmin(least, lag), most = fmax(most, lag);
        }
        lag_range range = lag_enclose(least, most);
        for (int distance = WARP / 2; distance > 0; distance /= 2) {
            range.low = min(range.low, __shfl_xor_sync(ALL_LANES, range.low, distance));
            range.high = max(range.high, __shfl_xor_sync(ALL_LANES, range.high, distance));
        }
        if (threadIdx.x % WARP == 0)
            tables.d_ranges[(size_t)block_x(part) * scene.n_mics + m] = range;
    }
}

static __global__ void __launch_bounds__(SAMPLE_WARPS *WARP)
    sample_lags(slice part, lookup_tables tables, const float2 *__restrict__ matrices,
                const float4 *__restrict__ basis, int n_bins)
{
    static_assert(SAMPLE_WARPS == LAG_GROUP, "in the end a warp is a lag");
    __shared__ float2 parts[SAMPLE_WARPS][LAG_GROUP][WARP];
    const int n_mics = tables.scene.n_mics, m = block_z(part), first_n = block_y(part) * WARP,
              n = first_n + threadIdx.x;
    if (first_n > m)
        return;
    matrices += m * n_mics + min(n, m);
    basis += (size_t)block_x(part) * n_bins * (LAG_GROUP / 2);
    float2 totals[LAG_GROUP] = {};
    for (int first = 0; first < n_bins; first += SAMPLE_WARPS * LAG_BIN_RUN) {
        float2 sums[LAG_GROUP] = {};
#pragma unroll 4
        for (int k = first + threadIdx.y; k < min(first + SAMPLE_WARPS * LAG_BIN_RUN, n_bins);
             k += SAMPLE_WARPS) {
            const float2 entry = matrices[(size_t)k * n_mics * n_mics];
#pragma unroll
            for (int i = 0; i < LAG_GROUP; i += 2) {
                const float4 two = basis[k * (LAG_GROUP / 2) + i / 2];
                sums[i].x += entry.x * two.x, sums[i].y += entry.y * two.y;
                sums[i + 1].x += entry.x * two.z, sums[i + 1].y += entry.y * two.w;
            }
        }
        for (int i = 0; i < LAG_GROUP; i++)
            totals[i].x += sums[i].x, totals[i].y += sums[i].y;
    }
    __syncthreads();
    for (int i = 0; i < LAG_GROUP; i++)
        parts[threadIdx.y][i][threadIdx.x] = totals[i];
    __syncthreads();
    float2 sum = {};
    for (int warp = 0; warp < SAMPLE_WARPS; warp++)
        sum.x += parts[warp][threadIdx.y][threadIdx.x].x,
            sum.y += parts[warp][threadIdx.y][threadIdx.x].y;
    if (n > m)
        return;
    const int lag = block_x(part) * LAG_GROUP + threadIdx.y;
    const float count = lag_pair_count(m, n, tables.scene.remove_diagonal);
    float *samples = find_samples(tables, m, n);
    samples[-lag] = count * (sum.x + sum.y);
    samples[lag] = count * (sum.x - sum.y);
}

static double count_pairs(int n_mics)
{
    return n_mics * (n_mics + 1) / 2.0;
}

static double estimate_cost(const lookup_plan *plan, lag_extent extent)
{
    const int n_mics = plan->tables.scene.n_mics;
    const double of_tile = LOOKUP_COST * LAG_TILE_POINTS + PIECE_COST * extent.widest;
    return (count_pairs(n_mics) + 4.0 * n_mics) *
               (6.0 * plan->n_bins * extent.n_lags + of_tile * plan->tables.tiling.n_tiles) +
           START_COST * plan->dev->n_multiprocessors;
}

static lag_extent measure_lags(device *dev, lookup_tables &tables)
{
    const size_t count = (size_t)tables.tiling.n_tiles * tables.scene.n_mics;
    tables.d_ranges = (lag_range *)cuda_alloc(dev, count * sizeof(lag_range));
    lag_range *ranges = (lag_range *)cuda_alloc_host(dev, count * sizeof *ranges);
    lag_extent extent = {};
    if (!dev->failure[0]) {
        launch(dev, find_ranges,
               {tables.tiling.n_tiles, RANGE_THREADS,
                WEIGHT_COST * (tables.scene.n_mics + 16) * LAG_TILE_POINTS / RANGE_THREADS},
               tables);
        cuda_download(dev, (float *)ranges, (buffer *)tables.d_ranges,
                      count * sizeof *ranges / sizeof(float));
        extent = lag_measure(ranges, count);
    }
    free(ranges);
    return extent;
}

static void make_basis(lookup_plan *plan, const steer_spec *spec)
{
    const size_t size = sizeof(float2) * plan->tables.n_lags * spec->n_bins;
    float *basis = (float *)cuda_alloc_host(plan->dev, size);
    if (!basis)
        return;
    lag_make_basis(spec, plan->tables.n_lags, basis);
    plan->d_basis = (float4 *)cuda_copy(plan->dev, basis, size);
    free(basis);
}

static bool prepare(lookup_plan *plan, const steer_spec *spec, double *cost)
{
    device *dev = plan->dev;
    lookup_tables &tables = plan->tables;
    tables.scene.n_mics = spec->n_mics;
    tables.scale = lag_choose_scale(spec);
    tables.tiling = lag_choose_tiles(spec);
    const int n_blocks = tables.tiling.n_tiles * divide_up(spec->n_mics, LOOKUP_COLUMNS);
    tables.run_rows = std::max(
        LEAST_RUN_ROWS, divide_up(spec->n_mics, divide_up(4 * dev->n_multiprocessors, n_blocks)));
    tables.n_runs = divide_up(spec->n_mics, tables.run_rows);
    if (estimate_cost(plan, {LAG_GROUP}) > *cost)
        return false;
    geometry_create(dev, spec, &tables.scene);
    if (spec->order)
        tables.tiling.order =
            (int *)cuda_copy(dev, spec->order, tables.scene.n_points * sizeof *spec->order);
    const lag_extent extent = measure_lags(dev, tables);
    const int most_staged =
        std::min(LOOKUP_MAX_PIECES, (int)(dev->max_shared_bytes / LOOKUP_PIECE_BYTES));
    const size_t sample_bytes = sizeof(float2) * extent.n_lags * (size_t)count_pairs(spec->n_mics);
    const size_t layer_bytes = sizeof(float) * divide_up(spec->n_mics, LOOKUP_COLUMNS) *
                               tables.n_runs * tables.scene.n_points;
    const size_t basis_bytes = sizeof(float2) * extent.n_lags * spec->n_bins;
    if (dev->failure[0] || extent.widest > most_staged ||
        (double)(sample_bytes + layer_bytes + basis_bytes) >
            MOST_MEMORY_SHARE * dev->memory_bytes ||
        estimate_cost(plan, extent) > *cost)
        return false;
    *cost = estimate_cost(plan, extent);
    plan->widest = extent.widest;
    tables.n_lags = extent.n_lags;
    tables.n_staged = std::min(most_staged, std::max(extent.widest, USUAL_STAGED));
    tables.d_samples = (float *)cuda_alloc(dev, sample_bytes);
    tables.d_layers = (float *)cuda_alloc(dev, layer_bytes);
    lag_make_filter(&tables.filter);
    make_basis(plan, spec);
    steer_lookup_allow(dev);
    return !dev->failure[0];
}

lookup_plan *cuda_lookup_create(device *dev, const steer_spec *spec, double *cost)
{
    lookup_plan *plan = (lookup_plan *)cuda_alloc_host(dev, sizeof *plan);
    if (!plan)
        return nullptr;
    plan->dev = dev;
    plan->n_bins = spec->n_bins;
    if (prepare(plan, spec, cost))
        return plan;
    cuda_lookup_destroy(plan);
    return nullptr;
}

void cuda_lookup_destroy(lookup_plan *plan)
{
    if (!plan)
        return;
    geometry_destroy(plan->dev, &plan->tables.scene);
    cuda_free(plan->dev, plan->tables.tiling.order);
    cuda_free(plan->dev, plan->tables.d_ranges);
    cuda_free(plan->dev, plan->tables.d_samples);
    cuda_free(plan->dev, plan->tables.d_layers);
    cuda_free(plan->dev, plan->d_basis);
    free(plan);
}

void cuda_steer_lookup(lookup_plan *plan, const buffer *matrices, buffer *out)
{
    const lookup_tables &tables = plan->tables;
    const int n_mics = tables.scene.n_mics;
    const dim3 grid(tables.n_lags / LAG_GROUP, divide_up(n_mics, WARP), n_mics);
    launch(plan->dev, sample_lags,
           {grid, dim3(WARP, SAMPLE_WARPS),
            4.0 * LAG_GROUP * (divide_up(plan->n_bins, SAMPLE_WARPS) + 2)},
           tables, (const float2 *)matrices, plan->d_basis, plan->n_bins);
    steer_lookup_launch(plan->dev, tables, plan->widest);
    steer_sum_layers(plan->dev, tables.d_layers, divide_up(n_mics, LOOKUP_COLUMNS) * tables.n_runs,
                     tables.scene.n_points, out);
}
