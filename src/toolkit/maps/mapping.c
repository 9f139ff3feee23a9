#include "src/toolkit/maps/mapping.h"

#include "display/draw/axis.h"
#include "display/draw/colormap.h"
#include "display/draw/marks.h"
#include "display/draw/projection.h"
#include "src/common/aperture.h"
#include "src/common/focus_kinds.h"

#include <stdio.h>
#include <string.h>

enum { TEXT_SIZE = 64, AIR_SIZE = 2 * TEXT_SIZE };

bool mapping_read_outline(mapping *map, const settings *set, bc_error *error)
{
    if (!settings_names_file(set->outline))
        return true;
    map->model = point_table_read_outline(set->outline, error);
    return map->model != NULL;
}

static void *copy(const void *from, size_t size)
{
    void *to = malloc(size);
    return to ? memcpy(to, from, size) : NULL;
}

bool mapping_keep(mapping *map, bc_error *error)
{
    const size_t n_pixels = map->info.n_pixels;
    const float *power = bc_imager_map(map->imager, error);
    if (!power)
        return false;
    map->kept.power = copy(power, n_pixels * sizeof *power);
    map->kept.layer = copy(bc_imager_layer(map->imager), n_pixels * sizeof(uint32_t));
    map->kept.device = strdup(map->info.device);
    map->kept.frequencies_hz = copy(map->info.frequencies_hz, map->info.n_bins * sizeof(double));
    if (!map->kept.power || !map->kept.layer || !map->kept.frequencies_hz || !map->kept.device)
        return FAIL_MEMORY(error);
    map->info.device = map->kept.device;
    map->power = map->power ? map->kept.power : NULL;
    map->info.frequencies_hz = map->kept.frequencies_hz;
    return true;
}

void mapping_end(mapping *map)
{
    free(map->kept.power);
    free(map->kept.layer);
    free(map->kept.device);
    free(map->kept.frequencies_hz);
    free(map->model);
}

static void check_outline(mapping *map, const settings *set)
{
    const bc_info *info = &map->info;
    if (!map->model || set->is_bare || marks_show_outline(map->model, info))
        return;
    if (info->is_angular || info->focus == BC_FOCUS_POINTS)
        notices_raise(&map->notices, NOTICE_OUTLINE_UNSEEN,
                      "the outline is not drawn, since it is in metres and %s has directions",
                      info->is_angular ? "--sphere" : "a picture of --points");
    else
        notices_raise(&map->notices, NOTICE_OUTLINE_UNSEEN,
                      "the outline lies outside the view, which spans %.3g:%.3g,%.3g:%.3g m; if it "
                      "is not in metres, give it a heading such as x_mm,y_mm",
                      info->across[0], info->across[1], info->up[0], info->up[1]);
}

static bool has_contours(const mapping *map, const settings *set)
{
    return set->contour_step_db > 0 && !set->is_bare &&
           !bc_method_describe(map->config.method)->finds_points;
}

static const char *name_baseline(const mapping *map)
{
    return map->config.new_s > 0  ? "only what is new"
           : map->config.baseline ? "less the baseline"
                                  : NULL;
}

/* At a reference distance, the far side of a lobe is louder than its peak. The scatter of a
 * baseline may be too. */
static bool fetch_drawn(mapping *map, const settings *set, bc_error *error)
{
    const bool may_exceed = (map->config.reference_m > 0 || name_baseline(map)) &&
                            map->peak_power > 0 &&
                            !bc_method_describe(map->config.method)->finds_points;
    map->power = NULL;
    map->top_power = map->peak_power;
    if (map->is_unseen ||
        !(may_exceed || has_contours(map, set) || projection_is_needed(&map->info)))
        return true;
    map->power = bc_imager_map(map->imager, error);
    for (int pixel = 0; map->power && may_exceed && pixel < map->info.n_pixels; pixel++)
        map->top_power = map->power[pixel] > map->top_power ? map->power[pixel] : map->top_power;
    return map->power != NULL;
}

