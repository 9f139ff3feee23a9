/* From steered values to a map and its colours: the lattice's matrix product, clipping with the
 * search for the peak, and the logarithmic scale.
 * Work:  a lane is a column or a pixel throughout
 * Limit: launch and cache latency; for colour, which writes to pinned host memory, the bus */
#include "kernels/cuda/launch.cuh"

#include <algorithm>

constexpr int ROWS_PER_THREAD = 4;
constexpr int PRODUCT_THREADS = ROWS_PER_THREAD * WARP, FINISH_THREADS = 512, COLOUR_THREADS = 256;
/* Even one multiprocessor needs several blocks to hide the wait for memory. */
constexpr int MIN_COLOUR_BLOCKS = 16;
constexpr int FINISH_STRIDE = BACKEND_N_TOPS * FINISH_THREADS;

/* A thread asks for WARP values of `right` at once. Without the bound of eight blocks the compiler
 * saves registers, and waits for each. */
static __global__ void __launch_bounds__(PRODUCT_THREADS, 8)
    multiply(slice part, product_shape shape, const float *__restrict__ left,
             const float *__restrict__ right, float *__restrict__ out)
{
    __shared__ __align__(16) float strip[WARP][ROWS_PER_THREAD];
    const int col = block_x(part) * blockDim.x + threadIdx.x,
              first_row = block_y(part) * ROWS_PER_THREAD;
    const int strip_row = threadIdx.x % ROWS_PER_THREAD, strip_col = threadIdx.x / ROWS_PER_THREAD;
    left += min(first_row + strip_row, shape.n_rows - 1) * shape.n_inner;
    right += (size_t)block_z(part) * shape.n_inner * shape.n_cols + min(col, shape.n_cols - 1);
    out += (size_t)block_z(part) * shape.n_rows * shape.n_cols + col;
    float sum[ROWS_PER_THREAD] = {};
    for (int first = 0; first < shape.n_inner; first += WARP) {
        float values[WARP];
#pragma unroll
        for (int i = 0; i < WARP; i++)
            values[i] = first + i < shape.n_inner ? right[(first + i) * shape.n_cols] : 0;
        const float factor = first + strip_col < shape.n_inner ? left[first + strip_col] : 0;
        __syncthreads();
        strip[strip_col][strip_row] = factor;
        __syncthreads();
#pragma unroll
        for (int i = 0; i < WARP; i++)
            for (int r = 0; r < ROWS_PER_THREAD; r++)
                sum[r] = fmaf(strip[i][r], values[i], sum[r]);
    }
    for (int r = 0; r < ROWS_PER_THREAD; r++)
        if (col < shape.n_cols && first_row + r < shape.n_rows)
            out[(size_t)(first_row + r) * shape.n_cols] = sum[r];
}

static __global__ void __launch_bounds__(FINISH_THREADS)
    finish(slice part, const float *layers, int n_layers, int n_pixels, bool add, float *map,
           float *tops)
{
    float top = 0;
    for (int p = block_x(part) * FINISH_THREADS + threadIdx.x; p < n_pixels; p += FINISH_STRIDE) {
        float sum = add ? map[p] : 0;
        for (int layer = 0; layer < n_layers; layer++) {
            const float value = layers[(size_t)layer * n_pixels + p];
            sum += value < 0 ? 0 : value;
        }
        map[p] = sum;
        top = fmaxf(top, sum);
    }
    top = block_max(top);
    if (threadIdx.x == 0)
        tops[block_x(part)] = top;
}

static __global__ void __launch_bounds__(COLOUR_THREADS)
    colour(slice part, const frame_values *values, const float *__restrict__ map,
           const float4 *__restrict__ tops, int n_pixels, int stride, uint32_t *__restrict__ pixels)
{
    float peak = 0;
#pragma unroll 16
    for (int i = 0; i < BACKEND_N_TOPS / 4; i++)
        peak = fmaxf(fmaxf(peak, fmaxf(tops[i].x, tops[i].y)), fmaxf(tops[i].z, tops[i].w));
    const float top = values->top_power > 0 ? (float)values->top_power : peak;
#pragma unroll 4
    for (int p = block_x(part) * blockDim.x + threadIdx.x; p < n_pixels; p += stride) {
        const float height = 1 + 10 * log10f(map[p] / top) / (float)values->range_db;
        const bool shown = map[p] > 0 && map[p] >= (float)values->floor_power && height >= 0;
        pixels[p] =
            values->palette[shown ? (int)(fminf(height, 1) * (BACKEND_N_COLOURS - 2) + 1.5F) : 0];
    }
}

/* A kernel, because a graph is slower to go from a kernel to a copy than between kernels. */
static __global__ void __launch_bounds__(COLOUR_THREADS)
    publish(slice part, const float *__restrict__ from, int count, float *__restrict__ to)
{
    const int i = block_x(part) * COLOUR_THREADS + threadIdx.x;
    if (i < count)
        to[i] = from[i];
}

void cuda_publish(device *dev, float *to, const buffer *from, size_t n_values)
{
    launch(dev, publish, {divide_up((int)n_values, COLOUR_THREADS), COLOUR_THREADS, 1},
           (const float *)from, (int)n_values, to);
}

void cuda_multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                   buffer *out)
{
    const dim3 grid(divide_up(shape.n_cols, PRODUCT_THREADS),
                    divide_up(shape.n_rows, ROWS_PER_THREAD), shape.n_layers);
    launch(dev, multiply, {grid, PRODUCT_THREADS, 2.0 * ROWS_PER_THREAD * (shape.n_inner + WARP)},
           shape, (const float *)left, (const float *)right, (float *)out);
}

void cuda_finish(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                 buffer *map, buffer *tops)
{
    launch(
        dev, finish,
        {BACKEND_N_TOPS, FINISH_THREADS, 16 + 3.0 * n_layers * divide_up(n_pixels, FINISH_STRIDE)},
        (const float *)layers, n_layers, n_pixels, add, (float *)map, (float *)tops);
}

void cuda_colour(device *dev, const buffer *map, const buffer *tops, int n_pixels, uint32_t *pixels)
{
    const int n_blocks = std::max(dev->n_multiprocessors, MIN_COLOUR_BLOCKS),
              stride = n_blocks * COLOUR_THREADS;
    launch(dev, colour,
           {n_blocks, COLOUR_THREADS, BACKEND_N_TOPS + 64.0 * divide_up(n_pixels, stride)},
           dev->d_values, (const float *)map, (const float4 *)tops, n_pixels, stride, pixels);
}
