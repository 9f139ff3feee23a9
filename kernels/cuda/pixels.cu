/* From steered values to a map and its colours: the lattice's matrix product, clipping with the
 * search for the peak, and the logarithmic scale.
 * Work:  a lane is a column or a pixel throughout
 * Limit: launch and cache latency; for colour, which writes to pinned host memory, the bus */
#include "kernels/cuda/cuda.cuh"

constexpr int ROWS_PER_THREAD = 4;
constexpr int PRODUCT_THREADS = 128, FINISH_THREADS = 512;

static __global__ void multiply(product_shape shape, const float *__restrict__ left,
                                const float *__restrict__ right, float *__restrict__ out)
{
    const int col = blockIdx.x * blockDim.x + threadIdx.x, first_row = blockIdx.y * ROWS_PER_THREAD;
    if (col >= shape.n_cols)
        return;
    right += (size_t)blockIdx.z * shape.n_inner * shape.n_cols + col;
    out += (size_t)blockIdx.z * shape.n_rows * shape.n_cols + col;
    float sum[ROWS_PER_THREAD] = {};
#pragma unroll 8
    for (int i = 0; i < shape.n_inner; i++) {
        const float value = right[i * shape.n_cols];
        for (int r = 0; r < ROWS_PER_THREAD; r++)
            sum[r] = fmaf(left[min(first_row + r, shape.n_rows - 1) * shape.n_inner + i], value, sum[r]);
    }
    for (int r = 0; r < ROWS_PER_THREAD; r++)
        if (first_row + r < shape.n_rows)
            out[(size_t)(first_row + r) * shape.n_cols] = sum[r];
}

static __global__ void finish(const float *layers, int n_layers, int n_pixels, bool add, float *map,
                              float *tops)
{
    float top = 0;
    for (int p = blockIdx.x * blockDim.x + threadIdx.x; p < n_pixels; p += gridDim.x * blockDim.x) {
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
        tops[blockIdx.x] = top;
}

static __global__ void colour(const frame_values *values, const float *map, const float *tops,
                              int n_pixels, uint32_t *pixels)
{
    const int p = blockIdx.x * blockDim.x + threadIdx.x;
    const float power = p < n_pixels ? map[p] : 0;
    const float peak = block_max(tops[threadIdx.x]);
    const float top = values->top_power > 0 ? (float)values->top_power : peak;
    const float height = 1 + 10 * log10f(power / top) / (float)values->range_db;
    const bool shown = power > 0 && power >= (float)values->floor_power && height >= 0;
    if (p < n_pixels)
        pixels[p] = values->palette[shown ? (int)(fminf(height, 1) * (BACKEND_N_COLOURS - 2) + 1.5F) : 0];
}

void cuda_multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                   buffer *out)
{
    const dim3 grid(divide_up(shape.n_cols, PRODUCT_THREADS),
                    divide_up(shape.n_rows, ROWS_PER_THREAD), shape.n_layers);
    multiply<<<grid, PRODUCT_THREADS, 0, dev->stream>>>(shape, (const float *)left,
                                                        (const float *)right, (float *)out);
}

void cuda_finish(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                 buffer *map, buffer *tops)
{
    finish<<<BACKEND_N_TOPS, FINISH_THREADS, 0, dev->stream>>>(
        (const float *)layers, n_layers, n_pixels, add, (float *)map, (float *)tops);
}

void cuda_colour(device *dev, const buffer *map, const buffer *tops, int n_pixels, uint32_t *pixels)
{
    colour<<<divide_up(n_pixels, BACKEND_N_TOPS), BACKEND_N_TOPS, 0, dev->stream>>>(
        dev->d_values, (const float *)map, (const float *)tops, n_pixels, pixels);
}
