#include "kernels/cuda/launch.cuh"

#include <algorithm>

constexpr double MOST_ROWS = 65535; /* of a CUDA grid */

static unsigned count_fitting(double room, unsigned wanted)
{
    return (unsigned)std::max(1.0, std::min(room, (double)wanted));
}

static void launch_steps(device *dev, cudaStream_t stream, const void *kernel, const work &all,
                         uint3 first, dim3 box, int n_steps, void **arguments)
{
    const dim3 grid(std::min(box.x, all.grid.x - first.x), std::min(box.y, all.grid.y - first.y),
                    std::min(box.z, all.grid.z - first.z));
    for (int step = 0; step < all.n_steps; step += n_steps) {
        slice part = {first, step, std::min(step + n_steps, all.n_steps)};
        arguments[0] = &part;
        cuda_start(dev, stream, kernel, all, grid, arguments);
    }
    arguments[0] = nullptr;
}

/* A launch has enough blocks to fill the GPU before it has a second step. Launches of other
 * blocks take turns on two streams, so that one fills the GPU while the one before it drains. */
void launch_slices(device *dev, const void *kernel, const work &all, void **arguments)
{
    const dim3 grid = all.grid;
    const double n_blocks = (double)grid.x * grid.y * grid.z,
                 n_filling =
                     std::min(n_blocks, (double)dev->n_multiprocessors * all.blocks_to_fill),
                 room = dev->launch_operations / (all.operations * all.threads.x * all.threads.y);
    const unsigned n_steps = count_fitting(room / n_filling, all.n_steps);
    const double blocks = room / n_steps;
    const dim3 box(count_fitting(blocks, grid.x),
                   count_fitting(std::min(blocks / grid.x, MOST_ROWS), grid.y),
                   count_fitting(blocks / grid.x / grid.y, grid.z));
    const bool forks = blocks < n_blocks;
    if (forks)
        cuda_make_wait(dev, dev->side_stream, dev->stream);
    int turn = 0;
    for (unsigned z = 0; z < grid.z; z += box.z)
        for (unsigned y = 0; y < grid.y; y += box.y)
            for (unsigned x = 0; x < grid.x; x += box.x)
                launch_steps(dev, forks && turn++ % 2 ? dev->side_stream : dev->stream, kernel, all,
                             {x, y, z}, box, (int)n_steps, arguments);
    if (forks)
        cuda_make_wait(dev, dev->stream, dev->side_stream);
}
