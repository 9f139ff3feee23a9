/* CLEAN-SC: finds the loudest pixel, takes away all that is coherent with it, and begins again. */
#include "src/imager/methods/finds.h"

typedef struct {
    peak_finder finder;
    buffer *vectors, *weights; /* as in clean_job */
} clean_sc_state;

static bool prepare(solver *v, bc_error *error)
{
    clean_sc_state *self = v->state;
    if (!finds_prepare_search(v, &self->finder, v->s->config.n_iterations, error))
        return false;
    self->vectors = solver_alloc(v, NULL, (size_t)2 * v->grid->n_layers * v->s->mics.count);
    const size_t n_weights = (size_t)v->grid->width * v->grid->height * v->s->mics.count;
    if (n_weights <= SMALL_GRID_WEIGHTS)
        self->weights = solver_alloc(v, NULL, 2 * n_weights * v->grid->n_layers);
    return true;
}

static void queue(const solver *v, const pending_blocks *pending)
{
    const clean_sc_state *self = v->state;
    const peak_finder *finder = &self->finder;
    v->ops->weigh(v->e->dev, (matrix_stack){v->s->band.count, v->s->mics.count}, NULL, false,
                  pending->matrices, finder->matrices);
    for (int first = 0; first < v->s->band.count; first += surface_run(v->grid, first).count) {
        const bin_run bins = surface_run(v->grid, first);
        const surface_tier *tier = surface_find_tier(v->grid, bins);
        v->e->ops->steer_matrices(tier->plan, finder->matrices, bins, tier->layers.steered);
        v->ops->clean(&(clean_job){v->pixel_plan, tier->plan, tier->layers, bins,
                                   v->s->config.damping, v->finds, finder->matrices,
                                   finder->heights, self->vectors, self->weights});
    }
}

const method method_clean_sc = {
    .facts = {sizeof(bc_method_facts), "clean-sc", "CLEAN-SC", .finds_points = true},
    .iterations_per_mic = 2,
    .state_size = sizeof(clean_sc_state),
    .prepare = prepare,
    .queue = queue,
};
