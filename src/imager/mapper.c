#include "src/imager/mapper.h"

#include "src/imager/analysis/band.h"
#include "src/imager/focus/subgrid.h"

#include <stdlib.h>
#include <string.h>

static const double plain_pitch_rad = 1.5;

typedef struct {
    const mapper *m;
    analysis *a;
    news taken;
    bool with_colours;
} frame;

static bool make_plain(mapper *m, const engine *e, const setup *s, bc_error *error)
{
    m->plain_setup = subgrid_copy(s, error);
    if (!m->plain_setup)
        return false;
    bc_config *c = &m->plain_setup->config;
    c->method = BC_METHOD_DAS, c->clip = BC_CLIP_BAND, c->remove_diagonal = true;
    subgrid_coarsen(m->plain_setup, plain_pitch_rad, c->width * c->height);
    m->plain = solver_create(e, m->plain_setup, error);
    return m->plain != NULL;
}

static bool make_weights(mapper *m, const engine *e, const setup *s, bc_error *error)
{
    float *weights = malloc(s->n_bins * sizeof *weights);
    if (!weights)
        return FAIL_MEMORY(error);
    for (int bin = 0; bin < s->n_bins; bin++)
        weights[bin] = (float)band_weight(s, bin);
    m->weights = solver_alloc(m->chosen, weights, s->n_bins);
    m->weighed = solver_alloc(m->chosen, NULL, solver_matrix_values(m->chosen));
    free(weights);
    return engine_wait(e, error);
}

static bool prepare(mapper *m, const engine *e, const setup *s, bc_error *error)
{
    m->plain = m->chosen = solver_create(e, s, error);
    if (!m->chosen)
        return false;
    m->layer = m->shared_layer =
        e->ops->alloc_shared(e->dev, m->chosen->n_pixels * sizeof *m->layer);
    if (e->facts.has_uncached_sharing &&
        !(m->layer = calloc(m->chosen->n_pixels, sizeof *m->layer)))
        return FAIL_MEMORY(error);
    return engine_wait(e, error) &&
           (s->config.method == BC_METHOD_DAS || make_plain(m, e, s, error)) &&
           (s->config.weighting == BC_WEIGHTING_NONE || make_weights(m, e, s, error));
}

mapper *mapper_create(const engine *e, const setup *s, bc_error *error)
{
    mapper *m = calloc(1, sizeof *m);
    if (m ? prepare(m, e, s, error) : FAIL_MEMORY(error))
        return m;
    mapper_destroy(m);
    return NULL;
}

void mapper_destroy(mapper *m)
{
    if (m && m->chosen) {
        const backend *ops = m->chosen->e->ops;
        for (int kind = 0; kind < N_NEWS_KINDS; kind++)
            for (int n_blocks = 0; n_blocks <= BACKEND_MAX_BLOCKS; n_blocks++) {
                ops->free_graph(m->frames[kind][n_blocks][false]);
                ops->free_graph(m->frames[kind][n_blocks][true]);
            }
        if (m->layer != m->shared_layer)
            free(m->layer);
        ops->free_shared(m->shared_layer);
        if (m->plain != m->chosen)
            solver_destroy(m->plain);
        solver_destroy(m->chosen);
        free(m->plain_setup);
    }
    free(m);
}

static void queue_map(const mapper *m, news taken)
{
    const solver *v = m->chosen;
    if (m->weighed) {
        v->ops->weigh(v->e->dev, (matrix_stack){v->s->n_bins, v->s->n_mics}, m->weights,
                      v->s->config.weighting == BC_WEIGHTING_PHAT, taken.matrices, m->weighed);
        taken.matrices = m->weighed;
    }
    if (m->plain != v)
        solver_queue(m->plain, &taken);
    solver_queue(v, &taken);
}

static void queue_frame(void *context)
{
    const frame *f = context;
    const solver *v = f->m->chosen;
    analysis_queue(f->a, &f->taken);
    if (f->taken.kind != NEWS_NONE)
        queue_map(f->m, f->taken);
    if (f->with_colours)
        v->e->ops->colour(v->e->dev, v->shown, v->tops, v->n_pixels, f->m->shared_layer);
}

bool mapper_run(mapper *m, analysis *a, const bc_scale *scale, bc_error *error)
{
    frame_values values = {0};
    frame f = {m, a, analysis_take(a, &values), scale != NULL};
    /* A window that is paused, or is faster than the blocks, asks for the same map again. */
    if (m->has_map && !f.taken.has_changed && m->chosen->s->config.average_s > 0)
        f.taken.kind = NEWS_NONE;
    m->has_map = true;
    if (scale) {
        _Static_assert(sizeof values.palette == sizeof scale->palette, "one palette");
        values.range_db = scale->range_db;
        values.top_power = scale->top_power;
        values.floor_power = scale->floor_power;
        memcpy(values.palette, scale->palette, sizeof values.palette);
    }
    const engine *e = m->chosen->e;
    /* Given bins go one at a time, which would make a long recording that is played only once. */
    graph **slot = &m->frames[f.taken.kind][f.taken.n_blocks][f.with_colours];
    e->ops->run(e->dev, &values, m->chosen->s->has_given_bins ? NULL : slot, queue_frame, &f);
    if (!engine_wait(e, error))
        return false;
    if (scale && m->layer != m->shared_layer)
        memcpy(m->layer, m->shared_layer, m->chosen->n_pixels * sizeof *m->layer);
    return true;
}

void mapper_describe(const mapper *m, bc_info *info)
{
    const surface *grid = m->chosen->grid;
    info->sampling =
        grid->n_cols * grid->n_rows < m->chosen->n_pixels ? BC_SAMPLING_LATTICE : BC_SAMPLING_EXACT;
    info->precision = grid->precision;
    info->n_cols = grid->n_cols;
    info->n_rows = grid->n_rows;
}
