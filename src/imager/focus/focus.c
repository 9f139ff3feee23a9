#include "src/imager/focus/focus.h"

#include "src/common/aperture.h"

#include <string.h>

static const double min_distance_m = 1e-3, max_distance_m = 1e5;

static bool bound_plane(focus *points, const bc_config *c, bc_error *error)
{
    if (!(fabs(c->distance_m) <= max_distance_m))
        return FAIL(error, BC_ERROR_SETTING, "--plane is at z = %g m; keep it within %g m",
                    c->distance_m, max_distance_m);
    for (int axis = 0; axis < 2; axis++) {
        const double *bounds_m = axis ? c->y_m : c->x_m;
        const char name = axis ? 'y' : 'x';
        if (!(-max_distance_m <= bounds_m[0] && bounds_m[0] <= bounds_m[1] &&
              bounds_m[1] <= max_distance_m))
            return FAIL(error, BC_ERROR_SETTING,
                        "--plane has %c from %g to %g m; give the lower bound first, both within "
                        "%g m",
                        name, bounds_m[0], bounds_m[1], max_distance_m);
        if (bounds_m[0] == bounds_m[1] && (axis ? c->height : c->width) > 1)
            return FAIL(error, BC_ERROR_SETTING,
                        "--plane has no extent in %c, but the map is %dx%d; give --size %dx%d",
                        name, c->width, c->height, axis ? c->width : 1, axis ? 1 : c->height);
    }
    memcpy(points->across, c->x_m, sizeof points->across);
    memcpy(points->up, c->y_m, sizeof points->up);
    return true;
}

static bool bound_evenly(focus *points, double across, double up, bc_error *error)
{
    if (!(points->distance_m >= min_distance_m && points->distance_m <= max_distance_m))
        return FAIL(error, BC_ERROR_SETTING, "--distance is %g m; give %g to %g m",
                    points->distance_m, min_distance_m, max_distance_m);
    /* Subtracting from 0 never gives -0. */
    points->across[0] = 0 - across;
    points->across[1] = across;
    points->up[0] = 0 - up;
    points->up[1] = up;
    return true;
}

static bool bound_view(focus *points, const bc_config *c, bc_error *error)
{
    if (!(c->fov_rad > 0 && c->fov_rad < M_PI))
        return FAIL(error, BC_ERROR_SETTING,
                    "--fov is %g degrees; a flat view needs more than 0 and less than 180, and "
                    "--sphere shows every direction",
                    c->fov_rad * 180 / M_PI);
    const double across_m = c->distance_m * tan(c->fov_rad / 2);
    /* A single column has no pitch, so the angle is then its height. */
    const double up_m = c->width > 1 ? across_m * (c->height - 1) / (c->width - 1) : across_m;
    return bound_evenly(points, across_m, up_m, error);
}

static focus_col flat_col(const focus *points, double across)
{
    return (focus_col){across, points->distance_m};
}

static focus_row flat_row(const focus *points, double up)
{
    (void)points;
    return (focus_row){up, 1};
}

static focus_point flat_nearest(const focus *points, const double position_m[3])
{
    return (focus_point){fmin(fmax(position_m[0], points->across[0]), points->across[1]),
                         fmin(fmax(position_m[1], points->up[0]), points->up[1])};
}

static bool bound_sphere(focus *points, const bc_config *c, bc_error *error)
{
    (void)c;
    return bound_evenly(points, M_PI, M_PI / 2, error);
}

static focus_col sphere_col(const focus *points, double across)
{
    return (focus_col){points->distance_m * sin(across), points->distance_m * cos(across)};
}

static focus_row sphere_row(const focus *points, double up)
{
    return (focus_row){points->distance_m * sin(up), cos(up)};
}

static focus_point find_direction(const focus *points, const double at[3])
{
    (void)points;
    return (focus_point){atan2(at[0], at[2]), atan2(at[1], hypot(at[0], at[2]))};
}

static const focus_kind kinds[] = {
    [BC_FOCUS_VIEW] = {false, false, bound_view, flat_col, flat_row, flat_nearest},
    [BC_FOCUS_PLANE] = {false, false, bound_plane, flat_col, flat_row, flat_nearest},
    [BC_FOCUS_SPHERE] = {true, true, bound_sphere, sphere_col, sphere_row, find_direction},
};

