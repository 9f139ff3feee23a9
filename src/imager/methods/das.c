/* Delay and sum. Interpolation is linear and clipping is not, so they come in that order. */
#include "src/imager/methods/solver.h"

static bool prepare(solver *v, bc_error *error)
{
    v->grid = surface_create(v->e, v->s, setup_clips_bins(v->s) ? v->s->n_bins : 1, error);
    if (v->grid && v->s->has_given_bins)
        v->sum = solver_alloc(v, NULL, (size_t)v->grid->n_cols * v->grid->n_rows);
    return v->grid != NULL;
}

static buffer *steer_band(const solver *v, const news *taken)
{
    const backend *ops = v->e->ops;
    const surface *grid = v->grid;
    if (v->s->has_given_bins) {
        for (int bin = 0; bin < v->s->n_bins; bin++) {
            const bin_run one = setup_run(v->s, bin, 1);
            ops->steer_matrices(grid->plan, taken->matrices, one, grid->steered);
            v->ops->add_layers(v->e->dev,
                               (layer_curve){CURVE_SAME, .n_pixels = grid->n_cols * grid->n_rows},
                               one, grid->steered, bin > 0, v->sum);
        }
        return surface_expand(grid, v->sum, 1);
    }
    if (taken->kind == NEWS_MATRICES)
        return surface_steer(grid, taken->matrices, (bin_run){0, v->s->n_bins, false});
    ops->steer_vectors(grid->plan, taken->spectra, taken->n_blocks, grid->steered);
    return surface_expand(grid, grid->steered, 1);
}

static void queue(const solver *v, const news *taken)
{
    const engine *e = v->e;
    if (!setup_clips_bins(v->s)) {
        e->ops->finish(e->dev, steer_band(v, taken), 1, v->n_pixels, false, v->map, v->tops);
        return;
    }
    for (int first = 0; first < v->s->n_bins; first += v->grid->n_layers) {
        const bin_run bins = setup_run(v->s, first, v->grid->n_layers);
        e->ops->finish(e->dev, surface_steer(v->grid, taken->matrices, bins), bins.count,
                       v->n_pixels, first > 0, v->map, v->tops);
    }
}

const method method_das = {prepare, queue};
