/* A map from a list of finds, each in its pixel or as a spot.
 * Work:  a warp owns a stretch of one row. It reads the list a lane to a find, and adds those that
 *        reach the stretch, in the list's order, so no atomics are needed. A step is STEP_FINDS
 * Limit: every warp reads the whole list, from the cache */
#include "kernels/cuda/launch.cuh"

constexpr int ROWS = 8, STEP_FINDS = 1024;

static __global__ void __launch_bounds__(ROWS *WARP)
    scatter(slice part, const float *__restrict__ pixels, const float *__restrict__ powers,
            int n_finds, spot_shape shape, float *map)
{
    const int first_col = block_x(part) * WARP, col = first_col + threadIdx.x,
              row = block_y(part) * ROWS + threadIdx.y;
    const bool is_inside = col < shape.width && row < shape.height;
    float sum = is_inside && part.first_step > 0 ? map[row * shape.width + col] : 0;
    n_finds = min(n_finds, part.end_step * STEP_FINDS);
    for (int first = part.first_step * STEP_FINDS; first < n_finds; first += WARP) {
        const int i = first + threadIdx.x;
        const float power = i < n_finds ? powers[i] : 0;
        const int pixel = i < n_finds ? (int)pixels[i] : 0;
        const bool is_near = power > 0 && pixel >= (row - shape.radius) * shape.width &&
                             pixel < (row + shape.radius + 1) * shape.width;
        if (!__any_sync(ALL_LANES, is_near))
            continue;
        const int down = pixel / shape.width - row, found_col = pixel % shape.width;
        const bool reaches = is_near && found_col >= first_col - shape.radius &&
                             found_col < first_col + WARP + shape.radius;
        for (unsigned lanes = __ballot_sync(ALL_LANES, reaches); lanes; lanes &= lanes - 1) {
            const int lane = __ffs((int)lanes) - 1;
            const int across = __shfl_sync(ALL_LANES, found_col, lane) - col;
            const float share =
                spot_share(shape.radius, across, __shfl_sync(ALL_LANES, down, lane));
            sum += __shfl_sync(ALL_LANES, power, lane) * share;
        }
    }
    if (is_inside)
        map[row * shape.width + col] = sum;
}

void cuda_scatter(device *dev, find_list finds, spot_shape shape, buffer *map)
{
    const int n_finds = finds.n_rows * finds.n_bins;
    const dim3 grid(divide_up(shape.width, WARP), divide_up(shape.height, ROWS));
    launch(dev, scatter,
           {grid, dim3(WARP, ROWS), 10.0 * STEP_FINDS, divide_up(n_finds, STEP_FINDS), 8},
           (const float *)finds.pixels, (const float *)finds.powers, n_finds, shape, (float *)map);
}
