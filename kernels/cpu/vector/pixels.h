/* From steered values to a map and its colours: the lattice's matrix product, clipping, and the
 * logarithmic scale. All three are limited by the cache more than by arithmetic. */
#ifndef BEAMCAM_CPU_VECTOR_PIXELS_H
#define BEAMCAM_CPU_VECTOR_PIXELS_H

#include "kernels/cpu/vector/lanes.h"

#include <float.h>

typedef union {
    float value;
    int32_t bits;
} float_bits;

static void multiply_narrow(product_shape shape, const float *left, const float *right, float *out)
{
    for (int r = 0; r < shape.n_rows; r++)
        for (int col = 0; col < shape.n_cols; col++) {
            float sum = 0;
            for (int i = 0; i < shape.n_inner; i++)
                sum += left[r * shape.n_inner + i] * right[i * shape.n_cols + col];
            out[r * shape.n_cols + col] = sum;
        }
}

/* Rows and columns past the end are moved back onto earlier ones, which are then made twice. */
static void multiply(product_shape shape, const float *left, const float *right, float *out)
{
    if (shape.n_cols < GROUP_POINTS) {
        multiply_narrow(shape, left, right, out);
        return;
    }
    size_t rows[VECTOR_ROWS];
    for (int r = 0; r < VECTOR_ROWS; r++)
        rows[r] = smaller(r, shape.n_rows - 1);
    for (int next = 0; next < shape.n_cols; next += GROUP_POINTS) {
        const int col = smaller(next, shape.n_cols - GROUP_POINTS);
        vec sum[VECTOR_ROWS][GROUP_VECS] = {{{0}}};
        for (int i = 0; i < shape.n_inner; i++) {
            const vec *across = (const vec *)(right + (size_t)i * shape.n_cols + col);
            for (int r = 0; r < VECTOR_ROWS; r++)
                for (int v = 0; v < GROUP_VECS; v++)
                    sum[r][v] += left[rows[r] * shape.n_inner + i] * across[v];
        }
        for (int r = 0; r < VECTOR_ROWS; r++)
            for (int v = 0; v < GROUP_VECS; v++)
                ((vec *)(out + rows[r] * shape.n_cols + col))[v] = sum[r][v];
    }
}

static float finish(const float *layers, int n_layers, size_t layer_size, int n_pixels, bool add,
                    float *map)
{
    /* Floats that are not negative order as their bits do. */
    const int n_whole = n_pixels / LANES * LANES;
    whole_vec most = {0};
    int32_t top = 0;
    for (int layer = 0; layer < n_layers; layer++, layers += layer_size, add = true) {
        for (int p = 0; p < n_whole; p += LANES) {
            const vec value = *(const vec *)(layers + p);
            vec sum = (vec)((whole_vec)value & ~(value < 0));
            if (add)
                sum += *(const vec *)(map + p);
            *(vec *)(map + p) = sum;
            most = larger_bits(most, (whole_vec)sum);
        }
        for (int p = n_whole; p < n_pixels; p++) {
            map[p] = (add ? map[p] : 0) + (layers[p] < 0 ? 0 : layers[p]);
            top = (float_bits){map[p]}.bits > top ? (float_bits){map[p]}.bits : top;
        }
    }
    for (int lane = 0; lane < LANES; lane++)
        top = most[lane] > top ? most[lane] : top;
    return (float_bits){.bits = top}.value;
}

/* Whether any pixel of a whole tile could be a summit; `top` gets the greatest. Floats that are not
 * negative order as their bits do. A tile at the side of the map is not compared with that side. */
static inline bool glance_at_tile(const float *map, map_shape shape, int first_col, int first_row,
                                  int32_t *top)
{
    const int left = first_col > 0 ? -1 : 0, right = first_col + SURVEY_SIDE < shape.width;
    whole_vec any = {0}, most = {0};
    for (int col = first_col; col < first_col + SURVEY_SIDE; col += LANES) {
        const float *at = map + (size_t)first_row * shape.width + col;
        vec above = *(const vec *)(first_row > 0 ? at - shape.width : at), own = *(const vec *)at;
        for (int row = first_row; row < first_row + SURVEY_SIDE; row++, at += shape.width) {
            const vec below = *(const vec *)(row + 1 < shape.height ? at + shape.width : at);
            any |= (own > 0) & (own >= above) & (own >= below) &
                   (own >= *(const vec *)(at + left)) & (own >= *(const vec *)(at + right));
            most = larger_bits(most, (whole_vec)own & INT32_MAX);
            above = own;
            own = below;
        }
    }
    bool has_any = false;
    for (int lane = 0; lane < LANES; lane++) {
        has_any |= any[lane] != 0;
        *top = most[lane] > *top ? most[lane] : *top;
    }
    return has_any;
}

