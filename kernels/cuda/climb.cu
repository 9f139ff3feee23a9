/* The greatest pixel of each bin's map, as kernels/climb.h says.
 * Work:  a block for each bin, a warp for each pixel of the pattern, and a lane for each column. A
 *        step is one climb
 * Limit: latency; a round needs the one before */
#include "kernels/climb.h"
#include "kernels/cuda/steer.cuh"

#include <limits.h>

constexpr int THREADS = CLIMB_POINTS * WARP;

/* Each warp brings one, and every thread gets the best. NaN counts as the worst. */
static __device__ rival best_of_warps(rival own)
{
    __shared__ float values[CLIMB_POINTS];
    __shared__ int indices[CLIMB_POINTS];
    const int lane = threadIdx.x % WARP, source = min(lane, CLIMB_POINTS - 1);
    __syncthreads();
    if (lane == 0)
        values[threadIdx.x / WARP] = fmaxf(own.value, -INFINITY),
                             indices[threadIdx.x / WARP] = own.index;
    __syncthreads();
    return warp_best({values[source], indices[source]});
}

/* The best summit that is worse than `before`, and no lower than the threshold; or INT_MAX. */
static __device__ rival find_start(search_grid grid, const float *__restrict__ q, rival before,
                                   float threshold)
{
    rival best = {threshold, INT_MAX};
#pragma unroll 4
    for (int point = threadIdx.x; point < grid.n_cols * grid.n_rows; point += THREADS) {
        const rival here = {q[point], point};
        bool is_start = beats(here, best) && beats(before, here);
        /* The very best is a summit without asking. */
        for (int which = 0; is_start && before.index >= 0 && which < 9; which++)
            is_start = !(q[climb_neighbour(grid, point, which)] > here.value);
        best = is_start ? here : best;
    }
    return best_of_warps(warp_best(best));
}

/* Q of a matrix at one pixel, by one warp. */
static __device__ float form_at(const geometry &scene, int pixel, int bin,
                                const float2 *__restrict__ matrix)
{
    const int n_mics = scene.n_mics, lane = threadIdx.x % WARP;
    const focus point = make_focus(scene, pixel);
    float sum = 0;
    for (int first_col = 0; first_col < n_mics; first_col += WARP) {
        const int n = first_col + lane;
        const float2 of_col = weight_at_bin(make_weight(scene, point, n), bin);
        float2 column = make_float2(0, 0); /* the sum over m > n of conj(w_m) A_mn */
        for (int first = first_col; first < n_mics; first += WARP) {
            const float2 of_row = first == first_col
                                      ? of_col
                                      : weight_at_bin(make_weight(scene, point, first + lane), bin);
#pragma unroll 8
            for (int m = first; m < min(first + WARP, n_mics); m++)
                column = add_conjugate_product(column, from_lane(of_row, m - first),
                                               n < m ? matrix[m * n_mics + n] : make_float2(0, 0));
        }
        sum += 2 * (column.x * of_col.x - column.y * of_col.y);
        sum +=
            n < n_mics && !scene.remove_diagonal ? squared(of_col) * matrix[n * n_mics + n].x : 0;
    }
    return point.norm.y * warp_sum(sum);
}

/* Returns the better of the record and the summit that is reached. */
static __device__ rival climb(const geometry &scene, int bin, const float2 *matrix, climber at,
                              rival record)
{
    const int warp = threadIdx.x / WARP;
    rival best;
    do
        best = best_of_warps({form_at(scene, climb_pixel(&at, warp), bin, matrix), warp});
    while (climb_move(&at, best.index, best.value, record.value));
    return best.value > record.value ? rival{best.value, at.row * at.width + at.col} : record;
}

static __global__ void __launch_bounds__(THREADS, 1)
    find_peak(slice part, geometry scene, int first_bin, const float2 *matrices, search_grid grid,
              bool resumes, float *heights, float *pixels)
{
    if (resumes && !(heights[block_x(part)] > 0))
        return;
    const int width = scene.n_cols, height = scene.n_points / width;
    const float *q = (const float *)grid.layers + (size_t)block_x(part) * grid.n_cols * grid.n_rows;
    const float2 *matrix = matrices + (size_t)block_x(part) * scene.n_mics * scene.n_mics;
    rival start = find_start(grid, q, {INFINITY, -1}, -INFINITY), record = {-INFINITY, 0};
    if (part.first_step > 0)
        record = {heights[block_x(part)], (int)pixels[block_x(part)]};
    const float threshold = climb_threshold(grid, width, height, start.value);
    for (int step = 0; start.index != INT_MAX; step++) {
        if (step >= part.first_step)
            record = climb(scene, first_bin + block_x(part), matrix,
                           climb_start(grid, start.index, width, height), record);
        if (step + 1 == part.end_step || start.value <= threshold)
            break;
        start = find_start(grid, q, start, threshold);
    }
    if (threadIdx.x == 0)
        heights[block_x(part)] = record.value, pixels[block_x(part)] = (float)record.index;
}

void cuda_find_peak(steer_plan *pixels, const buffer *matrices, bin_run bins, search_grid grid,
                    search_step step)
{
    const size_t n_mics = pixels->scene.n_mics;
    const double n_strips = divide_up(pixels->scene.n_mics, WARP),
                 of_form = n_strips * (n_strips + 1) / 2 * (8 * WARP + WEIGHT_COST) + WEIGHT_COST,
                 of_starts = CLIMB_STARTS * 12.0 * divide_up(grid.n_cols * grid.n_rows, THREADS);
    launch(pixels->dev, find_peak,
           {bins.count, THREADS, CLIMB_ROUNDS * of_form + of_starts, CLIMB_STARTS},
           scene_of_run(pixels, bins), pixels->first_bin + bins.first,
           (const float2 *)matrices + bins.first * n_mics * n_mics, grid, step.resumes,
           (float *)step.heights + bins.first,
           (float *)step.finds.pixels + (size_t)step.row * step.finds.n_bins + bins.first);
}
