#include "src/imager/analysis.h"

#include "src/imager/window.h"

#include <stdlib.h>
#include <string.h>

/* Five time constants hold 99.3 % of a running average. */
static const double history_constants = 5, max_history_samples = 1 << 25;
static const double batch_samples = 1 << 22;
/* The square of a larger sample could overflow a float once it is summed and steered. */
static const float max_sample = 1e12F;

struct analysis {
    const engine *e;
    stft_spec spec; /* without its arrays */
    stft_plan *plan;
    recording *full_batch;
    float *ring;
    buffer *spectra, *power, *matrices;
    bool in_use[BC_MAX_MICS]; /* by channel */
    double rate_hz;
    int history_frames;
    int64_t frames_before; /* heard by earlier analyses, and not by this one */

    int64_t n_frames;       /* pushed */
    int64_t first_waiting;  /* the frame at which the first block not yet transformed starts */
    int64_t last_bad_frame; /* no block may hold it */
    int n_waiting;
    bool usable[BACKEND_MAX_BLOCKS];

    double decay;          /* of a block's weight, for each later block */
    double weight;         /* of the average, where a new block has 1 */
    double weight_squares; /* the sum of the squares of the normalised weights */
    double blocks_per_look;
    analysis_tally tally;

    /* Where the average is of steered values, `matrices` holds only what no frame has seen. */
    bool averages_steered, has_unseen;
    double sum_keep;
};

static void choose_sizes(analysis *a, const setup *s)
{
    const bc_config *c = &s->config;
    int max_blocks = BACKEND_MAX_BLOCKS;
    while (max_blocks > 1 && (double)max_blocks * c->block * c->n_channels > batch_samples)
        max_blocks /= 2;
    const double history =
        fmin(history_constants * c->average_s * c->rate_hz, max_history_samples / c->n_channels);
    a->history_frames = c->average_s > 0 ? (int)history + 2 * c->block : 0;
    /* One batch may be on the device while the next fills. */
    const int two_batches = (2 * max_blocks - 1) * s->hop + c->block;
    a->spec = (stft_spec){
        .n_channels = c->n_channels,
        .ring_frames = two_batches > a->history_frames ? two_batches : a->history_frames,
        .n_mics = s->n_mics,
        .block = c->block,
        .hop = s->hop,
        .max_blocks = max_blocks,
        .first_bin = s->first_bin,
        .n_bins = s->n_bins,
    };
}

static bool make_plan(analysis *a, const setup *s, bc_error *error)
{
    double *window = malloc(a->spec.block * sizeof *window);
    if (!window)
        return FAIL_MEMORY(error);
    window_fill(s->config.window, a->spec.block, window);
    a->blocks_per_look = window_blocks_per_look(window, a->spec.block, s->hop);
    a->tally.bins_per_look = window_bins_per_look(window, a->spec.block);
    stft_spec spec = a->spec;
    spec.channels = s->channels, spec.gains = s->gains, spec.window = window;
    a->plan = a->e->ops->stft_create(a->e->dev, &spec);
    free(window);
    return true;
}

static size_t power_size(const analysis *a)
{
    return (size_t)a->spec.n_mics * (a->spec.block / 2 + 1);
}

analysis *analysis_create(const engine *e, const setup *s, bc_error *error)
{
    analysis *a = calloc(1, sizeof *a);
    if (!a) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    const bc_config *c = &s->config;
    a->e = e;
    a->rate_hz = c->rate_hz;
    a->last_bad_frame = -1;
    a->decay = c->average_s > 0 ? exp(-s->hop / (c->rate_hz * c->average_s)) : 1;
    a->averages_steered = setup_averages_steered(s);
    a->sum_keep = 1;
    for (int m = 0; m < s->n_mics; m++)
        a->in_use[s->channels[m]] = true;
    choose_sizes(a, s);
    const size_t per_row = (size_t)2 * s->n_bins * s->n_mics;
    a->ring = e->ops->alloc_shared(e->dev, sizeof(float) * a->spec.ring_frames * c->n_channels);
    a->spectra = e->ops->alloc(e->dev, per_row * a->spec.max_blocks);
    a->matrices = e->ops->alloc(e->dev, per_row * s->n_mics);
    a->power = e->ops->alloc(e->dev, power_size(a));
    if (make_plan(a, s, error) && engine_wait(e, error))
        return a;
    analysis_destroy(a);
    return NULL;
}

