#include "src/toolkit/maps/areas.h"

#include "src/common/aperture.h"
#include "src/common/focus_kinds.h"
#include "src/common/polygon.h"

#include <string.h>

static const double steepest_rad = 0.4999 * M_PI;
/* Of a list's extent: a point that lies further from all of it is a mistake. */
static const double farthest_share = 0.1;

static bool check_unit(const area *part, const bc_info *info, bc_error *error)
{
    if (info->is_angular && !part->is_in_degrees)
        return FAIL(error, BC_ERROR_SETTING,
                    "'%.200s' is in metres, but --sphere has azimuth and elevation; end it in deg",
                    part->text);
    if (part->is_in_degrees && !focus_kind_has_distance(info->focus))
        return FAIL(error, BC_ERROR_SETTING,
                    "'%.200s' is in degrees, but --corners, --volume and --points take metres",
                    part->text);
    if (!info->is_angular && part->is_in_degrees && info->distance_m <= 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "'%.200s' is in degrees, but the plane is not ahead of the origin; give metres",
                    part->text);
    return true;
}

static bool check_depth(const area *part, const bc_info *info, bc_error *error)
{
    const bool is_solid = focus_kind_is_solid(info->focus);
    if (part->has_z && !is_solid)
        return FAIL(error, BC_ERROR_SETTING,
                    "'%.200s' has a z, which needs --volume or --points; give only the map's two "
                    "coordinates",
                    part->text);
    if (part->shape == AREA_POINT && is_solid && !part->has_z)
        return FAIL(error, BC_ERROR_SETTING,
                    "'%.200s' has no z; with --volume or --points, give X,Y,Z", part->text);
    return true;
}

static double find_tangent(double angle_rad)
{
    return tan(fmax(-steepest_rad, fmin(angle_rad, steepest_rad)));
}

/* Fills the outline in the map's own coordinates, and returns the count of its corners. On a plane,
 * a rectangle in degrees is taken at its middle azimuth, since lines of one elevation curve there.
 */
