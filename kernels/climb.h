/* The search for a map's greatest pixel, without steering at them all.
 *
 * A search grid has several points on the narrowest lobe, so the greatest pixel lies next to one of
 * the grid's highest summits. From each of those, a climber steers at a small pattern of pixels,
 * moves to the best, and shrinks the pattern once the best lies inside it. */
#ifndef BEAMCAM_CLIMB_H
#define BEAMCAM_CLIMB_H

#include "kernels/method_ops.h"

enum { CLIMB_STARTS = 8, CLIMB_ROUNDS = 64 };
/* The pattern is five by five without its corners, nearest first. */
enum { CLIMB_CROSS = 5, CLIMB_INNER = 9, CLIMB_POINTS = 21 };

/* The most that a lobe rises above the nearest point of the grid, as a share of the top. */
#define CLIMB_RISE 0.25F

typedef struct {
    int width, height;
    int col, row, step_across, step_down;
    int n_rounds;
} climber;

SHARED_FUNCTION int climb_clamp(int index, int count)
{
    return index < 0 ? 0 : index < count ? index : count - 1;
}

/* The pixel that is nearest to a point of an evenly spaced grid, along one axis. */
SHARED_FUNCTION int climb_nearest(int point, int n_points, int n_pixels)
{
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

SHARED_FUNCTION climber climb_start(search_grid grid, int point, int width, int height)
{
    const climber at = {width,
                        height,
                        climb_nearest(point % grid.n_cols, grid.n_cols, width),
                        climb_nearest(point / grid.n_cols, grid.n_rows, height),
                        1 + width / (3 * grid.n_cols),
                        1 + height / (3 * grid.n_rows),
                        0};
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
