#include "src/toolkit/maps/outside.h"

#include "src/common/axes.h"
#include "src/common/focus_kinds.h"
#include "src/common/symmetry.h"

/* Larger arrays have beams that this grid would miss, low side lobes, and a high cost. */
enum { WIDTH = 121, HEIGHT = 61, WITHIN_SIDE = 80, MAX_MICS = 128, N_PEAKS = 16 };
static const double step_rad = 2 * M_PI / (WIDTH - 1);
static const double about_as_loud = 0.8; /* 1 dB */
static const double origin[3] = {0};

static bool is_outside(const double in_space[3], const bc_info *view)
{
    double direction[3];
    axes_locate(view->axes, in_space, direction);
    const double reach_m = view->distance_m / direction[2], margin_m = step_rad * reach_m;
    const double x_m = direction[0] * reach_m, y_m = direction[1] * reach_m;
    return direction[2] <= 0 || x_m < view->across[0] - margin_m ||
           x_m > view->across[1] + margin_m ||
           (view->height > 1 && (y_m < view->up[0] - margin_m || y_m > view->up[1] + margin_m));
}

/* The loudest of some peaks all round that lies outside the view, and whose mirror image does too.
 * Returns its power, or 0. Of the directions that sound alike, it takes that nearest to the map's
 * loudest peak. */
static double find_outside(const mapping *map, const symmetry *form, const bc_spot *peaks,
                           int count, double direction[3])
{
    const bc_spot *top = &map->peaks[0];
    double inside[3];
    aperture_find_direction(origin, (const double[]){top->x_m, top->y_m, top->z_m}, inside);
    for (const bc_spot *peak = peaks; peak < peaks + count; peak++) {
        aperture_find_direction(origin, (const double[]){peak->x_m, peak->y_m, peak->z_m},
                                direction);
        /* With no jet behind the array, a mirror image there lacks its source's drift. */
        const bool is_behind_layer =
            map->config.has_shear_layer && peak->z_m * map->config.shear_layer_m < 0;
        if (is_behind_layer || !is_outside(direction, &map->info))
            continue;
        symmetry_settle(form, direction, inside);
        if (is_outside(direction, &map->info))
            return peak->power;
    }
    return 0;
}

/* By delay and sum, whatever the map's method is: only there do levels compare. */
static int find_peaks(bc_imager **side, const mapping *map, bc_config config,
                      bc_spot peaks[N_PEAKS], bc_error *error)
{
    config.method = BC_METHOD_DAS;
    config.reference_m = 0;
    config.sampling = BC_SAMPLING_EXACT;
    peaks[0] = (bc_spot){.size = sizeof *peaks};
    if (!mapping_share(side, map->imager, &config, error) || !bc_imager_update(*side, NULL, error))
        return -1;
    return bc_imager_peaks(*side, 10, peaks, N_PEAKS, error);
}

bool outside_look(lookout *look, mapping *map, bc_error *error)
{
    const bc_info *view = &map->info;
    look->has_found = false;
    if (map->peak_power == 0 || view->is_angular || focus_kind_is_solid(view->focus) ||
        map->config.travel_times_s || view->distance_m < view->aperture_m ||
        view->n_mics > MAX_MICS)
        return true;
    /* The sphere lies round the origin, so it says little of an array that is elsewhere. */
    const symmetry form = symmetry_find(map->config.positions_m, map->config.n_mics);
    if (aperture_distance(form.middle, origin) > view->aperture_m)
        return true;
    bc_config around = map->config, within = map->config;
    around.focus = BC_FOCUS_SPHERE;
    around.width = WIDTH;
    around.height = HEIGHT;
    mapping_shrink(&within.width, &within.height, WITHIN_SIDE);
    bc_spot peaks[N_PEAKS];
    int count = find_peaks(&look->around, map, around, peaks, error);
    double direction[3] = {0};
    const double power = find_outside(map, &form, peaks, count, direction);
    if (power == 0 || power < about_as_loud * peaks[0].power)
        return count >= 0;
    count = find_peaks(&look->within, map, within, peaks, error);
    if (count <= 0 || power < about_as_loud * peaks[0].power)
        return count >= 0;
    notice found;
    notice_set(&found, NOTICE_SOURCE_OUTSIDE_VIEW,
               "a direction outside the view, at azimuth %.0f and elevation %.0f degrees, reads "
               "%+.1f dB against the loudest inside: the peaks here may be its ghosts; look with "
               "--sphere, or with a lower --band",
               to_degrees(atan2(direction[0], direction[2])), to_degrees(asin(direction[1])),
               10 * log10(power / peaks[0].power));
    mapping_warn(map, &found);
    look->has_found = true;
    return true;
}

void outside_end(lookout *look)
{
    bc_imager_destroy(look->around);
    bc_imager_destroy(look->within);
    look->around = look->within = NULL;
}
