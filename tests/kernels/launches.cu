/* Queues each CUDA operation at the largest sizes on a device that only keeps accounts, so it needs
 * no GPU. It takes the place of device.cu, memory.cu and cuFFT. For tests/kernels/launches.c it
 * prints the operations of the largest launch, those of all launches over the fewest that the
 *     formula needs, the block steps launched over those wanted, and a name. */
#include "kernels/climb.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/lags.h"

#include <algorithm>
#include <cufft.h>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

namespace
{

struct accounts {
    double largest, total, launched, wanted;
} tally;

std::vector<double> transform_operations;
char anywhere;

void count(double operations)
{
    tally.largest = std::max(tally.largest, operations), tally.total += operations;
}

void print(const char *name, double fewest)
{
    printf("%g %g %.12g %s\n", tally.largest, tally.total / fewest, tally.launched / tally.wanted,
           name);
    tally = {};
}

} // namespace

void cuda_start(device *, cudaStream_t, const void *, const work &all, dim3 grid, void **arguments)
{
    const slice &part = *(const slice *)arguments[0];
    const double block_steps = (double)grid.x * grid.y * grid.z * (part.end_step - part.first_step);
    count(block_steps * all.threads.x * all.threads.y * all.threads.z * all.operations);
    /* CUDA refuses a taller grid. */
    tally.launched += std::max(grid.y, grid.z) <= 65535 ? block_steps : 0;
    if (part.first.x + part.first.y + part.first.z + part.first_step == 0)
        tally.wanted += (double)all.grid.x * all.grid.y * all.grid.z * all.n_steps;
}

void cuda_make_wait(device *, cudaStream_t, cudaStream_t)
{
}

void cuda_allow_shared(device *, const void *, size_t)
{
}

/* Only a look-up's ranges are fetched: they become as wide as any GPU can stage. */
void cuda_download(device *, float *to, const buffer *, size_t n_values)
{
    for (size_t i = 0; i < n_values / 2; i++)
        ((lag_range *)to)[i] = {-48, 48};
}

bool cuda_check(device *, cudaError_t, const char *)
{
    return true;
}

void *cuda_alloc(device *, size_t)
{
    return &anywhere;
}

void *cuda_copy(device *, const void *, size_t)
{
    return &anywhere;
}

void cuda_trim(device *)
{
}

void cuda_free(device *, const void *)
{
}

void *cuda_alloc_host(device *, size_t n_bytes)
{
    return calloc(1, n_bytes);
}

cufftResult cufftPlan1d(cufftHandle *plan, int nx, cufftType, int batch)
{
    *plan = (int)transform_operations.size();
    /* Lengths that are no power of two take up to three complex transforms of four times as many.
     */
    const bool is_plain = (nx & (nx - 1)) == 0;
    transform_operations.push_back((is_plain ? 2.5 : 60) * batch * nx * log2(nx));
    return CUFFT_SUCCESS;
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal *, cufftComplex *)
{
    count(transform_operations[plan]);
    return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle, cudaStream_t)
{
    return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle)
{
    return CUFFT_SUCCESS;
}

