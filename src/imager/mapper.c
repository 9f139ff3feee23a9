#include "src/imager/mapper.h"

#include "kernels/survey.h"
#include "src/imager/focus/subgrid.h"
#include "src/imager/methods/methods.h"

#include <string.h>

static const double plain_pitch_rad = 1.5;

typedef struct {
    const mapper *m;
    analysis *a; /* NULL where no block is left to transform */
    pending_blocks pending;
    const bc_scale *scale;
} frame;

static bool make_plain(mapper *m, const engine *e, const setup *s, bc_error *error)
{
    setup *plain = m->plain_setup = subgrid_copy(s, error);
    if (!plain)
        return false;
    plain->method = methods_find(BC_METHOD_DAS);
    plain->config.clip = BC_CLIP_BAND;
    plain->config.remove_diagonal = true;
    plain->config.keep_matrices = true;
    plain->config.reference_m = 0;
    subgrid_coarsen(plain, plain_pitch_rad, focus_count(&s->points));
    m->plain = solver_create(e, plain, error);
    return m->plain != NULL;
}

static bool make_weights(mapper *m, const engine *e, const setup *s, bc_error *error)
{
    float *weights = allocate(s->band.count * sizeof *weights, error);
    if (!weights)
        return false;
    for (int bin = 0; bin < s->band.count; bin++)
        weights[bin] = (float)band_weight(s->config.weighting, s->band.frequencies_hz[bin]);
    m->weights = solver_alloc(m->chosen, weights, s->band.count);
    m->weighed = solver_alloc(m->chosen, NULL, setup_count_matrix_values(s));
    free(weights);
    return engine_wait(e, error);
}

static size_t count_spectra(const setup *s)
{
    return (size_t)s->mics.count * s->band.n_all;
}

static bool prepare(mapper *m, const engine *e, const setup *s, bc_error *error)
{
    m->plain = m->chosen = solver_create(e, s, error);
    if (!m->chosen)
        return false;
    const size_t layer_size = m->chosen->n_pixels * sizeof *m->layer;
    m->shared_layer = e->ops->alloc_shared(e->dev, layer_size);
    if (s->config.average_s > 0) {
        m->sent_survey = e->ops->alloc_shared(
            e->dev, sizeof(float) * survey_count_values(focus_shape(&s->points)));
        m->sent_spectra = e->ops->alloc_shared(e->dev, sizeof(float) * count_spectra(s));
    }
    m->layer = e->facts.has_uncached_sharing ? allocate(layer_size, error) : m->shared_layer;
    if (!engine_wait(e, error) || !m->layer)
        return false;
    if (!s->method->is_linear && !make_plain(m, e, s, error))
        return false;
    if (setup_subtracts(s)) {
        m->sub = subtraction_create(e, s, error);
        if (!m->sub)
            return false;
    }
    return s->config.weighting == BC_WEIGHTING_NONE || make_weights(m, e, s, error);
}

mapper *mapper_create(const engine *e, const setup *s, bc_error *error)
{
    mapper *m = allocate(sizeof *m, error);
    if (m && prepare(m, e, s, error))
        return m;
    mapper_destroy(m);
    return NULL;
}

void mapper_destroy(mapper *m)
{
    if (m && m->chosen) {
        const backend *ops = m->chosen->e->ops;
        for (int kind = 0; kind < N_PENDING_KINDS; kind++)
            for (int n_blocks = 0; n_blocks <= BACKEND_MAX_BLOCKS; n_blocks++) {
                ops->free_graph(m->frames[kind][n_blocks][false]);
                ops->free_graph(m->frames[kind][n_blocks][true]);
            }
        if (m->layer != m->shared_layer)
            free(m->layer);
        ops->free_shared(m->chosen->e->dev, m->shared_layer);
        ops->free_shared(m->chosen->e->dev, m->sent_survey);
        ops->free_shared(m->chosen->e->dev, m->sent_spectra);
        subtraction_destroy(m->sub);
        if (m->plain != m->chosen)
            solver_destroy(m->plain);
        solver_destroy(m->chosen);
        free(m->plain_setup);
    }
    free(m);
}

static const buffer *find_subtracted(const mapper *m, const buffer *matrices)
{
    return m->sub ? subtraction_difference(m->sub) : matrices;
}

static const buffer *find_weighed(const mapper *m, const buffer *matrices)
{
    return m->weighed ? m->weighed : find_subtracted(m, matrices);
}

const buffer *mapper_find_mapped(const mapper *m, const buffer *matrices)
{
    const buffer *positive = m->sub ? subtraction_positive(m->sub) : NULL;
    return positive ? positive : find_weighed(m, matrices);
}

