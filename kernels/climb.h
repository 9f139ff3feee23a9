/* The search for a map's greatest pixel, without steering at them all.
 *
 * A search grid has several points on the narrowest lobe, so the greatest pixel lies next to one of
 * the grid's highest summits. A quadratic through a summit and its neighbours tells nearly where
 * and how high the lobe's top is. From each that could be the highest, a climber steers at a small
 * pattern of pixels, moves to the best, and shrinks the pattern once the best lies inside it. */
#ifndef BEAMCAM_CLIMB_H
#define BEAMCAM_CLIMB_H

#include "kernels/method_ops.h"

#include <math.h>

enum { CLIMB_STARTS = 8, CLIMB_ROUNDS = 64 };
/* The pattern is five by five without its corners, nearest first. */
enum { CLIMB_CROSS = 5, CLIMB_INNER = 9, CLIMB_POINTS = 21 };

/* The most that a lobe rises above the nearest point of the grid, as a share of the top. */
#define CLIMB_RISE 0.25F
/* The most that a quadratic errs by, beyond half of its own rise; likewise. */
#define CLIMB_DOUBT 0.04F

typedef struct {
    int width, height;
    int col, row, step_across, step_down;
    int n_rounds;
    float ceiling; /* that it cannot pass */
} climber;

SHARED_FUNCTION int climb_clamp(int index, int count)
{
    return index < 0 ? 0 : index < count ? index : count - 1;
}

/* The pixel that is nearest to a point of an evenly spaced grid, along one axis. */
SHARED_FUNCTION int climb_nearest(int point, int n_points, int n_pixels)
{
    /* A list or a volume, whose products could overflow, is its own grid. */
    if (n_points == n_pixels)
        return point;
    return n_points > 1 ? (2 * point * (n_pixels - 1) + n_points - 1) / (2 * (n_points - 1)) : 0;
}

/* The least value of the grid from which a climb may reach above its top. */
SHARED_FUNCTION float climb_threshold(search_grid grid, int width, int height, float top)
{
    return grid.n_cols * grid.n_rows < width * height && top > 0 ? (1 - CLIMB_RISE) * top : top;
}

SHARED_FUNCTION int climb_neighbour(search_grid grid, int point, int which)
{
    return climb_clamp(point / grid.n_cols + which / 3 - 1, grid.n_rows) * grid.n_cols +
           climb_clamp(point % grid.n_cols + which % 3 - 1, grid.n_cols);
}

/* The middle of the three by three points nearest to one. */
SHARED_FUNCTION int climb_middle(search_grid grid, int point)
{
    const int col = point % grid.n_cols, row = point / grid.n_cols;
    return (grid.n_rows > 2 ? 1 + climb_clamp(row - 1, grid.n_rows - 2) : row) * grid.n_cols +
           (grid.n_cols > 2 ? 1 + climb_clamp(col - 1, grid.n_cols - 2) : col);
}

/* q = slope . d + d . bend . d / 2, for an offset d in points of the grid, across and down. */
typedef struct {
    float slope[2], bend[2], twist;
} quadratic;

/* Moves from a summit to the quadratic's top. `side` is -1 or 1 where the summit is on that border,
 * along which it then stays if the map rises towards it. Returns whether a top lies near. */
SHARED_FUNCTION bool climb_find_top(quadratic q, const int side[2], float offset[2])
{
    bool is_held[2];
    for (int axis = 0; axis < 2; axis++)
        is_held[axis] = (float)side[axis] * q.slope[axis] > 0;
    const float twist = is_held[0] || is_held[1] ? 0 : q.twist;
    const float across = is_held[0] ? -1 : q.bend[0], down = is_held[1] ? -1 : q.bend[1],
                determinant = across * down - twist * twist;
    if (!(across < 0 && determinant > 0.2F * across * down && down < 0))
        return false;
    offset[0] = is_held[0] ? 0 : (twist * q.slope[1] - down * q.slope[0]) / determinant;
    offset[1] = is_held[1] ? 0 : (twist * q.slope[0] - across * q.slope[1]) / determinant;
    for (int axis = 0; axis < 2; axis++)
        if (!(fabsf(offset[axis]) < 0.7F) || (float)side[axis] * offset[axis] > 0 ||
            (is_held[axis] && (float)side[axis] * (q.slope[axis] + q.twist * offset[!axis]) < 0))
            return false;
    return true;
}

