#include "src/imager/analysis/analysis.h"

#include "src/common/sample.h"
#include "src/common/wide.h"
#include "src/imager/analysis/window.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Five time constants hold 99.3 % of a running average. */
static const double history_constants = 5, max_history_samples = 1 << 25;
static const double batch_samples = 1 << 22, countless_blocks = 1e12;
enum { COPY_SAMPLES = 1 << 13, SHARED_COPY_SAMPLES = 1 << 17, MAX_COPIERS = 4 };

struct analysis {
    const engine *e;
    stft_spec spec; /* without its arrays */
    stft_plan *plan;
    graph *full_batch;
    float *ring;
    int *n_ring_users; /* a new analysis may take over the ring of the old, which then soon ends */
    buffer *spectra, *power, *matrices;
    bool in_use[BC_MAX_MICS]; /* by channel */
    double rate_hz;
    int n_all_bins, history_frames;
    int64_t n_reheard;     /* the end of what it has taken from another's ring */
    int64_t frames_before; /* heard by earlier analyses, and not by this one */

    int64_t n_frames;       /* pushed */
    int64_t first_waiting;  /* the frame at which the first block not yet transformed starts */
    int64_t last_bad_frame; /* no block may hold it */
    int n_waiting;
    bool usable[BACKEND_MAX_BLOCKS];
    double fades[BACKEND_MAX_BLOCKS]; /* of all that came before each block */
    double lost_hops;                 /* since the last whole block */

    double decay;          /* of a block's weight, for each later block */
    double weight;         /* of the average, where a new block has 1 */
    double weight_squares; /* the sum of the squares of the normalised weights */
    analysis_tally tally;

    /* Where the average is of steered values, `matrices` holds only what no frame has seen. */
    bool averages_steered, has_unseen;
    double sum_keep;
};

static void choose_sizes(analysis *a, const setup *s)
{
    const bc_config *c = &s->config;
    a->n_all_bins = s->band.n_all;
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
        .n_mics = s->mics.count,
        .block = c->block,
        .hop = s->hop,
        .max_blocks = max_blocks,
        .first_bin = s->band.first,
        .n_bins = s->band.count,
    };
}

/* Given frequencies need none of this. */
static bool prepare_transform(analysis *a, const setup *s, bc_error *error)
{
    const engine *e = a->e;
    if (!a->ring) {
        a->n_ring_users = allocate(sizeof *a->n_ring_users, error);
        if (!a->n_ring_users)
            return false;
        *a->n_ring_users = 1;
        a->ring =
            e->ops->alloc_shared(e->dev, sizeof(float) * a->spec.ring_frames * a->spec.n_channels);
    }
    a->spectra =
        e->ops->alloc(e->dev, (size_t)2 * s->band.count * s->mics.count * a->spec.max_blocks);
    double *window = allocate(a->spec.block * sizeof *window, error);
    if (!window)
        return false;
    window_fill(s->config.window, a->spec.block, window);
    a->tally.blocks_per_look = window_blocks_per_look(window, a->spec.block, s->hop);
    a->tally.bins_per_look = window_bins_per_look(window, a->spec.block);
    stft_spec spec = a->spec;
    spec.channels = s->mics.channels;
    spec.gains = s->mics.gains;
    spec.window = window;
    /* It takes a GPU one more kernel, so it is done only for a band that an offset reaches. */
    double offset_bins[WINDOW_MAX_OFFSET_BINS][2];
    const int n_offset_bins = window_count_offset_bins(spec.block);
    spec.n_offset_bins = spec.first_bin <= n_offset_bins ? n_offset_bins : 0;
    window_transform(window, spec.block, spec.n_offset_bins, offset_bins);
    spec.offset_bins = (const double *)offset_bins;
    a->plan = a->e->ops->stft_create(a->e->dev, &spec);
    free(window);
    return true;
}

