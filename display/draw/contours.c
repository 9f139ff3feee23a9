/* A line is followed from one pair of neighbours to the next, of which one pixel reaches the power
 * and the other does not, until it closes. Between the two it lies where the level in dB would
 * cross. All that is outside the map counts as quiet, and the pen is lifted there. */
#include "display/draw/contours.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* In units. Closer corners would only make a document larger and a frame slower. */
static const double least_stride = 2;
/* A pixel with no power counts as this share of the line's. */
static const double least_share = 1e-3;

typedef struct {
    canvas *sheet;
    box area;
    const power_map *map;
    float power;
    bool *is_traced; /* for each pixel, the line at its left */
    bool is_pen_down;
    point drawn, passed; /* the last corner in the path, and the last that was found */
} tracer;

/* A loud pixel, and the way to its quiet neighbour. */
typedef struct {
    int col, row, out_x, out_y;
} crossing;

static bool is_in_map(const power_map *map, int col, int row)
{
    return col >= 0 && col < map->width && row >= 0 && row < map->height;
}

static bool is_loud(const tracer *t, int col, int row)
{
    return is_in_map(t->map, col, row) && t->map->power[row * t->map->width + col] >= t->power;
}

static void lift_pen(tracer *t)
{
    if (t->is_pen_down)
        canvas_line_to(t->sheet, t->passed);
    t->is_pen_down = false;
}

static void add_corner(tracer *t, crossing at)
{
    const power_map *map = t->map;
    if (!is_in_map(map, at.col + at.out_x, at.row + at.out_y)) {
        lift_pen(t);
        return;
    }
    const float *loud = map->power + at.row * map->width + at.col;
    const double quiet = fmax(loud[at.out_y * map->width + at.out_x], least_share * t->power);
    const double share = log((double)*loud / t->power) / log(*loud / quiet);
    t->passed =
        (point){t->area.x + (at.col + 0.5 + share * at.out_x) * t->area.width / map->width,
                t->area.y + (at.row + 0.5 + share * at.out_y) * t->area.height / map->height};
    if (t->is_pen_down && hypot(t->passed.x - t->drawn.x, t->passed.y - t->drawn.y) < least_stride)
        return;
    if (t->is_pen_down)
        canvas_line_to(t->sheet, t->passed);
    else
        canvas_move_to(t->sheet, t->passed);
    t->drawn = t->passed;
    t->is_pen_down = true;
}

static crossing find_next(const tracer *t, crossing at)
{
    const int on_x = -at.out_y, on_y = at.out_x, col = at.col + on_x, row = at.row + on_y;
    if (!is_loud(t, col, row))
        return (crossing){at.col, at.row, on_x, on_y};
    if (!is_loud(t, col + at.out_x, row + at.out_y))
        return (crossing){col, row, at.out_x, at.out_y};
    return (crossing){col + at.out_x, row + at.out_y, -on_x, -on_y};
}

static void follow_line(tracer *t, crossing first)
{
    crossing at = first;
    do {
        t->is_traced[at.row * t->map->width + at.col] |= at.out_x < 0;
        add_corner(t, at);
        at = find_next(t, at);
    } while (at.col != first.col || at.row != first.row || at.out_x >= 0);
    add_corner(t, first);
    lift_pen(t);
}

void contours_trace(canvas *sheet, box area, const power_map *map, double power)
{
    const size_t n_bytes = sizeof(bool) * map->width * map->height;
    tracer t = {sheet, area, map, (float)fmin(power, FLT_MAX), canvas_borrow(sheet, n_bytes)};
    if (!t.is_traced || t.power < FLT_MIN)
        return;
    memset(t.is_traced, 0, n_bytes);
    for (int row = 0; row < map->height; row++) {
        const float *powers = map->power + row * map->width;
        for (int col = 0; col < map->width; col++)
            if (powers[col] >= t.power && !(col > 0 && powers[col - 1] >= t.power) &&
                !t.is_traced[row * map->width + col])
                follow_line(&t, (crossing){col, row, -1, 0});
    }
}
