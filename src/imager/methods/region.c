#include "src/imager/methods/region.h"

#include "src/common/polygon.h"
#include "src/imager/focus/subgrid.h"
#include "src/imager/methods/reach.h"
#include "src/imager/propagation/absorption.h"

#include <string.h>

/* Delay and sum divides one sum by another, and so needs few points. */
static const double linear_pitch_rad = 0.2;
/* Power integration has at least so many cells on a side, and so many on a beam's width. */
enum { LEAST_CELLS = 8, CELLS_A_BEAM = 8, MAX_CELLS = 1 << 22 };
static const double most_widening = 4;

struct region_meter {
    const solver *whole;
    bc_region region;
    double corners[2 * BC_MAX_CORNERS];
    setup *cropped;  /* covers only the region */
    bool *is_inside; /* for each of its points */
    /* A map that is made of finds needs neither. */
    solver *part;
    region_bin job;
};

static bool is_point(const bc_region *region)
{
    return region->n_corners == 0 && region->first_col == region->last_col &&
           region->first_row == region->last_row && region->first_slice == region->last_slice;
}

/* Cuts the part of `wanted` that lies within `whole` into cells. The bounds get the outer middles.
 */
static int divide(const double wanted[2], const double whole[2], double cell, double bounds[2])
{
    const double low = fmin(fmax(wanted[0], whole[0]), whole[1]),
                 high = fmin(fmax(wanted[1], low), whole[1]);
    const int count =
        high > low ? (int)fmin(fmax(ceil((high - low) / cell), LEAST_CELLS), BC_MAX_SIDE) : 1;
    bounds[0] = low + (high - low) / (2 * count);
    bounds[1] = high - (high - low) / (2 * count);
    return count;
}

/* One grid, as fine as the band's top bin asks, serves every bin. */
static bool divide_into_cells(const region_meter *meter, setup *s, bc_error *error)
{
    const bc_region *region = &meter->region;
    const focus *map = &meter->whole->s->points;
    focus *cells = &s->points;
    double wanted[3][2] = {{cells->across[0], cells->across[1]},
                           {cells->up[0], cells->up[1]},
                           {cells->deep[0], cells->deep[1]}};
    if (region->n_corners > 0) {
        polygon_find_bounds(region->corners, region->n_corners, wanted);
        for (int end = 0; end < 2; end++)
            wanted[2][end] = region->z_m[end] - map->distance_m;
    }
    divide(wanted[0], map->across, INFINITY, cells->across);
    divide(wanted[1], map->up, INFINITY, cells->up);
    divide(wanted[2], map->deep, INFINITY, cells->deep);
    const double aperture_m = s->mics.widest.distance;
    double distance_m;
    focus_nearest(cells, s->mics.form.middle, &distance_m);
    double cell = s->air.speed_m_s / band_top_hz(&s->band) / (CELLS_A_BEAM * aperture_m) *
                  (map->kind->is_angular ? 1 : fmax(distance_m, aperture_m / 100));
    const int max_cells = region->max_cells > 0 ? region->max_cells : MAX_CELLS;
    const double widest = region->max_cells > 0 ? most_widening * cell : INFINITY;
    do {
        if (cell > widest)
            return FAIL(error, BC_ERROR_SETTING,
                        "the region needs more than %d cells; raise bc_region.max_cells",
                        max_cells);
        cells->width = divide(wanted[0], map->across, cell, cells->across);
        cells->height = divide(wanted[1], map->up, cell, cells->up);
        /* A beam is longer than it is wide. */
        cells->depth =
            divide(wanted[2], map->deep, cell * fmax(1, 2 * distance_m / aperture_m), cells->deep);
        cell *= 1.25;
    } while ((double)cells->width * cells->height * cells->depth > max_cells);
    return true;
}

