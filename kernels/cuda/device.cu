/* The device: its errors, its streams, and the graphs of its frames. */
#include "kernels/cuda/launch.cuh"

#include <algorithm>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *find_remedy(cudaError_t status)
{
    switch (status) {
    case cudaErrorMemoryAllocation:
        return "narrow --band, lower --size, or close other programs that use the GPU";
    case cudaErrorLaunchTimeout:
        return "the GPU's watchdog ended the work: close other programs that use the GPU";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
        return "the build is for another GPU: run `make clean all` on this machine";
    case cudaErrorInsufficientDriver:
        return "update the driver, or build with the CUDA release that came with it";
    case cudaErrorNoDevice:
        return "check CUDA_VISIBLE_DEVICES, and on a Jetson that this user is in the group `video`";
    default:
        return "run `beamcam selftest`, and report what it prints";
    }
}

bool cuda_check(device *dev, cudaError_t status, const char *doing)
{
    if (status != cudaSuccess && !dev->failure[0])
        snprintf(dev->failure, sizeof dev->failure, "%s while %s; %s", cudaGetErrorString(status),
                 doing, find_remedy(status));
    /* The runtime keeps the error too, and would blame the next launch for it. */
    if (status != cudaSuccess)
        (void)cudaGetLastError();
    return status == cudaSuccess;
}

void cuda_start(device *dev, cudaStream_t stream, const void *kernel, const work &all, dim3 grid,
                void **arguments)
{
    cuda_check(dev,
               cudaLaunchKernel(kernel, grid, all.threads, arguments, all.shared_bytes, stream),
               "launching a kernel");
}

void cuda_allow_shared(device *dev, const void *kernel, size_t n_bytes)
{
    n_bytes = std::min(n_bytes, dev->max_shared_bytes);
    if (n_bytes > PLAIN_SHARED_BYTES)
        cuda_check(
            dev,
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)n_bytes),
            "asking for shared memory");
}

void cuda_make_wait(device *dev, cudaStream_t waiting, cudaStream_t awaited)
{
    if (cuda_check(dev, cudaEventRecord(dev->meeting, awaited), "joining streams"))
        cuda_check(dev, cudaStreamWaitEvent(waiting, dev->meeting, 0), "joining streams");
}

constexpr int VALUES_WORDS = sizeof(frame_values) / sizeof(uint64_t);

/* A kernel, because a graph is slower to go from a copy to a kernel than between kernels. */
static __global__ void __launch_bounds__(VALUES_WORDS)
    fetch_values(slice, const uint64_t *values, uint64_t *d_values)
{
    d_values[threadIdx.x] = values[threadIdx.x];
}

void cuda_close(device *dev)
{
    if (!dev)
        return;
    cuda_free_shared(dev, dev->has_diverged);
    cuda_free_shared(dev, dev->values);
    cuda_free(dev, dev->d_values);
    cuda_trim(dev);
    if (dev->stream)
        cudaStreamDestroy(dev->stream);
    if (dev->side_stream)
        cudaStreamDestroy(dev->side_stream);
    if (dev->meeting)
        cudaEventDestroy(dev->meeting);
    free(dev);
}

/* Samples and pixels are mapped on every GPU: over PCIe too, that is faster than a copy. Before
 * Xavier, a Jetson's processor does not cache such memory. Nor does any cache what is
 * write-combined, which lets another GPU stand in for those boards. */
static void describe_gpu(device *dev, const cudaDeviceProp &gpu, device_facts *facts)
{
    const char *wish = getenv("BEAMCAM_ACT_AS_NANO");
    const bool stands_in = wish && strcmp(wish, "1") == 0;
    /* Before this release, cuFFT does not promise to work inside a graph. */
    dev->uses_graphs = CUDART_VERSION >= 11050 && !stands_in;
    dev->n_multiprocessors = stands_in ? 1 : gpu.multiProcessorCount;
    dev->max_shared_bytes = stands_in ? PLAIN_SHARED_BYTES : gpu.sharedMemPerBlockOptin;
    dev->pinning_flags = cudaHostAllocMapped | (stands_in ? cudaHostAllocWriteCombined : 0);
    facts->has_uncached_sharing = stands_in || (gpu.integrated && gpu.major < 7);
    facts->memory_bytes = dev->memory_bytes = (double)gpu.totalGlobalMem;
    facts->value_bytes = sizeof(float);
    snprintf(facts->name, sizeof facts->name, "%.128s%s", gpu.name,
             stands_in ? " acting as a Nano" : "");
}

