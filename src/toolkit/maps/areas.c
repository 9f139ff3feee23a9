#include "src/toolkit/maps/areas.h"

#include <math.h>

/* A plane's rectangle is taken at the middle azimuth, since lines of one elevation curve there. */
static bool find_bounds(const area *part, const bc_info *info, double across[2], double up[2],
                        bc_error *error)
{
    const bool is_sphere = info->is_angular;
    const double unit = part->is_in_degrees ? M_PI / 180 : 1, steepest = 0.4999 * M_PI;
    if (is_sphere && !part->is_in_degrees)
        return FAIL(error, BC_ERROR_SETTING,
                    "'%s' is in metres, but --sphere has azimuth and elevation; end it in deg",
                    part->text);
    if (!is_sphere && part->is_in_degrees && info->distance_m <= 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "'%s' is in degrees, but the plane is not ahead of the origin; give metres",
                    part->text);
    const double middle = unit * (part->across[0] + part->across[1]) / 2;
    for (int edge = 0; edge < 2; edge++) {
        across[edge] = unit * part->across[edge];
        up[edge] = unit * part->up[edge];
        if (is_sphere || !part->is_in_degrees)
            continue;
        across[edge] = info->distance_m * tan(fmax(-steepest, fmin(across[edge], steepest)));
        up[edge] =
            info->distance_m / fabs(cos(middle)) * tan(fmax(-steepest, fmin(up[edge], steepest)));
    }
    return true;
}

/* Pixels count from the lower bound. Returns whether any part lies inside. */
static bool cut_axis(const double wanted[2], const double bounds[2], int count, int pixels[2],
                     bool *is_cut)
{
    const double pitch = count > 1 ? (bounds[1] - bounds[0]) / (count - 1) : INFINITY;
    const double low = (wanted[0] - bounds[0]) / pitch, high = (wanted[1] - bounds[0]) / pitch;
    double first = ceil(low - 1e-6), last = floor(high + 1e-6);
    if (first > last)
        first = last = round((low + high) / 2);
    *is_cut |= first < 0 || last > count - 1;
    pixels[0] = (int)fmin(fmax(first, 0), count);
    pixels[1] = (int)fmax(fmin(last, count - 1), -1);
    return pixels[0] <= pixels[1];
}

bool area_find_pixels(const area *part, const bc_info *info, bc_region *region, bool *is_cut,
                      bc_error *error)
{
    double across[2], up[2];
    int cols[2], rows_up[2];
    *is_cut = false;
    if (!find_bounds(part, info, across, up, error))
        return false;
    const double scale = info->is_angular ? 180 / M_PI : 1;
    if (!cut_axis(across, info->across, info->width, cols, is_cut) ||
        !cut_axis(up, info->up, info->height, rows_up, is_cut))
        return FAIL(error, BC_ERROR_SETTING,
                    "'%s' lies outside the view, which spans %.3g:%.3g,%.3g:%.3g %s; widen --fov "
                    "or --plane, or check --distance and the unit",
                    part->text, scale * info->across[0], scale * info->across[1],
                    scale * info->up[0], scale * info->up[1], scale == 1 ? "m" : "deg");
    *region = (bc_region){sizeof *region, cols[0], cols[1], info->height - 1 - rows_up[1],
                          info->height - 1 - rows_up[0]};
    return true;
}

bool area_find_position(const area *part, const bc_info *info, double position_m[3],
                        bc_error *error)
{
    double across[2], up[2];
    if (!find_bounds(part, info, across, up, error))
        return false;
    if (!info->is_angular && part->is_in_degrees &&
        fmax(fabs(part->across[0]), fabs(part->up[0])) >= 90)
        return FAIL(error, BC_ERROR_SETTING, "'%s' is not on a plane ahead; add --sphere",
                    part->text);
    bc_info_position(info, across[0], up[0], position_m);
    return true;
}
