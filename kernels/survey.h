/* The survey of a map: a few numbers for each tile, from which its peaks can nearly always be told
 * without the map. A summit is a pixel above 0 that no neighbour exceeds. */
#ifndef BEAMCAM_SURVEY_H
#define BEAMCAM_SURVEY_H

#include "kernels/backend.h"

enum { SURVEY_SIDE = 16 };

/* A buffer holds these as its values. Tiles go along the rows. */
typedef struct {
    float top; /* of its pixels; not finite if one of them is not */
    float n_summits;
    float power, pixel; /* of the greatest summit, and the first of those; else 0 */
} survey_tile;
enum { SURVEY_VALUES = sizeof(survey_tile) / sizeof(float) };

SHARED_FUNCTION map_shape survey_shape(map_shape map)
{
    const map_shape tiles = {divide_up(map.width, SURVEY_SIDE), divide_up(map.height, SURVEY_SIDE),
                             map.wraps};
    return tiles;
}

static inline size_t survey_count_values(map_shape map)
{
    const map_shape tiles = survey_shape(map);
    return (size_t)SURVEY_VALUES * tiles.width * tiles.height;
}

/* The pixel itself and those round it, for `which` from 0 to 8. At a border, some come twice. */
SHARED_FUNCTION int survey_neighbour(map_shape shape, int col, int row, int which)
{
    const int across = col + which % 3 - 1, down = row + which / 3 - 1;
    const int beyond = shape.wraps ? shape.width - 1 - col : col;
    return (down < 0 || down >= shape.height ? row : down) * shape.width +
           (across < 0 || across >= shape.width ? beyond : across);
}

SHARED_FUNCTION bool survey_is_summit(const float *map, map_shape shape, int col, int row)
{
    const float power = map[row * shape.width + col];
    for (int which = 0; which < 9; which++)
        if (map[survey_neighbour(shape, col, row, which)] > power)
            return false;
    return power > 0;
}

#endif
