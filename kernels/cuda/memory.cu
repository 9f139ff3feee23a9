/* Memory on the device, and the host's memory that the device reaches. */
#include "kernels/cuda/cuda.cuh"

#include <algorithm>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

constexpr size_t MOST_SPARE_BYTES = 128 << 20;
constexpr double MOST_SPARE_SHARE = 1.0 / 64; /* of the GPU's memory */

static void release(memory_block **list)
{
    while (*list) {
        memory_block *block = *list;
        *list = block->next;
        if (block->is_shared)
            cudaFreeHost(block->memory);
        else
            cudaFree(block->memory);
        free(block);
    }
}

void cuda_trim(device *dev)
{
    release(&dev->spare);
}

static memory_block *take_spare(device *dev, size_t n_bytes, bool is_shared)
{
    memory_block **best = nullptr;
    for (memory_block **at = &dev->spare; *at; at = &(*at)->next)
        if ((*at)->is_shared == is_shared && (*at)->n_bytes >= n_bytes &&
            (*at)->n_bytes <= 2 * n_bytes + 4096 && (!best || (*at)->n_bytes < (*best)->n_bytes))
            best = at;
    memory_block *block = best ? *best : nullptr;
    if (block)
        *best = block->next;
    return block;
}

static cudaError_t ask_driver(const device *dev, memory_block *block)
{
    return block->is_shared ? cudaHostAlloc(&block->memory, block->n_bytes, dev->pinning_flags)
                            : cudaMalloc(&block->memory, block->n_bytes);
}

static memory_block *make_block(device *dev, size_t n_bytes, bool is_shared)
{
    memory_block *block = (memory_block *)cuda_alloc_host(dev, sizeof *block);
    if (!block)
        return nullptr;
    *block = {nullptr, nullptr, std::max(n_bytes, sizeof(float)), is_shared};
    if (ask_driver(dev, block) == cudaSuccess)
        return block;
    (void)cudaGetLastError();
    cuda_trim(dev);
    if (cuda_check(dev, ask_driver(dev, block),
                   is_shared ? "pinning memory" : "allocating GPU memory"))
        return block;
    free(block);
    return nullptr;
}

static void *take_memory(device *dev, size_t n_bytes, bool is_shared)
{
    memory_block *block = take_spare(dev, n_bytes, is_shared);
    block = block ? block : make_block(dev, n_bytes, is_shared);
    if (!block)
        return nullptr;
    block->next = dev->used;
    dev->used = block;
    return block->memory;
}

/* All work is in the order of one stream, so a block's next user comes after its last. */
void cuda_free(device *dev, const void *d_memory)
{
    if (!d_memory)
        return;
    memory_block **at = &dev->used;
    while ((*at)->memory != d_memory)
        at = &(*at)->next;
    memory_block *block = *at;
    *at = block->next;
    block->next = dev->spare;
    dev->spare = block;
    double room = std::min((double)MOST_SPARE_BYTES, MOST_SPARE_SHARE * dev->memory_bytes);
    for (at = &dev->spare; *at && (room -= (double)(*at)->n_bytes + 65536) >= 0;)
        at = &(*at)->next;
    release(at);
}

void *cuda_alloc(device *dev, size_t n_bytes)
{
    void *d_memory = take_memory(dev, n_bytes, false);
    if (d_memory)
        cuda_check(dev, cudaMemsetAsync(d_memory, 0, n_bytes, dev->stream), "clearing GPU memory");
    return d_memory;
}

static void transfer(device *dev, void *to, const void *from, size_t n_bytes, cudaMemcpyKind way)
{
    if (cuda_check(dev, cudaMemcpyAsync(to, from, n_bytes, way, dev->stream), "copying"))
        cuda_check(dev, cudaStreamSynchronize(dev->stream), "copying");
}

void *cuda_copy(device *dev, const void *from, size_t n_bytes)
{
    void *d_memory = take_memory(dev, n_bytes, false);
    if (d_memory)
        transfer(dev, d_memory, from, n_bytes, cudaMemcpyHostToDevice);
    return d_memory;
}

void *cuda_alloc_host(device *dev, size_t n_bytes)
{
    void *memory = calloc(1, n_bytes);
    cuda_check(dev, memory ? cudaSuccess : cudaErrorMemoryAllocation, "allocating host memory");
    return memory;
}

buffer *cuda_alloc_buffer(device *dev, size_t n_values)
{
    return (buffer *)cuda_alloc(dev, n_values * sizeof(float));
}

void cuda_free_buffer(device *dev, buffer *values)
{
    cuda_free(dev, values);
}

void cuda_upload(device *dev, buffer *to, const float *from, size_t n_values)
{
    transfer(dev, to, from, n_values * sizeof *from, cudaMemcpyHostToDevice);
}

void cuda_download(device *dev, float *to, const buffer *from, size_t n_values)
{
    transfer(dev, to, from, n_values * sizeof *to, cudaMemcpyDeviceToHost);
}

/* On 64-bit Linux the host and the GPU share one address space, so one pointer serves both. */
void *cuda_alloc_shared(device *dev, size_t n_bytes)
{
    void *memory = take_memory(dev, n_bytes, true);
    return memory ? memset(memory, 0, n_bytes) : nullptr;
}

void cuda_free_shared(device *dev, void *memory)
{
    if (memory)
        cudaStreamSynchronize(dev->stream);
    cuda_free(dev, memory);
}

/* The GPU is next to read these bytes. Stores that pass the cache by need not fetch the lines
 * first, and leave none for the bus to fetch back. */
void *cuda_write_shared(void *to, const void *from, size_t n_bytes)
{
    size_t at = 0;
#ifdef __x86_64__
    constexpr size_t WIDTH = sizeof(__m128i);
    at = std::min(n_bytes, -(uintptr_t)to % WIDTH);
    memcpy(to, from, at);
    for (; at + WIDTH <= n_bytes; at += WIDTH)
        _mm_stream_si128((__m128i *)((char *)to + at),
                         _mm_loadu_si128((const __m128i *)((const char *)from + at)));
    _mm_sfence();
#endif
    memcpy((char *)to + at, (const char *)from + at, n_bytes - at);
    return to;
}
