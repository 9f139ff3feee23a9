/* Orthogonal beamforming: each of the largest modes goes to the pixel at which its map peaks. */
#include "src/imager/methods/finds.h"

typedef struct {
    mode_set modes;
    peak_finder finder;
} orthogonal_state;

static bool prepare(solver *v, bc_error *error)
{
    orthogonal_state *self = v->state;
    self->modes = solver_make_modes(v);
    return finds_prepare_search(v, &self->finder, v->s->config.n_sources, error);
}

static void queue(const solver *v, const pending_blocks *pending)
{
    const orthogonal_state *self = v->state;
    const peak_finder *finder = &self->finder;
    const int n_mics = v->s->mics.count;
    v->ops->decompose(v->eigen, pending->matrices, self->modes);
    for (int row = 0; row < v->finds.n_rows; row++) {
        const mode_filter one_mode = {n_mics - 1 - row, 1, .drops_noise = true,
                                      .factor = 1.0 / n_mics};
        v->ops->compose(v->e->dev, self->modes, one_mode, finder->matrices, v->finds.powers, row);
        for (int first = 0; first < v->s->band.count; first += surface_run(v->grid, first).count) {
            const bin_run bins = surface_run(v->grid, first);
            const search_grid grid = {v->grid->width, v->grid->height,
                                      surface_steer(v->grid, finder->matrices, bins)};
            v->ops->find_peak(v->pixel_plan, finder->matrices, bins, grid,
                              (search_step){v->finds, row, finder->heights});
        }
    }
}

static void advise(const solver *v, const map_evidence *last, notice_list *out)
{
    const orthogonal_state *self = v->state;
    if (solver_check_diagonal(last, out))
        solver_check_modes(v, self->modes, last, out);
}

const method method_orthogonal = {
    .facts = {sizeof(bc_method_facts), "orthogonal", "orthogonal", .finds_points = true},
    .counts_sources = true,
    .state_size = sizeof(orthogonal_state),
    .prepare = prepare,
    .queue = queue,
    .advise = advise,
};
