/* DAMAS: solves for the sources on a grid of points whose spreads add up to the delay-and-sum map.
 */
#include "src/imager/methods/finds.h"

enum { MAX_SPREAD_VALUES = 1 << 26 };

typedef struct {
    buffer *vectors, *spreads;
    int n_spread_bins; /* the spreads hold so many at once */
} damas_state;

/* Each of its points has a row of finds, at the nearest pixel. */
static bool make_finds(solver *v, const setup *coarse, bc_error *error)
{
    const focus *points = &coarse->points;
    const size_t n_bins = v->s->band.count;
    float *pixels = allocate(sizeof *pixels * focus_count(points) * n_bins, error);
    if (!pixels)
        return false;
    for (int point = 0; point < focus_count(points); point++) {
        const int pixel = finds_nearest_pixel(v, point);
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
    if (v->s->points.kind->is_list && v->n_pixels > DAMAS_MAX_POINTS)
        return FAIL(
            error, BC_ERROR_SETTING,
            "DAMAS takes a list of up to %d points, and --points has %d; give fewer, or use "
            "--method cmf or clean-sc",
            DAMAS_MAX_POINTS, v->n_pixels);
    const setup *coarse = finds_choose_grid(v, DAMAS_MAX_POINTS, error);
    if (!coarse || !make_finds(v, coarse, error))
        return false;
    const size_t n_points = v->finds.n_rows;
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

static void advise(const solver *v, const map_evidence *last, notice_list *out)
{
    (void)last;
    finds_check_grid(v, out);
}

const method method_damas = {
    .facts = {sizeof(bc_method_facts), "damas", "DAMAS", .finds_points = true},
    .extra_values = (double)DAMAS_MAX_POINTS * DAMAS_MAX_POINTS,
    .extra_values_per_bin = 2.0 * DAMAS_MAX_POINTS,
    .state_size = sizeof(damas_state),
    .prepare = prepare,
    .queue = queue,
    .check_region = finds_check_region,
    .advise = advise,
};