static size_t power_size(const analysis *a)
{
    return (size_t)a->spec.n_mics * a->n_all_bins;
}

/* The frames of an old ring that a running average is rebuilt from. */
static int64_t count_reheard(const analysis *a, const analysis *old)
{
    return (int64_t)fmin(fmin(a->history_frames, old->spec.ring_frames), (double)old->n_frames);
}

/* The old sound can stay where it is if it has been checked for these microphones, and was fine. */
static void share_ring(analysis *a, const analysis *old)
{
    if (!old || !old->ring || old->e != a->e || old->spec.ring_frames != a->spec.ring_frames ||
        a->history_frames == 0 || old->last_bad_frame >= old->n_frames - count_reheard(a, old))
        return;
    for (int channel = 0; channel < a->spec.n_channels; channel++)
        if (a->in_use[channel] && !old->in_use[channel])
            return;
    a->ring = old->ring;
    a->n_ring_users = old->n_ring_users;
    ++*a->n_ring_users;
}

analysis *analysis_create(const engine *e, const setup *s, bool averages_steered,
                          const analysis *replaced, bc_error *error)
{
    analysis *a = allocate(sizeof *a, error);
    if (!a)
        return NULL;
    const bc_config *c = &s->config;
    a->e = e;
    a->rate_hz = c->rate_hz;
    a->last_bad_frame = -1;
    a->decay = c->average_s > 0 ? exp(-s->hop / (c->rate_hz * c->average_s)) : 1;
    a->averages_steered = averages_steered;
    a->sum_keep = a->tally.blocks_per_look = a->tally.bins_per_look = 1;
    for (int m = 0; m < s->mics.count; m++)
        a->in_use[s->mics.channels[m]] = true;
    choose_sizes(a, s);
    share_ring(a, replaced);
    a->matrices = e->ops->alloc(e->dev, (size_t)2 * s->band.count * s->mics.count * s->mics.count);
    a->power = e->ops->alloc(e->dev, power_size(a));
    if ((s->band.is_given || prepare_transform(a, s, error)) && engine_wait(e, error))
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
    ops->free_graph(a->full_batch);
    ops->stft_destroy(a->plan);
    if (a->n_ring_users && --*a->n_ring_users == 0) {
        ops->free_shared(a->e->dev, a->ring);
        free(a->n_ring_users);
    }
    ops->free(a->e->dev, a->spectra);
    ops->free(a->e->dev, a->matrices);
    ops->free(a->e->dev, a->power);
    free(a);
}

/* Takes the waiting blocks into the average's accounts. */
static void weigh_blocks(analysis *a, frame_values *values)
{
    double weights[BACKEND_MAX_BLOCKS], faded = 1, added = 0;
    for (int b = a->n_waiting - 1; b >= 0; b--) {
        weights[b] = a->usable[b] ? faded : 0;
        added += weights[b];
        faded *= a->fades[b];
        a->tally.n_blocks += a->usable[b];
    }
    /* With nothing new to weigh it against, an old average would be shown for ever. */
    const bool is_stale =
        added == 0 && a->n_waiting > 0 && faded * a->weight < exp(-history_constants);
    const double total = is_stale ? 0 : faded * a->weight + added;
    const double keep = is_stale ? 0 : added > 0 ? faded * a->weight / total : 1;
    a->tally.n_blocks = is_stale ? 0 : a->tally.n_blocks;
    a->weight = total;
    a->weight_squares *= keep * keep;
    for (int b = 0; b < a->n_waiting; b++) {
        const double share = added > 0 ? weights[b] / total : 0;
        values->block_gain[b] = sqrt(share);
        a->weight_squares += share * share;
    }
    values->first_frame = a->ring ? (int32_t)(a->first_waiting % a->spec.ring_frames) : 0;
    values->power_keep = keep;
    values->matrix_keep = a->averages_steered && !a->has_unseen ? 0 : keep;
    a->sum_keep *= keep;
    a->first_waiting += (int64_t)a->n_waiting * a->spec.hop;
    a->n_waiting = 0;
}