static bool update_in_unit(mapping *map, const settings *set, bc_error *error)
{
    map->scale = (bc_scale){
        .size = sizeof map->scale,
        .range_db = set->range_db,
        .top_power =
            isfinite(set->max_db) ? level_to_power(map->unit, set->max_db) : map->part_power,
        .floor_power = level_to_power(map->unit, set->floor_db),
    };
    if (!map->is_unseen)
        colormap_fill(set->colormap, map->scale.palette);
    if (map->is_see_through)
        colormap_fade(map->scale.palette, set->opacity);
    bc_scale of_layer = map->scale;
    for (uint32_t i = 0; map->is_indexed && i < BC_N_COLOURS; i++)
        of_layer.palette[i] = i;
    if (!bc_imager_update(map->imager, map->is_unseen ? NULL : &of_layer, error))
        return false;
    map->info.size = sizeof map->info;
    bc_imager_info(map->imager, &map->info);
    /* The imager's own copy goes with the imager. */
    map->info.points_m = map->info.points_m ? map->config.points_m : NULL;
    map->peaks[0].size = sizeof *map->peaks;
    const int most = set->max_peaks > 0 ? set->max_peaks : 1;
    int count = bc_imager_peaks(map->imager, set->range_db, map->peaks, most, error);
    if (count > 0 && map->part_power > 0 && map->peaks[0].power > map->part_power)
        count = bc_imager_peaks(map->imager,
                                set->range_db + 10 * log10(map->peaks[0].power / map->part_power),
                                map->peaks, most, error);
    map->peak_power = count > 0 ? map->peaks[0].power : 0;
    map->n_peaks = 0;
    while (map->n_peaks < count && map->n_peaks < set->max_peaks &&
           map->peaks[map->n_peaks].power >= map->scale.floor_power)
        map->n_peaks++;
    for (int i = 0; i < map->n_peaks; i++) {
        map->tags[i] = (peak_tag){i + 1};
        map->ids[i] = 0;
    }
    return count >= 0;
}

/* A map of ratios has its peak at 0 dB, so --max and --floor can follow only once it is made. */
static bool make_relative(mapping *map, const settings *set, bc_error *error)
{
    const float *power = map->peak_power == 0 ? bc_imager_map(map->imager, error) : NULL;
    if (map->peak_power == 0 && !power)
        return false;
    double top = map->peak_power;
    for (int pixel = 0; power && pixel < map->info.n_pixels; pixel++)
        top = power[pixel] > top ? power[pixel] : top;
    map->unit = LEVEL_RELATIVE(top > 0 ? top : 1);
    return (isinf(set->max_db) && isinf(set->floor_db)) || update_in_unit(map, set, error);
}

bool mapping_update(mapping *map, const settings *set, level_unit absolute, bc_error *error)
{
    map->unit = absolute;
    if (!update_in_unit(map, set, error) ||
        (map->info.has_ratios && !make_relative(map, set, error)) || !fetch_drawn(map, set, error))
        return false;
    const bc_notice *const *of_imager = bc_imager_notices(map->imager, error);
    notices_clear(&map->notices);
    for (int i = 0; of_imager && of_imager[i]; i++)
        notices_insert(&map->notices, i, *of_imager[i]);
    check_outline(map, set);
    return of_imager != NULL;
}

void mapping_warn(mapping *map, const notice *item)
{
    notices_insert(&map->notices, 0, notice_view(item));
}

/* Such as "Capon, A-weighted". Returns `text`. */
static const char *name_method(const mapping *map, char text[TEXT_SIZE])
{
    static const char *const weightings[] = {"", ", A-weighted", ", C-weighted", ", PHAT"};
    const char *baseline = name_baseline(map);
    snprintf(text, TEXT_SIZE, "%s%s%s%s", bc_method_describe(map->config.method)->title,
             weightings[map->config.weighting], baseline ? ", " : "", baseline ? baseline : "");
    return text;
}

/* Such as "64x48x32 points". Returns `text`. */
static const char *name_focus(const bc_info *info, char text[TEXT_SIZE])
{
    if (info->focus == BC_FOCUS_POINTS)
        snprintf(text, TEXT_SIZE, "%d point%s", info->n_pixels, info->n_pixels == 1 ? "" : "s");
    else if (info->focus == BC_FOCUS_VOLUME)
        snprintf(text, TEXT_SIZE, "%dx%dx%d points", info->width, info->height, info->depth);
    else if (info->focus == BC_FOCUS_CORNERS)
        snprintf(text, TEXT_SIZE, "plane %.3g m from the origin", info->distance_m);
    else
        snprintf(text, TEXT_SIZE, "%s %g m",
                 info->is_angular ? "sphere of radius" : "plane at z =", info->distance_m);
    return text;
}

