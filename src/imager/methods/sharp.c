#include "src/imager/methods/sharp.h"

/* Float32 and the lattice leave a form within about 1e-6 of its norm. Its inverse is then good to
 * 2 % down to this share of the norm, and lower values are computed again. */
static const double mended_share = 1e-4;
static const double max_shortfall_db = 6;

/* |w|^2 is the form of the identity, and the same in every bin. */
static void queue_norms(void *context)
{
    const solver *v = context;
    const sharp_state *self = v->state;
    const buffer *norms = surface_steer(v->grid, self->matrices, setup_run(v->s, 0, 1));
    v->e->ops->finish(v->e->dev, norms, 1, v->n_pixels, false, self->norms, v->tops);
}

static bool find_norms(solver *v, bc_error *error)
{
    const sharp_state *self = v->state;
    const size_t n_mics = v->s->mics.count;
    float *identity = allocate(2 * n_mics * n_mics * sizeof *identity, error);
    if (!identity)
        return false;
    for (size_t m = 0; m < n_mics; m++)
        identity[2 * m * (n_mics + 1)] = 1;
    v->e->ops->upload(v->e->dev, self->matrices, identity, 2 * n_mics * n_mics);
    free(identity);
    v->e->ops->run(v->e->dev, &(frame_values){0}, NULL, queue_norms, v);
    return true;
}

bool sharp_prepare(solver *v, sharp_recipe recipe, bc_error *error)
{
    sharp_state *self = v->state;
    self->recipe = recipe;
    self->modes = solver_make_modes(v);
    self->matrices = solver_alloc(v, NULL, setup_count_matrix_values(v->s));
    self->scales = solver_alloc(v, NULL, v->s->band.count);
    self->norms = solver_alloc(v, NULL, v->n_pixels);
    v->grid = surface_create(v->e, v->s, v->s->band.count, error);
    if (!v->grid || !find_norms(v, error))
        return false;
    return recipe.curve != CURVE_INVERSE || solver_plan_pixels(v, v->s, false, error);
}

static void queue_matrices(const solver *v, const buffer *matrices)
{
    const sharp_state *self = v->state;
    if (self->recipe.filter.exponent == -1 && !v->s->band.is_given &&
        v->s->config.weighting != BC_WEIGHTING_PHAT) {
        v->ops->invert(v->eigen, matrices, self->modes, self->recipe.filter, self->matrices,
                       self->scales);
        return;
    }
    v->ops->decompose(v->eigen, matrices, self->modes);
    v->ops->compose(v->e->dev, self->modes, self->recipe.filter, self->matrices, self->scales, 0);
}

static void queue_bins(const solver *v, bin_run bins, bool add)
{
    const sharp_state *self = v->state;
    buffer *layers = surface_steer(v->grid, self->matrices, bins);
    if (self->recipe.curve == CURVE_INVERSE)
        v->ops->mend(v->pixel_plan, self->modes, bins, self->norms, mended_share, layers);
    if (self->recipe.scales_to_least)
        v->ops->least(v->e->dev, layers, v->n_pixels, bins, self->scales);
    const layer_curve curve = {self->recipe.curve, v->s->config.gamma, self->norms, self->scales,
                               v->n_pixels};
    v->ops->add_layers(v->e->dev, curve, bins, layers, add, v->map);
    if (!v->reference.absorptions)
        return;
    v->ops->refer_layers(v->e->dev, v->reference,
                         curve.kind == CURVE_INVERSE ? -1 : 1 / curve.exponent, bins, layers);
    v->ops->add_layers(v->e->dev, curve, bins, layers, add, v->referred);
}

void sharp_queue(const solver *v, const pending_blocks *pending)
{
    queue_matrices(v, pending->matrices);
    for (int first = 0; first < v->s->band.count; first += surface_run(v->grid, first).count)
        queue_bins(v, surface_run(v->grid, first), first > 0);
    v->e->ops->finish(v->e->dev, v->map, 1, v->n_pixels, false, v->map, v->tops);
}

static void queue_region_bin(void *context)
{
    region_bin *job = context;
    job->layer = job->part->map;
    if (job->bin.first == 0)
        queue_matrices(job->part, job->matrices);
    queue_bins(job->part, job->bin, false);
}

/* A region reads its loudest pixel. */
double sharp_measure_bin(region_bin *job)
{
    const int loudest = solver_fetch_layer(job, queue_region_bin, job->values);
    return job->values[loudest] * solver_find_gain(job, loudest);
}

void sharp_check_shortfall(const map_evidence *last, const char *cure, notice_list *out)
{
    if (last->shortfall_db > max_shortfall_db)
        notices_raise(
            out, NOTICE_SOURCE_CANCELLED,
            "this method's peak is %.0f dB below that of delay and sum, so do not trust its "
            "levels: echoes, a coarse --size, or errors in the gains, the positions or the "
            "distance cancel the source; %s",
            last->shortfall_db, cure);
}
