/* A map from a list of finds, each in its pixel or as a spot.
 * Work:  a block owns a rectangle of pixels. It marks the finds that reach it, a thread to a find,
 *        and adds those in the list's order, so no atomics are needed. A step is STEP_FINDS
 * Limit: every block reads the whole list, from the cache */

#include "kernels/cuda/launch.cuh"

constexpr int ROWS = 8, STEP_FINDS = WARP * WARP;

static __global__ void __launch_bounds__(ROWS *WARP)
    scatter(slice part, const float *__restrict__ pixels, const float *__restrict__ powers,
            int n_finds, spot_shape shape, float *map)
{
    __shared__ unsigned marks[STEP_FINDS / WARP];
    const int first_col = block_x(part) * WARP, first_row = block_y(part) * ROWS;
    const int col = first_col + threadIdx.x, row = first_row + threadIdx.y;
    const bool is_inside = col < shape.width && row < shape.height;
    float sum = is_inside && part.first_step > 0 ? map[row * shape.width + col] : 0;
    for (int first = part.first_step * STEP_FINDS; first < part.end_step * STEP_FINDS;
         first += STEP_FINDS) {
        __syncthreads();
#pragma unroll
        for (int word = threadIdx.y; word < STEP_FINDS / WARP; word += ROWS) {
            const int i = min(first + word * WARP + (int)threadIdx.x, n_finds - 1),
                      pixel = (int)pixels[i];
            const int across = pixel % shape.width - first_col,
                      down = pixel / shape.width - first_row;
            const bool reaches = first + word * WARP + (int)threadIdx.x < n_finds &&
                                 powers[i] > 0 && across >= -shape.radius &&
                                 across < WARP + shape.radius && down >= -shape.radius &&
                                 down < ROWS + shape.radius;
            const unsigned lanes = __ballot_sync(ALL_LANES, reaches);
            if (threadIdx.x == 0)
                marks[word] = lanes;
        }
        __syncthreads();
        const unsigned own = marks[threadIdx.x];
        for (unsigned words = __ballot_sync(ALL_LANES, own != 0); words; words &= words - 1) {
            const int word = __ffs((int)words) - 1,
                      i = min(first + word * WARP + (int)threadIdx.x, n_finds - 1);
            const int pixel = (int)pixels[i], found_col = pixel % shape.width,
                      found_row = pixel / shape.width;
            const float power = powers[i];
            for (unsigned lanes = __shfl_sync(ALL_LANES, own, word); lanes; lanes &= lanes - 1) {
                const int lane = __ffs((int)lanes) - 1;
                sum += __shfl_sync(ALL_LANES, power, lane) *
                       spot_share(shape.radius, __shfl_sync(ALL_LANES, found_col, lane) - col,
                                  __shfl_sync(ALL_LANES, found_row, lane) - row);
            }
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
