#include "src/imager/methods/region.h"

#include "src/imager/focus/focus.h"
#include "src/imager/focus/subgrid.h"

#include <stdlib.h>

/* Delay and sum divides one sum by another, and so needs few points. */
static const double das_pitch_rad = 0.2;
static const float lobe_share = 0.25118864F; /* 6 dB */

/* One bin of a solver that covers only the region. */
typedef struct {
    const solver *part;
    const buffer *matrices;
    bin_run bin;
    buffer *source;            /* [n_mics], complex */
    float *values, *of_source; /* [n_pixels] */
} survey;

static bool is_point(const bc_region *region)
{
    return region->first_col == region->last_col && region->first_row == region->last_row;
}

/* DAMAS shares a source among the points round it, and a narrow region would miss some. */
static bool check_width(const solver *v, const bc_region *region, bc_error *error)
{
    const bc_config *c = &v->s->config;
    const int sizes[2] = {region->last_col - region->first_col + 1,
                          region->last_row - region->first_row + 1};
    const int least[2] = {v->grid->n_cols < c->width ? 2 * c->width / v->grid->n_cols : 1,
                          v->grid->n_rows < c->height ? 2 * c->height / v->grid->n_rows : 1};
    return c->method != BC_METHOD_DAMAS || is_point(region) ||
           (sizes[0] >= least[0] && sizes[1] >= least[1]) ||
           FAIL(error, BC_ERROR_SETTING,
                "a region of %dx%d pixels could fall between DAMAS's points; widen it to %dx%d, or "
                "take a point with --at",
                sizes[0], sizes[1], least[0], least[1]);
}

static bool sum_finds(const solver *v, const bc_region *region, double *powers, bc_error *error)
{
    const size_t count = (size_t)v->finds.n_rows * v->finds.n_bins;
    float *pixels = malloc(2 * count * sizeof *pixels), *found = pixels + count;
    if (!pixels)
        return FAIL_MEMORY(error);
    v->e->ops->download(v->e->dev, pixels, v->finds.pixels, count);
    v->e->ops->download(v->e->dev, found, v->finds.powers, count);
    const bool is_read = engine_wait(v->e, error);

    for (size_t i = 0; is_read && i < count; i++) {
        const int col = (int)pixels[i] % v->s->config.width,
                  row = (int)pixels[i] / v->s->config.width;
        if (is_point(region))
            powers[i % v->finds.n_bins] +=
                found[i] *
                spot_share(v->spot_radius, col - region->first_col, row - region->first_row);
        else if (col >= region->first_col && col <= region->last_col && row >= region->first_row &&
                 row <= region->last_row)
            powers[i % v->finds.n_bins] += found[i];
    }
    free(pixels);
    return is_read;
}

static void queue_bin(void *context)
{
    const survey *job = context;
    if (!setup_sharpens(job->part->s)) {
        surface_steer(job->part->grid, job->matrices, job->bin);
        return;
    }
    if (job->bin.first == 0)
        sharp_queue_matrices(job->part, job->matrices);
    sharp_queue_bins(job->part, job->bin, false);
}

static void queue_source(void *context)
{
    const survey *job = context;
    const surface *grid = job->part->grid;
    job->part->ops->steer_each(grid->plan, job->source, 1, job->bin, false, grid->steered);
}

/* Returns the loudest pixel. */
static int fetch(survey *job, void (*queue)(void *context), float *to)
{
    const solver *v = job->part;
    v->e->ops->run(v->e->dev, &(frame_values){0}, NULL, queue, job);
    v->e->ops->download(v->e->dev, to, setup_sharpens(v->s) ? v->map : v->grid->steered,
                        v->n_pixels);
    int top = 0;
    for (int pixel = 1; pixel < v->n_pixels; pixel++)
        top = to[pixel] > to[top] ? pixel : top;
    return top;
}

/* The map's sum over the main lobe of a unit source at its loudest pixel, over that source's own.
 */
static double compare_with_source(survey *job, int loudest)
{
    const solver *v = job->part;
    const setup *s = v->s;
    float source[BC_MAX_MICS][2];
    grid_transfer(s, grid_pixel(s, loudest % s->config.width, loudest / s->config.width),
                  s->frequencies_hz[job->bin.first], source);
    v->e->ops->upload(v->e->dev, job->source, (const float *)source, (size_t)2 * s->n_mics);
    const float least = lobe_share * job->of_source[fetch(job, queue_source, job->of_source)];
    double sum = 0, sum_of_source = 0;
    for (int pixel = 0; pixel < v->n_pixels; pixel++)
        if (job->of_source[pixel] >= least)
            sum += job->values[pixel], sum_of_source += job->of_source[pixel];
    return sum / sum_of_source;
}

static bool measure_bins(solver *part, const buffer *matrices, double *powers, bc_error *error)
{
    const setup *s = part->s;
    survey job = {part, matrices, .source = solver_alloc(part, NULL, (size_t)2 * s->n_mics),
                  .values = calloc(part->n_pixels, sizeof(float[2]))};
    if (!job.values)
        return FAIL_MEMORY(error);
    job.of_source = job.values + part->n_pixels;
    for (int bin = 0; bin < s->n_bins && engine_wait(part->e, error); bin++) {
        job.bin = setup_run(s, bin, 1);
        const int loudest = fetch(&job, queue_bin, job.values);
        powers[bin] = setup_sharpens(s) || part->n_pixels == 1 ? job.values[loudest]
                                                               : compare_with_source(&job, loudest);
        powers[bin] = s->config.clip == BC_CLIP_BIN ? fmax(powers[bin], 0) : powers[bin];
    }
    free(job.values);
    return engine_wait(part->e, error);
}

bool region_measure(const solver *whole, const buffer *matrices, const bc_region *region,
                    double *powers, bc_error *error)
{
    for (int bin = 0; bin < whole->s->n_bins; bin++)
        powers[bin] = 0;
    if (whole->finds.powers)
        return check_width(whole, region, error) && sum_finds(whole, region, powers, error);
    setup *s = subgrid_copy(whole->s, error);
    if (!s)
        return false;
    subgrid_crop(s, region);
    if (!setup_sharpens(s) && !surface_wants_exact(whole->e, s))
        subgrid_coarsen(s, das_pitch_rad, whole->n_pixels);
    solver *part = solver_create(whole->e, s, error);
    const bool is_measured = part && measure_bins(part, matrices, powers, error);
    solver_destroy(part);
    free(s);
    return is_measured;
}
