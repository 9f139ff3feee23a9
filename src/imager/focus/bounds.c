/* Comparisons are written so that NaN fails them. */
#include "src/imager/focus/bounds.h"

#include "src/common/axes.h"

#include <string.h>

static const double min_distance_m = 1e-3, max_distance_m = 1e5;
/* Edges that meet at a smaller angle lie in a line. */
static const double least_sine = 1e-3;
static const double origin[3] = {0};

static bool take_size(focus *points, const bc_config *c, bc_error *error)
{
    if (c->width < 1 || c->width > BC_MAX_SIDE || c->height < 1 || c->height > BC_MAX_SIDE)
        return FAIL(error, BC_ERROR_SETTING, "--size is %dx%d; each side needs 1 to %d pixels",
                    c->width, c->height, BC_MAX_SIDE);
    points->width = c->width;
    points->height = c->height;
    return true;
}

static bool bound_box(focus *points, const bc_config *c, int n_axes, bc_error *error)
{
    const char *option = n_axes > 2 ? "--volume" : "--plane";
    const double *const bounds_m[] = {c->x_m, c->y_m, c->z_m};
    for (int axis = 0; axis < n_axes; axis++) {
        const double low_m = bounds_m[axis][0], high_m = bounds_m[axis][1];
        if (!(-max_distance_m <= low_m && low_m <= high_m && high_m <= max_distance_m))
            return FAIL(error, BC_ERROR_SETTING,
                        "%s has %c from %g to %g m; give the lower bound first, both within %g m",
                        option, 'x' + axis, low_m, high_m, max_distance_m);
        int sides[3] = {points->width, points->height, points->depth};
        if (low_m < high_m || sides[axis] == 1)
            continue;
        char given[FOCUS_SIZE_TEXT], wanted[FOCUS_SIZE_TEXT];
        focus_format_size(sides, n_axes > 2, given);
        sides[axis] = 1;
        return FAIL(error, BC_ERROR_SETTING,
                    "%s has no extent in %c, but the map is %s; give --size %s", option, 'x' + axis,
                    given, focus_format_size(sides, n_axes > 2, wanted));
    }
    memcpy(points->across, c->x_m, sizeof points->across);
    memcpy(points->up, c->y_m, sizeof points->up);
    return true;
}

bool bounds_of_plane(focus *points, const bc_config *c, bc_error *error)
{
    if (!(fabs(c->distance_m) <= max_distance_m))
        return FAIL(error, BC_ERROR_SETTING, "--plane is at z = %g m; keep it within %g m",
                    c->distance_m, max_distance_m);
    return take_size(points, c, error) && bound_box(points, c, 2, error);
}

bool bounds_of_volume(focus *points, const bc_config *c, bc_error *error)
{
    const double count = (double)c->width * c->height * c->depth;
    if (fmin(fmin(c->width, c->height), c->depth) < 1 ||
        fmax(fmax(c->width, c->height), c->depth) > BC_MAX_SIDE || count > BC_MAX_POINTS)
        return FAIL(error, BC_ERROR_SETTING,
                    "--size is %dx%dx%d; each side needs 1 to %d points, and a volume may have %d, "
                    "as 256x256x256 has",
                    c->width, c->height, c->depth, BC_MAX_SIDE, BC_MAX_POINTS);
    points->depth = c->depth;
    points->distance_m = (c->z_m[0] + c->z_m[1]) / 2;
    points->deep[0] = c->z_m[0] - points->distance_m;
    points->deep[1] = c->z_m[1] - points->distance_m;
    return take_size(points, c, error) && bound_box(points, c, 3, error);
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

bool bounds_of_view(focus *points, const bc_config *c, bc_error *error)
{
    if (!take_size(points, c, error))
        return false;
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

bool bounds_of_sphere(focus *points, const bc_config *c, bc_error *error)
{
    return take_size(points, c, error) && bound_evenly(points, M_PI, M_PI / 2, error);
}

/* The third axis points away from the origin. */
bool bounds_of_corners(focus *points, const bc_config *c, bc_error *error)
{
    const double(*corners_m)[3] = c->corners_m;
    for (int i = 0; i < 3; i++)
        if (!(aperture_distance(corners_m[i], origin) <= max_distance_m))
            return FAIL(error, BC_ERROR_SETTING,
                        "--corners has a corner at %g,%g,%g; keep it within %g m", corners_m[i][0],
                        corners_m[i][1], corners_m[i][2], max_distance_m);
    double normal[3], first_m[3];
    aperture_find_direction(corners_m[0], corners_m[1], points->axes[0]);
    aperture_find_direction(corners_m[2], corners_m[0], points->axes[1]);
    axes_cross(points->axes[0], points->axes[1], normal);
    const double width_m = aperture_distance(corners_m[0], corners_m[1]),
                 height_m = aperture_distance(corners_m[0], corners_m[2]);
    if (aperture_distance(normal, origin) < least_sine ||
        fmin(width_m, height_m) < APERTURE_SAME_PLACE_M)
        return FAIL(error, BC_ERROR_SETTING,
                    "--corners lie in a line, and span no map; give its top left, top right and "
                    "bottom left, such as -1,-1,3:1,-1,3:-1,-1,1 for a floor");
    if (aperture_dot(normal, corners_m[0]) < 0)
        axes_cross(points->axes[1], points->axes[0], normal);
    aperture_find_direction(origin, normal, points->axes[2]);
    axes_locate((const double(*)[3])points->axes, corners_m[0], first_m);
    points->across[0] = first_m[0];
    points->across[1] = first_m[0] + width_m;
    points->up[0] = first_m[1] - height_m;
    points->up[1] = first_m[1];
    points->distance_m = first_m[2];
    return take_size(points, c, error);
}

bool bounds_of_list(focus *points, const bc_config *c, bc_error *error)
{
    if (!c->points_m || c->n_points < 1 || c->n_points > BC_MAX_POINTS)
        return FAIL(error, BC_ERROR_SETTING, "--points has %d points; give 1 to %d",
                    c->points_m ? c->n_points : 0, BC_MAX_POINTS);
    points->points_m = (const double(*)[3])c->points_m;
    points->width = c->n_points;
    points->across[1] = c->n_points - 1;
    points->distance_m = 0;
    for (int i = 0; i < c->n_points; i++) {
        const double *at = points->points_m[i], reach_m = aperture_distance(at, origin);
        if (!(reach_m <= max_distance_m))
            return FAIL(error, BC_ERROR_SETTING,
                        "--points has %g,%g,%g at index %d; give finite numbers within %g m", at[0],
                        at[1], at[2], i, max_distance_m);
        points->distance_m += reach_m / c->n_points;
        for (int axis = 0; axis < 3; axis++) {
            double *bounds_m = points->box_m[axis];
            bounds_m[0] = i == 0 || at[axis] < bounds_m[0] ? at[axis] : bounds_m[0];
            bounds_m[1] = i == 0 || at[axis] > bounds_m[1] ? at[axis] : bounds_m[1];
        }
    }
    return true;
}