static survey_tile survey(const float *map, map_shape shape, int first_col, int first_row)
{
    const int end_col = smaller(first_col + SURVEY_SIDE, shape.width),
              end_row = smaller(first_row + SURVEY_SIDE, shape.height);
    const bool is_whole = end_col - first_col == SURVEY_SIDE && end_row - first_row == SURVEY_SIDE;
    survey_tile tile = {0};
    int32_t top = 0;
    const bool must_search = !is_whole || glance_at_tile(map, shape, first_col, first_row, &top);
    for (int row = first_row; must_search && row < end_row; row++)
        for (int col = first_col, pixel = row * shape.width + col; col < end_col; col++, pixel++) {
            const int32_t bits = (float_bits){map[pixel]}.bits & INT32_MAX;
            top = bits > top ? bits : top;
            /* The neighbours in the row settle nearly every pixel. */
            if ((col > 0 && map[pixel - 1] > map[pixel]) ||
                (col + 1 < shape.width && map[pixel + 1] > map[pixel]) ||
                !survey_is_summit(map, shape, col, row))
                continue;
            tile.n_summits++;
            tile.pixel = map[pixel] > tile.power ? (float)pixel : tile.pixel;
            tile.power = map[pixel] > tile.power ? map[pixel] : tile.power;
        }
    tile.top = (float_bits){.bits = top}.value;
    return tile;
}

/* To 1e-7, by the series of atanh, with the mantissa between the roots of 1/2 and 2. */
static inline float natural_log(float x)
{
    const int32_t bits = (float_bits){x}.bits;
    const int32_t exponent = (bits - (float_bits){(float)M_SQRT1_2}.bits) >> 23;
    const float mantissa = (float_bits){.bits = bits - exponent * (1 << 23)}.value;
    const float t = (mantissa - 1) / (mantissa + 1), u = t * t;
    return (float)exponent * (float)M_LN2 + t * (2 + u * (2.F / 3 + u * (2.F / 5 + u * 2.F / 7)));
}

/* To 3e-7, for x up to 80. It gives 0 well before the denormal numbers, which are slow. */
static inline float exponential(float x)
{
    const float halvings = (x > -60 ? x : -60) * (float)M_LOG2E;
    const int32_t whole = (int32_t)(halvings + 127.5F);
    const float t = (halvings - (float)(whole - 127)) * (float)M_LN2;
    const float series =
        1 +
        t * (1 + t * (.5F + t * (1.F / 6 + t * (1.F / 24 + t * (1.F / 120 + t * (1.F / 720))))));
    return x > -60 ? series * (float_bits){.bits = whole << 23}.value : 0;
}

static void add_layers(layer_curve curve, bin_run bins, const float *layers, int first, int end,
                       bool add, float *restrict map)
{
    const float *norms = (const float *)curve.norms, exponent = (float)curve.exponent;
    for (int p = first; p < end && !add; p++)
        map[p] = 0;
    for (int i = 0; i < bins.count; i++) {
        const float *q = layers + (size_t)i * curve.n_pixels;
        const float scale = curve.scales ? ((const float *)curve.scales)[bins.first + i] : 1;
        if (curve.kind == CURVE_SAME)
            for (int p = first; p < end; p++)
                map[p] += q[p];
        else if (curve.kind == CURVE_INVERSE)
            for (int p = first; p < end; p++)
                map[p] += scale / q[p];
        else
            for (int p = first; p < end; p++) {
                const float share = q[p] > 0 ? q[p] / norms[p] : 1;
                map[p] +=
                    (q[p] > 0 ? scale : 0) * norms[p] * exponential(exponent * natural_log(share));
            }
    }
}

static void colour(const frame_values *values, float top_power, const float *restrict map,
                   int n_pixels, uint32_t *restrict pixels)
{
    const float n_steps = BACKEND_N_COLOURS - 2;
    const float steps_per_neper = (float)(n_steps * 10 / M_LN10 / values->range_db);
    const float log_top = natural_log(top_power);
    const float floor_power = fmaxf((float)values->floor_power, FLT_MIN);
    for (int p = 0; p < n_pixels; p++) {
        const float step = n_steps + steps_per_neper * (natural_log(map[p]) - log_top);
        const bool shown = (map[p] >= floor_power) & (step >= 0);
        pixels[p] = (int32_t)(shown ? (step < n_steps ? step : n_steps) + 1.5F : 0);
    }
    for (int p = 0; p < n_pixels; p++)
        pixels[p] = values->palette[pixels[p]];
}

#endif
