#include "src/imager/focus/focus.h"

#include "src/common/axes.h"
#include "src/common/focus_kinds.h"
#include "src/imager/focus/bounds.h"

#include <string.h>

static const focus facing = {
    .width = 1, .height = 1, .depth = 1, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static double clamp(double value, const double bounds[2])
{
    return fmin(fmax(value, bounds[0]), bounds[1]);
}

static focus_col flat_col(const focus *points, double across)
{
    const double *way = points->axes[0];
    return (focus_col){across * way[0], across * way[1], across * way[2]};
}

static focus_row flat_row(const focus *points, focus_point point)
{
    const double *up = points->axes[1], *away = points->axes[2],
                 away_m = points->distance_m + point.deep;
    return (focus_row){point.up * up[0] + away_m * away[0], point.up * up[1] + away_m * away[1],
                       point.up * up[2] + away_m * away[2], 1};
}

static focus_point flat_nearest(const focus *points, const double position_m[3])
{
    double along_m[3];
    axes_locate(points->axes, position_m, along_m);
    return (focus_point){clamp(along_m[0], points->across), clamp(along_m[1], points->up),
                         clamp(along_m[2] - points->distance_m, points->deep)};
}

static focus_col sphere_col(const focus *points, double across)
{
    return (focus_col){points->distance_m * sin(across), 0, points->distance_m * cos(across)};
}

static focus_row sphere_row(const focus *points, focus_point point)
{
    return (focus_row){0, points->distance_m * sin(point.up), 0, cos(point.up)};
}

static focus_point find_direction(const focus *points, const double at[3])
{
    (void)points;
    return (focus_point){atan2(at[0], at[2]), atan2(at[1], hypot(at[0], at[2]))};
}

static focus_col listed_col(const focus *points, double across)
{
    const double *at = points->points_m[lround(across)];
    return (focus_col){at[0], at[1], at[2]};
}

static focus_row listed_row(const focus *points, focus_point point)
{
    (void)points, (void)point;
    return (focus_row){.scale = 1};
}

static focus_point listed_nearest(const focus *points, const double position_m[3])
{
    return (focus_point){list_find_nearest(points->tree, position_m)};
}

static const focus_kind kinds[] = {
    [BC_FOCUS_VIEW] = {.find_bounds = bounds_of_view, flat_col, flat_row, flat_nearest},
    [BC_FOCUS_PLANE] = {.find_bounds = bounds_of_plane, flat_col, flat_row, flat_nearest},
    [BC_FOCUS_SPHERE] = {true, true, .find_bounds = bounds_of_sphere, sphere_col, sphere_row,
                         find_direction},
    [BC_FOCUS_CORNERS] = {.find_bounds = bounds_of_corners, flat_col, flat_row, flat_nearest},
    [BC_FOCUS_VOLUME] = {.find_bounds = bounds_of_volume, flat_col, flat_row, flat_nearest},
    [BC_FOCUS_POINTS] = {.is_list = true, bounds_of_list, listed_col, listed_row, listed_nearest},
};

bool focus_resolve(focus *points, const bc_config *c, bc_error *error)
{
    *points = facing;
    points->kind = &kinds[c->focus];
    points->distance_m = c->distance_m;
    return points->kind->find_bounds(points, c, error);
}

void focus_describe(const focus *points, bc_info *info)
{
    const bool is_list = points->kind->is_list;
    info->focus = (bc_focus)(points->kind - kinds);
    info->width = points->width;
    info->height = points->height;
    info->depth = points->depth;
    info->n_pixels = focus_count(points);
    for (int end = 0; end < 2; end++) {
        info->across[end] = is_list ? points->box_m[0][end] : points->across[end];
        info->up[end] = is_list ? points->box_m[1][end] : points->up[end];
        info->z_m[end] = is_list ? points->box_m[2][end] : points->distance_m + points->deep[end];
    }
    info->distance_m = points->distance_m;
    info->is_angular = points->kind->is_angular;
    memcpy(info->axes, points->axes, sizeof info->axes);
    info->points_m = (const double *)points->points_m;
}

/* The bc_info of release 1.0 ends before what the later kinds need. */
static focus restore(const bc_info *info)
{
    focus points = facing;
    points.kind = &kinds[info->focus];
    points.width = info->width;
    points.height = info->height;
    points.distance_m = info->distance_m;
    memcpy(points.across, info->across, sizeof points.across);
    memcpy(points.up, info->up, sizeof points.up);
    if (focus_kind_has_distance(info->focus))
        return points;
    points.depth = info->depth;
    points.points_m = (const double(*)[3])info->points_m;
    memcpy(points.axes, info->axes, sizeof points.axes);
    for (int end = 0; end < 2; end++) {
        points.deep[end] = info->z_m[end] - info->distance_m;
        if (points.kind->is_list)
            points.across[end] = end * (info->width - 1);
    }
    return points;
}

int focus_count(const focus *points)
{
    return points->width * points->height * points->depth;
}

map_shape focus_shape(const focus *points)
{
    return (map_shape){points->width, points->height * points->depth, points->kind->is_closed};
}

bool focus_is_image(const focus *points)
{
    return !points->kind->is_list && points->depth == 1;
}

/* A single pixel lies in the middle. */
static double between(double first, double last, int index, int count)
{
    const double share = count > 1 ? index / (count - 1.0) : 0.5;
    return first * (1 - share) + last * share;
}

static focus_point place_pixel(const focus *points, int col, int row, int slice)
{
    return (focus_point){between(points->across[0], points->across[1], col, points->width),
                         between(points->up[1], points->up[0], row, points->height),
                         between(points->deep[0], points->deep[1], slice, points->depth)};
}

focus_point focus_pixel(const focus *points, int pixel)
{
    const int row = pixel / points->width;
    return place_pixel(points, pixel % points->width, row % points->height, row / points->height);
}

void focus_position(const focus *points, focus_point point, double position_m[3])
{
    const focus_col col = points->kind->col(points, point.across);
    const focus_row row = points->kind->row(points, point);
    position_m[0] = col.x_m * row.scale + row.x_m;
    position_m[1] = col.y_m * row.scale + row.y_m;
    position_m[2] = col.z_m * row.scale + row.z_m;
}

static int find_index(double value, double first, double last, int count)
{
    return count > 1 ? (int)lround(clamp((value - first) / (last - first), (const double[]){0, 1}) *
                                   (count - 1))
                     : 0;
}

int focus_find_pixel(const focus *points, focus_point point)
{
    return focus_number(
        points,
        &(bc_spot){
            .col = find_index(point.across, points->across[0], points->across[1], points->width),
            .row = find_index(point.up, points->up[1], points->up[0], points->height),
            .slice = find_index(point.deep, points->deep[0], points->deep[1], points->depth)});
}

bool focus_sample(const focus *points, int side, int index, focus_point *point)
{
    const int n_slices = points->depth > 1 ? 3 : 1, count = side * side * n_slices;
    if (index >= count)
        return false;
    if (points->kind->is_list)
        *point = focus_pixel(points, (int)((int64_t)index * (points->width - 1) / (count - 1)));
    else
        *point = place_pixel(points, index % side * (points->width - 1) / (side - 1),
                             index / side % side * (points->height - 1) / (side - 1),
                             index / side / side * (points->depth - 1) / 2);
    return true;
}

void focus_between(const focus *points, focus_point from, focus_point to, double share,
                   double position_m[3])
{
    if (points->kind->is_closed) {
        const focus_point at = {from.across + share * remainder(to.across - from.across, 2 * M_PI),
                                from.up + share * (to.up - from.up)};
        focus_position(points, at, position_m);
        return;
    }
    double to_m[3];
    focus_position(points, from, position_m);
    focus_position(points, to, to_m);
    for (int axis = 0; axis < 3; axis++)
        position_m[axis] += share * (to_m[axis] - position_m[axis]);
}

void bc_info_position(const bc_info *info, double across, double up, double position_m[3])
{
    focus points = restore(info);
    if (points.kind->is_list)
        points.kind = &kinds[BC_FOCUS_PLANE];
    focus_position(&points, (focus_point){across, up}, position_m);
}

void bc_info_pixels(const bc_info *info, int first, int count, double *positions_m)
{
    const focus points = restore(info);
    for (int i = 0; i < count; i++)
        focus_position(&points, focus_pixel(&points, first + i), positions_m + (size_t)3 * i);
}

void bc_info_axes(const bc_info *info, double *across, double *up)
{
    for (int col = 0; col < info->width; col++)
        across[col] = info->focus == BC_FOCUS_POINTS
                          ? info->points_m[(size_t)3 * col]
                          : between(info->across[0], info->across[1], col, info->width);
    for (int row = 0; row < info->height; row++)
        up[row] = between(info->up[1], info->up[0], row, info->height);
}

static bool is_outermost(int index, int count)
{
    return count > 1 && (index == 0 || index == count - 1);
}

bc_spot focus_spot(const focus *points, int pixel)
{
    const int col = pixel % points->width, row = pixel / points->width % points->height,
              slice = pixel / points->width / points->height;
    double at[3];
    focus_position(points, focus_pixel(points, pixel), at);
    const focus_point direction = find_direction(points, at);
    return (bc_spot){
        .size = sizeof(bc_spot),
        .col = col,
        .row = row,
        .slice = slice,
        .x_m = at[0],
        .y_m = at[1],
        .z_m = at[2],
        .azimuth_rad = direction.across,
        .elevation_rad = direction.up,
        .edge = !points->kind->is_closed && !points->kind->is_list &&
                (is_outermost(col, points->width) || is_outermost(row, points->height) ||
                 is_outermost(slice, points->depth)),
    };
}

int focus_number(const focus *points, const bc_spot *spot)
{
    return (spot->slice * points->height + spot->row) * points->width + spot->col;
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
    const focus_point low =
        place_pixel(points, region->first_col, region->last_row, region->first_slice);
    const focus_point high =
        place_pixel(points, region->last_col, region->first_row, region->last_slice);
    points->width = region->last_col - region->first_col + 1;
    points->height = region->last_row - region->first_row + 1;
    points->depth = region->last_slice - region->first_slice + 1;
    points->across[0] = low.across, points->across[1] = high.across;
    points->up[0] = low.up, points->up[1] = high.up;
    points->deep[0] = low.deep, points->deep[1] = high.deep;
}
