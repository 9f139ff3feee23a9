#include "src/imager/methods/region.h"

#include "src/imager/focus/subgrid.h"

/* Delay and sum divides one sum by another, and so needs few points. */
static const double linear_pitch_rad = 0.2;

struct region_meter {
    const solver *whole;
    bc_region region;
    /* These cover only the region. A map that is made of finds needs none of them. */
    setup *cropped;
    solver *part;
    region_bin job;
};

static bool plan_part(region_meter *meter, bc_error *error)
{
    const solver *whole = meter->whole;
    setup *s = meter->cropped = subgrid_copy(whole->s, error);
    if (!s)
        return false;
    focus_crop(&s->points, &meter->region);
    s->is_region = true;
    if (s->method->is_linear && !surface_wants_exact(whole->e, s)) {
        subgrid_coarsen(s, linear_pitch_rad, whole->n_pixels);
        s->config.sampling = BC_SAMPLING_LATTICE;
    }
    meter->part = solver_create(whole->e, s, error);
    if (!meter->part)
        return false;
    float *values = allocate(meter->part->n_pixels * sizeof(float[2]), error);
    if (!values)
        return false;
    meter->job = (region_bin){meter->part,
                              .source = solver_alloc(meter->part, NULL, (size_t)2 * s->mics.count),
                              .values = values, .of_source = values + meter->part->n_pixels};
    return engine_wait(whole->e, error);
}

region_meter *region_create(const solver *whole, const bc_region *region, bc_error *error)
{
    const method *chosen = whole->s->method;
    if (chosen->check_region && !chosen->check_region(whole, region, error))
        return NULL;
    region_meter *meter = allocate(sizeof *meter, error);
    if (!meter)
        return NULL;
    *meter = (region_meter){whole, *region};
    if (!chosen->measure_bin || plan_part(meter, error))
        return meter;
    region_destroy(meter);
    return NULL;
}

void region_destroy(region_meter *meter)
{
    if (!meter)
        return;
    free(meter->job.values);
    solver_destroy(meter->part);
    free(meter->cropped);
    free(meter);
}

bool region_is_for(const region_meter *meter, const bc_region *region)
{
    const bc_region *own = &meter->region;
    return own->first_col == region->first_col && own->last_col == region->last_col &&
           own->first_row == region->first_row && own->last_row == region->last_row;
}

/* A region takes the finds inside it. A single pixel takes its share of each find's spot. */
static float find_share(const solver *v, const bc_region *region, int pixel)
{
    const int col = pixel % v->s->points.width, row = pixel / v->s->points.width;
    if (region->first_col == region->last_col && region->first_row == region->last_row)
        return spot_share(v->spot_radius, col - region->first_col, row - region->first_row);
    return col >= region->first_col && col <= region->last_col && row >= region->first_row &&
           row <= region->last_row;
}

static bool sum_finds(const solver *v, const bc_region *region, double *powers, bc_error *error)
{
    const size_t count = (size_t)v->finds.n_rows * v->finds.n_bins;
    float *pixels = allocate(2 * count * sizeof *pixels, error);
    if (!pixels)
        return false;
    float *found = pixels + count;
    v->e->ops->download(v->e->dev, pixels, v->finds.pixels, count);
    v->e->ops->download(v->e->dev, found, v->finds.powers, count);
    for (int bin = 0; bin < v->finds.n_bins; bin++)
        powers[bin] = 0;
    for (size_t i = 0; i < count; i++)
        powers[i % v->finds.n_bins] += found[i] * find_share(v, region, (int)pixels[i]);
    free(pixels);
    return engine_wait(v->e, error);
}

bool region_measure(region_meter *meter, const buffer *matrices, double *powers, bc_error *error)
{
    if (!meter->part)
        return sum_finds(meter->whole, &meter->region, powers, error);
    const setup *s = meter->cropped;
    meter->job.matrices = matrices;
    for (int bin = 0; bin < s->band.count; bin++) {
        meter->job.bin = setup_run(s, bin, 1);
        const double power = s->method->measure_bin(&meter->job);
        if (!engine_wait(meter->part->e, error))
            return false;
        powers[bin] = s->config.clip == BC_CLIP_BIN ? fmax(power, 0) : power;
    }
    return true;
}
