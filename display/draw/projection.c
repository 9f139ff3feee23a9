#include "display/draw/projection.h"

#include "display/draw/dots.h"

#include <string.h>

static const uint32_t nothing = 0xFFE6E6E6;

/* The axes of a volume, from 0 for x, that go across and up in each projection. */
static const int shown_axes[N_PROJECTIONS][2] = {{0, 1}, {2, 1}, {0, 2}};

static int count_steps(const bc_info *info, int axis)
{
    return (const int[]){info->width, info->height, info->depth}[axis];
}

static void frame_volume(projection *to, const bc_info *solid, projection_way way)
{
    static const char *const names[] = {"x (m)", "y (m)", "z (m)"};
    const double *const bounds_m[] = {solid->across, solid->up, solid->z_m};
    const int *axes = shown_axes[way];
    to->info = (bc_info){.focus = BC_FOCUS_PLANE,
                         .width = count_steps(solid, axes[0]),
                         .height = count_steps(solid, axes[1])};
    memcpy(to->info.across, bounds_m[axes[0]], sizeof to->info.across);
    memcpy(to->info.up, bounds_m[axes[1]], sizeof to->info.up);
    to->flat.axis_names[0] = names[axes[0]];
    to->flat.axis_names[1] = names[axes[1]];
}

/* Seen from above, the last slice is the top row. */
static bc_spot project_spot(const bc_info *solid, projection_way way, bc_spot spot)
{
    spot.col = way == FROM_THE_SIDE ? spot.slice : spot.col;
    spot.row = way == FROM_ABOVE ? solid->depth - 1 - spot.slice : spot.row;
    return spot;
}

static void project_region(const bc_info *solid, projection_way way, marked_region *region)
{
    bc_region *pixels = &region->pixels;
    if (way == FROM_THE_FRONT)
        return;
    region->is_polygon = false;
    region->level[0] = '\0';
    if (way == FROM_THE_SIDE) {
        pixels->first_col = pixels->first_slice;
        pixels->last_col = pixels->last_slice;
    } else {
        pixels->first_row = solid->depth - 1 - pixels->last_slice;
        pixels->last_row = solid->depth - 1 - pixels->first_slice;
    }
}

static void raise_pixel(projection *to, bc_spot at, float power)
{
    float *shown = &to->power[at.row * to->info.width + at.col];
    *shown = power > *shown ? power : *shown;
}

static void project_volume(projection *to, const picture *solid, projection_way way)
{
    const bc_info *info = solid->info;
    const float *power = solid->power;
    for (bc_spot at = {0}; at.slice < info->depth; at.slice++)
        for (at.row = 0; at.row < info->height; at.row++)
            for (at.col = 0; at.col < info->width; at.col++)
                raise_pixel(to, project_spot(info, way, at), *power++);
    /* A peak that was gathered from several pixels is louder than any of them. */
    for (int i = 0; i < solid->n_peaks; i++) {
        to->peaks[i] = project_spot(info, way, solid->peaks[i]);
        raise_pixel(to, to->peaks[i], (float)to->peaks[i].power);
    }
    for (int i = 0; i < solid->n_regions; i++)
        project_region(info, way, &to->regions[i]);
}

static uint32_t pick_colour(const picture *content, float power)
{
    const bc_scale *scale = content->scale;
    if (power < 0)
        return nothing;
    if (!content->layer || power == 0 || power < scale->floor_power)
        return scale->palette[0];
    const double height = 1 + 10 * log10(power / content->top_power) / scale->range_db;
    return scale->palette[height < 0 ? 0 : 1 + lround(fmin(height, 1) * (BC_N_COLOURS - 2))];
}

bool projection_make(projection *to, const picture *solid, projection_way way, bc_error *error)
{
    const bool is_list = solid->info->focus == BC_FOCUS_POINTS;
    to->flat = *solid;
    if (is_list)
        dots_frame(solid->info, &to->info);
    else
        frame_volume(to, solid->info, way);
    const size_t n_pixels = (size_t)to->info.width * to->info.height;
    to->power = calloc(n_pixels, sizeof *to->power);
    to->layer = calloc(n_pixels, sizeof *to->layer);
    to->peaks = calloc(solid->n_peaks + 1, sizeof *to->peaks);
    to->regions = calloc(solid->n_regions + 1, sizeof *to->regions);
    if (!to->power || !to->layer || !to->peaks || !to->regions)
        return FAIL_MEMORY(error);
    for (int i = 0; i < solid->n_regions; i++)
        to->regions[i] = solid->regions[i];
    if (!is_list)
        project_volume(to, solid, way);
    else if (!dots_project(to, solid, error))
        return false;
    for (size_t pixel = 0; pixel < n_pixels; pixel++)
        to->layer[pixel] = pick_colour(solid, to->power[pixel]);
    to->flat.info = &to->info;
    to->flat.layer = to->layer;
    to->flat.power = is_list ? NULL : to->power;
    to->flat.peaks = to->peaks;
    to->flat.regions = to->regions;
    to->flat.lists_space = true;
    if (way != FROM_THE_FRONT) {
        to->flat.model = NULL;
        to->flat.remark = "";
    }
    return true;
}

void projection_end(projection *made)
{
    free(made->power);
    free(made->layer);
    free(made->peaks);
    free(made->regions);
}
