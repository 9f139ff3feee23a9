/* Covariance matrix fitting. The gradient of the fit is delay and sum of its residual. So in each
 * round the back end steers the residuals of a few bins at every point, and each bin's fit (fit.h)
 * is offered the best point of each part of the map. It is done when none of them improves it. */
#include "src/imager/focus/subgrid.h"
#include "src/imager/methods/finds.h"
#include "src/imager/methods/fit.h"

#include <string.h>

enum { MAX_POINTS = 1 << 14, BINS_AT_ONCE = 16, MAX_ROUNDS = 1000 };
/* Sources all over a map add up to little but a diagonal. Where that is left out, they cost the fit
 * nothing, and it uses them to match the noise. It shows as 1 dB too much, in this share of the
 * bins. */
static const double overfit_excess = 1.26, overfit_share = 0.1;

typedef struct {
    buffer *residuals;
    bin_run bins;                   /* that are being fitted */
    const buffer *gradients;        /* of the last round, on the device */
    int n_unfinished, n_overfitted; /* bins of the last map */
    double most_excess;
    fit *fits[BINS_AT_ONCE];
    fit_outcome outcomes[BINS_AT_ONCE];
    float *matrices, *layers; /* of those bins */
    float *pixels, *powers;   /* the solver's finds */
} cmf_state;

static size_t count_matrix_values(const solver *v)
{
    return (size_t)2 * v->s->mics.count * v->s->mics.count;
}

static int count_points(const solver *v)
{
    return focus_count(&v->own_setup->points);
}

static bool prepare(solver *v, bc_error *error)
{
    cmf_state *self = v->state;
    setup *coarse = finds_choose_grid(v, MAX_POINTS, error);
    if (!coarse)
        return false;
    /* Its weights are the fit's own vectors, but for a constant. */
    coarse->air.form = FORM_LOCATION;
    const int n_mics = v->s->mics.count;
    const int max_sources = (int)fmin(FIT_MAX_SOURCES, fmin(count_points(v), n_mics * n_mics + 1));
    if (!finds_prepare(v, coarse, max_sources, NULL, error))
        return false;
    const size_t n_fits = (size_t)fmin(BINS_AT_ONCE, v->grid->n_layers),
                 n_finds = (size_t)max_sources * v->finds.n_bins;
    self->residuals = solver_alloc(v, NULL, setup_count_matrix_values(v->s));
    self->matrices =
        calloc(n_fits * (count_matrix_values(v) + count_points(v)) + 2 * n_finds, sizeof(float));
    if (!self->matrices)
        return FAIL_MEMORY(error);
    self->layers = self->matrices + n_fits * count_matrix_values(v);
    self->pixels = self->layers + n_fits * count_points(v);
    self->powers = self->pixels + n_finds;
    for (size_t i = 0; i < n_fits; i++) {
        self->fits[i] = fit_create(n_mics, max_sources, v->s->config.remove_diagonal);
        if (!self->fits[i])
            return FAIL_MEMORY(error);
    }
    return true;
}

static void end(solver *v)
{
    cmf_state *self = v->state;
    for (int i = 0; i < BINS_AT_ONCE; i++)
        fit_destroy(self->fits[i]);
    free(self->matrices);
}

static void offer_point(const solver *v, int layer, int point)
{
    const cmf_state *self = v->state;
    const setup *s = v->own_setup;
    double transfer[2 * BC_MAX_MICS];
    setup_transfer(s, focus_pixel(&s->points, point),
                   s->band.frequencies_hz[self->bins.first + layer], transfer);
    fit_offer(self->fits[layer], point, transfer);
}

static void improve_bin(void *context, int layer, int thread)
{
    (void)thread;
    const solver *v = context;
    cmf_state *self = v->state;
    if (self->outcomes[layer] != FIT_IMPROVED)
        return;
    const int64_t n_points = count_points(v);
    float *gradient = self->layers + layer * n_points;
    /* A source's own gradient is only rounding. */
    for (int i = 0, point; i < fit_count_sources(self->fits[layer]); i++) {
        fit_read_source(self->fits[layer], i, &point);
        gradient[point] = 0;
    }
    for (int part = 0; part < FIT_MAX_OFFERS; part++) {
        float most = 0;
        int best = -1;
        for (int64_t point = part * n_points / FIT_MAX_OFFERS;
             point < (part + 1) * n_points / FIT_MAX_OFFERS; point++)
            if (gradient[point] > most) {
                most = gradient[point];
                best = (int)point;
            }
        if (best >= 0)
            offer_point(v, layer, best);
    }
    self->outcomes[layer] = fit_improve(self->fits[layer]);
    fit_find_residual(self->fits[layer], self->matrices + layer * count_matrix_values(v));
}

static void queue_gradients(void *context)
{
    const solver *v = context;
    cmf_state *self = v->state;
    self->gradients = surface_steer(v->grid, self->residuals, self->bins);
}