void analysis_queue(analysis *a, const pending_blocks *pending)
{
    if (pending->n_blocks == 0)
        return;
    a->e->ops->stft(a->plan, a->ring, pending->n_blocks, a->spectra, a->power);
    if (pending->kind == PENDING_MATRICES)
        a->e->ops->accumulate(a->e->dev, a->spectra, a->spec.n_bins, pending->n_blocks,
                              a->spec.n_mics, a->matrices);
}

pending_blocks analysis_take(analysis *a, int most_vector_blocks, frame_values *values)
{
    pending_blocks pending = {PENDING_MATRICES, a->n_waiting, a->spectra, a->matrices,
                              a->n_waiting > 0 || a->has_unseen};
    if (a->averages_steered && !a->has_unseen && a->n_waiting <= most_vector_blocks)
        pending.kind = a->n_waiting > 0 ? PENDING_VECTORS : PENDING_NONE;
    weigh_blocks(a, values);
    values->sum_keep = a->averages_steered ? a->sum_keep : 0;
    a->sum_keep = 1;
    a->has_unseen = false;
    return pending;
}

typedef struct {
    analysis *a;
    pending_blocks blocks;
} batch;

static void queue_batch(void *context)
{
    const batch *b = context;
    analysis_queue(b->a, &b->blocks);
}

/* Takes the waiting blocks into the matrices. Only a full batch comes often enough to be worth a
 * CUDA graph.
 */
static void run_batch(analysis *a)
{
    frame_values values = {0};
    batch b = {a, {.kind = PENDING_MATRICES, .n_blocks = a->n_waiting}};
    weigh_blocks(a, &values);
    a->has_unseen = true;
    a->e->ops->run(a->e->dev, &values,
                   b.blocks.n_blocks == a->spec.max_blocks ? &a->full_batch : NULL, queue_batch,
                   &b);
}

void analysis_flush(analysis *a)
{
    if (a->n_waiting > 0)
        run_batch(a);
}

/* Returns whether every sample can be used. */
WIDE_VECTORS static bool copy_samples(const analysis *a, float *to, const float *from, size_t count)
{
    int all_fine = -1;
#pragma omp simd reduction(& : all_fine) simdlen(16)
    for (size_t i = 0; i < count; i++)
        all_fine &= -(fabsf(from[i]) <= MAX_SAMPLE);
    a->e->ops->write_shared(to, from, count * sizeof *from);
    return all_fine;
}

typedef struct {
    const analysis *a;
    float *to;
    const float *from;
    size_t count;
    atomic_bool has_bad_sample;
} copy_job;

static void copy_share(void *context, int share, int thread)
{
    (void)thread;
    copy_job *job = context;
    const size_t end = job->count * (share + 1) / MAX_COPIERS;
    for (size_t at = job->count * share / MAX_COPIERS; at < end; at += COPY_SAMPLES)
        if (!copy_samples(job->a, job->to + at, job->from + at,
                          end - at < COPY_SAMPLES ? end - at : COPY_SAMPLES))
            job->has_bad_sample = true;
}

/* One core would copy a large array's frame more slowly than a GPU images it. */
static bool share_copying(const analysis *a, float *to, const float *from, size_t count)
{
    copy_job job = {a, to, from, count};
    threads_run(count < SHARED_COPY_SAMPLES ? NULL : a->e->threads, MAX_COPIERS, copy_share, &job);
    return !job.has_bad_sample;
}

static void note_bad_samples(analysis *a, const float *frame, bool are_new)
{
    for (int channel = 0; channel < a->spec.n_channels; channel++) {
        if (fabsf(frame[channel]) <= MAX_SAMPLE || !a->in_use[channel])
            continue;
        a->last_bad_frame = a->n_frames;
        if (are_new && a->tally.n_bad_samples++ == 0) {
            a->tally.first_bad_channel = channel;
            a->tally.first_bad_s = (double)(a->frames_before + a->n_frames) / a->rate_hz;
        }
    }
}

