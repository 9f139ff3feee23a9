/* The CUDA back end: the device, and the operations that table.cu lists. kernels/backend.h says
 * what each does. Nothing here uses float atomics, so the same input gives the same bits. */
#ifndef BEAMCAM_CUDA_CUH
#define BEAMCAM_CUDA_CUH

#include "kernels/method_ops.h"

#include <cuda_runtime.h>

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;
/* A block gets this much shared memory on any GPU, without asking. */
constexpr size_t PLAIN_SHARED_BYTES = 48 << 10;

/* The driver is slow to give and take memory, and a new plan mostly needs what the last but one
 * did. So the device keeps some of what is freed. */
struct memory_block {
    memory_block *next;
    void *memory;
    size_t n_bytes;
    bool is_shared;
};

/* cuFFT is slow to plan, so those who need the same transforms share them. */
struct shared_transform;

struct device {
    cudaStream_t stream, side_stream;
    cudaEvent_t meeting; /* of those two */
    double launch_operations;
    unsigned pinning_flags;
    bool uses_graphs;
    int n_multiprocessors;
    size_t max_shared_bytes; /* for one block */
    double memory_bytes;
    frame_values *values; /* pinned; a frame's first kernel copies it to d_values */
    frame_values *d_values;
    int *has_diverged;          /* pinned; set by a kernel whose iteration did not end */
    memory_block *used, *spare; /* newest first */
    shared_transform *transforms;
    char failure[BACKEND_TEXT_SIZE];
};

/* Keeps the first failure. Returns whether this call succeeded. */
bool cuda_check(device *dev, cudaError_t status, const char *doing);
/* Zeroed device memory, and a device copy of host memory. Both are freed by cuda_free. */
void *cuda_alloc(device *dev, size_t n_bytes);
void *cuda_copy(device *dev, const void *from, size_t n_bytes);
void cuda_free(device *dev, const void *d_memory);
/* Gives back all the memory that was freed. */
void cuda_trim(device *dev);
/* Zeroed host memory, freed by free(). */
void *cuda_alloc_host(device *dev, size_t n_bytes);

__device__ inline float warp_max(float value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

/* Every lane gets the same bits. */
template <typename number>
__device__ inline number warp_sum(number value)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

/* Of equal values, the lower index is the better. */
struct rival {
    float value;
    int index;
};

__device__ inline bool beats(rival a, rival b)
{
    return a.value > b.value || (a.value == b.value && a.index < b.index);
}

__device__ inline rival warp_best(rival own)
{
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        const rival other = {__shfl_xor_sync(ALL_LANES, own.value, distance),
                             __shfl_xor_sync(ALL_LANES, own.index, distance)};
        own = beats(other, own) ? other : own;
    }
    return own;
}

__device__ inline float2 from_lane(float2 value, int lane)
{
    return make_float2(__shfl_sync(ALL_LANES, value.x, lane),
                       __shfl_sync(ALL_LANES, value.y, lane));
}

/* sum + conj(a) b */
__device__ inline float2 add_conjugate_product(float2 sum, float2 a, float2 b)
{
    return make_float2(sum.x + a.x * b.x + a.y * b.y, sum.y + a.x * b.y - a.y * b.x);
}

__device__ inline float squared(float2 value)
{
    return value.x * value.x + value.y * value.y;
}

/* For every thread of a one-dimensional block of whole warps, once in a kernel. */
__device__ inline float block_max(float magnitude)
{
    __shared__ float of_warp[WARP];
    const unsigned lane = threadIdx.x % WARP;
    magnitude = warp_max(magnitude);
    if (lane == 0)
        of_warp[threadIdx.x / WARP] = magnitude;
    __syncthreads();
    return warp_max(lane < blockDim.x / WARP ? of_warp[lane] : 0);
}