/* All that comes before the method's own work. */
static void queue_start(void *context)
{
    const frame *f = context;
    const mapper *m = f->m;
    const solver *v = m->chosen;
    pending_blocks pending = f->pending;
    if (f->a)
        analysis_queue(f->a, &pending);
    if (pending.kind == PENDING_NONE)
        return;
    if (m->sub)
        subtraction_queue(m->sub, pending.matrices, m->earlier);
    if (m->weighed)
        v->ops->weigh(v->e->dev, (matrix_stack){v->s->band.count, v->s->mics.count}, m->weights,
                      v->s->config.weighting == BC_WEIGHTING_PHAT,
                      find_subtracted(m, pending.matrices), m->weighed);
    pending.matrices = find_weighed(m, pending.matrices);
    if (m->plain != v)
        solver_queue(m->plain, pending);
    if (m->sub && subtraction_positive(m->sub))
        subtraction_queue_positive(m->sub, pending.matrices);
}

static void queue_rest(void *context)
{
    const frame *f = context;
    const solver *v = f->m->chosen;
    pending_blocks pending = f->pending;
    pending.matrices = mapper_find_mapped(f->m, pending.matrices);
    if (pending.kind != PENDING_NONE)
        solver_queue(v, pending);
    if (f->a && f->m->sent_survey) {
        v->e->ops->publish(v->e->dev, f->m->sent_survey, v->survey,
                           survey_count_values(focus_shape(&v->s->points)));
        v->e->ops->publish(v->e->dev, f->m->sent_spectra, analysis_power(f->a),
                           count_spectra(v->s));
    }
    if (f->scale)
        v->e->ops->colour(v->e->dev, v->referred ? v->referred : v->shown, v->tops, v->n_pixels,
                          f->m->shared_layer);
}

static void queue_frame(void *context)
{
    queue_start(context);
    queue_rest(context);
}

/* A method that the host solves cuts the frame in two, which is then no graph. */
static bool run_in_parts(frame *f, const frame_values *values, bc_error *error)
{
    solver *v = f->m->chosen;
    v->e->ops->run(v->e->dev, values, NULL, queue_start, f);
    if (!v->s->method->solve(v, mapper_find_mapped(f->m, f->pending.matrices), error))
        return false;
    v->e->ops->run(v->e->dev, values, NULL, queue_rest, f);
    return true;
}

static bool run_frame(frame *f, frame_values *values, graph **slot, bc_error *error)
{
    const mapper *m = f->m;
    const engine *e = m->chosen->e;
    if (f->scale) {
        _Static_assert(sizeof values->palette == sizeof f->scale->palette, "one palette");
        values->range_db = f->scale->range_db;
        values->top_power = f->scale->top_power;
        values->floor_power = f->scale->floor_power;
        memcpy(values->palette, f->scale->palette, sizeof values->palette);
    }
    if (!m->chosen->s->method->solve || f->pending.kind == PENDING_NONE)
        e->ops->run(e->dev, values, slot, queue_frame, f);
    else if (!run_in_parts(f, values, error))
        return false;
    if (!engine_wait(e, error))
        return false;
    if (f->scale && m->layer != m->shared_layer)
        memcpy(m->layer, m->shared_layer, m->chosen->n_pixels * sizeof *m->layer);
    return true;
}

bool mapper_run(mapper *m, analysis *a, const bc_scale *scale, bc_error *error)
{
    const setup *s = m->chosen->s;
    frame_values values = {0};
    frame f = {m, a, analysis_take(a, m->chosen->grid->most_vector_blocks, &values), scale};
    /* A window that is paused, or is faster than the blocks, asks for the same map again. */
    if (m->has_map && !f.pending.has_changed && s->config.average_s > 0)
        f.pending.kind = PENDING_NONE;
    m->has_map = true;
    m->has_sent = m->sent_survey != NULL;
    /* Given frequencies go one at a time, which would make a long graph that runs only once. */
    graph **slot = &m->frames[f.pending.kind][f.pending.n_blocks][scale != NULL];
    return run_frame(&f, &values, s->band.is_given ? NULL : slot, error);
}

bool mapper_run_matrices(mapper *m, const buffer *matrices, const bc_scale *scale, bc_error *error)
{
    frame f = {m, NULL, {PENDING_MATRICES, .matrices = matrices}, scale};
    return run_frame(&f, &(frame_values){0}, NULL, error);
}

void mapper_describe(const mapper *m, bc_info *info)
{
    const surface *grid = m->chosen->grid;
    info->sampling =
        grid->n_cols * grid->n_rows < m->chosen->n_pixels ? BC_SAMPLING_LATTICE : BC_SAMPLING_EXACT;
    info->precision = grid->precision;
    info->kernel = grid->lookup ? BC_KERNEL_LOOKUP : BC_KERNEL_MATRIX;
    info->n_cols = grid->n_cols;
    info->n_rows = grid->n_rows;
}
