/* The greatest pixel of one bin's map, as kernels/climb.h says, by one thread block.
 * Work:  a lane is a pixel of the pattern, and a warp takes two rows of each tile of the matrix
 * Limit: latency; a round needs the one before */
#ifndef BEAMCAM_CUDA_CLIMB_CUH
#define BEAMCAM_CUDA_CLIMB_CUH

#include "kernels/climb.h"
#include "kernels/cuda/steer.cuh"

#include <limits.h>

constexpr int SEARCH_WARPS = 16, SEARCH_THREADS = SEARCH_WARPS * WARP,
              SEARCH_TILE = 2 * SEARCH_WARPS;

/* In shared memory. */
struct search_room {
    float2 weights[SEARCH_TILE][WARP];
    float parts[SEARCH_WARPS][WARP];
    rival bests[SEARCH_WARPS];
};

/* One bin. The kernel may have written its matrix and its layer itself. */
struct search_bin {
    int bin;
    const float2 *matrix;
    search_grid grid;
    const float *layer;
};

__device__ inline climber start_at(const geometry &scene, const search_bin &at, int point,
                                   float top)
{
    const int middle = climb_middle(at.grid, point), col = middle % at.grid.n_cols,
              row = middle / at.grid.n_cols;
    float around[9];
#pragma unroll
    for (int which = 0; which < 9; which++)
        around[which] = at.layer[climb_clamp(row + which / 3 - 1, at.grid.n_rows) * at.grid.n_cols +
                                 climb_clamp(col + which % 3 - 1, at.grid.n_cols)];
    return climb_start(at.grid, point, around, top, scene.n_cols, scene.n_points / scene.n_cols);
}

/* What a further start must be: worse than the one before, no lower than the threshold, and able to
 * pass the record. */
struct start_wish {
    rival before;
    float top, threshold, record;
};

/* The best such summit; or INT_MAX. NaN counts as the worst. */
__device__ inline rival find_start(const geometry &scene, const search_bin &at, start_wish wish,
                                   search_room &room)
{
    const rival before = wish.before;
    rival best = {wish.threshold, INT_MAX};
    for (int point = threadIdx.x; point < at.grid.n_cols * at.grid.n_rows;
         point += SEARCH_THREADS) {
        const rival here = {at.layer[point], point};
        if (!beats(here, best) || !beats(before, here))
            continue;
        /* The very best is a summit without asking. */
        float around = -INFINITY;
        if (before.index >= 0)
#pragma unroll
            for (int which = 0; which < 9; which++)
                around = fmaxf(around, at.layer[climb_neighbour(at.grid, point, which)]);
        if (!(around > here.value) &&
            (before.index < 0 || !(start_at(scene, at, point, wish.top).ceiling < wish.record)))
            best = here;
    }
    best = warp_best(best);
    __syncthreads();
    if (threadIdx.x % WARP == 0)
        room.bests[threadIdx.x / WARP] = best;
    __syncthreads();
    return warp_best(room.bests[threadIdx.x % SEARCH_WARPS]);
}