/* Such as ", Mach 0.15, levels at 1 m", or "". Returns `text`. */
static const char *name_air(const mapping *map, char text[AIR_SIZE])
{
    const bc_config *c = &map->config;
    const double mach = sqrt(aperture_dot(c->mach, c->mach));
    char flow[TEXT_SIZE] = "", levels[TEXT_SIZE] = "";
    if (c->travel_times_s)
        snprintf(flow, sizeof flow, ", given travel times");
    else if (mach > 0 && c->has_shear_layer)
        snprintf(flow, sizeof flow, ", Mach %.3g beyond z = %g m", mach, c->shear_layer_m);
    else if (mach > 0)
        snprintf(flow, sizeof flow, ", Mach %.3g", mach);
    if (c->reference_m > 0 && !map->info.has_ratios && c->has_humidity)
        snprintf(levels, sizeof levels, ", levels at %g m, %g %% humidity", c->reference_m,
                 c->humidity_percent);
    else if (c->reference_m > 0 && !map->info.has_ratios)
        snprintf(levels, sizeof levels, ", levels at %g m", c->reference_m);
    snprintf(text, AIR_SIZE, "%s%s", flow, levels);
    return text;
}

const char *mapping_name_sampling(const mapping *map)
{
    return map->info.sampling == BC_SAMPLING_EXACT ? "every pixel" : "lattice";
}

const char *mapping_caption(mapping *map, const char *period, bool with_peak)
{
    const bc_info *info = &map->info;
    char level[NUMBER_SIZE], peak[TEXT_SIZE] = "", band[TEXT_SIZE], method[TEXT_SIZE],
                             focus[TEXT_SIZE], air[AIR_SIZE];
    snprintf(band, sizeof band, "%.0f–%.0f", info->band_hz[0], info->band_hz[1]);
    if (info->band_hz[0] == info->band_hz[1])
        snprintf(band, sizeof band, "%g", info->band_hz[0]);
    if (with_peak && map->peak_power > 0)
        snprintf(peak, sizeof peak, "  ·  peak %s %s",
                 axis_format(level, level_from_power(map->unit, map->peak_power), 1, ""),
                 map->unit.name);
    snprintf(map->caption, sizeof map->caption, "%s Hz  ·  %s, %d microphones  ·  %s%s  ·  %s%s",
             band, name_method(map, method), info->n_mics, name_focus(info, focus),
             name_air(map, air), period, peak);
    return map->caption;
}

static const char *find_remark(const mapping *map)
{
    if (map->has_talkers)
        return "";
    if (map->peak_power == 0)
        return name_baseline(map) ? "nothing new stands out" : "no source stands out";
    if (map->peak_power < map->scale.floor_power)
        return "all is below --floor";
    if (map->peak_power < map->scale.top_power * pow(10, -map->scale.range_db / 10))
        return "all is below the colour scale";
    return "";
}

const char *const *mapping_list_drawn(mapping *map, const settings *set)
{
    if (!set->draws_warnings)
        return NULL;
    int count = 0;
    for (const bc_notice *const *item = map->notices.items; *item; item++)
        if (strcmp((*item)->code, NOTICE_UNUSED_OPTION) != 0 &&
            strcmp((*item)->code, NOTICE_NOTHING_NEW) != 0)
            map->drawn[count++] = (*item)->text;
    map->drawn[count] = NULL;
    return map->drawn;
}

picture mapping_describe(mapping *map, const settings *set, const char *title, const char *period)
{
    /* On a scale that follows the peak, noise alone would look like a source. */
    const bool has_colours = map->peak_power > 0 || map->scale.top_power > 0;
    const uint32_t *layer = map->imager ? bc_imager_layer(map->imager) : map->kept.layer;
    return (picture){
        .info = &map->info,
        .scale = &map->scale,
        .layer = has_colours ? layer : NULL,
        .remark = find_remark(map),
        .top_power = map->scale.top_power > 0 ? map->scale.top_power : map->top_power,
        .unit = map->unit,
        .peaks = map->peaks,
        .tags = map->tags,
        .badge = name_baseline(map),
        .n_peaks = map->n_peaks,
        .power = map->power,
        .contour_step_db = has_contours(map, set) ? set->contour_step_db : 0,
        .model = set->is_bare ? NULL : map->model,
        .regions = map->regions,
        .n_regions = set->is_bare ? 0 : map->n_regions,
        .title = settings_title(set, title),
        .caption = mapping_caption(map, period, true),
        .warnings = mapping_list_drawn(map, set),
        .talkers = map->has_talkers ? &map->talkers : NULL,
        .is_bare = set->is_bare,
        .hides_peaks = set->max_peaks == 0,
    };
}