static int64_t block_start(const analysis *a, int n_before)
{
    return a->first_waiting + (int64_t)n_before * a->spec.hop;
}

/* Each block is judged as it becomes whole. */
static void advance(analysis *a, size_t n_frames)
{
    a->n_frames += (int64_t)n_frames;
    for (; block_start(a, a->n_waiting) + a->spec.block <= a->n_frames; a->n_waiting++) {
        a->usable[a->n_waiting] = a->last_bad_frame < block_start(a, a->n_waiting);
        a->fades[a->n_waiting] = a->lost_hops > 0 ? pow(a->decay, 1 + a->lost_hops) : a->decay;
        a->lost_hops = 0;
    }
}

/* Returns how many of some frames the batch takes. A full batch waits for one more frame of
 * samples: an update may come first and take it. */
static size_t make_room(analysis *a, size_t n_frames)
{
    if (a->n_waiting == a->spec.max_blocks)
        run_batch(a);
    const size_t room = block_start(a, a->spec.max_blocks - 1) + a->spec.block - a->n_frames;
    return room < n_frames ? room : n_frames;
}

static void write_frames(analysis *a, const float *samples, size_t n_frames, bool are_new)
{
    const stft_spec *spec = &a->spec;
    while (n_frames > 0) {
        const size_t at = a->n_frames % spec->ring_frames, n_channels = spec->n_channels;
        size_t count = make_room(a, n_frames);
        count = count < spec->ring_frames - at ? count : spec->ring_frames - at;
        if (share_copying(a, a->ring + at * n_channels, samples, count * n_channels))
            advance(a, count);
        else
            for (size_t frame = 0; frame < count; frame++) {
                note_bad_samples(a, samples + frame * n_channels, are_new);
                advance(a, 1);
            }
        samples += count * n_channels;
        n_frames -= count;
    }
}

bool analysis_would_transform(const analysis *a, size_t n_frames)
{
    return a->n_frames + (int64_t)n_frames > block_start(a, a->spec.max_blocks - 1) + a->spec.block;
}

void analysis_push(analysis *a, const float *samples, size_t n_frames)
{
    write_frames(a, samples, n_frames, true);
}

/* A gap is a frame of NaN in the ring, so it is still there when the sound is heard again. */
void analysis_gap(analysis *a, int64_t n_lost_frames)
{
    float frame[BC_MAX_MICS];
    for (int channel = 0; channel < BC_MAX_MICS; channel++)
        frame[channel] = NAN;
    write_frames(a, frame, 1, false);
    a->frames_before += n_lost_frames - 1;
    a->lost_hops += (double)n_lost_frames / a->spec.hop;
}

static void hear_last(analysis *a, const analysis *old, int64_t count)
{
    const int64_t ring_frames = old->spec.ring_frames, at = (old->n_frames - count) % ring_frames;
    const int64_t before_wrap = count < ring_frames - at ? count : ring_frames - at;
    write_frames(a, old->ring + at * old->spec.n_channels, before_wrap, false);
    write_frames(a, old->ring, count - before_wrap, false);
    a->n_reheard = old->n_frames;
}

bool analysis_catch_up(analysis *a, const analysis *old)
{
    const int64_t count = old->n_frames - a->n_reheard;
    if (count > old->history_frames)
        return false;
    hear_last(a, old, count);
    return true;
}

static void hear_in_place(analysis *a, const analysis *old, int64_t count)
{
    a->frames_before = old->frames_before;
    a->last_bad_frame = old->last_bad_frame;
    a->first_waiting = a->n_frames = old->n_frames - count;
    while (a->n_frames < old->n_frames)
        advance(a, make_room(a, old->n_frames - a->n_frames));
}

