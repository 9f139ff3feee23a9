#include "display/web/map_code.h"

#include <math.h>

/* Predictions keep so many bits below a whole place. A larger tolerance could be seen. */
enum { TILE = 32, FRACTION_BITS = 6, MOST_TOLERANCE = 3 };
static const double most_error_db = 0.45;

struct map_coder {
    int width, height, n_cols, n_rows; /* the last two with the padding */
    uint16_t *known;                   /* what the reader has so far */
    uint8_t *bytes;
};

typedef struct {
    uint8_t *end;
    unsigned n_passed;
    int tolerance;
} writer;

static int pad(int side)
{
    return (side + TILE - 2) / TILE * TILE + 1;
}

map_coder *map_coder_create(int width, int height, bc_error *error)
{
    map_coder *coder = allocate(sizeof *coder, error);
    if (!coder)
        return NULL;
    const size_t n_points = (size_t)pad(width) * pad(height);
    *coder = (map_coder){width, height, pad(width), pad(height)};
    coder->known = allocate(n_points * sizeof *coder->known, error);
    coder->bytes = allocate(2 * n_points, error);
    if (coder->known && coder->bytes)
        return coder;
    map_coder_destroy(coder);
    return NULL;
}

void map_coder_destroy(map_coder *coder)
{
    if (!coder)
        return;
    free(coder->known);
    free(coder->bytes);
    free(coder);
}

/* Returns what the reader will have. */
static inline uint16_t write_point(writer *out, int predicted, int place)
{
    const int correction = place - ((predicted + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS);
    if (abs(correction) <= out->tolerance) {
        out->n_passed++;
        return (uint16_t)predicted;
    }
    for (; out->n_passed >= 0x80; out->n_passed >>= 7)
        *out->end++ = (uint8_t)(out->n_passed | 0x80);
    *out->end++ = (uint8_t)out->n_passed;
    *out->end++ = (uint8_t)correction;
    out->n_passed = 0;
    return (uint16_t)(place << FRACTION_BITS);
}

static inline int read_place(const map_coder *coder, const uint32_t *places, int col, int row)
{
    return (int)places[(row < coder->height ? row : coder->height - 1) * coder->width +
                       (col < coder->width ? col : coder->width - 1)];
}

/* The new points lie halfway along the rows, or halfway down the columns. */
static writer write_halfway(const map_coder *coder, const uint32_t *places, int step, bool is_down,
                            writer out)
{
    const int reach = is_down ? step * coder->n_cols : step, col_step = is_down ? step : 2 * step;
    for (int row = is_down ? step : 0; row < coder->n_rows; row += 2 * step)
        for (int col = is_down ? 0 : step; col < coder->n_cols; col += col_step) {
            uint16_t *point = &coder->known[row * coder->n_cols + col];
            *point = write_point(&out, (point[-reach] + point[reach]) >> 1,
                                 read_place(coder, places, col, row));
        }
    return out;
}

/* An error at a long step would spread to many points, so those have less tolerance. */
const uint8_t *map_coder_encode(map_coder *coder, const uint32_t *places, double range_db,
                                size_t *size)
{
    const double place_db = range_db / (BC_N_COLOURS - 2);
    const int tolerance = (int)fmin(fmax(most_error_db / place_db - 0.5, 0), MOST_TOLERANCE);
    writer out = {coder->bytes};
    uint16_t before = 0;
    for (int row = 0; row < coder->n_rows; row += TILE)
        for (int col = 0; col < coder->n_cols; col += TILE) {
            before = write_point(&out, before, read_place(coder, places, col, row));
            coder->known[row * coder->n_cols + col] = before;
        }
    for (int step = TILE / 2; step > 0; step /= 2) {
        out.tolerance = step > 2 ? tolerance / 2 : tolerance;
        out = write_halfway(coder, places, step, false, out);
        out = write_halfway(coder, places, step, true, out);
    }
    *size = out.end - coder->bytes;
    return coder->bytes;
}