static void summarise(mapping *map, const char *period)
{
    const bc_info *info = &map->info;
    const bool has_sound = info->bin_hz > 0;
    if (map->has_talkers && !map->imager) {
        snprintf(map->summary, sizeof map->summary, "talkers in %.0f to %.0f Hz, %d microphones",
                 info->band_hz[0], info->band_hz[1], info->n_mics);
        return;
    }
    char from[TEXT_SIZE] = "", blocks[TEXT_SIZE] = "", method[TEXT_SIZE], focus[TEXT_SIZE],
         air[AIR_SIZE];
    snprintf(focus, sizeof focus, "%g m", info->distance_m);
    if (!focus_kind_has_distance(info->focus))
        name_focus(info, focus);
    if (info->band_hz[0] < info->band_hz[1])
        snprintf(from, sizeof from, "%.0f to ", info->band_hz[0]);
    if (has_sound)
        snprintf(blocks, sizeof blocks, "%lld block%s from ", (long long)info->n_blocks,
                 info->n_blocks == 1 ? "" : "s");
    snprintf(map->summary, sizeof map->summary,
             "%.16s%.0f Hz%s, %d microphones over %.3g m, %.40s%s; %s %s %s%s; %s, %s", from,
             info->band_hz[1],
             map->config.band == BC_BAND_USEFUL && has_sound ? " (the array's useful band)" : "",
             info->n_mics, info->aperture_m, blocks, period, name_method(map, method),
             info->focus == BC_FOCUS_CORNERS ? "on a" : "at", focus, name_air(map, air),
             info->backend, mapping_name_sampling(map));
}

bc_peak mapping_convert_peak(const bc_spot *at, level_unit unit, const peak_tag *tag)
{
    return (bc_peak){sizeof(bc_peak),
                     level_from_power(unit, at->power),
                     at->x_m,
                     at->y_m,
                     at->z_m,
                     to_degrees(at->azimuth_rad),
                     to_degrees(at->elevation_rad),
                     at->col,
                     at->row,
                     .edge = at->edge,
                     .ghost_of = at->ghost_of,
                     .slice = at->slice,
                     .echo_of = tag->echo_of,
                     .slot = tag->slot,
                     .confidence = tag->confidence};
}

bc_map *mapping_publish(mapping *map, const char *period)
{
    for (int i = 0; i < map->n_peaks; i++) {
        map->public_peaks[i] = mapping_convert_peak(&map->peaks[i], map->unit, &map->tags[i]);
        map->public_peaks[i].id = map->ids[i];
        map->peak_list[i] = &map->public_peaks[i];
    }
    map->peak_list[map->n_peaks] = NULL;
    summarise(map, period);
    map->result = (bc_map){sizeof(bc_map),
                           &map->info,
                           map->unit.name,
                           map->unit.reference_power,
                           map->summary,
                           map->peak_list,
                           map->notices.items,
                           .band_name = "",
                           .regions = map->region_list,
                           .range_db = map->scale.range_db};
    return &map->result;
}

void mapping_identify(mapping *map, identities *sources, double time_s)
{
    int numbers[MAX_PEAKS];
    if (map->has_talkers)
        return;
    identities_prepare(sources, &map->config, map->info.band_hz[1]);
    identities_assign(sources, map->peaks, map->n_peaks, time_s, map->ids, numbers);
    for (int i = 0; i < map->n_peaks; i++)
        map->tags[i].number = numbers[i];
}

void mapping_shrink(int *width, int *height, int side)
{
    const double factor = fmin(1, side / fmax(*width, *height));
    *width = 1 + (int)ceil(factor * (*width - 1));
    *height = 1 + (int)ceil(factor * (*height - 1));
}

bool mapping_share(bc_imager **side, bc_imager *source, const bc_config *config, bc_error *error)
{
    if (*side)
        return bc_imager_configure(*side, config, error);
    *side = bc_imager_share(source, config, error);
    return *side != NULL;
}