void analysis_rehear(analysis *a, const analysis *old)
{
    const int64_t count = count_reheard(a, old);
    a->frames_before = old->frames_before + old->n_frames - count;
    if (old->tally.n_bad_samples > 0 && a->in_use[old->tally.first_bad_channel] && count > 0) {
        a->tally.n_bad_samples = old->tally.n_bad_samples;
        a->tally.first_bad_channel = old->tally.first_bad_channel;
        a->tally.first_bad_s = old->tally.first_bad_s;
    }
    if (a->ring == old->ring)
        hear_in_place(a, old, count);
    else
        hear_last(a, old, count);
}

/* What is kept lies no later than it did, so both can be thinned in place. */
bool analysis_inherit(analysis *a, analysis *old, const int *mics, bc_error *error)
{
    const engine *e = a->e;
    const size_t n_mics = a->spec.n_mics, n_old = old->spec.n_mics, n_all_bins = a->n_all_bins,
                 n_bins = a->spec.n_bins;
    float *values = malloc(sizeof *values * (2 * n_bins * n_old * n_old + power_size(old))),
          *to = values;
    if (!values)
        return FAIL_MEMORY(error);
    analysis_flush(old);
    e->ops->download(e->dev, values, old->matrices, 2 * n_bins * n_old * n_old);
    for (size_t row = 0; row < n_bins * n_mics; row++)
        for (size_t n = 0; n < n_mics; n++, to += 2)
            memmove(to,
                    values + 2 * ((row / n_mics * n_old + mics[row % n_mics]) * n_old + mics[n]),
                    sizeof(float[2]));
    e->ops->upload(e->dev, a->matrices, values, to - values);
    e->ops->download(e->dev, values, old->power, power_size(old));
    for (size_t m = 0; m < n_mics; m++)
        memmove(values + m * n_all_bins, values + mics[m] * n_all_bins,
                n_all_bins * sizeof *values);
    e->ops->upload(e->dev, a->power, values, power_size(a));
    free(values);
    a->weight = old->weight;
    a->weight_squares = old->weight_squares;
    a->tally = old->tally;
    a->frames_before = old->frames_before + old->n_frames;
    return engine_wait(e, error);
}

bool analysis_set_matrices(analysis *a, const float *matrices, int64_t n_blocks, bc_error *error)
{
    const size_t n_mics = a->spec.n_mics, n_bins = a->spec.n_bins;
    float *power = calloc(power_size(a), sizeof *power);
    if (!power)
        return FAIL_MEMORY(error);
    for (size_t m = 0; m < n_mics; m++)
        for (size_t k = 0; k < n_bins; k++)
            power[m * a->n_all_bins + a->spec.first_bin + k] =
                matrices[2 * ((k * n_mics + m) * n_mics + m)];
    a->e->ops->upload(a->e->dev, a->power, power, power_size(a));
    a->e->ops->upload(a->e->dev, a->matrices, matrices, 2 * n_bins * n_mics * n_mics);
    free(power);
    a->first_waiting = a->n_frames;
    a->n_waiting = 0;
    a->tally.n_blocks = n_blocks;
    a->weight = n_blocks > 0 ? (double)n_blocks : countless_blocks;
    a->weight_squares = 1 / a->weight;
    return engine_wait(a->e, error);
}

const buffer *analysis_power(const analysis *a)
{
    return a->power;
}

const buffer *analysis_matrices(const analysis *a)
{
    return a->matrices;
}

analysis_tally analysis_count(const analysis *a)
{
    analysis_tally tally = a->tally;
    tally.n_even_blocks = a->weight > 0 ? 1 / a->weight_squares : 0;
    tally.n_looks = fmax(1, tally.n_even_blocks / a->tally.blocks_per_look);
    tally.n_frames_after = a->n_frames - (block_start(a, a->n_waiting - 1) + a->spec.block) +
                           llround(a->lost_hops * a->spec.hop);
    return tally;
}
