#include "src/imager/methods/solver.h"

#include <assert.h>
#include <stdlib.h>

static const method *const methods[] = {
    [BC_METHOD_DAS] = &method_das,
    [BC_METHOD_CAPON] = &method_sharp,
    [BC_METHOD_FUNCTIONAL] = &method_sharp,
    [BC_METHOD_MUSIC] = &method_sharp,
    [BC_METHOD_ORTHOGONAL] = &method_orthogonal,
    [BC_METHOD_CLEAN_SC] = &method_clean_sc,
    [BC_METHOD_DAMAS] = &method_damas,
};

buffer *solver_alloc(solver *v, const float *values, size_t count)
{
    assert(v->n_buffers < SOLVER_MAX_BUFFERS);
    return v->buffers[v->n_buffers++] =
               values ? engine_copy(v->e, values, count) : v->e->ops->alloc(v->e->dev, count);
}

size_t solver_matrix_values(const solver *v)
{
    return (size_t)2 * v->s->n_bins * v->s->n_mics * v->s->n_mics;
}

void solver_make_modes(solver *v)
{
    const size_t n_modes = (size_t)v->s->n_bins * v->s->n_mics;
    v->modes.shape = (matrix_stack){v->s->n_bins, v->s->n_mics};
    v->modes.values = solver_alloc(v, NULL, n_modes);
    v->modes.gains = solver_alloc(v, NULL, n_modes);
    v->modes.vectors = solver_alloc(v, NULL, solver_matrix_values(v));
    v->eigen = v->ops->eigen_create(v->e->dev, v->modes.shape);
}

static bool prepare(solver *v, const engine *e, const setup *s, bc_error *error)
{
    v->e = e, v->ops = e->ops->methods, v->s = s;
    v->n_pixels = s->config.width * s->config.height;
    v->shown = v->map = solver_alloc(v, NULL, v->n_pixels);
    v->tops = solver_alloc(v, NULL, BACKEND_N_TOPS);
    if (!methods[s->config.method]->prepare(v, error))
        return false;
    if (v->spot_radius > 0)
        v->shown = solver_alloc(v, NULL, v->n_pixels);
    return engine_wait(e, error);
}

solver *solver_create(const engine *e, const setup *s, bc_error *error)
{
    solver *v = calloc(1, sizeof *v);
    if (v ? prepare(v, e, s, error) : FAIL_MEMORY(error))
        return v;
    solver_destroy(v);
    return NULL;
}

void solver_destroy(solver *v)
{
    if (!v)
        return;
    for (int i = 0; i < v->n_buffers; i++)
        v->e->ops->free(v->buffers[i]);
    v->ops->eigen_destroy(v->eigen);
    v->e->ops->steer_destroy(v->second_plan);
    surface_destroy(v->grid);
    free(v->coarse);
    free(v);
}

void solver_queue(const solver *v, const news *taken)
{
    const bc_config *c = &v->s->config;
    methods[c->method]->queue(v, taken);
    if (!v->finds.powers)
        return;
    v->ops->scatter(v->e->dev, v->finds, (spot_shape){c->width, c->height, 0}, v->map);
    if (v->shown != v->map)
        v->ops->scatter(v->e->dev, v->finds, (spot_shape){c->width, c->height, v->spot_radius},
                        v->shown);
    v->e->ops->finish(v->e->dev, v->shown, 1, v->n_pixels, false, v->shown, v->tops);
}
