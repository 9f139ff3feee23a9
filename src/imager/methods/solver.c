#include "src/imager/methods/solver.h"

#include "kernels/survey.h"
#include "src/imager/focus/subgrid.h"
#include "src/imager/propagation/absorption.h"

#include <assert.h>

/* A mode is a channel's own if that holds this share of it, and several times its due. */
static const double dominant_share = 0.5, dominant_factor = 3;
/* Of the band's power, in the bins that have such a mode. */
static const double spoilt_share = 0.25;
static const double max_absorbed_db = 150;
enum { SAMPLED_BINS = 12, SAMPLED_MODES = 4 };

buffer *solver_alloc(solver *v, const float *values, size_t count)
{
    assert(v->n_buffers < SOLVER_MAX_BUFFERS);
    buffer *made = values ? engine_copy(v->e, values, count) : v->e->ops->alloc(v->e->dev, count);
    v->buffers[v->n_buffers++] = made;
    return made;
}

mode_set solver_make_modes(solver *v)
{
    mode_set modes = {{v->s->band.count, v->s->mics.count}};
    const size_t n_modes = (size_t)modes.shape.n_bins * modes.shape.n_mics;
    modes.values = solver_alloc(v, NULL, n_modes);
    modes.gains = solver_alloc(v, NULL, n_modes);
    modes.vectors = solver_alloc(v, NULL, setup_count_matrix_values(v->s));
    v->eigen = v->ops->eigen_create(v->e->dev, modes.shape);
    return modes;
}

setup *solver_copy_setup(solver *v, bc_error *error)
{
    v->own_setup = subgrid_copy(v->s, error);
    return v->own_setup;
}

bool solver_plan_pixels(solver *v, const setup *s, bool remove_diagonal, bc_error *error)
{
    v->pixel_plan = surface_plan_pixels(v->e, s, remove_diagonal, error);
    return v->pixel_plan != NULL;
}

void solver_find_ranges(const setup *s, float *ranges_m)
{
    static const mic_set none;
    for (int pixel = 0; pixel < focus_count(&s->points); pixel++) {
        double position_m[3];
        focus_position(&s->points, focus_pixel(&s->points, pixel), position_m);
        ranges_m[pixel] = (float)propagation_paths(&s->air, &none, position_m, NULL);
    }
}

static bool check_gains(const solver *v, const float *ranges_m, double absorption, bc_error *error)
{
    for (int pixel = 0; pixel < v->n_pixels; pixel++)
        if (fabs(absorption * (ranges_m[pixel] - v->reference.distance_m)) >
            max_absorbed_db / (10 * M_LOG10E))
            return FAIL(
                error, BC_ERROR_SETTING,
                "at %.0f Hz the air absorbs over %.0f dB between %.3g m and --reference-distance "
                "%g, so a level there means nothing; lower --band, or leave out --humidity",
                band_top_hz(&v->s->band), max_absorbed_db, ranges_m[pixel],
                v->reference.distance_m);
    return true;
}

static bool prepare_reference(solver *v, bc_error *error)
{
    const setup *s = v->s;
    float *ranges_m = allocate((v->n_pixels + s->band.count) * sizeof *ranges_m, error);
    if (!ranges_m)
        return false;
    float *absorptions = ranges_m + v->n_pixels;
    solver_find_ranges(s, ranges_m);
    for (int bin = 0; bin < s->band.count; bin++)
        absorptions[bin] = (float)absorption_find(&s->config, s->band.frequencies_hz[bin]);
    v->reference =
        (level_reference){solver_alloc(v, ranges_m, v->n_pixels),
                          setup_absorbs(s) ? solver_alloc(v, absorptions, s->band.count) : NULL,
                          s->config.reference_m, v->n_pixels};
    if (!v->finds.powers)
        v->referred = solver_alloc(v, NULL, v->n_pixels);
    const bool is_sane = check_gains(v, ranges_m, absorptions[s->band.count - 1], error);
    free(ranges_m);
    return is_sane;
}

static bool prepare(solver *v, bc_error *error)
{
    const method *chosen = v->s->method;
    v->shown = v->map = solver_alloc(v, NULL, v->n_pixels);
    v->tops = solver_alloc(v, NULL, BACKEND_N_TOPS);
    v->survey = solver_alloc(v, NULL, survey_count_values(focus_shape(&v->s->points)));
    v->state = allocate(chosen->state_size, error);
    if (!v->state || !chosen->prepare(v, error))
        return false;
    if (v->s->config.reference_m > 0 && !prepare_reference(v, error))
        return false;
    if (v->spot_radius > 0)
        v->shown = solver_alloc(v, NULL, v->n_pixels);
    return engine_wait(v->e, error);
}

solver *solver_create(const engine *e, const setup *s, bc_error *error)
{
    solver *v = allocate(sizeof *v, error);
    if (!v)
        return NULL;
    *v = (solver){e, e->ops->methods, s, focus_count(&s->points)};
    if (prepare(v, error))
        return v;
    solver_destroy(v);
    return NULL;
}