static bool start_device(device *dev, const device_spec *spec, device_facts *facts)
{
    int ordinal = 0;
    cudaDeviceProp gpu;
    cudaFuncAttributes code;
    const char *doing = "making a stream";
    if (!cuda_check(dev, cudaGetDevice(&ordinal), "looking for a GPU") ||
        !cuda_check(dev, cudaGetDeviceProperties(&gpu, ordinal), "looking for a GPU") ||
        !cuda_check(dev, cudaFuncGetAttributes(&code, fetch_values), "loading the kernels") ||
        !cuda_check(dev, cudaStreamCreateWithFlags(&dev->stream, cudaStreamNonBlocking), doing) ||
        !cuda_check(dev, cudaStreamCreateWithFlags(&dev->side_stream, cudaStreamNonBlocking),
                    doing) ||
        !cuda_check(dev, cudaEventCreateWithFlags(&dev->meeting, cudaEventDisableTiming), doing))
        return false;
    describe_gpu(dev, gpu, facts);
    facts->has_half = code.ptxVersion >= 80;
    snprintf(facts->build, sizeof facts->build,
             "compute capability %d.%d, %d multiprocessors, kernels for %d.%d from CUDA %d.%d",
             gpu.major, gpu.minor, gpu.multiProcessorCount, code.ptxVersion / 10,
             code.ptxVersion % 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    dev->launch_operations = spec->launch_operations > 0 ? spec->launch_operations
                                                         : launch_limit(dev->n_multiprocessors);
    dev->has_diverged = (int *)cuda_alloc_shared(dev, sizeof *dev->has_diverged);
    dev->values = (frame_values *)cuda_alloc_shared(dev, sizeof *dev->values);
    dev->d_values = (frame_values *)cuda_alloc(dev, sizeof *dev->d_values);
    return !dev->failure[0];
}

device *cuda_open(const device_spec *spec, device_facts *facts, char *why)
{
    device *dev = (device *)calloc(1, sizeof *dev);
    if (dev && start_device(dev, spec, facts))
        return dev;
    snprintf(why, BACKEND_TEXT_SIZE, "%s", dev ? dev->failure : "out of memory");
    cuda_close(dev);
    return nullptr;
}

const char *cuda_wait(device *dev)
{
    cuda_check(dev, cudaStreamSynchronize(dev->stream), "computing");
    if (*dev->has_diverged && !dev->failure[0])
        snprintf(dev->failure, sizeof dev->failure,
                 "the eigenvalues did not converge; --backend cpu finds them in another way");
    return dev->failure[0] ? dev->failure : nullptr;
}

void cuda_clear_error(device *dev)
{
    dev->failure[0] = '\0';
    *dev->has_diverged = 0;
}

static void queue_frame(device *dev, void (*queue)(void *context), void *context)
{
    launch(dev, fetch_values, {1, VALUES_WORDS, 1}, (const uint64_t *)dev->values,
           (uint64_t *)dev->d_values);
    queue(context);
}

static graph *capture_graph(device *dev, void (*queue)(void *context), void *context)
{
    const char *doing = "capturing a frame as a graph";
    cudaGraph_t captured = nullptr;
    cudaGraphExec_t frame = nullptr;
    if (!cuda_check(dev, cudaStreamBeginCapture(dev->stream, cudaStreamCaptureModeThreadLocal),
                    doing))
        return nullptr;
    queue_frame(dev, queue, context);
    if (!cuda_check(dev, cudaStreamEndCapture(dev->stream, &captured), doing))
        return nullptr;
    cuda_check(dev, cudaGraphInstantiate(&frame, captured, nullptr, nullptr, 0), doing);
    cudaGraphDestroy(captured);
    return (graph *)frame;
}

void cuda_run(device *dev, const frame_values *values, graph **slot, void (*queue)(void *context),
              void *context)
{
    if (cuda_wait(dev))
        return;
    *dev->values = *values;
    if (!slot || !dev->uses_graphs) {
        queue_frame(dev, queue, context);
        return;
    }
    if (!*slot)
        *slot = capture_graph(dev, queue, context);
    if (*slot)
        cuda_check(dev, cudaGraphLaunch((cudaGraphExec_t)*slot, dev->stream), "starting a frame");
}

void cuda_free_graph(graph *frame)
{
    if (frame)
        cudaGraphExecDestroy((cudaGraphExec_t)frame);
}
