/* Every kernel starts here, cut into launches that a small GPU ends long before its watchdog would.
 *
 * A kernel's work is a grid of blocks, which may run in any order, and a block's work is one step
 * or several in a row. A kernel with several keeps in device memory what the next step needs. */
#ifndef BEAMCAM_CUDA_LAUNCH_CUH
#define BEAMCAM_CUDA_LAUNCH_CUH

#include "kernels/cuda/cuda.cuh"

/* A multiply-add counts as two operations, and one in float64 as this many times more. */
constexpr double FLOAT64_COST = 4;

/* A Jetson Nano's driver kills a launch after about 5 s. Its one multiprocessor does its share in
 * 0.01 s at its peak, or in 0.1 s if all is float64. One step of one block may pass a small GPU's
 * share, but never the whole. */
constexpr double launch_limit(int n_multiprocessors)
{
    return n_multiprocessors < 8 ? 2.5e9 * n_multiprocessors : 2e10;
}

struct work {
    dim3 grid, threads;
    double operations; /* the most that one thread does in one step */
    int n_steps = 1;
    int blocks_to_fill = 1; /* one multiprocessor */
    size_t shared_bytes = 0;
};

/* What one launch does. It is each kernel's first parameter. */
struct slice {
    uint3 first;
    int first_step, end_step;
};

/* These stand for blockIdx, in the whole grid. */
__device__ inline unsigned block_x(const slice &part)
{
    return part.first.x + blockIdx.x;
}

__device__ inline unsigned block_y(const slice &part)
{
    return part.first.y + blockIdx.y;
}

__device__ inline unsigned block_z(const slice &part)
{
    return part.first.z + blockIdx.z;
}

/* Fills arguments[0] with each slice in turn. */
void launch_slices(device *dev, const void *kernel, const work &all, void **arguments);

/* One launch, of `grid` blocks. */
void cuda_start(device *dev, cudaStream_t stream, const void *kernel, const work &all, dim3 grid,
                void **arguments);

/* Lets a kernel have so much dynamic shared memory, or as much as the GPU has. */
void cuda_allow_shared(device *dev, const void *kernel, size_t n_bytes);

void cuda_make_wait(device *dev, cudaStream_t waiting, cudaStream_t awaited);

template <typename T>
struct converted_to {
    using type = T;
};

template <typename... Parameters>
void launch(device *dev, void (*kernel)(slice, Parameters...), const work &all,
            typename converted_to<Parameters>::type... arguments)
{
    void *pointers[] = {nullptr, &arguments...};
    launch_slices(dev, (const void *)kernel, all, pointers);
}

#endif
