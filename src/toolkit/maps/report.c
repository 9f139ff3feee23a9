#include "src/toolkit/maps/report.h"

#include "src/common/focus_kinds.h"

#include <ctype.h>
#include <limits.h>

json_t *report_peak(const bc_peak *peak, const bc_info *info)
{
    json_t *item =
        json_pack("{sf sf sf sf sf sf si si sb}", "x_m", round_to(peak->x_m, 1e6), "y_m",
                  round_to(peak->y_m, 1e6), "z_m", round_to(peak->z_m, 1e6), "azimuth_deg",
                  round_to(peak->azimuth_deg, 1e3), "elevation_deg",
                  round_to(peak->elevation_deg, 1e3), "level_db", round_to(peak->level_db, 1e3),
                  "col", peak->col, "row", peak->row, "edge", peak->edge);
    if (info->focus == BC_FOCUS_VOLUME)
        json_put(&item, "slice", json_integer(peak->slice));
    if (info->focus == BC_FOCUS_POINTS)
        json_put(&item, "index", json_integer(peak->col));
    if (peak->id > 0)
        json_put(&item, "id", json_integer(peak->id));
    if (peak->confidence > 0) {
        json_put(&item, "confidence", json_real(round_to(peak->confidence, 1e3)));
        json_put(&item, "slot", json_integer(peak->slot));
    }
    if (peak->ghost_of > 0)
        json_put(&item, "ghost_of", json_integer(peak->ghost_of));
    if (peak->echo_of > 0)
        json_put(&item, "echo_of", json_integer(peak->echo_of));
    return item;
}

json_t *report_peaks(const bc_map *map)
{
    json_t *list = json_array();
    for (int i = 0; map->peaks[i]; i++)
        json_add(&list, report_peak(map->peaks[i], map->info));
    return list;
}

json_t *report_frame(const bc_map *map)
{
    return json_pack("{sf so sf ss}", "time_s", round_to(map->time_s, 1e6), "peaks",
                     report_peaks(map), "dropped_s", round_to(map->dropped_s, 1e6), "unit",
                     map->unit);
}

json_t *report_channels(const int *channels, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_add(&list, json_integer(channels[i] + 1));
    return list;
}

json_t *report_text(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char plain[PATH_MAX] = "";
    for (size_t i = 0; text[i] && i < sizeof plain - 1; i++)
        plain[i] = isascii(text[i]) ? text[i] : '?';
    return json_string(plain);
}

void report_put_notices(json_t **object, const bc_notice *const *notices)
{
    json_t *texts = json_array(), *items = json_array();
    for (; *notices; notices++) {
        const bc_notice *one = *notices;
        json_t *text = report_text(one->text);
        json_t *item = json_pack("{ss sO}", "code", one->code, "text", text);
        if (one->n_channels > 0)
            json_put(&item, "channels", report_channels(one->channels, one->n_channels));
        if (*one->remedy)
            json_put(&item, "remedy", json_string(one->remedy));
        json_add(&texts, text);
        json_add(&items, item);
    }
    json_put(object, "warnings", texts);
    json_put(object, "notices", items);
}

static json_t *describe_corners(const bc_info *info)
{
    json_t *corners = json_array();
    for (int i = 0; i < 3; i++) {
        double at[3];
        bc_info_position(info, info->across[i == 1], info->up[i < 2], at);
        json_add(&corners, json_pack("[fff]", round_to(at[0], 1e9), round_to(at[1], 1e9),
                                     round_to(at[2], 1e9)));
    }
    return json_pack("{si si so s[ff] s[ff]}", "width", info->width, "height", info->height,
                     "corners_m", corners, "across_m", round_to(info->across[0], 1e9),
                     round_to(info->across[1], 1e9), "up_m", round_to(info->up[0], 1e9),
                     round_to(info->up[1], 1e9));
}

static json_t *describe_solid(const bc_info *info)
{
    json_t *grid = json_pack("{si si s[ff] s[ff] s[ff]}", "width", info->width, "height",
                             info->height, "x_m", info->across[0], info->across[1], "y_m",
                             info->up[0], info->up[1], "z_m", info->z_m[0], info->z_m[1]);
    if (info->focus == BC_FOCUS_VOLUME)
        json_put(&grid, "depth", json_integer(info->depth));
    else
        json_put(&grid, "n_points", json_integer(info->n_pixels));
    return grid;
}

