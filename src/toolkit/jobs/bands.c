#include "src/toolkit/jobs/bands.h"

#include <assert.h>
#include <string.h>

enum { MARKED_PEAKS = 8 };

/* Each band would repeat these, which speak of the sound or the view as a whole. */
static void drop_common_notices(notice_list *list)
{
    for (int i = list->count - 1; i >= 0; i--)
        if (strcmp(list->items[i]->code, NOTICE_TONE_OUTSIDE_BAND) == 0 ||
            strcmp(list->items[i]->code, NOTICE_NOT_FINITE) == 0 ||
            strcmp(list->items[i]->code, NOTICE_OUTLINE_UNSEEN) == 0)
            notices_remove(list, i);
}

static void pass_on_notices(const mapping *of_band, const char *title, notice_list *of_whole)
{
    for (const bc_notice *const *item = of_band->notices.items; *item; item++) {
        if (notices_cover(of_whole, *item))
            continue;
        char text[sizeof(notice)];
        snprintf(text, sizeof text, "at %s, %s", title, (*item)->text);
        bc_notice copy = **item;
        copy.text = text;
        notices_insert(of_whole, of_whole->count, copy);
    }
}

static bool map_band(band_results *bands, average *whole, const series_band *band, mapping *map,
                     bc_error *error)
{
    imaging *job = &whole->job;
    map->config = job->map.config;
    memcpy(map->config.band_hz, band->edges_hz, sizeof band->edges_hz);
    map->is_see_through = job->map.is_see_through;
    map->model = job->map.model;
    if (!mapping_share(&bands->imager, job->map.imager, &map->config, error))
        return false;
    map->imager = bands->imager;
    if (!mapping_update(map, job->set, rig_unit(&job->microphones), error))
        return false;
    if (job->echo_search && !echoes_mark(job->echo_search, map, error))
        return false;
    /* The next band takes the imager over, and its own list with it. */
    map->info.frequencies_hz = job->map.info.frequencies_hz + band->first_bin;
    map->info.device = job->map.info.device;
    drop_common_notices(&map->notices);
    imaging_add_notices(job, map);
    return outside_look(&whole->around, map, error);
}

static bool add_band(band_results *bands, average *whole, const series_band *band,
                     const region_levels *levels, scenery *behind, bc_error *error)
{
    imaging *job = &whole->job;
    const int index = bands->count++;
    const size_t n_pixels = job->map.info.n_pixels;
    mapping *map = &bands->maps[index];
    if (!map_band(bands, whole, band, map, error))
        return false;
    const float *power = bc_imager_map(map->imager, error);
    if (!power)
        return false;
    power = memcpy(bands->powers + index * n_pixels, power, n_pixels * sizeof *power);
    map->power = map->power ? power : NULL;
    regions_give(levels, map, band->first_bin, band->n_bins);
    bands->nominal_hz[index] = band->nominal_hz;
    bands->units[index] = map->unit;

    char *title = bands->titles[index];
    const bool is_high = band->nominal_hz >= 1000;
    snprintf(title, sizeof *bands->titles, "%g %s", band->nominal_hz / (is_high ? 1000 : 1),
             is_high ? "kHz" : "Hz");
    pass_on_notices(map, title, &job->map.notices);
    session_tell_new(job->session, &job->map.notices);
    bands->list[index] = mapping_publish(map, whole->period);
    map->result.frequency_hz = band->nominal_hz;
    map->result.band_name = title;

    picture *tile = &bands->tiles[index];
    *tile = mapping_describe(map, job->set, title, "");
    tile->title = title;
    scenery_lay_under(behind, job->set, tile);
    if (!*tile->remark && whole->around.has_found && job->set->draws_warnings)
        tile->remark = "may be ghosts from outside the view";
    tile->n_peaks = tile->n_peaks < MARKED_PEAKS ? tile->n_peaks : MARKED_PEAKS;
    if (tile->layer)
        tile->layer =
            memcpy(bands->layers + index * n_pixels, tile->layer, n_pixels * sizeof *tile->layer);
    return true;
}

bool bands_make(band_results *bands, average *whole, const series *wanted,
                const region_levels *levels, scenery *behind, bc_error *error)
{
    const bc_info *info = &whole->job.map.info;
    const size_t n_values = (size_t)wanted->n_bands * info->n_pixels;
    assert(wanted->n_bands > 0);
    bands->maps = calloc(wanted->n_bands, sizeof *bands->maps);
    bands->powers = malloc(n_values * sizeof *bands->powers);
    bands->layers = malloc(n_values * sizeof *bands->layers);
    if (!bands->maps || !bands->powers || !bands->layers)
        return FAIL_MEMORY(error);
    for (int i = 0; i < wanted->n_bands; i++) {
        const double share = (double)i / wanted->n_bands;
        if (!session_proceed(whole->job.session, "mapping the bands", share, 0, error))
            return false;
        if (wanted->bands[i].n_bins > 0 &&
            !add_band(bands, whole, &wanted->bands[i], levels, behind, error))
            return false;
    }
    bc_imager_destroy(bands->imager);
    bands->imager = NULL;
    return true;
}

void bands_end(band_results *bands)
{
    bc_imager_destroy(bands->imager);
    free(bands->maps);
    free(bands->powers);
    free(bands->layers);
}
