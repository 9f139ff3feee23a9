/* The greatest pixel of each bin's map.
 * Work:  a block for each bin. A step is one climb */
#include "kernels/cuda/climb.cuh"

static __global__ void __launch_bounds__(SEARCH_THREADS, 2)
    find_peak(slice part, geometry scene, int first_bin, const float2 *matrices, search_grid grid,
              bool resumes, float *heights, float *pixels)
{
    __shared__ search_room room;
    const size_t layer = block_x(part);
    if (resumes && !(heights[layer] > 0))
        return;
    const search_bin at = {first_bin + (int)layer, matrices + layer * scene.n_mics * scene.n_mics,
                           grid, (const float *)grid.layers + layer * grid.n_cols * grid.n_rows};
    rival record = {-INFINITY, 0};
    if (part.first_step > 0)
        record = {heights[layer], (int)pixels[layer]};
    record = search(scene, at, part.first_step, part.end_step, record, room);
    if (threadIdx.x == 0)
        heights[layer] = record.value, pixels[layer] = (float)record.index;
}

void cuda_find_peak(steer_plan *pixels, const buffer *matrices, bin_run bins, search_grid grid,
                    search_step step)
{
    const size_t n_mics = pixels->scene.n_mics;
    launch(pixels->dev, find_peak,
           {bins.count, SEARCH_THREADS, count_climb_operations(pixels->scene.n_mics, grid),
            CLIMB_STARTS},
           scene_of_run(pixels, bins), pixels->first_bin + bins.first,
           (const float2 *)matrices + bins.first * n_mics * n_mics, grid, step.resumes,
           (float *)step.heights + bins.first,
           (float *)step.finds.pixels + (size_t)step.row * step.finds.n_bins + bins.first);
}