void solver_destroy(solver *v)
{
    if (!v)
        return;
    if (v->state && v->s->method->end)
        v->s->method->end(v);
    for (int i = 0; i < v->n_buffers; i++)
        v->e->ops->free(v->e->dev, v->buffers[i]);
    v->ops->eigen_destroy(v->eigen);
    v->e->ops->steer_destroy(v->pixel_plan);
    surface_destroy(v->grid);
    free(v->own_setup);
    free(v->state);
    free(v);
}

static void draw_finds(const solver *v)
{
    const int width = v->s->points.width, height = v->n_pixels / width;
    if (v->reference.distance_m > 0)
        v->ops->refer_finds(v->e->dev, v->reference, v->finds);
    v->ops->scatter(v->e->dev, v->finds, (spot_shape){width, height, 0}, v->map);
    if (v->shown != v->map)
        v->ops->scatter(v->e->dev, v->finds, (spot_shape){width, height, v->spot_radius}, v->shown);
    v->e->ops->finish(v->e->dev, v->shown, 1, v->n_pixels, false, v->shown, v->tops);
}

static void finish_referred(const solver *v)
{
    const engine *e = v->e;
    if (!v->reference.absorptions) {
        e->ops->finish(e->dev, v->map, 1, v->n_pixels, false, v->referred, v->tops);
        v->ops->refer_layers(e->dev, v->reference, 1, (bin_run){0, 1}, v->referred);
    }
    e->ops->finish(e->dev, v->referred, 1, v->n_pixels, false, v->referred, v->tops);
}

void solver_queue(const solver *v, pending_blocks pending)
{
    if (v->s->method->queue)
        v->s->method->queue(v, &pending);
    if (v->finds.powers)
        draw_finds(v);
    if (v->referred)
        finish_referred(v);
    v->e->ops->survey(v->e->dev, v->shown, focus_shape(&v->s->points), v->survey);
}

int solver_fetch_layer(region_bin *job, void (*queue)(void *job), float *to)
{
    const solver *v = job->part;
    v->e->ops->run(v->e->dev, &(frame_values){0}, NULL, queue, job);
    v->e->ops->download(v->e->dev, to, job->layer, v->n_pixels);
    int top = 0;
    for (int pixel = 1; pixel < v->n_pixels; pixel++)
        if (job->is_inside[pixel] && (!job->is_inside[top] || to[pixel] > to[top]))
            top = pixel;
    return top;
}

double solver_find_gain(const region_bin *job, int pixel)
{
    return job->reference_m > 0
               ? exp(reference_log_gain(job->ranges_m[pixel], job->reference_m, job->absorption))
               : 1;
}

bool solver_check_diagonal(const map_evidence *last, notice_list *out)
{
    if (!last->has_diagonal)
        notices_raise(out, NOTICE_NO_DIAGONAL,
                      "the matrices' diagonal is 0, and this method needs it: the map means "
                      "nothing; use --method das, clean-sc or damas");
    return last->has_diagonal;
}

/* The microphone that holds most of a mode, or -1. */
static int find_dominant(const solver *v, mode_set modes, int bin, int mode)
{
    const size_t n_mics = modes.shape.n_mics;
    float vector[BC_MAX_MICS][2];
    v->e->ops->download(v->e->dev, (float *)vector,
                        engine_offset(v->e, modes.vectors, 2 * (bin * n_mics + mode) * n_mics),
                        2 * n_mics);
    const double least = fmax(dominant_share, dominant_factor / (double)n_mics);
    for (size_t m = 0; m < n_mics; m++)
        if (vector[m][0] * vector[m][0] + vector[m][1] * vector[m][1] > least)
            return (int)m;
    return -1;
}

/* The loudest bin of each stretch of the band stands for it. */
bool solver_check_modes(const solver *v, mode_set modes, const map_evidence *last, notice_list *out)
{
    const int n_mics = modes.shape.n_mics, n_bins = modes.shape.n_bins;
    const int stretch = 1 + (n_bins - 1) / SAMPLED_BINS;
    double spoilt[BC_MAX_MICS] = {0}, total = 0;
    int worst = 0;
    for (int first = 0; first < n_bins; first += stretch) {
        int bin = first;
        for (int k = first; k < first + stretch && k < n_bins; k++)
            bin = last->bin_powers[k] > last->bin_powers[bin] ? k : bin;
        total += last->bin_powers[bin];
        for (int i = 1; i <= v->s->config.n_sources && i <= SAMPLED_MODES; i++) {
            const int mic = find_dominant(v, modes, bin, n_mics - i);
            if (mic < 0)
                continue;
            spoilt[mic] += last->bin_powers[bin];
            worst = spoilt[mic] > spoilt[worst] ? mic : worst;
        }
    }
    if (!(spoilt[worst] > spoilt_share * total))
        return true;
    const int channel = v->s->mics.channels[worst];
    notice found;
    notice_set(&found, NOTICE_DOMINANT_CHANNEL,
               "channel %d dominates an eigenvector that %s takes for a source, so peaks may lie "
               "where there is nothing; add %d to --exclude, or use --method das or clean-sc",
               channel + 1, v->s->method->facts.title, channel + 1);
    notice_set_channel(&found, channel);
    notices_add(out, &found);
    return false;
}