static bool run_round(solver *v, bc_error *error)
{
    cmf_state *self = v->state;
    const engine *e = v->e;
    const size_t size = count_matrix_values(v);
    e->ops->upload(e->dev, (buffer *)engine_offset(e, self->residuals, self->bins.first * size),
                   self->matrices, self->bins.count * size);
    e->ops->run(e->dev, &(frame_values){0}, NULL, queue_gradients, v);
    e->ops->download(e->dev, self->layers, self->gradients,
                     (size_t)self->bins.count * count_points(v));
    if (!engine_wait(e, error))
        return false;
    threads_run(e->threads, self->bins.count, improve_bin, v);
    return true;
}

static int count_outcomes(const cmf_state *self, fit_outcome wanted)
{
    int count = 0;
    for (int layer = 0; layer < self->bins.count; layer++)
        count += self->outcomes[layer] == wanted;
    return count;
}

static void list_finds(const solver *v, int layer)
{
    const cmf_state *self = v->state;
    for (int row = 0, point; row < fit_count_sources(self->fits[layer]); row++) {
        const size_t at = (size_t)row * v->finds.n_bins + self->bins.first + layer;
        self->powers[at] = (float)fit_read_source(self->fits[layer], row, &point);
        self->pixels[at] = (float)finds_nearest_pixel(v, point);
    }
}

static bool fit_bins(solver *v, const buffer *matrices, bc_error *error)
{
    cmf_state *self = v->state;
    const size_t size = count_matrix_values(v);
    v->e->ops->download(v->e->dev, self->matrices,
                        engine_offset(v->e, matrices, self->bins.first * size),
                        self->bins.count * size);
    for (int layer = 0; layer < self->bins.count; layer++) {
        fit_start(self->fits[layer], self->matrices + layer * size);
        self->outcomes[layer] = FIT_IMPROVED;
    }
    for (int round = 0; round < MAX_ROUNDS && count_outcomes(self, FIT_IMPROVED) > 0; round++)
        if (!run_round(v, error))
            return false;
    for (int layer = 0; layer < self->bins.count; layer++) {
        const double excess = fit_find_excess(self->fits[layer]);
        list_finds(v, layer);
        self->n_overfitted += excess > overfit_excess;
        self->most_excess = fmax(self->most_excess, excess);
    }
    self->n_unfinished += self->bins.count - count_outcomes(self, FIT_DONE);
    return true;
}

static bool solve(solver *v, const buffer *matrices, bc_error *error)
{
    cmf_state *self = v->state;
    const size_t n_finds = (size_t)v->finds.n_rows * v->finds.n_bins;
    memset(self->powers, 0, n_finds * sizeof *self->powers);
    self->n_unfinished = self->n_overfitted = 0;
    self->most_excess = 0;
    for (int first = 0; first < v->s->band.count; first += self->bins.count) {
        self->bins = surface_run(v->grid, first);
        self->bins.count = (int)fmin(self->bins.count, BINS_AT_ONCE);
        if (!fit_bins(v, matrices, error))
            return false;
    }
    v->e->ops->upload(v->e->dev, v->finds.pixels, self->pixels, n_finds);
    v->e->ops->upload(v->e->dev, v->finds.powers, self->powers, n_finds);
    return true;
}

static void advise(const solver *v, const map_evidence *last, notice_list *out)
{
    const cmf_state *self = v->state;
    if (!v->s->config.remove_diagonal && !solver_check_diagonal(last, out))
        return;
    if (v->s->config.remove_diagonal && self->n_overfitted >= overfit_share * v->s->band.count) {
        notice found;
        notice_set(
            &found, NOTICE_OVERFIT,
            "CMF's sources add up to more than the microphones heard, by up to %.1f dB in %d of %d "
            "bins: it has spread noise over the map, and regions read high; --diagonal keep "
            "prevents that, and so does --method clean-sc",
            10 * log10(self->most_excess), self->n_overfitted, v->s->band.count);
        notice_set_remedy(&found, "--diagonal keep");
        notices_add(out, &found);
    }
    if (self->n_unfinished > 0)
        notices_raise(
            out, NOTICE_UNFINISHED_FIT,
            "CMF stopped early in %d of %d bins, at its limit of %d sources or %d rounds, so "
            "their levels are rough; narrow the view, or lower --size",
            self->n_unfinished, v->s->band.count, v->finds.n_rows, MAX_ROUNDS);
    finds_check_grid(v, out);
}

const method method_cmf = {
    .facts = {sizeof(bc_method_facts), "cmf", "CMF", .finds_points = true},
    .extra_values = 4.0 * BINS_AT_ONCE * FIT_MAX_SOURCES * FIT_MAX_SOURCES,
    .extra_values_per_bin = 4.0 * FIT_MAX_SOURCES,
    .state_size = sizeof(cmf_state),
    .prepare = prepare,
    .end = end,
    .solve = solve,
    .check_region = finds_check_region,
    .advise = advise,
};