void analysis_destroy(analysis *a)
{
    if (!a)
        return;
    const backend *ops = a->e->ops;
    ops->wait(a->e->dev);
    ops->forget(a->full_batch);
    ops->stft_destroy(a->plan);
    ops->free_shared(a->ring);
    ops->free(a->spectra);
    ops->free(a->matrices);
    ops->free(a->power);
    free(a);
}

/* Takes the waiting blocks into the average's accounts. */
static void weigh_blocks(analysis *a, frame_values *values)
{
    double weights[BACKEND_MAX_BLOCKS], faded = 1, added = 0;
    for (int b = a->n_waiting - 1; b >= 0; b--) {
        weights[b] = a->usable[b] ? faded : 0;
        added += weights[b];
        faded *= a->usable[b] ? a->decay : 1;
        a->tally.n_blocks += a->usable[b];
    }
    const double total = faded * a->weight + added;
    const double keep = added > 0 ? faded * a->weight / total : 1;
    a->weight = total;
    a->weight_squares *= keep * keep;
    for (int b = 0; b < a->n_waiting; b++) {
        const double share = added > 0 ? weights[b] / total : 0;
        values->block_gain[b] = sqrt(share);
        a->weight_squares += share * share;
    }
    values->first_frame = (int32_t)(a->first_waiting % a->spec.ring_frames);
    values->power_keep = keep;
    values->matrix_keep = a->averages_steered && !a->has_unseen ? 0 : keep;
    a->sum_keep *= keep;
    a->first_waiting += (int64_t)a->n_waiting * a->spec.hop;
    a->n_waiting = 0;
}

void analysis_queue(analysis *a, const news *taken)
{
    if (taken->n_blocks == 0)
        return;
    a->e->ops->stft(a->plan, a->ring, taken->n_blocks, a->spectra, a->power);
    if (taken->kind == NEWS_MATRICES)
        a->e->ops->accumulate(a->e->dev, a->spectra, a->spec.n_bins, taken->n_blocks,
                              a->spec.n_mics, a->matrices);
}

news analysis_take(analysis *a, frame_values *values)
{
    news taken = {NEWS_MATRICES, a->n_waiting, a->spectra, a->matrices};
    if (a->averages_steered && !a->has_unseen && 2 * a->n_waiting < a->spec.n_mics)
        taken.kind = a->n_waiting > 0 ? NEWS_VECTORS : NEWS_NONE;
    weigh_blocks(a, values);
    values->sum_keep = a->averages_steered ? a->sum_keep : 0;
    a->sum_keep = 1;
    a->has_unseen = false;
    return taken;
}

static void queue_full_batch(void *context)
{
    analysis *a = context;
    analysis_queue(a, &(news){.kind = NEWS_MATRICES, .n_blocks = a->spec.max_blocks});
}

static void run_full_batch(analysis *a)
{
    frame_values values = {0};
    weigh_blocks(a, &values);
    a->has_unseen = true;
    a->e->ops->run(a->e->dev, &values, &a->full_batch, queue_full_batch, a);
}

/* Returns whether every sample can be used. */
static bool copy_samples(float *restrict to, const float *restrict from, size_t count)
{
    int all_fine = -1;
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
        all_fine &= -(fabsf(from[i]) <= max_sample);
    }
    return all_fine;
}

