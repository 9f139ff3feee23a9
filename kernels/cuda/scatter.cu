/* A map from a list of finds, each in its pixel or as a spot.
 * Work:  a warp owns a stretch of one row. It reads the list a lane to a find, and adds those that
 *        reach the stretch, in the list's order, so no atomics are needed
 * Limit: every warp reads the whole list, from the cache */
#include "kernels/cuda/cuda.cuh"

constexpr int ROWS = 8;

static __global__ void scatter(const float *__restrict__ pixels, const float *__restrict__ powers,
                               int n_finds, spot_shape shape, float *map)
{
    const int first_col = blockIdx.x * WARP, col = first_col + threadIdx.x,
              row = blockIdx.y * ROWS + threadIdx.y;
    float sum = 0;
    for (int first = 0; first < n_finds; first += WARP) {
        const int i = first + threadIdx.x;
        const float power = i < n_finds ? powers[i] : 0;
        const int pixel = power > 0 ? (int)pixels[i] : 0, down = pixel / shape.width - row,
                  found_col = pixel % shape.width;
        const bool reaches = power > 0 && abs(down) <= shape.radius &&
                             found_col >= first_col - shape.radius &&
                             found_col < first_col + WARP + shape.radius;
        for (unsigned lanes = __ballot_sync(ALL_LANES, reaches); lanes; lanes &= lanes - 1) {
            const int lane = __ffs((int)lanes) - 1;
            const int across = __shfl_sync(ALL_LANES, found_col, lane) - col;
            const float share =
                spot_share(shape.radius, across, __shfl_sync(ALL_LANES, down, lane));
            sum += __shfl_sync(ALL_LANES, power, lane) * share;
        }
    }
    if (col < shape.width && row < shape.height)
        map[row * shape.width + col] = sum;
}

void cuda_scatter(device *dev, find_list finds, spot_shape shape, buffer *map)
{
    scatter<<<dim3(divide_up(shape.width, WARP), divide_up(shape.height, ROWS)), dim3(WARP, ROWS),
              0, dev->stream>>>((const float *)finds.pixels, (const float *)finds.powers,
                                finds.n_rows * finds.n_bins, shape, (float *)map);
}