/* This warp's share of Q, for each lane's pixel. */
__device__ inline float sum_rows(const geometry &scene, const search_bin &at, const focus &point,
                                 search_room &room)
{
    const int n_mics = scene.n_mics, lane = threadIdx.x % WARP, own = 2 * (threadIdx.x / WARP);
    float sum = 0;
    for (int first_col = 0; first_col < n_mics; first_col += SEARCH_TILE) {
        float2 of_rows[2];
        for (int i = 0; i < 2; i++)
            of_rows[i] = weight_at_bin(make_weight(scene, point, first_col + own + i), at.bin);
        if (first_col > 0)
            __syncthreads();
        for (int i = 0; i < 2; i++)
            room.weights[own + i][lane] = of_rows[i];
        __syncthreads();
        for (int m = first_col + own; m < n_mics; m += SEARCH_TILE) {
            const bool is_diagonal = m == first_col + own;
            for (int i = 0; i < 2 && !is_diagonal; i++)
                of_rows[i] = weight_at_bin(make_weight(scene, point, m + i), at.bin);
            /* A row past the end weighs nothing. */
            const float2 *upper = at.matrix + m * n_mics + first_col,
                         *lower = upper + (m + 1 < n_mics ? n_mics : 0);
            float2 dots[2] = {}; /* the conjugates of the sums of A_mn w_n */
#pragma unroll 8
            for (int n = 0; n < (is_diagonal ? own : SEARCH_TILE); n++) {
                const float2 w = room.weights[n][lane], conjugate = make_float2(w.x, -w.y);
                dots[0] = add_conjugate_product(dots[0], upper[n], conjugate);
                dots[1] = add_conjugate_product(dots[1], lower[n], conjugate);
            }
            if (is_diagonal && m + 1 < n_mics)
                dots[1] = add_conjugate_product(dots[1], lower[own],
                                                make_float2(of_rows[0].x, -of_rows[0].y));
            for (int i = 0; i < 2; i++)
                sum += 2 * (dots[i].x * of_rows[i].x - dots[i].y * of_rows[i].y);
            if (is_diagonal && !scene.remove_diagonal)
                sum += squared(of_rows[0]) * upper[own].x +
                       (m + 1 < n_mics ? squared(of_rows[1]) * lower[own + 1].x : 0);
        }
    }
    return sum;
}

/* Returns the better of the record and the summit that is reached. */
__device__ inline rival climb(const geometry &scene, const search_bin &at, climber from,
                              rival record, search_room &room)
{
    const int lane = threadIdx.x % WARP, index = min(lane, CLIMB_POINTS - 1);
    rival best;
    do {
        const focus point = make_focus(scene, climb_pixel(&from, index));
        const float part = sum_rows(scene, at, point, room);
        room.parts[threadIdx.x / WARP][lane] = part;
        __syncthreads();
        float sum = 0;
#pragma unroll
        for (int warp = 0; warp < SEARCH_WARPS; warp++)
            sum += room.parts[warp][lane];
        best = warp_best({fmaxf(point.norm.y * sum, -INFINITY), index});
    } while (climb_move(&from, best.index, best.value, record.value));
    return best.value > record.value ? rival{best.value, from.row * from.width + from.col} : record;
}

/* Climbs from the starts `first` to before `end`. Returns the best of those and the record. */
__device__ inline rival search(const geometry &scene, const search_bin &at, int first, int end,
                               rival record, search_room &room)
{
    const int width = scene.n_cols, height = scene.n_points / width;
    rival start = find_start(scene, at, {{INFINITY, -1}, 0, -INFINITY}, room);
    const float top = start.value, threshold = climb_threshold(at.grid, width, height, top);
    for (int rank = 0; start.index != INT_MAX; rank++) {
        const climber from = start_at(scene, at, start.index, top);
        if (rank >= first && !(from.ceiling < record.value))
            record = climb(scene, at, from, record, room);
        if (rank + 1 == end || start.value <= threshold)
            break;
        /* A search that is cut into launches must count its starts alike in each. */
        const bool is_whole = first == 0 && end == CLIMB_STARTS;
        start = find_start(scene, at, {start, top, threshold, is_whole ? record.value : -INFINITY},
                           room);
    }
    return record;
}

/* The most operations of a block's average thread, in one climb and in the choice of its start. */
inline double count_climb_operations(int n_mics, search_grid grid)
{
    const double n_tiles = divide_up(n_mics, SEARCH_TILE);
    const double of_round =
        n_tiles * n_tiles * 8 * SEARCH_TILE + (n_tiles * (n_tiles + 1) + 1) * WEIGHT_COST;
    return CLIMB_ROUNDS * of_round +
           CLIMB_STARTS * 12.0 * divide_up(grid.n_cols * grid.n_rows, SEARCH_THREADS);
}

#endif