/* Marks the points inside the outline, or within `slack` of it. Returns whether there are any. */
static bool mark_points(region_meter *meter, double slack)
{
    const bc_region *region = &meter->region;
    const focus *points = &meter->cropped->points;
    bc_info info;
    focus_describe(&meter->whole->s->points, &info);
    bool has_any = false;
    for (int pixel = 0; pixel < focus_count(points); pixel++) {
        const focus_point point = focus_pixel(points, pixel);
        double place[3] = {point.across, point.up};
        if (points->kind->is_list)
            focus_position(points, point, place);
        meter->is_inside[pixel] =
            slack > 0 ? polygon_holds(region->corners, region->n_corners, place[0], place[1], slack)
                      : polygon_region_holds(region, &info, place);
        has_any |= meter->is_inside[pixel];
    }
    return has_any;
}

/* An outline that slips between the points takes those next to it. */
static bool mark_inside(region_meter *meter, bc_error *error)
{
    const focus *points = &meter->cropped->points;
    const int count = focus_count(points);
    meter->is_inside = allocate(count * sizeof *meter->is_inside, error);
    if (!meter->is_inside)
        return false;
    const double pitch = hypot((points->across[1] - points->across[0]) / fmax(points->width - 1, 1),
                               (points->up[1] - points->up[0]) / fmax(points->height - 1, 1));
    if (meter->region.n_corners > 0 && mark_points(meter, 0))
        return true;
    if (meter->region.n_corners > 0 && points->kind->is_list)
        return FAIL(error, BC_ERROR_SETTING, "a region's outline holds none of its points");
    if (meter->region.n_corners == 0 || !mark_points(meter, pitch / 2))
        memset(meter->is_inside, true, count * sizeof *meter->is_inside);
    return true;
}

/* Cells are all of one size, but a mesh may be finer in some places than in others. */
static void weigh_points(region_meter *meter)
{
    const focus *map = &meter->whole->s->points, *part = &meter->cropped->points;
    const int count = focus_count(part);
    float *weights = meter->job.weights;
    for (int pixel = 0; pixel < count; pixel++)
        weights[pixel] = meter->is_inside[pixel];
    if (map->kind->is_list)
        list_weigh(map->tree, meter->region.first_col, count, weights);
}

static bool plan_part(region_meter *meter, bc_error *error)
{
    const solver *whole = meter->whole;
    setup *s = meter->cropped;
    const bool sums_power = meter->region.integration == BC_INTEGRATION_POWER &&
                            s->method->is_linear && !is_point(&meter->region);
    s->is_region = true;
    s->config.reference_m = 0;
    if (sums_power && !s->points.kind->is_list) {
        if (!divide_into_cells(meter, s, error))
            return false;
    } else if (s->method->is_linear && meter->region.n_corners == 0 &&
               !surface_wants_exact(whole->e, s)) {
        subgrid_coarsen(s, linear_pitch_rad, whole->n_pixels);
        s->config.sampling = BC_SAMPLING_LATTICE;
    }
    meter->part = solver_create(whole->e, s, error);
    if (!meter->part || !mark_inside(meter, error))
        return false;
    const int count = meter->part->n_pixels;
    float *values = allocate(count * sizeof(float[4]), error);
    if (!values)
        return false;
    meter->job = (region_bin){meter->part,
                              .is_inside = meter->is_inside,
                              .sums_power = sums_power,
                              .weights = values + (size_t)3 * count,
                              .reference_m = whole->reference.distance_m,
                              .source = solver_alloc(meter->part, NULL, (size_t)2 * s->mics.count),
                              .values = values,
                              .of_source = values + count,
                              .ranges_m = values + (size_t)2 * count};
    if (meter->job.reference_m > 0)
        solver_find_ranges(s, meter->job.ranges_m);
    if (sums_power)
        weigh_points(meter);
    return engine_wait(whole->e, error);
}

region_meter *region_create(const solver *whole, const bc_region *region, bc_error *error)
{
    const method *chosen = whole->s->method;
    if (chosen->check_region && !is_point(region) && !chosen->check_region(whole, region, error))
        return NULL;
    region_meter *meter = allocate(sizeof *meter, error);
    if (!meter)
        return NULL;
    *meter = (region_meter){whole, *region, .cropped = subgrid_copy(whole->s, error)};
    meter->region.corners = meter->corners;
    for (int i = 0; i < 2 * region->n_corners; i++)
        meter->corners[i] = region->corners[i];
    if (meter->cropped) {
        focus_crop(&meter->cropped->points, region);
        if (chosen->measure_bin ? plan_part(meter, error) : mark_inside(meter, error))
            return meter;
    }
    region_destroy(meter);
    return NULL;
}

