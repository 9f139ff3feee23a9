/* Deals the rows and pixels of vector/pixels.h to threads. */
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"

void cpu_multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                  buffer *out)
{
    if (!host_goes_on(dev))
        return;
#pragma omp parallel for collapse(2) num_threads(dev->n_threads)
    for (int layer = 0; layer < shape.n_layers; layer++)
        for (int row = 0; row < shape.n_rows; row += VECTOR_ROWS) {
            product_shape rows = shape;
            rows.n_rows = shape.n_rows - row < VECTOR_ROWS ? shape.n_rows - row : VECTOR_ROWS;
            dev->vector->multiply(
                rows, (const float *)left + (size_t)row * shape.n_inner,
                (const float *)right + (size_t)layer * shape.n_inner * shape.n_cols,
                (float *)out + ((size_t)layer * shape.n_rows + row) * shape.n_cols);
        }
}

/* Pixels go in BACKEND_N_TOPS stretches, of which some may be empty. */
static int stretch_start(int stretch, int n_pixels)
{
    return (int)((int64_t)stretch * n_pixels / BACKEND_N_TOPS);
}

void cpu_add_layers(device *dev, layer_curve curve, bin_run bins, const buffer *layers, bool add,
                    buffer *map)
{
    if (!host_goes_on(dev))
        return;
#pragma omp parallel for num_threads(dev->n_threads)
    for (int i = 0; i < BACKEND_N_TOPS; i++)
        dev->vector->add_layers(curve, bins, (const float *)layers,
                                stretch_start(i, curve.n_pixels),
                                stretch_start(i + 1, curve.n_pixels), add, (float *)map);
}

void cpu_finish(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                buffer *map, buffer *tops)
{
    if (!host_goes_on(dev))
        return;
#pragma omp parallel for num_threads(dev->n_threads)
    for (int i = 0; i < BACKEND_N_TOPS; i++) {
        const int first = stretch_start(i, n_pixels), end = stretch_start(i + 1, n_pixels);
        ((float *)tops)[i] = dev->vector->finish((const float *)layers + first, n_layers, n_pixels,
                                                 end - first, add, (float *)map + first);
    }
}

void cpu_colour(device *dev, const buffer *map, const buffer *tops, int n_pixels, uint32_t *pixels)
{
    float top_power = (float)dev->values.top_power;
    for (int i = 0; dev->values.top_power == 0 && i < BACKEND_N_TOPS; i++)
        if (((const float *)tops)[i] > top_power)
            top_power = ((const float *)tops)[i];
#pragma omp parallel for num_threads(dev->n_threads)
    for (int i = 0; i < BACKEND_N_TOPS; i++) {
        const int first = stretch_start(i, n_pixels), end = stretch_start(i + 1, n_pixels);
        dev->vector->colour(&dev->values, top_power, (const float *)map + first, end - first,
                            pixels + first);
    }
}
