#include "src/toolkit/settings/settings.h"

#include "src/common/level.h"

#include <string.h>

const char settings_positions_name[] = "the positions";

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
    config.focus = set->is_sphere       ? BC_FOCUS_SPHERE
                   : set->plane.is_used ? BC_FOCUS_PLANE
                                        : BC_FOCUS_VIEW;
    config.width = set->size[0];
    config.height = set->size[1];
    config.fov_rad = to_radians(set->fov_deg);
    config.distance_m = set->distance.m;
    memcpy(config.x_m, set->plane.bounds_m, sizeof config.x_m);
    memcpy(config.y_m, set->plane.bounds_m + 2, sizeof config.y_m);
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