static void note_bad_samples(analysis *a, const float *samples, int n_frames, bool are_news)
{
    for (int64_t frame = a->n_frames; frame < a->n_frames + n_frames; frame++)
        for (int channel = 0; channel < a->spec.n_channels; channel++, samples++) {
            if (fabsf(*samples) <= max_sample || !a->in_use[channel])
                continue;
            a->last_bad_frame = frame;
            if (are_news && a->tally.n_bad_samples++ == 0) {
                a->tally.first_bad_channel = channel;
                a->tally.first_bad_s = (double)(a->frames_before + frame) / a->rate_hz;
            }
        }
}

/* Goes from one block's end to the next, so that each block is judged as it becomes whole. A full
 * batch waits for one more frame of samples: an update may come first and take it. */
static void write_frames(analysis *a, const float *samples, size_t n_frames, bool are_news)
{
    const stft_spec *spec = &a->spec;
    while (n_frames > 0) {
        if (a->n_waiting == spec->max_blocks)
            run_full_batch(a);
        const int64_t block_start = a->first_waiting + (int64_t)a->n_waiting * spec->hop;
        const size_t at = a->n_frames % spec->ring_frames;
        size_t count = block_start + spec->block - a->n_frames;
        count = count < n_frames ? count : n_frames;
        count = count < spec->ring_frames - at ? count : spec->ring_frames - at;
        if (!copy_samples(a->ring + at * spec->n_channels, samples, count * spec->n_channels))
            note_bad_samples(a, samples, (int)count, are_news);
        samples += count * spec->n_channels;
        n_frames -= count;
        a->n_frames += (int64_t)count;
        if (a->n_frames == block_start + spec->block)
            a->usable[a->n_waiting++] = a->last_bad_frame < block_start;
    }
}

void analysis_push(analysis *a, const float *samples, size_t n_frames)
{
    write_frames(a, samples, n_frames, true);
}

/* A gap is a frame of NaN in the ring, so it is still there when the sound is heard again. */
void analysis_gap(analysis *a)
{
    float frame[BC_MAX_MICS];
    for (int channel = 0; channel < BC_MAX_MICS; channel++)
        frame[channel] = NAN;
    write_frames(a, frame, 1, false);
    a->frames_before--;
}

void analysis_rehear(analysis *a, const analysis *old)
{
    const int64_t ring_frames = old->spec.ring_frames;
    int64_t count = a->history_frames < ring_frames ? a->history_frames : ring_frames;
    count = count < old->n_frames ? count : old->n_frames;
    const int64_t at = (old->n_frames - count) % ring_frames;
    const int64_t before_wrap = count < ring_frames - at ? count : ring_frames - at;
    a->frames_before = old->frames_before + old->n_frames - count;
    write_frames(a, old->ring + at * old->spec.n_channels, before_wrap, false);
    write_frames(a, old->ring, count - before_wrap, false);
}

bool analysis_set_matrices(analysis *a, const float *matrices, int64_t n_blocks, bc_error *error)
{
    const size_t n_mics = a->spec.n_mics, n_bins = a->spec.n_bins;
    float *power = calloc(power_size(a), sizeof *power);
    if (!power)
        return FAIL_MEMORY(error);
    for (size_t m = 0; m < n_mics; m++)
        for (size_t k = 0; k < n_bins; k++)
            power[m * (a->spec.block / 2 + 1) + a->spec.first_bin + k] =
                matrices[2 * ((k * n_mics + m) * n_mics + m)];
    a->e->ops->upload(a->e->dev, a->power, power, power_size(a));
    a->e->ops->upload(a->e->dev, a->matrices, matrices, 2 * n_bins * n_mics * n_mics);
    free(power);
    a->first_waiting = a->n_frames;
    a->n_waiting = 0;
    a->tally.n_blocks = n_blocks;
    a->weight = (double)n_blocks;
    a->weight_squares = 1 / a->weight;
    return engine_wait(a->e, error);
}

const buffer *analysis_power(const analysis *a)
{
    return a->power;
}

analysis_tally analysis_count(const analysis *a)
{
    analysis_tally tally = a->tally;
    tally.n_looks = a->weight > 0 ? fmax(1, 1 / (a->weight_squares * a->blocks_per_look)) : 1;
    return tally;
}
