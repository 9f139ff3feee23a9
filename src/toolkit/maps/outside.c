#include "src/toolkit/maps/outside.h"

#include "src/common/aperture.h"

/* Larger arrays have beams that this grid would miss, low side lobes, and a high cost. */
enum { WIDTH = 121, HEIGHT = 61, WITHIN_SIDE = 80, MAX_MICS = 128, N_PEAKS = 16 };
static const double step_rad = 2 * M_PI / (WIDTH - 1);
static const double about_as_loud = 0.8; /* 1 dB */

static bool is_outside(const bc_spot *spot, const bc_info *view)
{
    const double reach = view->distance_m / spot->z_m,
                 margin_m = step_rad * view->distance_m * reach;
    const double x_m = spot->x_m * reach, y_m = spot->y_m * reach;
    return spot->z_m <= 0 || x_m < view->across[0] - margin_m || x_m > view->across[1] + margin_m ||
           (view->height > 1 && (y_m < view->up[0] - margin_m || y_m > view->up[1] + margin_m));
}

/* By delay and sum, whatever the map's method is: only there do levels compare. */
static int find_peaks(bc_imager **side, const mapping *map, bc_config config,
                      bc_spot peaks[N_PEAKS], bc_error *error)
{
    config.method = BC_METHOD_DAS;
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
    if (map->peak_power == 0 || view->is_angular || view->distance_m < view->aperture_m ||
        view->n_mics > MAX_MICS)
        return true;
    bc_config around = map->config, within = map->config;
    around.focus = BC_FOCUS_SPHERE;
    around.width = WIDTH;
    around.height = HEIGHT;
    mapping_shrink(&within.width, &within.height, WITHIN_SIDE);
    bc_spot peaks[N_PEAKS], outside = {0};
    int count = find_peaks(&look->around, map, around, peaks, error);
    /* Behind a flat array lies only the image of what is in front. */
    const bool sees_behind =
        !aperture_is_flat(around.positions_m, around.n_mics, around.positions_m,
                          (const double[]){0, 0, 1}, 0.1 * view->aperture_m);
    for (int i = count - 1; i >= 0; i--)
        if (is_outside(&peaks[i], view) && (sees_behind || peaks[i].z_m > -1e-6))
            outside = peaks[i];
    if (outside.power == 0 || outside.power < about_as_loud * peaks[0].power)
        return count >= 0;
    count = find_peaks(&look->within, map, within, peaks, error);
    if (count <= 0 || outside.power < about_as_loud * peaks[0].power)
        return count >= 0;
    notice found;
    notice_set(&found, NOTICE_SOURCE_OUTSIDE_VIEW,
               "a direction outside the view, at azimuth %.0f and elevation %.0f degrees, reads "
               "%+.1f dB against the loudest inside: the peaks here may be its ghosts; look with "
               "--sphere, or with a lower --band",
               to_degrees(outside.azimuth_rad), to_degrees(outside.elevation_rad),
               10 * log10(outside.power / peaks[0].power));
    mapping_warn(map, &found);
    look->has_found = true;
    return true;
}

void outside_end(lookout *look)
{
    bc_imager_destroy(look->around);
    bc_imager_destroy(look->within);
}