device *cuda_open(const device_spec *spec, device_facts *facts, char *why);
void cuda_close(device *dev);
const char *cuda_wait(device *dev);
void cuda_clear_error(device *dev);
buffer *cuda_alloc_buffer(device *dev, size_t n_values);
void cuda_free_buffer(device *dev, buffer *values);
void cuda_upload(device *dev, buffer *to, const float *from, size_t n_values);
void cuda_download(device *dev, float *to, const buffer *from, size_t n_values);
void *cuda_alloc_shared(device *dev, size_t n_bytes);
void cuda_free_shared(device *dev, void *memory);
void *cuda_write_shared(void *to, const void *from, size_t n_bytes);
void cuda_run(device *dev, const frame_values *values, graph **slot, void (*queue)(void *context),
              void *context);
void cuda_free_graph(graph *frame);

stft_plan *cuda_stft_create(device *dev, const stft_spec *spec);
void cuda_stft_destroy(stft_plan *plan);
void cuda_stft(stft_plan *plan, const float *ring, int n_blocks, buffer *spectra, buffer *power);
void cuda_accumulate(device *dev, const buffer *spectra, int n_bins, int n_blocks, int n_mics,
                     buffer *matrices);

steer_plan *cuda_steer_create(device *dev, const steer_spec *spec);
void cuda_steer_destroy(steer_plan *plan);
void cuda_steer_matrices(steer_plan *plan, const buffer *matrices, bin_run bins, buffer *out);
void cuda_steer_vectors(steer_plan *plan, const buffer *spectra, int n_blocks, buffer *out);

lookup_plan *cuda_lookup_create(device *dev, const steer_spec *spec, double *cost);
void cuda_lookup_destroy(lookup_plan *plan);
void cuda_steer_lookup(lookup_plan *plan, const buffer *matrices, buffer *out);

void cuda_multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                   buffer *out);
void cuda_finish(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                 buffer *map, buffer *tops);
void cuda_survey(device *dev, const buffer *map, map_shape shape, buffer *tiles);
void cuda_publish(device *dev, float *to, const buffer *from, size_t n_values);
void cuda_colour(device *dev, const buffer *map, const buffer *tops, int n_pixels,
                 uint32_t *pixels);

void cuda_weigh(device *dev, matrix_stack shape, const buffer *gains, bool phat, const buffer *from,
                buffer *to);
void cuda_compose(device *dev, mode_set modes, mode_filter filter, buffer *matrices, buffer *scales,
                  int row);
eigen_plan *cuda_eigen_create(device *dev, matrix_stack shape);
void cuda_eigen_destroy(eigen_plan *plan);
void cuda_decompose(eigen_plan *plan, const buffer *matrices, mode_set modes);
void cuda_invert(eigen_plan *plan, const buffer *matrices, mode_set modes, mode_filter filter,
                 buffer *inverses, buffer *scales);

void cuda_mend(steer_plan *pixels, mode_set modes, bin_run bins, const buffer *norms, double share,
               buffer *layers);
void cuda_least(device *dev, const buffer *layers, int n_pixels, bin_run bins, buffer *scales);
void cuda_add_layers(device *dev, layer_curve curve, bin_run bins, const buffer *layers, bool add,
                     buffer *map);

void cuda_transfer(steer_plan *plan, bin_run bins, buffer *vectors);
void cuda_steer_each(steer_plan *plan, const buffer *vectors, int n_vectors, bin_run bins,
                     buffer *out);
void cuda_subtract_each(steer_plan *plan, const buffer *vectors, bin_run bins, buffer *out);
void cuda_find_peak(steer_plan *pixels, const buffer *matrices, bin_run bins, search_grid grid,
                    search_step step);
void cuda_clean(const clean_job *job);

void cuda_sweep(device *dev, sweep_shape shape, bin_run bins, const buffer *layers,
                const buffer *spreads, find_list finds);
void cuda_refer_layers(device *dev, level_reference to, double exponent, bin_run bins,
                       buffer *layers);
void cuda_refer_finds(device *dev, level_reference to, find_list finds);
void cuda_scatter(device *dev, find_list finds, spot_shape shape, buffer *map);

#endif
