/* Windowed transforms: window_blocks, then cuFFT, then gather_band.
 * In:    the ring [frames][channels], in pinned host memory; each sample crosses the bus once
 * Out:   spectra [n_bins][n_blocks][n_mics], power [n_mics][block / 2 + 1]
 * Work:  both kernels transpose. window_blocks goes through a padded tile, so that the bus carries
 *        whole lines; in gather_band a warp has 4 bins of 8 microphones, which fills the cache's
 *        sectors both ways
 * Limit: the bus */
#include "kernels/cuda/cuda.cuh"

#include <cufft.h>
#include <stdio.h>
#include <stdlib.h>

/* A cuFFT plan has a fixed batch, so there is one for 1, 2, 4, ... blocks. */
constexpr int MAX_PLANS = 6;
static_assert(1 << (MAX_PLANS - 1) == BACKEND_MAX_BLOCKS, "the last plan takes the most blocks");

struct stft_plan {
    device *dev;
    stft_spec spec; /* its arrays are on the device */
    float *d_blocks;
    float2 *d_transforms;
    int n_plans;
    cufftHandle plans[MAX_PLANS];
};

static __global__ void window_blocks(stft_spec spec, const frame_values *values, const float *ring,
                                     int n_blocks, float *blocks)
{
    __shared__ float tile[WARP][WARP + 1];
    const int n_frames = (n_blocks - 1) * spec.hop + spec.block;
    int frame = blockIdx.x * WARP + threadIdx.y, mic = blockIdx.y * WARP + threadIdx.x;
    if (frame < n_frames && mic < spec.n_mics) {
        const size_t in_ring = (values->first_frame + frame) % spec.ring_frames;
        tile[threadIdx.y][threadIdx.x] = ring[in_ring * spec.n_channels + spec.channels[mic]];
    }
    __syncthreads();
    frame = blockIdx.x * WARP + threadIdx.x, mic = blockIdx.y * WARP + threadIdx.y;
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

constexpr int GATHER_BINS = 4, GATHER_MICS = 32;

static __global__ void gather_band(stft_spec spec, const frame_values *values,
                                   const float2 *__restrict__ transforms, int n_blocks,
                                   float2 *__restrict__ spectra, float *__restrict__ power)
{
    const int n_all_bins = spec.block / 2 + 1;
    const int bin = blockIdx.x * GATHER_BINS + threadIdx.x, in_band = bin - spec.first_bin;
    const int mic = blockIdx.y * GATHER_MICS + threadIdx.y;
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
    if (status != CUFFT_SUCCESS && !dev->failure[0])
        snprintf(dev->failure, sizeof dev->failure, "cuFFT error %d", (int)status);
    return status == CUFFT_SUCCESS;
}

static int plan_index(int n_blocks)
{
    int index = 0;
    while (1 << index < n_blocks)
        index++;
    return index;
}

stft_plan *cuda_stft_create(device *dev, const stft_spec *spec)
{
    stft_plan *plan = (stft_plan *)cuda_alloc_host(dev, sizeof *plan);
    if (!plan)
        return nullptr;
    const int last = plan_index(spec->max_blocks);
    const size_t n_rows = (size_t)spec->n_mics << last;
    plan->dev = dev;
    plan->spec = *spec;
    plan->spec.channels = (int *)cuda_copy(dev, spec->channels, spec->n_mics * sizeof(int));
    plan->spec.gains = (double *)cuda_copy(dev, spec->gains, spec->n_mics * sizeof(double));
    plan->spec.window = (double *)cuda_copy(dev, spec->window, spec->block * sizeof(double));
    plan->d_blocks = (float *)cuda_alloc(dev, n_rows * spec->block * sizeof(float));
    plan->d_transforms = (float2 *)cuda_alloc(dev, n_rows * (spec->block / 2 + 1) * sizeof(float2));
    for (int i = 0; i <= last && !dev->failure[0]; i++)
        if (check_cufft(dev,
                        cufftPlan1d(&plan->plans[i], spec->block, CUFFT_R2C, spec->n_mics << i)))
            check_cufft(dev, cufftSetStream(plan->plans[plan->n_plans++], dev->stream));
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
        cufftDestroy(plan->plans[i]);
    cudaFree((void *)plan->spec.channels);
    cudaFree((void *)plan->spec.gains);
    cudaFree((void *)plan->spec.window);
    cudaFree(plan->d_blocks);
    cudaFree(plan->d_transforms);
    free(plan);
}

void cuda_stft(stft_plan *plan, const float *ring, int n_blocks, buffer *spectra, buffer *power)
{
    const stft_spec &spec = plan->spec;
    device *dev = plan->dev;
    const dim3 threads(WARP, WARP);
    const int n_frames = (n_blocks - 1) * spec.hop + spec.block;
    const int mic_tiles = divide_up(spec.n_mics, WARP);
    window_blocks<<<dim3(divide_up(n_frames, WARP), mic_tiles), threads, 0, dev->stream>>>(
        spec, dev->d_values, ring, n_blocks, plan->d_blocks);
    check_cufft(
        dev, cufftExecR2C(plan->plans[plan_index(n_blocks)], plan->d_blocks, plan->d_transforms));
    const dim3 grid(divide_up(spec.block / 2 + 1, GATHER_BINS),
                    divide_up(spec.n_mics, GATHER_MICS));
    gather_band<<<grid, dim3(GATHER_BINS, GATHER_MICS), 0, dev->stream>>>(
        spec, dev->d_values, plan->d_transforms, n_blocks, (float2 *)spectra, (float *)power);
}
