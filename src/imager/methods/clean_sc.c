/* CLEAN-SC: finds the loudest pixel, takes away all that is coherent with it, and begins again. */
#include "src/imager/methods/finds.h"

typedef struct {
    peak_finder finder;
    buffer *vectors; /* of what the last step took away */
} clean_sc_state;

static bool prepare(solver *v, bc_error *error)
{
    clean_sc_state *self = v->state;
    if (!finds_prepare_search(v, &self->finder, v->s->config.n_iterations, error))
        return false;
    self->vectors = solver_alloc(v, NULL, (size_t)2 * v->grid->n_layers * v->s->mics.count);
    return true;
}

static void queue(const solver *v, const pending_blocks *pending)
{
    const clean_sc_state *self = v->state;
    const peak_finder *finder = &self->finder;
    v->ops->weigh(v->e->dev, (matrix_stack){v->s->band.count, v->s->mics.count}, NULL, false,
                  pending->matrices, finder->matrices);
    for (int first = 0; first < v->s->band.count; first += v->grid->n_layers) {
        const bin_run bins = setup_run(v->s, first, v->grid->n_layers);
        surface_steer(v->grid, finder->matrices, bins);
        for (int row = 0; row < v->finds.n_rows; row++) {
            const search_step step = {v->finds, row, finder->heights, row > 0};
            if (row > 0)
                v->ops->steer_each(v->grid->plan, self->vectors, 1, bins, true, v->grid->steered);
            finds_queue_search(v, finder, bins, step);
            v->ops->clean_step(v->pixel_plan, step, bins, v->s->config.damping, finder->matrices,
                               self->vectors);
        }
    }
}

const method method_clean_sc = {
    .facts = {sizeof(bc_method_facts), "clean-sc", "CLEAN-SC", .finds_points = true},
    .iterations_per_mic = 2,
    .state_size = sizeof(clean_sc_state),
    .prepare = prepare,
    .queue = queue,
};