void region_destroy(region_meter *meter)
{
    if (!meter)
        return;
    free(meter->job.values);
    solver_destroy(meter->part);
    free(meter->is_inside);
    free(meter->cropped);
    free(meter);
}

bool region_is_for(const region_meter *meter, const bc_region *region)
{
    const bc_region *own = &meter->region;
    bool is_same = own->first_col == region->first_col && own->last_col == region->last_col &&
                   own->first_row == region->first_row && own->last_row == region->last_row &&
                   own->first_slice == region->first_slice &&
                   own->last_slice == region->last_slice &&
                   own->integration == region->integration && own->max_cells == region->max_cells &&
                   own->n_corners == region->n_corners && own->z_m[0] == region->z_m[0] &&
                   own->z_m[1] == region->z_m[1];
    for (int i = 0; is_same && i < 2 * own->n_corners; i++)
        is_same = own->corners[i] == region->corners[i];
    return is_same;
}

/* A region takes the finds inside it. A point takes its share of each find's spot, or the finds
 * within its reach. */
static float find_share(const region_meter *meter, const reach *nearby, int pixel)
{
    const solver *v = meter->whole;
    const focus *part = &meter->cropped->points;
    bc_spot at = focus_spot(&v->s->points, pixel);
    if (nearby)
        return reach_holds(nearby, pixel, (const double[]){at.x_m, at.y_m, at.z_m});
    at.col -= meter->region.first_col;
    at.row -= meter->region.first_row;
    at.slice -= meter->region.first_slice;
    if (is_point(&meter->region))
        return spot_share(v->spot_radius, at.col, at.row);
    return at.col >= 0 && at.col < part->width && at.row >= 0 && at.row < part->height &&
           at.slice >= 0 && at.slice < part->depth && meter->is_inside[focus_number(part, &at)];
}

static bool sum_finds(const region_meter *meter, double *powers, bc_error *error)
{
    const solver *v = meter->whole;
    const focus *map = &v->s->points;
    const size_t count = (size_t)v->finds.n_rows * v->finds.n_bins;
    float *pixels = allocate(2 * count * sizeof *pixels, error);
    if (!pixels)
        return false;
    float *found = pixels + count;
    v->e->ops->download(v->e->dev, pixels, v->finds.pixels, count);
    v->e->ops->download(v->e->dev, found, v->finds.powers, count);
    const bool has_reach = is_point(&meter->region) && !focus_is_image(map);
    const reach nearby =
        has_reach ? reach_find(v, focus_find_pixel(map, focus_pixel(&meter->cropped->points, 0)))
                  : (reach){{0}};
    for (int bin = 0; bin < v->finds.n_bins; bin++)
        powers[bin] = 0;
    for (size_t i = 0; i < count; i++)
        if (found[i] > 0)
            powers[i % v->finds.n_bins] +=
                found[i] * find_share(meter, has_reach ? &nearby : NULL, (int)pixels[i]);
    free(pixels);
    return engine_wait(v->e, error);
}

bool region_measure(region_meter *meter, const buffer *matrices, double *powers, bc_error *error)
{
    if (!meter->part)
        return sum_finds(meter, powers, error);
    const setup *s = meter->cropped;
    meter->job.matrices = matrices;
    for (int bin = 0; bin < s->band.count; bin++) {
        meter->job.bin = setup_run(s, bin, 1);
        meter->job.absorption = absorption_find(&s->config, s->band.frequencies_hz[bin]);
        const double power = s->method->measure_bin(&meter->job);
        if (!engine_wait(meter->part->e, error))
            return false;
        powers[bin] = s->config.clip == BC_CLIP_BIN ? fmax(power, 0) : power;
    }
    return true;
}