namespace
{

struct extent {
    int n_mics, side, n_bins;
};

steer_plan *plan_steering(device *dev, extent n, bool half)
{
    static const double mics_m[3 * 1024] = {};
    steer_spec spec = {n.n_mics, mics_m, n.side, n.side};
    spec.n_bins = n.n_bins, spec.half = half;
    return cuda_steer_create(dev, &spec);
}

void try_steering(device *dev, extent n)
{
    const double n_mics = n.n_mics, n_forms = (double)n.side * n.side * n.n_bins;
    for (const bool half : {false, true}) {
        steer_plan *plan = plan_steering(dev, n, half);
        print("steer_create", n_mics * n.side * n.side);
        for (const bool layered : {false, true}) {
            cuda_steer_matrices(plan, nullptr,
                                {0, layered ? std::min(n.n_bins, 128) : n.n_bins, layered, 0},
                                nullptr);
            print(half ? "steer_matrices, half" : "steer_matrices",
                  3 * n_mics * (n_mics - 1) * n.side * n.side *
                      (layered ? std::min(n.n_bins, 128) : n.n_bins));
        }
        cuda_steer_vectors(plan, nullptr, BACKEND_MAX_BLOCKS, nullptr);
        print("steer_vectors", 8 * n_mics * BACKEND_MAX_BLOCKS * n_forms);
        free(plan);
    }
}

void try_layer(device *dev, extent n)
{
    static const double mics_m[3 * 1024] = {};
    steer_spec spec = {n.n_mics, mics_m, n.side, n.side};
    spec.n_bins = 1, spec.layer = {1, 1};
    free(cuda_steer_create(dev, &spec));
    print("steer_create, with a layer", 400.0 * n.n_mics * n.side * n.side);
}

void try_lookup(device *dev, extent n)
{
    static const double mics_m[3 * 1024] = {};
    steer_spec spec = {n.n_mics, mics_m, n.side, n.side};
    spec.first_bin = 1, spec.n_bins = n.n_bins;
    double cost = INFINITY;
    lookup_plan *plan = cuda_lookup_create(dev, &spec, &cost);
    cuda_steer_lookup(plan, nullptr, nullptr);
    print("steer_lookup", 4.0 * n.n_mics * n.n_mics * n.side * n.side);
    free(plan);
}

void try_matrices(device *dev, extent n)
{
    const double n_mics = n.n_mics, n_entries = n_mics * n_mics / 2 * n.n_bins;
    const mode_set modes = {{n.n_bins, n.n_mics}};
    cuda_accumulate(dev, nullptr, n.n_bins, BACKEND_MAX_BLOCKS, n.n_mics, nullptr);
    print("accumulate", 8 * BACKEND_MAX_BLOCKS * n_entries);
    cuda_weigh(dev, modes.shape, nullptr, true, nullptr, nullptr);
    print("weigh", 6 * n_entries);
    eigen_plan *plan = cuda_eigen_create(dev, modes.shape);
    cuda_decompose(plan, nullptr, modes);
    print("decompose", 40 * 30 * n_mics * n_entries);
    free(plan);
    cuda_compose(dev, modes, {0, n.n_mics}, nullptr, nullptr, 0);
    print("compose", 8 * n_mics * n_entries);
}

/* These take the bins of one run. */
void try_pixels(device *dev, extent n)
{
    const int n_pixels = n.side * n.side;
    const bin_run bins = {0, std::min(n.n_bins, 128), true, 0};
    const double n_mics = n.n_mics, n_values = (double)n_pixels * bins.count;
    steer_plan *plan = plan_steering(dev, n, false);
    tally = {};
    cuda_mend(plan, {{n.n_bins, n.n_mics}}, bins, nullptr, 1, nullptr);
    print("mend", 8 * n_mics * n_mics * n_values);
    cuda_subtract_each(plan, nullptr, bins, nullptr);
    print("steer_each", 8 * n_mics * n_values);
    cuda_find_peak(plan, nullptr, bins, {n.side, n.side, nullptr}, {});
    print("find_peak",
          CLIMB_STARTS * CLIMB_ROUNDS * CLIMB_POINTS * 4 * n_mics * n_mics * bins.count);
    clean_job job = {plan, plan, {32, 32, 32, 32}, bins, 1, {3, n.n_bins}};
    for (buffer *weights : {(buffer *)nullptr, (buffer *)&anywhere}) {
        job.weights = weights;
        cuda_clean(&job);
        print("clean", 3 * (CLIMB_STARTS * CLIMB_ROUNDS * CLIMB_POINTS * 4 + 12) * n_mics * n_mics *
                           bins.count);
    }
    free(plan);
    cuda_multiply(dev, {bins.count, n.side, n.side, n.side}, nullptr, nullptr, nullptr);
    print("multiply", 2 * n_values * n.side);
    cuda_least(dev, nullptr, n_pixels, bins, nullptr);
    print("least", n_values);
    cuda_add_layers(dev, {CURVE_POWER, 8, nullptr, nullptr, n_pixels}, bins, nullptr, true,
                    nullptr);
    print("add_layers", 6 * n_values);
    cuda_refer_layers(dev, {nullptr, nullptr, 1, n_pixels}, 1, bins, nullptr);
    print("refer_layers", 6 * n_values);
    cuda_finish(dev, nullptr, bins.count, n_pixels, true, nullptr, nullptr);
    print("finish", 2 * n_values);
    cuda_survey(dev, nullptr, {n.side, n.side, false}, nullptr);
    print("survey", 9.0 * n_pixels);
    cuda_colour(dev, nullptr, nullptr, n_pixels, nullptr);
    print("colour", 8.0 * n_pixels);
}

void try_damas(device *dev, int n_mics, int n_bins, int n_sweeps)
{
    const extent n = {n_mics, 70, n_bins};
    const int n_points = n.side * n.side;
    const bin_run bins = {0, n_bins, true, 0};
    const double n_pairs = (double)n_points * n_points * n_bins;
    steer_plan *plan = plan_steering(dev, n, false);
    cuda_transfer(plan, bins, nullptr);
    cuda_steer_each(plan, nullptr, n_points, bins, nullptr);
    print("transfer and steer_each", 8 * n_pairs * n_mics);
    free(plan);
    cuda_sweep(dev, {n.side, n.side, n_sweeps}, bins, nullptr, nullptr, {});
    print("sweep", 2 * n_pairs * n_sweeps);
}

void try_scatter(device *dev, int side, int n_rows, int n_bins)
{
    cuda_scatter(dev, {n_rows, n_bins}, {side, side, side / 80}, nullptr);
    print("scatter", (double)side * side * n_rows * n_bins);
    cuda_scatter(dev, {2, 2}, {1, side * side, 0}, nullptr);
    print("scatter, in a narrow volume", 4.0 * side * side);
    cuda_refer_finds(dev, {}, {n_rows, n_bins});
    print("refer_finds", 6.0 * n_rows * n_bins);
}

/* A batch is one block, or holds 2^22 samples at most. */
void try_stft(device *dev, int n_mics, int block, int n_blocks)
{
    stft_spec spec = {n_mics, block * n_blocks, n_mics};
    spec.block = spec.hop = block, spec.max_blocks = n_blocks, spec.n_bins = block / 2;
    spec.n_offset_bins = 12;
    stft_plan *plan = cuda_stft_create(dev, &spec);
    cuda_stft(plan, nullptr, n_blocks, nullptr, nullptr);
    print("stft", 2.5 * n_blocks * n_mics * block * log2(block));
    free(plan);
}

} // namespace

/* Each limit is reached, and each pair of them as far as the number of launches allows. */
int main()
{
    for (const int n_multiprocessors : {1, 132}) {
        device dev = {};
        dev.n_multiprocessors = n_multiprocessors;
        dev.memory_bytes = INFINITY;
        dev.max_shared_bytes = n_multiprocessors == 1 ? PLAIN_SHARED_BYTES : 4 * PLAIN_SHARED_BYTES;
        dev.launch_operations = launch_limit(n_multiprocessors);
        for (const extent n :
             {extent{1024, 4096, 128}, {1024, 256, 32768}, {16, 4096, 32768}, {32, 640, 128}}) {
            try_steering(&dev, n);
            try_matrices(&dev, n);
            try_layer(&dev, n);
            try_lookup(&dev, n);
            try_pixels(&dev, n);
        }
        try_damas(&dev, 1024, 128, 10000);
        try_scatter(&dev, 4096, 10000, 128);
        try_scatter(&dev, 256, 10000, 32768);
        try_stft(&dev, 1024, 65536, 1);
        try_stft(&dev, 1024, 65521, 1);
        try_stft(&dev, 2, 65521, 32);
        try_stft(&dev, 1024, 127, 32);
    }
    return 0;
}
