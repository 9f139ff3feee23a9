#include "src/imager/focus/neighbours.h"

#include "kernels/lags.h"

#include <string.h>

/* Nearly every point of a list has a louder one among its few nearest. */
enum { FEW_NEAREST = 6, BRICK_DEPTH = 8 };

int neighbours_find(const focus *points, int pixel, int neighbours[LIST_MAX_NEIGHBOURS])
{
    if (points->kind->is_list)
        return list_find_neighbours(points->tree, pixel, LIST_MAX_NEIGHBOURS, neighbours);
    const int width = points->width, height = points->height;
    const int col = pixel % width, row = pixel / width % height, slice = pixel / width / height;
    int count = 0;
    for (int z = slice - (slice > 0); z <= slice + (slice < points->depth - 1); z++)
        for (int y = row - (row > 0); y <= row + (row < height - 1); y++)
            for (int x = col - (col > 0); x <= col + (col < width - 1); x++)
                neighbours[count++] = (z * height + y) * width + x;
    return count;
}

static bool has_louder(const float *map, int pixel, const int *others, int count)
{
    for (int i = 0; i < count; i++)
        if (map[others[i]] > map[pixel])
            return true;
    return false;
}

bool neighbours_are_lower(const focus *points, const float *map, int pixel)
{
    int others[LIST_MAX_NEIGHBOURS];
    if (!(map[pixel] > 0) ||
        (points->kind->is_list &&
         has_louder(map, pixel, others,
                    list_find_neighbours(points->tree, pixel, FEW_NEAREST, others))))
        return false;
    return !has_louder(map, pixel, others, neighbours_find(points, pixel, others));
}

/* `corner` and `sides` have a column, a row and a slice. Returns the end of what it has filled. */
static int *order_brick(const focus *points, const int corner[3], const int sides[3], int *order)
{
    for (int z = corner[2]; z < corner[2] + sides[2] && z < points->depth; z++)
        for (int y = corner[1]; y < corner[1] + sides[1] && y < points->height; y++)
            for (int x = corner[0]; x < corner[0] + sides[0] && x < points->width; x++)
                *order++ = (z * points->height + y) * points->width + x;
    return order;
}

/* A volume goes to and fro in bricks of a tile each, so that it never jumps. */
void neighbours_order(const focus *points, int *order)
{
    if (points->kind->is_list) {
        memcpy(order, points->tree->order, points->width * sizeof *order);
        return;
    }
    const int depth = (int)fmin(points->depth, BRICK_DEPTH);
    const int height = (int)fmin(points->height, sqrt((double)LAG_TILE_POINTS / depth));
    const int sides[3] = {LAG_TILE_POINTS / depth / height, height, depth};
    const int n_across = divide_up(points->width, sides[0]),
              n_down = divide_up(points->height, height);
    for (int i = 0; i < n_across * n_down * divide_up(points->depth, depth); i++) {
        const int line = i / n_across, layer = line / n_down;
        const int across = line % 2 ? n_across - 1 - i % n_across : i % n_across;
        const int down = layer % 2 ? n_down - 1 - line % n_down : line % n_down;
        order = order_brick(points, (const int[]){across * sides[0], down * height, layer * depth},
                            sides, order);
    }
}
