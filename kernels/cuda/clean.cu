/* CLEAN-SC: the sound that is coherent with a bin's peak is taken out of its matrix, step by step.
 * Work:  a block for each bin; a warp for each row of y = C v, and one warp for the rounds on h.
 *        With a small grid and array, the block also searches and updates its grid, and so takes
 *        several steps in one launch. Else each step is a few launches, which fill the GPU
 * Limit: latency */
#include "kernels/cuda/climb.cuh"

constexpr int MAX_MICS = 1024, SMALL_MICS = 64;
/* A Nano and a TX2 give a thread block only half of their registers. */
#if __CUDA_ARCH__ >= 700
constexpr int SMALL_BLOCKS = 1;
#else
constexpr int SMALL_BLOCKS = 2;
#endif

template <int MICS>
struct step_room {
    float2 v[MICS], y[MICS], h[MICS];
};

/* The pointers are those of the run's first bin. */
struct clean_run {
    geometry pixels;
    int first_bin, n_bins; /* an FFT bin, and the length of a row of finds */
    float damping;
    float2 *matrices;
    float *heights, *found, *powers;
};

/* y = (C - diag C) v / height */
static __device__ void multiply_off_diagonal(const float2 *matrix, int n_mics, const float2 *v,
                                             float height, float2 *y)
{
    for (int m = threadIdx.x / WARP; m < n_mics; m += SEARCH_THREADS / WARP) {
        float2 sum = make_float2(0, 0);
        for (int n = threadIdx.x % WARP; n < n_mics; n += WARP) {
            const float2 lower = matrix[max(m, n) * n_mics + min(m, n)];
            if (n != m)
                sum = add_conjugate_product(sum, make_float2(lower.x, n < m ? -lower.y : lower.y),
                                            v[n]);
        }
        sum = make_float2(warp_sum(sum.x) / height, warp_sum(sum.y) / height);
        if (threadIdx.x % WARP == 0)
            y[m] = sum;
    }
}

/* By one warp, in which a lane keeps to its own microphones. It ends once only rounding is left. */
static __device__ void find_coherent(int n_mics, const float2 *v, const float2 *y, float2 *h)
{
    float last_shrink = 0;
    for (int round = 0; round < CLEAN_ROUNDS; round++) {
        float sum = 0;
        for (int m = threadIdx.x; m < n_mics; m += WARP)
            sum += squared(v[m]) * squared(h[m]);
        const float shrink = rsqrtf(1 + warp_sum(sum));
        bool has_moved = shrink != last_shrink;
        last_shrink = shrink;
        for (int m = threadIdx.x; m < n_mics; m += WARP) {
            const float own = squared(h[m]);
            h[m] = make_float2(shrink * (y[m].x + own * v[m].x), shrink * (y[m].y + own * v[m].y));
            has_moved |= fabsf(squared(h[m]) - own) > 4e-7F * own;
        }
        if (!__any_sync(ALL_LANES, has_moved))
            return;
    }
}

/* Takes a row's find out of the matrix, and leaves x in room.h. Returns false if the bin is done.
 */
template <int MICS>
static __device__ bool take_find(const clean_run &run, int layer, int row, rival peak,
                                 step_room<MICS> &room)
{
    const int n_mics = run.pixels.n_mics;
    const size_t at = (size_t)row * run.n_bins + layer;
    const float power = peak.value > 0 ? run.damping * peak.value : 0;
    const bool is_done =
        power == 0 ||
        (row > CLEAN_LOOK_BACK && power > run.powers[at - (size_t)CLEAN_LOOK_BACK * run.n_bins]);
    __syncthreads();
    if (threadIdx.x == 0)
        run.found[at] = (float)peak.index, run.powers[at] = power,
        run.heights[layer] = is_done ? 0 : peak.value;
    if (is_done)
        return false;
    float2 *matrix = run.matrices + (size_t)layer * n_mics * n_mics;
    for (int m = threadIdx.x; m < n_mics; m += SEARCH_THREADS) {
        const focus point = make_focus(run.pixels, peak.index);
        weight w = make_weight(run.pixels, point, m);
        w.amplitude *= sqrtf(point.norm.y);
        room.h[m] = room.v[m] = weight_at_bin(w, run.first_bin + layer);
    }
    __syncthreads();
    multiply_off_diagonal(matrix, n_mics, room.v, peak.value, room.y);
    __syncthreads();
    if (threadIdx.x < WARP) {
        find_coherent(n_mics, room.v, room.y, room.h);
        for (int m = threadIdx.x; m < n_mics; m += WARP)
            room.h[m] = make_float2(sqrtf(power) * room.h[m].x, sqrtf(power) * room.h[m].y);
    }
    __syncthreads();
    for (int m = threadIdx.x / WARP; m < n_mics; m += SEARCH_WARPS)
        for (int n = threadIdx.x % WARP; n <= m; n += WARP)
            matrix[m * n_mics + n] = add_conjugate_product(matrix[m * n_mics + n], room.h[n],
                                                           make_float2(-room.h[m].x, -room.h[m].y));
    return true;
}

