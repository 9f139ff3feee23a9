/* The steering plan: each point's norm, the split of bins into runs, and the sum of the runs. */
#include "kernels/cuda/steer.cuh"

#include <algorithm>
#include <limits.h>
#include <stdlib.h>

constexpr int NORM_THREADS = 128;

static __global__ void __launch_bounds__(NORM_THREADS)
    find_norms(slice part, geometry scene, double diagonal_gain, float2 *norms)
{
    const int point = block_x(part) * blockDim.x + threadIdx.x;
    if (point >= scene.n_points)
        return;
    const place at = place_of_point(scene, point);
    double taper_sum = 0;
    for (int m = 0; m < scene.n_mics; m++) {
        const double taper = path_taper(scene.form, (float)path_length_m(at, scene.d_mics[m]));
        taper_sum += taper * taper;
    }
    const float scale = (float)sqrt(scene.n_mics / taper_sum);
    const double rest =
        path_norm(scene.form, scene.n_mics, path_to_origin_m(at), taper_sum) / scale;
    norms[point] = make_float2(scale, (float)(rest * rest * diagonal_gain));
}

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

void geometry_create(device *dev, const steer_spec *spec, geometry *scene)
{
    scene->air = path_airflow(spec->mach);
    scene->turns_per_m = spec->turns_per_m;
    scene->n_mics = spec->n_mics;
    scene->n_cols = spec->n_cols;
    scene->n_points = spec->n_cols * spec->n_rows;
    scene->form = spec->form;
    scene->remove_diagonal = spec->remove_diagonal;
    scene->d_cols = (focus_col *)cuda_copy(dev, spec->cols, spec->n_cols * sizeof *spec->cols);
    scene->d_rows = (focus_row *)cuda_copy(dev, spec->rows, spec->n_rows * sizeof *spec->rows);
    scene->d_norms = (float2 *)cuda_alloc(dev, scene->n_points * sizeof(float2));
    place *mics = (place *)cuda_alloc_host(dev, spec->n_mics * sizeof *mics);
    if (!mics)
        return;
    for (int m = 0; m < spec->n_mics; m++) {
        const double *at = spec->mics_m + (size_t)3 * m;
        mics[m] = path_place(&scene->air, at[0], at[1], at[2]);
    }
    scene->d_mics = (place *)cuda_copy(dev, mics, spec->n_mics * sizeof *mics);
    free(mics);
    if (!dev->failure[0])
        launch(dev, find_norms,
               {divide_up(scene->n_points, NORM_THREADS), NORM_THREADS,
                WEIGHT_COST * (spec->n_mics + 1)},
               *scene, path_diagonal_gain(spec), (float2 *)scene->d_norms);
}

void geometry_destroy(device *dev, const geometry *scene)
{
    cuda_free(dev, scene->d_mics);
    cuda_free(dev, scene->d_cols);
    cuda_free(dev, scene->d_rows);
    cuda_free(dev, scene->d_norms);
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
