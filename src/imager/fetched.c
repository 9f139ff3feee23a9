#include "src/imager/fetched.h"

#include <stdlib.h>
#include <string.h>

fetched_map *fetched_create(const engine *e, const focus *points, const buffer *map,
                            const buffer *survey)
{
    const map_shape shape = focus_shape(points);
    fetched_map *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (fetched_map){e, shape, map, survey};
    if (!e->facts.has_host_floats)
        made->pixels = calloc((size_t)shape.width * shape.height, sizeof *made->pixels);
    if (survey) {
        made->tiles = calloc(survey_count_values(shape) / SURVEY_VALUES, sizeof *made->tiles);
        made->search = peaks_create(shape, focus_is_image(points) ? NULL : points);
    }
    if ((made->pixels || e->facts.has_host_floats) && (!survey || (made->tiles && made->search)))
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

void fetched_renew(fetched_map *map, const float *sent_survey)
{
    map->has_pixels = false;
    if (!map->survey)
        return;
    const size_t count = survey_count_values(map->shape);
    if (sent_survey)
        memcpy(map->tiles, sent_survey, count * sizeof *sent_survey);
    else
        map->e->ops->download(map->e->dev, (float *)map->tiles, map->survey, count);
    map->top = peaks_find_top(map->tiles, map->shape);
}

const float *fetched_pixels(fetched_map *map)
{
    if (!map->pixels)
        return (const float *)map->on_device;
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