static __global__ void __launch_bounds__(SEARCH_THREADS, 2)
    clean_step(slice part, clean_run run, int row, float2 *vectors)
{
    __shared__ step_room<MAX_MICS> room;
    const int layer = block_x(part), n_mics = run.pixels.n_mics;
    const rival peak = {run.heights[layer], (int)run.found[(size_t)row * run.n_bins + layer]};
    const bool goes_on = take_find(run, layer, row, peak, room);
    for (int m = threadIdx.x; m < n_mics; m += SEARCH_THREADS)
        vectors[(size_t)layer * n_mics + m] = goes_on ? room.h[m] : make_float2(0, 0);
}

/* Each thread keeps to its own points, here and below. */
static __device__ void store_weights(const geometry &nodes, int bin, float2 *weights)
{
    for (int point = threadIdx.x; point < nodes.n_points; point += SEARCH_THREADS) {
        const focus here = make_focus(nodes, point);
        for (int m = 0; m < nodes.n_mics; m++) {
            weight w = make_weight(nodes, here, m);
            w.amplitude *= sqrtf(here.norm.y);
            weights[m * nodes.n_points + point] = weight_at_bin(w, bin);
        }
    }
}

static __device__ void subtract_form(const geometry &nodes, const float2 *weights, const float2 *x,
                                     float *layer)
{
    for (int point = threadIdx.x; point < nodes.n_points; point += SEARCH_THREADS) {
        float2 beam = {};
        float diagonal = 0;
#pragma unroll 16
        for (int m = 0; m < nodes.n_mics; m++) {
            const float2 term =
                add_conjugate_product({}, weights[m * nodes.n_points + point], x[m]);
            beam.x += term.x, beam.y += term.y;
            diagonal += squared(term);
        }
        layer[point] -= squared(beam) - (nodes.remove_diagonal ? diagonal : 0);
    }
}

static __global__ void __launch_bounds__(SEARCH_THREADS, SMALL_BLOCKS)
    clean_small(slice part, clean_run run, geometry nodes, float *layers, float2 *weights)
{
    __shared__ search_room of_search;
    __shared__ step_room<SMALL_MICS> of_step;
    const int layer = block_x(part), n_mics = nodes.n_mics;
    layers += (size_t)layer * nodes.n_points;
    weights += (size_t)layer * nodes.n_points * n_mics;
    const search_bin at = {run.first_bin + layer,
                           run.matrices + (size_t)layer * n_mics * n_mics,
                           {nodes.n_cols, nodes.n_points / nodes.n_cols},
                           layers};
    if (part.first_step == 0)
        store_weights(nodes, at.bin, weights);
    bool goes_on = part.first_step == 0 || run.heights[layer] > 0;
    int row = part.first_step;
    for (; row < part.end_step && goes_on; row++) {
        const rival peak = search(run.pixels, at, 0, CLIMB_STARTS, {-INFINITY, 0}, of_search);
        goes_on = take_find(run, layer, row, peak, of_step);
        if (goes_on)
            subtract_form(nodes, weights, of_step.h, layers);
        __syncthreads();
    }
    for (row += threadIdx.x; row < part.end_step; row += SEARCH_THREADS)
        run.powers[(size_t)row * run.n_bins + layer] = 0;
}

void cuda_clean(const clean_job *job)
{
    device *dev = job->pixels->dev;
    const bin_run bins = job->bins;
    const size_t n_mics = job->pixels->scene.n_mics;
    const clean_run run = {scene_of_run(job->pixels, bins),
                           job->pixels->first_bin + bins.first,
                           job->finds.n_bins,
                           (float)job->damping,
                           (float2 *)job->matrices + bins.first * n_mics * n_mics,
                           (float *)job->heights + bins.first,
                           (float *)job->finds.pixels + bins.first,
                           (float *)job->finds.powers + bins.first};
    const double of_step =
        (double)n_mics * (16.0 * (double)(n_mics + WARP) + 2 * WEIGHT_COST + 16 * CLEAN_ROUNDS) /
            SEARCH_THREADS +
        WEIGHT_COST;
    search_grid grid = {job->grid.width, job->grid.height};
    if (job->weights && n_mics <= SMALL_MICS) {
        const double of_grid = (WEIGHT_COST + 12) * (double)n_mics *
                               divide_up(grid.n_cols * grid.n_rows, SEARCH_THREADS);
        launch(dev, clean_small,
               {bins.count, SEARCH_THREADS,
                CLIMB_STARTS * count_climb_operations((int)n_mics, grid) + of_step + of_grid,
                job->finds.n_rows},
               run, scene_of_run(job->nodes, bins), (float *)job->grid.steered,
               (float2 *)job->weights);
        return;
    }
    for (int row = 0; row < job->finds.n_rows; row++) {
        if (row > 0)
            cuda_subtract_each(job->nodes, job->vectors, bins, job->grid.steered);
        grid.layers = lattice_expand(dev, cuda_multiply, &job->grid, bins.count);
        cuda_find_peak(job->pixels, job->matrices, bins, grid,
                       {job->finds, row, job->heights, row > 0});
        launch(dev, clean_step, {bins.count, SEARCH_THREADS, of_step}, run, row,
               (float2 *)job->vectors);
    }
}
