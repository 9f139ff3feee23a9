/* From steered values to a map and its colours. */
#include "kernels/reference/reference.h"

#include <math.h>
#include <string.h>

void reference_multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                        buffer *out)
{
    (void)dev;
    double(*a)[shape.n_inner] = (void *)left;
    double(*b)[shape.n_inner][shape.n_cols] = (void *)right;
    double(*c)[shape.n_rows][shape.n_cols] = (void *)out;
    for (int layer = 0; layer < shape.n_layers; layer++)
        for (int row = 0; row < shape.n_rows; row++)
            for (int col = 0; col < shape.n_cols; col++) {
                double sum = 0;
                for (int i = 0; i < shape.n_inner; i++)
                    sum += a[row][i] * b[layer][i][col];
                c[layer][row][col] = sum;
            }
}

void reference_finish(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                      buffer *map, buffer *tops)
{
    (void)dev;
    double(*q)[n_pixels] = (void *)layers;
    double *power = (double *)map;
    double *top = memset(tops, 0, BACKEND_N_TOPS * sizeof *top);
    for (int p = 0; p < n_pixels; p++) {
        double sum = add ? power[p] : 0;
        for (int layer = 0; layer < n_layers; layer++)
            sum += q[layer][p] < 0 ? 0 : q[layer][p];
        power[p] = sum;
        if (sum > *top)
            *top = sum;
    }
}

void reference_colour(device *dev, const buffer *map, const buffer *tops, int n_pixels,
                      uint32_t *pixels)
{
    const frame_values *values = &dev->values;
    const double *power = (const double *)map;
    const double top = values->top_power > 0 ? values->top_power : *(const double *)tops;
    for (int p = 0; p < n_pixels; p++) {
        const double height = 1 + 10 * log10(power[p] / top) / values->range_db;
        const bool shown = power[p] > 0 && power[p] >= values->floor_power && height >= 0;
        pixels[p] =
            values->palette[shown ? 1 + lround(fmin(height, 1) * (BACKEND_N_COLOURS - 2)) : 0];
    }
}