bool focus_resolve(focus *points, const bc_config *c, bc_error *error)
{
    if (c->width < 1 || c->width > BC_MAX_SIDE || c->height < 1 || c->height > BC_MAX_SIDE)
        return FAIL(error, BC_ERROR_SETTING, "--size is %dx%d; each side needs 1 to %d pixels",
                    c->width, c->height, BC_MAX_SIDE);
    *points = (focus){&kinds[c->focus], c->width, c->height, .distance_m = c->distance_m};
    return points->kind->find_bounds(points, c, error);
}

void focus_describe(const focus *points, bc_info *info)
{
    info->focus = (bc_focus)(points->kind - kinds);
    info->width = points->width;
    info->height = points->height;
    memcpy(info->across, points->across, sizeof info->across);
    memcpy(info->up, points->up, sizeof info->up);
    info->distance_m = points->distance_m;
    info->is_angular = points->kind->is_angular;
}

int focus_count(const focus *points)
{
    return points->width * points->height;
}

map_shape focus_shape(const focus *points)
{
    return (map_shape){points->width, points->height, points->kind->is_closed};
}

/* A single pixel lies in the middle. */
static double between(double first, double last, int index, int count)
{
    const double share = count > 1 ? index / (count - 1.0) : 0.5;
    return first * (1 - share) + last * share;
}

focus_point focus_pixel(const focus *points, int col, int row)
{
    return (focus_point){between(points->across[0], points->across[1], col, points->width),
                         between(points->up[1], points->up[0], row, points->height)};
}

void focus_position(const focus *points, focus_point point, double position_m[3])
{
    const focus_col col = points->kind->col(points, point.across);
    const focus_row row = points->kind->row(points, point.up);
    position_m[0] = col.x_m * row.scale;
    position_m[1] = row.y_m;
    position_m[2] = col.z_m * row.scale;
}

focus_point focus_between(const focus *points, focus_point from, focus_point to, double share)
{
    const double across = to.across - from.across;
    return (focus_point){
        from.across + share * (points->kind->is_closed ? remainder(across, 2 * M_PI) : across),
        from.up + share * (to.up - from.up)};
}

void bc_info_position(const bc_info *info, double across, double up, double position_m[3])
{
    const focus points = {&kinds[info->focus], .distance_m = info->distance_m};
    focus_position(&points, (focus_point){across, up}, position_m);
}

void bc_info_axes(const bc_info *info, double *across, double *up)
{
    for (int col = 0; col < info->width; col++)
        across[col] = between(info->across[0], info->across[1], col, info->width);
    for (int row = 0; row < info->height; row++)
        up[row] = between(info->up[1], info->up[0], row, info->height);
}

static bool is_outermost(int index, int count)
{
    return count > 1 && (index == 0 || index == count - 1);
}

bc_spot focus_spot(const focus *points, int pixel)
{
    const int col = pixel % points->width, row = pixel / points->width;
    double at[3];
    focus_position(points, focus_pixel(points, col, row), at);
    const focus_point direction = find_direction(points, at);
    return (bc_spot){
        .size = sizeof(bc_spot),
        .col = col,
        .row = row,
        .x_m = at[0],
        .y_m = at[1],
        .z_m = at[2],
        .azimuth_rad = direction.across,
        .elevation_rad = direction.up,
        .edge = !points->kind->is_closed &&
                (is_outermost(col, points->width) || is_outermost(row, points->height)),
    };
}

focus_point focus_nearest(const focus *points, const double position_m[3], double *distance_m)
{
    const focus_point nearest = points->kind->nearest(points, position_m);
    double at[3];
    focus_position(points, nearest, at);
    *distance_m = aperture_distance(at, position_m);
    return nearest;
}

void focus_crop(focus *points, const bc_region *region)
{
    const focus_point low = focus_pixel(points, region->first_col, region->last_row);
    const focus_point high = focus_pixel(points, region->last_col, region->first_row);
    *points = (focus){points->kind,
                      region->last_col - region->first_col + 1,
                      region->last_row - region->first_row + 1,
                      {low.across, high.across},
                      {low.up, high.up},
                      points->distance_m};
}
