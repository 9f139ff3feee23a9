/* Capon, functional and MUSIC. Each steers a function of the matrix, whose largest eigenvalue is
 * made 1, and bends every bin's form by a curve. The form is smooth, so a lattice serves for it. */
#include "src/imager/methods/solver.h"

#include <stdlib.h>

/* Float32 and the lattice leave a form within about 1e-6 of its norm, and an inverse may err by 2
 * %. */
static const double mended_share = 1e-4;

/* A singular matrix has no inverse, and the nearest thing to one puts the peak anywhere. */
static const double singular_loading = 0.01;

static mode_filter choose_filter(const setup *s)
{
    const bc_config *c = &s->config;
    const int n_mics = s->n_mics;
    if (c->method == BC_METHOD_CAPON)
        return (mode_filter){.count = n_mics,
                             .loading = c->loading,
                             .exponent = -1,
                             .factor = 1.0 / n_mics / n_mics,
                             .rescue_loading = singular_loading};
    if (c->method == BC_METHOD_FUNCTIONAL)
        return (mode_filter){
            .count = n_mics, .drops_noise = true, .exponent = 1 / c->gamma, .factor = 1};
    return (mode_filter){.count = n_mics - c->n_sources, .exponent = 1, .factor = 1};
}

/* |w|^2 is the form of the identity, and the same in every bin. */
static void queue_norms(void *context)
{
    const solver *v = context;
    const buffer *norms = surface_steer(v->grid, v->matrices, setup_run(v->s, 0, 1));
    v->e->ops->finish(v->e->dev, norms, 1, v->n_pixels, false, v->norms, v->tops);
}

static bool find_norms(solver *v, bc_error *error)
{
    const size_t n_mics = v->s->n_mics;
    float *identity = calloc(2 * n_mics * n_mics, sizeof *identity);
    if (!identity)
        return FAIL_MEMORY(error);
    for (size_t m = 0; m < n_mics; m++)
        identity[2 * m * (n_mics + 1)] = 1;
    v->e->ops->upload(v->e->dev, v->matrices, identity, 2 * n_mics * n_mics);
    free(identity);
    v->e->ops->run(v->e->dev, &(frame_values){0}, NULL, queue_norms, v);
    return true;
}

static bool prepare(solver *v, bc_error *error)
{
    solver_make_modes(v);
    v->matrices = solver_alloc(v, NULL, solver_matrix_values(v));
    v->scales = solver_alloc(v, NULL, v->s->n_bins);
    v->norms = solver_alloc(v, NULL, v->n_pixels);
    v->grid = surface_create(v->e, v->s, v->s->n_bins, error);
    if (!v->grid || !find_norms(v, error))
        return false;
    return !setup_inverts(v->s) || (v->second_plan = surface_plan_pixels(v->e, v->s, false, error));
}

void sharp_queue_matrices(const solver *v, const buffer *matrices)
{
    v->ops->decompose(v->eigen, matrices, v->modes);
    v->ops->compose(v->e->dev, v->modes, choose_filter(v->s), v->matrices, v->scales, 0);
}

void sharp_queue_bins(const solver *v, bin_run bins, bool add)
{
    const bool inverts = setup_inverts(v->s);
    buffer *layers = surface_steer(v->grid, v->matrices, bins);
    if (inverts)
        v->ops->mend(v->second_plan, v->modes, bins, v->norms, mended_share, layers);
    if (v->s->config.method == BC_METHOD_MUSIC)
        v->ops->least(v->e->dev, layers, v->n_pixels, bins, v->scales);
    const layer_curve curve = {inverts ? CURVE_INVERSE : CURVE_POWER, v->s->config.gamma, v->norms,
                               v->scales, v->n_pixels};
    v->ops->add_layers(v->e->dev, curve, bins, layers, add, v->map);
}

static void queue(const solver *v, const news *taken)
{
    sharp_queue_matrices(v, taken->matrices);
    for (int first = 0; first < v->s->n_bins; first += v->grid->n_layers)
        sharp_queue_bins(v, setup_run(v->s, first, v->grid->n_layers), first > 0);
    v->e->ops->finish(v->e->dev, v->map, 1, v->n_pixels, false, v->map, v->tops);
}

const method method_sharp = {prepare, queue};