/* `around` holds the grid's values round climb_middle, as climb_neighbour counts them. `top` is the
 * grid's greatest. */
SHARED_FUNCTION climber climb_start(search_grid grid, int point, const float around[9], float top,
                                    int width, int height)
{
    const int col = point % grid.n_cols, row = point / grid.n_cols,
              middle = climb_middle(grid, point);
    climber at = {width,
                  height,
                  climb_nearest(col, grid.n_cols, width),
                  climb_nearest(row, grid.n_rows, height),
                  1 + width / (3 * grid.n_cols),
                  1 + height / (3 * grid.n_rows),
                  0,
                  INFINITY};
    if (grid.n_cols < 3 || grid.n_rows < 3 || grid.n_cols == width || grid.n_rows == height ||
        !(top > 0))
        return at;
    /* Each axis is taken along the line through the summit itself. */
    const int side[2] = {col - middle % grid.n_cols, row - middle / grid.n_cols};
    float lines[2][3];
    for (int i = 0; i < 3; i++) {
        lines[0][i] = (side[1] < 0 ? around[i] : side[1] > 0 ? around[6 + i] : around[3 + i]) / top;
        lines[1][i] = (side[0] < 0   ? around[3 * i]
                       : side[0] > 0 ? around[3 * i + 2]
                                     : around[3 * i + 1]) /
                      top;
    }
    quadratic q;
    for (int axis = 0; axis < 2; axis++) {
        q.bend[axis] = lines[axis][0] - 2 * lines[axis][1] + lines[axis][2];
        q.slope[axis] = (lines[axis][2] - lines[axis][0]) / 2 + (float)side[axis] * q.bend[axis];
    }
    q.twist = (around[0] - around[2] - around[6] + around[8]) / (4 * top);
    float offset[2];
    if (!climb_find_top(q, side, offset))
        return at;
    const float own = side[0] < 0 ? lines[0][0] : side[0] > 0 ? lines[0][2] : lines[0][1];
    at.ceiling =
        top * (own + 0.75F * (q.slope[0] * offset[0] + q.slope[1] * offset[1]) + CLIMB_DOUBT);
    at.col = climb_clamp(
        (int)rintf(((float)col + offset[0]) * (float)(width - 1) / (float)(grid.n_cols - 1)),
        width);
    at.row = climb_clamp(
        (int)rintf(((float)row + offset[1]) * (float)(height - 1) / (float)(grid.n_rows - 1)),
        height);
    at.step_across = 1 + at.step_across / 12;
    at.step_down = 1 + at.step_down / 12;
    return at;
}

SHARED_FUNCTION int climb_pixel(const climber *at, int index)
{
    /* An octal digit for each pixel, from the right, is 2 more than its place. */
    const int across = (int)(0313140402240313122312ULL >> 3 * index & 7) - 2;
    const int down = (int)(0440033114022331131222ULL >> 3 * index & 7) - 2;
    return climb_clamp(at->row + down * at->step_down, at->height) * at->width +
           climb_clamp(at->col + across * at->step_across, at->width);
}

/* Moves to the first of the pattern's best pixels, whose Q is `value`. Returns whether to go on:
 * not on a summit, nor where no rise that is left could beat the `record` of earlier climbs. */
SHARED_FUNCTION bool climb_move(climber *at, int best, float value, float record)
{
    const int pixel = climb_pixel(at, best);
    const bool is_finest = at->step_across == 1 && at->step_down == 1;
    at->col = pixel % at->width, at->row = pixel / at->width;
    if (best < CLIMB_INNER) {
        at->step_across = (at->step_across + 3) / 4, at->step_down = (at->step_down + 3) / 4;
        if ((is_finest && best < CLIMB_CROSS) || value < (1 - CLIMB_RISE / 4) * record)
            return false;
    }
    return ++at->n_rounds < CLIMB_ROUNDS;
}

#endif
