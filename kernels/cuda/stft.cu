/* Windowed transforms: window_blocks, cuFFT, remove_offsets where the band needs it, gather_band.
 * In:    the ring [frames][channels], in pinned host memory; each sample crosses the bus once
 * Out:   spectra [n_bins][n_blocks][n_mics], power [n_mics][block / 2 + 1]
 * Work:  both kernels transpose. window_blocks goes through a padded tile, so that the bus carries
 *        whole lines; in gather_band a warp has 4 bins of 8 microphones, which fills the cache's
 *        sectors both ways
 * Limit: the bus */
#include "kernels/cuda/launch.cuh"
#include "kernels/offset.h"

#include <algorithm>
#include <cufft.h>
#include <stdio.h>
#include <stdlib.h>

/* A cuFFT plan has a fixed batch, so there is one for 1, 2, 4, ... blocks. */
constexpr int MAX_PLANS = 6;
static_assert(1 << (MAX_PLANS - 1) == BACKEND_MAX_BLOCKS, "the last plan takes the most blocks");

struct shared_transform {
    shared_transform *next;
    int block, n_rows, n_users;
    cufftHandle handle;
};

struct stft_plan {
    device *dev;
    stft_spec spec; /* its arrays are on the device */
    float *d_blocks;
    float2 *d_transforms;
    offset_mean *d_offsets;
    int n_plans, max_rows; /* in one call of cuFFT */
    shared_transform *plans[MAX_PLANS];
};

static __global__ void __launch_bounds__(WARP *WARP)
    window_blocks(slice part, stft_spec spec, const frame_values *values, const float *ring,
                  int n_blocks, float *blocks)
{
    __shared__ float tile[WARP][WARP + 1];
    const int n_frames = (n_blocks - 1) * spec.hop + spec.block;
    int frame = block_x(part) * WARP + threadIdx.y, mic = block_y(part) * WARP + threadIdx.x;
    if (frame < n_frames && mic < spec.n_mics) {
        const size_t in_ring = (values->first_frame + frame) % spec.ring_frames;
        tile[threadIdx.y][threadIdx.x] = ring[in_ring * spec.n_channels + spec.channels[mic]];
    }
    __syncthreads();
    frame = block_x(part) * WARP + threadIdx.x, mic = block_y(part) * WARP + threadIdx.y;
    if (frame >= n_frames || mic >= spec.n_mics)
        return;
    const double sample = tile[threadIdx.x][threadIdx.y] * spec.gains[mic];
    for (int b = min(frame / spec.hop, n_blocks - 1); b >= 0; b--) {
        const int n = frame - b * spec.hop;
        if (n >= spec.block)
            break;
        const double gain = values->block_gain[b];
        blocks[(size_t)(b * spec.n_mics + mic) * spec.block + n] =
            gain == 0 ? 0 : (float)(gain * spec.window[n] * sample);
    }
}

/* A warp is a microphone, and takes its blocks in turn. A lane is a bin. */
static __global__ void __launch_bounds__(WARP)
    remove_offsets(slice part, stft_spec spec, const frame_values *values, int n_blocks,
                   offset_mean *offsets, float2 *transforms)
{
    const int mic = block_x(part);
    offset_mean own = offsets[mic];
    for (int b = 0; b < n_blocks; b++) {
        float2 *bins = transforms + ((size_t)b * spec.n_mics + mic) * (spec.block / 2 + 1);
        const double offset = offset_follow(&own, bins[0].x, values->block_gain[b]);
        for (int k = threadIdx.x; k < spec.n_offset_bins; k += WARP) {
            bins[1 + k].x -= (float)(offset * spec.offset_bins[2 * k]);
            bins[1 + k].y -= (float)(offset * spec.offset_bins[2 * k + 1]);
        }
    }
    __syncwarp();
    if (threadIdx.x == 0)
        offsets[mic] = own;
}

constexpr int GATHER_BINS = 4, GATHER_MICS = 32;

static __global__ void __launch_bounds__(GATHER_BINS *GATHER_MICS)
    gather_band(slice part, stft_spec spec, const frame_values *values,
                const float2 *__restrict__ transforms, int n_blocks, float2 *__restrict__ spectra,
                float *__restrict__ power)
{
    const int n_all_bins = spec.block / 2 + 1;
    const int bin = block_x(part) * GATHER_BINS + threadIdx.x, in_band = bin - spec.first_bin;
    const int mic = block_y(part) * GATHER_MICS + threadIdx.y;
    if (bin >= n_all_bins || mic >= spec.n_mics)
        return;
    const size_t at = (size_t)mic * n_all_bins + bin;
    float sum = (float)values->power_keep * power[at];
#pragma unroll 8
    for (int b = 0; b < n_blocks; b++) {
        const float2 x = transforms[(size_t)b * spec.n_mics * n_all_bins + at];
        sum += x.x * x.x + x.y * x.y;
        if (in_band >= 0 && in_band < spec.n_bins)
            spectra[((size_t)in_band * n_blocks + b) * spec.n_mics + mic] = x;
    }
    power[at] = sum;
}

static bool check_cufft(device *dev, cufftResult status)
{
    if (status == CUFFT_ALLOC_FAILED)
        cuda_check(dev, cudaErrorMemoryAllocation, "planning cuFFT's transforms");
    if (status != CUFFT_SUCCESS && !dev->failure[0])
        snprintf(dev->failure, sizeof dev->failure,
                 "cuFFT gave error %d; is it of the same CUDA release as the build?", (int)status);
    return status == CUFFT_SUCCESS;
}

