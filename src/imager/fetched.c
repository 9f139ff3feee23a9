#include "src/imager/fetched.h"

#include <stdlib.h>

static size_t count_tiles(const fetched_map *map)
{
    const map_shape grid = survey_shape(map->shape);
    return (size_t)grid.width * grid.height;
}

fetched_map *fetched_create(const engine *e, map_shape shape, const buffer *map,
                            const buffer *survey)
{
    fetched_map *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (fetched_map){e, shape, map, survey};
    made->pixels = calloc((size_t)shape.width * shape.height, sizeof *made->pixels);
    if (survey) {
        made->tiles = calloc(count_tiles(made), sizeof *made->tiles);
        made->search = peaks_create(shape);
    }
    if (made->pixels && (!survey || (made->tiles && made->search)))
        return made;
    fetched_destroy(made);
    return NULL;
}

void fetched_destroy(fetched_map *map)
{
    if (!map)
        return;
    free(map->pixels);
    free(map->tiles);
    peaks_destroy(map->search);
    free(map);
}

void fetched_renew(fetched_map *map)
{
    map->has_pixels = false;
    if (!map->survey)
        return;
    map->e->ops->download(map->e->dev, (float *)map->tiles, map->survey,
                          SURVEY_VALUES * count_tiles(map));
    map->top = peaks_find_top(map->tiles, map->shape);
}

const float *fetched_pixels(fetched_map *map)
{
    if (!map->has_pixels)
        map->e->ops->download(map->e->dev, map->pixels, map->on_device,
                              (size_t)map->shape.width * map->shape.height);
    map->has_pixels = true;
    return map->pixels;
}

static const float *fetch(void *map)
{
    return fetched_pixels(map);
}

void fetched_seek_peaks(fetched_map *map, double range_db)
{
    peaks_start(map->search, (surveyed_map){map->tiles, fetch, map},
                (float)(map->top.power * pow(10, -range_db / 10)));
}
