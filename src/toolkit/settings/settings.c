#include "src/toolkit/settings/settings.h"

#include "src/common/level.h"
#include "src/toolkit/settings/table.h"

#include <string.h>

const char settings_positions_name[] = "the positions";

/* Each of these but the sphere turns the others off when it is read. */
bc_focus settings_focus(const settings *set)
{
    if (set->is_sphere)
        return BC_FOCUS_SPHERE;
    if (set->points)
        return BC_FOCUS_POINTS;
    if (set->volume.is_used)
        return BC_FOCUS_VOLUME;
    if (set->corners.is_used)
        return BC_FOCUS_CORNERS;
    return set->plane.is_used ? BC_FOCUS_PLANE : BC_FOCUS_VIEW;
}

const int *settings_size(const settings *set)
{
    static const int of_volume[] = {64, 48, 32};
    return settings_focus(set) == BC_FOCUS_VOLUME && !IS_GIVEN(set, size) ? of_volume : set->size;
}

bool settings_names_file(const char *value)
{
    return value && strcmp(value, "none") != 0;
}

bc_config settings_config(const settings *set)
{
    bc_config config = set->config;
    const band_choice *band = &set->band;
    const double octaves = band->form == BAND_THIRD ? 1.0 / 3 : band->form == BAND_OCTAVE ? 1 : 0;
    config.band = band->form == BAND_USEFUL ? BC_BAND_USEFUL
                  : band->form == BAND_LINE ? BC_BAND_LINE
                                            : BC_BAND_RANGE;
    config.band_hz[0] = band->hz[0] * exp2(-octaves / 2);
    config.band_hz[1] = octaves > 0 ? band->hz[0] * exp2(octaves / 2) : band->hz[1];
    config.focus = settings_focus(set);
    config.width = settings_size(set)[0];
    config.height = settings_size(set)[1];
    config.depth = settings_size(set)[2];
    config.fov_rad = to_radians(set->fov_deg);
    config.distance_m = set->distance.m;
    const double *bounds_m = set->volume.is_used ? set->volume.bounds_m : set->plane.bounds_m;
    memcpy(config.x_m, bounds_m, sizeof config.x_m);
    memcpy(config.y_m, bounds_m + 2, sizeof config.y_m);
    memcpy(config.z_m, set->volume.bounds_m + 4, sizeof config.z_m);
    memcpy(config.corners_m, set->corners.m, sizeof config.corners_m);
    config.has_shear_layer = !isnan(set->shear_layer_m);
    config.shear_layer_m = set->shear_layer_m;
    config.reference_m = isnan(set->reference_m) ? 0 : set->reference_m;
    config.has_humidity = !isnan(set->humidity_percent);
    config.humidity_percent = set->humidity_percent;
    config.temperature_c = isnan(set->temperature_c) ? 20 : set->temperature_c;
    if (!isnan(set->temperature_c))
        config.speed_m_s = 331.3 * sqrt(1 + set->temperature_c / 273.15);
    config.remove_diagonal = !set->keeps_diagonal;
    return config;
}

array_spec settings_array(const settings *set)
{
    static const double units_m[] = {1, 1e-2, 1e-3, 0.0254, 0.3048};
    array_spec spec = {set->array,
                       set->unit < 0 ? 0 : units_m[set->unit],
                       {set->is_centred, set->is_mirrored, to_radians(set->rotate_deg),
                        to_radians(set->tilt_deg)}};
    if (set->array == settings_positions_name) {
        spec.positions = (const double *)set->positions->positions_m;
        spec.n_positions = set->positions->n_mics;
        spec.doubts = &set->positions->warnings;
    }
    return spec;
}

lens settings_lens(const settings *set)
{
    const double *turn_deg = set->camera_turn_deg;
    return (lens){to_radians(set->camera_fov_deg > 0 ? set->camera_fov_deg : set->fov_deg),
                  {set->camera_offset_m[0], set->camera_offset_m[1]},
                  {to_radians(turn_deg[0]), to_radians(turn_deg[1]), to_radians(turn_deg[2])},
                  set->is_camera_mirrored};
}

const char *settings_title(const settings *set, const char *name)
{
    return set->title ? set->title : name;
}