json_t *report_grid(const bc_info *info)
{
    if (info->focus == BC_FOCUS_CORNERS)
        return describe_corners(info);
    if (focus_kind_is_solid(info->focus))
        return describe_solid(info);
    const bool is_angular = info->is_angular;
    const double scale = is_angular ? to_degrees(1) : 1;
    return json_pack("{si si s[ff] s[ff] sf}", "width", info->width, "height", info->height,
                     is_angular ? "azimuth_deg" : "x_m", scale * info->across[0],
                     scale * info->across[1], is_angular ? "elevation_deg" : "y_m",
                     scale * info->up[0], scale * info->up[1], is_angular ? "distance_m" : "z_m",
                     info->distance_m);
}

/* A map without regions has no such field. */
static void put_regions(json_t **object, const bc_map *map)
{
    if (!map->regions[0])
        return;
    json_t *list = json_array();
    for (int i = 0; map->regions[i]; i++) {
        const bc_region_level *region = map->regions[i];
        const bc_region *pixels = region->pixels;
        json_t *level =
            isfinite(region->level_db) ? json_real(round_to(region->level_db, 1e3)) : json_null();
        json_t *item = json_pack("{so so s[ii] s[ii]}", "name", report_text(region->name),
                                 "level_db", level, "cols", pixels->first_col, pixels->last_col,
                                 "rows", pixels->first_row, pixels->last_row);
        if (map->info->focus == BC_FOCUS_VOLUME)
            json_put(&item, "slices", json_pack("[ii]", pixels->first_slice, pixels->last_slice));
        json_add(&list, item);
    }
    json_put(object, "regions", list);
}

static void put_bands(json_t **whole, const bc_map *const *bands)
{
    json_t *frequencies = json_array(), *items = json_array();
    for (; *bands; bands++) {
        const bc_map *band = *bands;
        json_t *item = json_pack("{sf s[ff]}", "frequency_hz", band->frequency_hz, "band_hz",
                                 band->info->band_hz[0], band->info->band_hz[1]);
        report_put_notices(&item, band->notices);
        json_put(&item, "peaks", report_peaks(band));
        put_regions(&item, band);
        json_add(&items, item);
        json_add(&frequencies, json_real(band->frequency_hz));
    }
    json_put(whole, "frequencies_hz", frequencies);
    json_put(whole, "bands", items);
}

json_t *report_map(const mapping *map, bool with_frequencies)
{
    const bc_info *info = &map->info;
    char weighting[TEXT_CHOICE_SIZE];
    json_t *whole = json_pack(
        "{ss s[ff] ss ss so ss ss}", "unit", map->unit.name, "band_hz", info->band_hz[0],
        info->band_hz[1], "method", bc_method_describe(map->config.method)->name, "weighting",
        text_choice(WEIGHTING_NAMES, map->config.weighting, weighting), "n_blocks",
        info->bin_hz > 0 ? json_integer(info->n_blocks) : json_null(), "backend", info->backend,
        "sampling", info->sampling == BC_SAMPLING_EXACT ? "exact" : "lattice");
    if (map->config.reference_m > 0 && !info->has_ratios)
        json_put(&whole, "reference_distance_m", json_real(map->config.reference_m));
    report_put_notices(&whole, map->notices.items);
    json_put(&whole, "grid", report_grid(info));
    json_put(&whole, "peaks", report_peaks(&map->result));
    put_regions(&whole, &map->result);
    if (with_frequencies) {
        json_t *frequencies = json_array();
        for (int bin = 0; bin < info->n_bins; bin++)
            json_add(&frequencies, json_real(info->frequencies_hz[bin]));
        json_put(&whole, "csm_frequencies_hz", frequencies);
    }
    if (map->result.bands)
        put_bands(&whole, map->result.bands);
    return whole;
}

bool report_write(json_t *value, FILE *file, bc_error *error)
{
    char *text = value ? json_dumps(value, JSON_REAL_PRECISION(10)) : NULL;
    const bool is_written = text != NULL;
    json_decref(value);
    if (text)
        fprintf(file, "%s\n", text);
    free(text);
    return is_written || FAIL_MEMORY(error);
}
