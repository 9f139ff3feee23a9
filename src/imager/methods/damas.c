/* DAMAS: solves for the sources on a grid of points whose spreads add up to the delay-and-sum map.
 */
#include "kernels/climb.h"
#include "src/imager/focus/subgrid.h"
#include "src/imager/methods/finds.h"

/* A tenth of the beam's width. DAMAS gains nothing from more, and needs more sweeps for it. */
static const double wanted_pitch_rad = 0.2 * M_PI;
static const double max_pitch_rad = M_PI, spot_pitches = 1.5;
enum { MAX_SPREAD_VALUES = 1 << 26 };

typedef struct {
    buffer *vectors, *spreads;
    int n_spread_bins; /* the spreads hold so many at once */
    double pitch_rad;  /* of the points, as in subgrid.h */
} damas_state;

/* Each of its points has a row of finds, at the nearest pixel. */
static bool make_finds(solver *v, const setup *coarse, bc_error *error)
{
    const focus *map = &v->s->points, *points = &coarse->points;
    const size_t n_bins = v->s->band.count;
    float *pixels = allocate(sizeof *pixels * focus_count(points) * n_bins, error);
    if (!pixels)
        return false;
    for (int point = 0; point < focus_count(points); point++) {
        const int pixel =
            climb_nearest(point / points->width, points->height, map->height) * map->width +
            climb_nearest(point % points->width, points->width, map->width);
        for (size_t bin = 0; bin < n_bins; bin++)
            pixels[point * n_bins + bin] = (float)pixel;
    }
    const bool is_made = finds_prepare(v, coarse, focus_count(points), pixels, error);
    free(pixels);
    return is_made;
}

static bool prepare(solver *v, bc_error *error)
{
    damas_state *self = v->state;
    setup *coarse = solver_copy_setup(v, error);
    if (!coarse)
        return false;
    coarse->config.sampling = BC_SAMPLING_EXACT;
    if (v->n_pixels > DAMAS_MAX_POINTS)
        subgrid_coarsen(coarse, wanted_pitch_rad, DAMAS_MAX_POINTS);
    self->pitch_rad = subgrid_pitch_rad(coarse);
    if (!make_finds(v, coarse, error))
        return false;
    const size_t n_points = v->finds.n_rows;
    /* A source between the points is shared among them, and one spot must hold them all. */
    const double pitch = fmax((double)v->s->points.width / v->grid->n_cols,
                              (double)v->s->points.height / v->grid->n_rows);
    v->spot_radius = (int)fmax(v->spot_radius, pitch > 1 ? ceil(spot_pitches * pitch) : 0);
    self->n_spread_bins =
        (int)fmin(v->grid->n_layers, floor(MAX_SPREAD_VALUES / pow((double)n_points, 2)));
    self->vectors = solver_alloc(v, NULL, 2 * n_points * v->s->mics.count * self->n_spread_bins);
    self->spreads = solver_alloc(v, NULL, n_points * n_points * self->n_spread_bins);
    return solver_plan_pixels(v, coarse, false, error);
}

static void queue(const solver *v, const pending_blocks *pending)
{
    const damas_state *self = v->state;
    const sweep_shape shape = {v->grid->n_cols, v->grid->n_rows, v->s->config.n_iterations};
    for (int first = 0; first < v->s->band.count; first += self->n_spread_bins) {
        const bin_run bins = setup_run(v->s, first, self->n_spread_bins);
        v->ops->transfer(v->pixel_plan, bins, self->vectors);
        v->ops->steer_each(v->pixel_plan, self->vectors, v->finds.n_rows, bins, self->spreads);
        v->ops->sweep(v->e->dev, shape, bins, surface_steer(v->grid, pending->matrices, bins),
                      self->spreads, v->finds);
    }
}

/* A source is shared among the points round it, and a narrow region would miss some. */
static bool check_region(const solver *v, const bc_region *region, bc_error *error)
{
    const focus *map = &v->s->points;
    const int width = region->last_col - region->first_col + 1;
    const int height = region->last_row - region->first_row + 1;
    const int least_width = v->grid->n_cols < map->width ? 2 * map->width / v->grid->n_cols : 1;
    const int least_height = v->grid->n_rows < map->height ? 2 * map->height / v->grid->n_rows : 1;
    if (width * height > 1 && (width < least_width || height < least_height))
        return FAIL(error, BC_ERROR_SETTING,
                    "a region of %dx%d pixels could fall between DAMAS's points; widen it to "
                    "%dx%d, or take a point with --at",
                    width, height, least_width, least_height);
    return true;
}

static void advise(const solver *v, const map_evidence *last, notice_list *out)
{
    (void)last;
    const damas_state *self = v->state;
    const double n_beams = self->pitch_rad / (2 * M_PI);
    if (v->finds.n_rows < v->n_pixels)
        notices_raise(out, NOTICE_COARSER_GRID,
                      "DAMAS ran on a coarser grid of %dx%d points, %.2f beam widths apart, and "
                      "put each result into the nearest pixel",
                      v->grid->n_cols, v->grid->n_rows, n_beams);
    if (self->pitch_rad > max_pitch_rad)
        notices_raise(out, NOTICE_SPARSE_GRID,
                      "DAMAS's points are %.2f beam widths apart, so a source between them reads "
                      "low; narrow the view or lower --band%s",
                      n_beams, v->n_pixels < DAMAS_MAX_POINTS ? ", or raise --size" : "");
}

const method method_damas = {
    .facts = {sizeof(bc_method_facts), "damas", "DAMAS", .finds_points = true},
    .extra_values = (double)DAMAS_MAX_POINTS * DAMAS_MAX_POINTS,
    .extra_values_per_bin = 2.0 * DAMAS_MAX_POINTS,
    .state_size = sizeof(damas_state),
    .prepare = prepare,
    .queue = queue,
    .check_region = check_region,
    .advise = advise,
};