static int find_outline(const area *part, const bc_info *info, double corners[2 * BC_MAX_CORNERS])
{
    const int count = area_text_corners(part, corners);
    for (double *at = corners; part->is_in_degrees && at < corners + (size_t)2 * count; at += 2) {
        const double unit = M_PI / 180;
        const double azimuth =
            unit *
            (part->shape == AREA_RECTANGLE ? (part->across[0] + part->across[1]) / 2 : at[0]);
        at[0] *= unit;
        at[1] *= unit;
        if (info->is_angular)
            continue;
        at[0] = info->distance_m * find_tangent(at[0]);
        at[1] = info->distance_m / fabs(cos(azimuth)) * find_tangent(at[1]);
    }
    return count;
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

static bool refuse_outside(const area *part, const bc_info *info, bc_error *error)
{
    const double scale = info->is_angular ? 180 / M_PI : 1;
    if (focus_kind_is_solid(info->focus))
        return FAIL(error, BC_ERROR_SETTING,
                    "'%.200s' reaches none of the map's points, which span "
                    "%.3g:%.3g,%.3g:%.3g,%.3g:%.3g m; "
                    "check it and its unit",
                    part->text, info->across[0], info->across[1], info->up[0], info->up[1],
                    info->z_m[0], info->z_m[1]);
    return FAIL(
        error, BC_ERROR_SETTING,
        "'%.200s' lies outside the view, which spans %.3g:%.3g,%.3g:%.3g %s; %s and the unit",
        part->text, scale * info->across[0], scale * info->across[1], scale * info->up[0],
        scale * info->up[1], scale == 1 ? "m" : "deg",
        info->focus == BC_FOCUS_CORNERS ? "it is measured along the map's edges, so check --corners"
                                        : "widen --fov or --plane, or check --distance");
}

static bool place_on_grid(const area *part, const bc_info *info, placed_area *place)
{
    bc_region *region = &place->region;
    double bounds[2][2];
    int cols[2], rows_up[2], slices[2] = {0, info->depth - 1};
    polygon_find_bounds(place->corners, place->n_corners, bounds);
    if (!cut_axis(bounds[0], info->across, info->width, cols, &place->is_cut) ||
        !cut_axis(bounds[1], info->up, info->height, rows_up, &place->is_cut) ||
        (part->has_z && !cut_axis(part->z_m, info->z_m, info->depth, slices, &place->is_cut)))
        return false;
    region->first_col = cols[0], region->last_col = cols[1];
    region->first_row = info->height - 1 - rows_up[1],
    region->last_row = info->height - 1 - rows_up[0];
    region->first_slice = slices[0], region->last_slice = slices[1];
    return true;
}

static bool find_nearest_point(const area *part, const bc_info *info, bc_region *region)
{
    const double wanted_m[3] = {part->across[0], part->up[0], part->z_m[0]};
    double least_m = INFINITY;
    for (int i = 0; i < info->n_pixels; i++) {
        const double distance_m = aperture_distance(wanted_m, info->points_m + (size_t)3 * i);
        if (distance_m < least_m) {
            least_m = distance_m;
            region->first_col = region->last_col = i;
        }
    }
    const double extent_m =
        aperture_distance((const double[]){info->across[0], info->up[0], info->z_m[0]},
                          (const double[]){info->across[1], info->up[1], info->z_m[1]});
    return least_m <= farthest_share * fmax(extent_m, farthest_share * info->distance_m);
}

static bool find_points_inside(const bc_info *info, bc_region *region)
{
    region->first_col = -1;
    for (int i = 0; i < info->n_pixels; i++)
        if (polygon_region_holds(region, info, info->points_m + (size_t)3 * i)) {
            region->first_col = region->first_col < 0 ? i : region->first_col;
            region->last_col = i;
        }
    return region->first_col >= 0;
}

bool area_find_pixels(const area *part, const bc_info *info, placed_area *place, bc_error *error)
{
    if (!check_depth(part, info, error) || !check_unit(part, info, error))
        return false;
    const bool is_list = info->focus == BC_FOCUS_POINTS, is_point = part->shape == AREA_POINT;
    bc_region *region = &place->region;
    place->is_cut = false;
    place->n_corners = find_outline(part, info, place->corners);
    *region =
        (bc_region){sizeof *region, .corners = place->corners, .z_m = {part->z_m[0], part->z_m[1]}};
    if (!is_point && (is_list || part->shape != AREA_RECTANGLE))
        region->n_corners = place->n_corners;
    bool is_found;
    if (!is_list)
        is_found = place_on_grid(part, info, place);
    else
        is_found =
            is_point ? find_nearest_point(part, info, region) : find_points_inside(info, region);
    place->n_corners = is_point ? 0 : place->n_corners;
    return is_found || refuse_outside(part, info, error);
}

bc_region area_for_power(const placed_area *place)
{
    bc_region region = place->region;
    region.integration = BC_INTEGRATION_POWER;
    region.n_corners = place->n_corners;
    return region;
}

static double find_coordinate(double first, double last, int index, int count)
{
    return first + (last - first) * (count > 1 ? index / (count - 1.0) : 0.5);
}

bool area_holds(const bc_region *region, const bc_info *info, int col, int row, int slice)
{
    if (col < region->first_col || col > region->last_col || row < region->first_row ||
        row > region->last_row || slice < region->first_slice || slice > region->last_slice)
        return false;
    const double place[3] = {find_coordinate(info->across[0], info->across[1], col, info->width),
                             find_coordinate(info->up[1], info->up[0], row, info->height)};
    return region->n_corners == 0 ||
           polygon_region_holds(region, info,
                                info->focus == BC_FOCUS_POINTS ? info->points_m + (size_t)3 * col
                                                               : place);
}

bool area_find_position(const area *part, const bc_info *info, double position_m[3],
                        bc_error *error)
{
    if (part->has_z) {
        memcpy(position_m, (const double[]){part->across[0], part->up[0], part->z_m[0]},
               sizeof(double[3]));
        return true;
    }
    if (!check_unit(part, info, error))
        return false;
    if (!info->is_angular && part->is_in_degrees &&
        fmax(fabs(part->across[0]), fabs(part->up[0])) >= 90)
        return FAIL(error, BC_ERROR_SETTING, "'%s' is not on a plane ahead; add --sphere",
                    part->text);
    double corners[2 * BC_MAX_CORNERS];
    find_outline(part, info, corners);
    bc_info_position(info, corners[0], corners[1], position_m);
    return true;
}
