/* The steering plan: the split of bins into runs, and the sum of the runs. */
#include "kernels/cuda/steer.cuh"

#include <algorithm>
#include <limits.h>
#include <stdlib.h>

constexpr int SUM_WARPS = 8;
/* A run is summed in float32. */
constexpr int LONGEST_RUN = 1024;

/* out = keep * out + the sum of the layers. A lane is a point, and the warps share its layers. */
static __global__ void __launch_bounds__(SUM_WARPS *WARP)
    sum_runs(slice part, const frame_values *values, const float *__restrict__ layers, int n_layers,
             int n_points, float *out)
{
    __shared__ float parts[SUM_WARPS * WARP];
    const int point = block_x(part) * blockDim.x + threadIdx.x;
    const bool stores = threadIdx.y == 0 && point < n_points;
    float sum = stores ? (float)values->sum_keep * out[point] : 0;
    for (int layer = threadIdx.y; layer < n_layers && point < n_points; layer += blockDim.y)
        sum += layers[(size_t)layer * n_points + point];
    parts[threadIdx.y * blockDim.x + threadIdx.x] = sum;
    __syncthreads();
    if (!stores)
        return;
    for (unsigned i = 1; i < blockDim.y; i++)
        sum += parts[i * blockDim.x + threadIdx.x];
    out[point] = sum;
}

/* Long runs share the cost of the weights, which is about that of one bin; a few points need short
 * runs to fill the GPU, but a few blocks too many would cost it a second round. */
static int choose_run_length(const steer_plan *plan, steer_cover cover)
{
    const int n_slots = plan->dev->n_multiprocessors * cover.blocks_to_fill;
    const int n_groups = divide_up(plan->scene.n_points, cover.points);
    int best_length = 0, best_cost = INT_MAX;
    for (int splits = 1; splits <= divide_up(n_slots, n_groups); splits++) {
        const int length = divide_up(plan->n_bins, splits * cover.runs);
        const int cost = divide_up(n_groups * splits, n_slots) * (length + 1);
        if (cost < best_cost)
            best_length = length, best_cost = cost;
    }
    return std::min(best_length, LONGEST_RUN);
}

static steer_cover matrix_cover(const steer_plan *plan)
{
    return plan->half ? steer_tensor_cover() : steer_tiled_cover(plan->dev, plan->scene.n_points);
}

steer_plan *cuda_steer_create(device *dev, const steer_spec *spec)
{
    steer_plan *plan = (steer_plan *)cuda_alloc_host(dev, sizeof *plan);
    if (!plan)
        return nullptr;
    plan->dev = dev;
    plan->first_bin = spec->first_bin;
    plan->n_bins = spec->n_bins;
    plan->half = spec->half;
    plan->unpadded = spec->unpadded;
    geometry_create(dev, spec, &plan->scene);
    const int longest = spec->longest_run > 0 ? spec->longest_run : spec->n_bins;
    const size_t tile_bytes = spec->half ? steer_tensor_tile_bytes(spec->n_mics, longest)
                                         : steer_tiled_tile_bytes(spec->n_mics, longest);
    const size_t n_layers =
        divide_up(spec->n_bins, std::min(choose_run_length(plan, matrix_cover(plan)),
                                         choose_run_length(plan, steer_vectors_cover())));
    plan->d_tiles = cuda_alloc(dev, tile_bytes);
    plan->d_layers = (float *)cuda_alloc(dev, n_layers * plan->scene.n_points * sizeof(float));
    if (dev->failure[0]) {
        cuda_steer_destroy(plan);
        return nullptr;
    }
    return plan;
}

void cuda_steer_destroy(steer_plan *plan)
{
    if (!plan)
        return;
    geometry_destroy(plan->dev, &plan->scene);
    cuda_free(plan->dev, plan->d_tiles);
    cuda_free(plan->dev, plan->d_layers);
    free(plan);
}

static steer_launch split(const steer_plan *plan, steer_cover cover, bin_run bins, buffer *out)
{
    return {scene_of_run(plan, bins),
            plan->dev,
            plan->first_bin + bins.first,
            bins.count,
            bins.layered ? 1 : choose_run_length(plan, cover),
            bins.layered ? (float *)out : plan->d_layers};
}

void steer_sum_layers(device *dev, const float *d_layers, int n_layers, int n_points, buffer *out)
{
    const int n_warps = std::min(SUM_WARPS, divide_up(n_layers, 4));
    const dim3 threads(SUM_WARPS / n_warps * WARP, n_warps);
    launch(dev, sum_runs, {divide_up(n_points, threads.x), threads, (double)n_layers + SUM_WARPS},
           dev->d_values, d_layers, n_layers, n_points, (float *)out);
}

static void launch_sum(const steer_launch &job, buffer *out)
{
    steer_sum_layers(job.dev, job.d_layers, divide_up(job.n_bins, job.run_length),
                     job.scene.n_points, out);
}

void cuda_steer_matrices(steer_plan *plan, const buffer *matrices, bin_run bins, buffer *out)
{
    const steer_launch job = split(plan, matrix_cover(plan), bins, out);
    const float2 *d_matrices =
        (const float2 *)matrices + (size_t)bins.first * job.scene.n_mics * job.scene.n_mics;
    if (plan->half)
        steer_tensor_launch(job, d_matrices, plan->d_tiles, plan->unpadded);
    else
        steer_tiled_launch(job, d_matrices, plan->d_tiles);
    if (!bins.layered)
        launch_sum(job, out);
}

void cuda_steer_vectors(steer_plan *plan, const buffer *spectra, int n_blocks, buffer *out)
{
    const steer_launch job = split(plan, steer_vectors_cover(), {0, plan->n_bins, false, 0}, out);
    steer_vectors_launch(job, (const float2 *)spectra, n_blocks);
    launch_sum(job, out);
}
