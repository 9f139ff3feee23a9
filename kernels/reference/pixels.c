/* From steered values to a map and its colours. */
#include "kernels/reference/reference.h"
#include "kernels/survey.h"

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

/* Pixels are compared as the floats that a download gives. */
static bool is_summit(const double *power, map_shape shape, int col, int row)
{
    const float own = (float)power[row * shape.width + col];
    for (int y = row - 1; y <= row + 1; y++)
        for (int x = col - 1; x <= col + 1; x++) {
            const int across = shape.wraps ? (x + shape.width) % shape.width : x;
            if (y >= 0 && y < shape.height && across >= 0 && across < shape.width &&
                (float)power[y * shape.width + across] > own)
                return false;
        }
    return own > 0;
}

void reference_survey(device *dev, const buffer *map, map_shape shape, buffer *tiles)
{
    (void)dev;
    enum { TOP, N_SUMMITS, POWER, PIXEL };
    const map_shape grid = survey_shape(shape);
    const double *power = (const double *)map;
    double(*all)[SURVEY_VALUES] = memset(tiles, 0, sizeof *all * grid.width * grid.height);
    for (int pixel = 0; pixel < shape.width * shape.height; pixel++) {
        const int col = pixel % shape.width, row = pixel / shape.width;
        double *tile = all[row / SURVEY_SIDE * grid.width + col / SURVEY_SIDE];
        const double own = (float)power[pixel];
        if (own > tile[TOP] || isnan(own))
            tile[TOP] = own;
        if (!is_summit(power, shape, col, row))
            continue;
        tile[N_SUMMITS]++;
        if (own > tile[POWER]) {
            tile[POWER] = own;
            tile[PIXEL] = pixel;
        }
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