static shared_transform *share_transform(device *dev, int block, int n_rows)
{
    for (shared_transform *known = dev->transforms; known; known = known->next)
        if (known->block == block && known->n_rows == n_rows) {
            known->n_users++;
            return known;
        }
    shared_transform *made = (shared_transform *)cuda_alloc_host(dev, sizeof *made);
    cuda_trim(dev); /* cuFFT asks the driver itself */
    if (!made || !check_cufft(dev, cufftPlan1d(&made->handle, block, CUFFT_R2C, n_rows))) {
        free(made);
        return nullptr;
    }
    check_cufft(dev, cufftSetStream(made->handle, dev->stream));
    *made = {dev->transforms, block, n_rows, 1, made->handle};
    return dev->transforms = made;
}

static void drop_transform(device *dev, shared_transform *dropped)
{
    if (!dropped || --dropped->n_users > 0)
        return;
    shared_transform **at = &dev->transforms;
    while (*at != dropped)
        at = &(*at)->next;
    *at = dropped->next;
    cufftDestroy(dropped->handle);
    free(dropped);
}

static int plan_index(int n_blocks)
{
    int index = 0;
    while (1 << index < n_blocks)
        index++;
    return index;
}

/* cuFFT turns a length with large prime factors into three complex transforms of up to four times
 * as many points. An even count keeps every call's input aligned. */
static int count_launch_rows(const device *dev, int block)
{
    const double of_row = (block & (block - 1) ? 60 : 2.5) * block * log2(block);
    return 2 * (int)std::max(1.0, std::min(dev->launch_operations / of_row / 2, 1e6));
}

stft_plan *cuda_stft_create(device *dev, const stft_spec *spec)
{
    stft_plan *plan = (stft_plan *)cuda_alloc_host(dev, sizeof *plan);
    if (!plan)
        return nullptr;
    const int last = plan_index(spec->max_blocks);
    plan->max_rows = std::min(count_launch_rows(dev, spec->block), spec->n_mics << last);
    const size_t n_rows = (size_t)divide_up(spec->n_mics << last, plan->max_rows) * plan->max_rows;
    plan->dev = dev;
    plan->spec = *spec;
    plan->spec.channels = (int *)cuda_copy(dev, spec->channels, spec->n_mics * sizeof(int));
    plan->spec.gains = (double *)cuda_copy(dev, spec->gains, spec->n_mics * sizeof(double));
    plan->spec.window = (double *)cuda_copy(dev, spec->window, spec->block * sizeof(double));
    plan->d_blocks = (float *)cuda_alloc(dev, n_rows * spec->block * sizeof(float));
    plan->spec.offset_bins =
        spec->n_offset_bins == 0
            ? nullptr
            : (double *)cuda_copy(dev, spec->offset_bins, spec->n_offset_bins * sizeof(double[2]));
    plan->d_offsets = (offset_mean *)cuda_alloc(dev, spec->n_mics * sizeof(offset_mean));
    plan->d_transforms = (float2 *)cuda_alloc(dev, n_rows * (spec->block / 2 + 1) * sizeof(float2));
    for (int i = 0; i <= last && !dev->failure[0]; i++)
        plan->plans[plan->n_plans++] =
            share_transform(dev, spec->block, std::min(spec->n_mics << i, plan->max_rows));
    if (!dev->failure[0])
        return plan;
    cuda_stft_destroy(plan);
    return nullptr;
}

void cuda_stft_destroy(stft_plan *plan)
{
    if (!plan)
        return;
    for (int i = 0; i < plan->n_plans; i++)
        drop_transform(plan->dev, plan->plans[i]);
    cuda_free(plan->dev, plan->spec.channels);
    cuda_free(plan->dev, plan->spec.gains);
    cuda_free(plan->dev, plan->spec.window);
    cuda_free(plan->dev, plan->d_blocks);
    cuda_free(plan->dev, plan->spec.offset_bins);
    cuda_free(plan->dev, plan->d_offsets);
    cuda_free(plan->dev, plan->d_transforms);
    free(plan);
}

void cuda_stft(stft_plan *plan, const float *ring, int n_blocks, buffer *spectra, buffer *power)
{
    const stft_spec &spec = plan->spec;
    device *dev = plan->dev;
    const dim3 threads(WARP, WARP);
    const int n_frames = (n_blocks - 1) * spec.hop + spec.block;
    const int mic_tiles = divide_up(spec.n_mics, WARP);
    launch(dev, window_blocks,
           {dim3(divide_up(n_frames, WARP), mic_tiles), threads, 3 * FLOAT64_COST * n_blocks}, spec,
           dev->d_values, ring, n_blocks, plan->d_blocks);
    for (size_t row = 0; row < (size_t)n_blocks * spec.n_mics; row += plan->max_rows)
        check_cufft(dev, cufftExecR2C(plan->plans[plan_index(n_blocks)]->handle,
                                      plan->d_blocks + row * spec.block,
                                      plan->d_transforms + row * (spec.block / 2 + 1)));
    if (spec.n_offset_bins > 0)
        launch(dev, remove_offsets, {spec.n_mics, WARP, 32 * FLOAT64_COST * n_blocks}, spec,
               dev->d_values, n_blocks, plan->d_offsets, plan->d_transforms);
    const dim3 grid(divide_up(spec.block / 2 + 1, GATHER_BINS),
                    divide_up(spec.n_mics, GATHER_MICS));
    launch(dev, gather_band, {grid, dim3(GATHER_BINS, GATHER_MICS), 4.0 * (n_blocks + 1)}, spec,
           dev->d_values, plan->d_transforms, n_blocks, (float2 *)spectra, (float *)power);
}
