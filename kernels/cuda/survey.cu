/* The survey of a map (kernels/survey.h).
 * Work:  a warp is a tile, and a lane takes every other pixel of one of its columns
 * Limit: latency */
#include "kernels/cuda/launch.cuh"
#include "kernels/survey.h"

#include <limits.h>

constexpr int TILES = 4, LANE_PIXELS = SURVEY_SIDE * SURVEY_SIDE / WARP;

static __global__ void __launch_bounds__(TILES *WARP)
    survey(slice part, const float *__restrict__ map, map_shape shape, survey_tile *tiles)
{
    const map_shape grid = survey_shape(shape);
    const int tile = block_x(part) * TILES + threadIdx.y;
    if (tile >= grid.width * grid.height)
        return;
    const int col = tile % grid.width * SURVEY_SIDE + threadIdx.x % SURVEY_SIDE;
    const int first_row = tile / grid.width * SURVEY_SIDE + threadIdx.x / SURVEY_SIDE;
    /* As bits, NaN is greater than any number. */
    int top = 0, n_summits = 0;
    rival best = {0, INT_MAX};
#pragma unroll
    for (int i = 0; i < LANE_PIXELS; i++) {
        const int row = first_row + i * (WARP / SURVEY_SIDE);
        const int x = min(col, shape.width - 1), y = min(row, shape.height - 1);
        const rival own = {map[y * shape.width + x], y * shape.width + x};
        float around = 0;
#pragma unroll
        for (int which = 0; which < 9; which++)
            around = fmaxf(around, map[survey_neighbour(shape, x, y, which)]);
        const bool is_summit = x == col && y == row && own.value > 0 && own.value >= around;
        top = max(top, __float_as_int(own.value) & INT_MAX);
        n_summits += is_summit;
        best = is_summit && beats(own, best) ? own : best;
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        top = max(top, __shfl_xor_sync(ALL_LANES, top, distance));
    n_summits = warp_sum(n_summits);
    best = warp_best(best);
    if (threadIdx.x == 0)
        tiles[tile] = {__int_as_float(top), (float)n_summits, best.value,
                       n_summits > 0 ? (float)best.index : 0};
}

void cuda_survey(device *dev, const buffer *map, map_shape shape, buffer *tiles)
{
    const map_shape grid = survey_shape(shape);
    launch(dev, survey,
           {divide_up(grid.width * grid.height, TILES), dim3(WARP, TILES), 64.0 * LANE_PIXELS},
           (const float *)map, shape, (survey_tile *)tiles);
}
