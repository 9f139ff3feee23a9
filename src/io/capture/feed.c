#include "src/io/capture/feed.h"

#include "src/common/c_locale.h"
#include "src/common/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { N_GAPS = 64, CAPTURE_NICENESS = -10 };
/* Freezing takes as much again. */
static const double max_share_of_memory = 1.0 / 16;
/* A live pipe starts with what its writer captured while we were starting, and a card's clock may
 * be a little faster than ours. */
static const double head_start_s = 1, fastest_clock = 1.001;
static const double wait_s = 0.02;

typedef struct {
    int64_t frame, n_lost; /* before that frame, in all */
} gap;

struct feed {
    sound *input; /* NULL in a frozen feed */
    sound_facts facts;
    int64_t ring_frames;
    sample *ring;
    bool may_hurry;
    pthread_t thread;

    pthread_mutex_t lock; /* of the ring and all that follows */
    pthread_cond_t change;
    feed_state state;
    gap gaps[N_GAPS]; /* the latest first */
    int64_t released;
    bool must_stop;
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static sample *find_frame(const feed *sounds, int64_t frame)
{
    return sounds->ring + frame % sounds->ring_frames * sounds->facts.n_channels;
}

static void await_change(feed *sounds)
{
    const struct timespec until = clock_to_timespec(clock_now_s() + wait_s);
    pthread_cond_timedwait(&sounds->change, &sounds->lock, &until);
}

static bool is_ahead(const feed *sounds)
{
    const double rate_hz = sounds->facts.rate_hz;
    const double lead = fmin(head_start_s * rate_hz, (double)sounds->ring_frames / 4);
    const double due = (clock_now_s() - sounds->state.started_s) * rate_hz * fastest_clock;
    const double allowed = fmax(sounds->facts.origin == SOUND_FILE ? 0 : due,
                                sounds->may_hurry ? (double)sounds->released : 0);
    return sounds->facts.origin != SOUND_CARD && (double)sounds->state.end > allowed + lead;
}

static void append(feed *sounds, const sound_piece *piece)
{
    feed_state *state = &sounds->state;
    if (piece->n_lost > 0) {
        state->n_lost += piece->n_lost;
        memmove(sounds->gaps + 1, sounds->gaps, (N_GAPS - 1) * sizeof(gap));
        sounds->gaps[0] = (gap){state->end, state->n_lost};
    }
    if (state->end == 0)
        state->started_s = clock_now_s();
    if (piece->n_frames > 0)
        state->arrived_s = clock_now_s();
    memcpy(find_frame(sounds, state->end), piece->samples,
           piece->n_frames * sounds->facts.n_channels * sizeof(sample));
    state->end += piece->n_frames;
    state->first = state->end - smaller(state->end, sounds->ring_frames);
    state->has_ended = piece->is_last;
}

/* Other work must not keep a card waiting past the end of its buffer. Each way needs a permission
 * that the user may lack. On Linux both apply to the calling thread alone. */
static void raise_priority(void)
{
    const struct sched_param lowest = {.sched_priority = sched_get_priority_min(SCHED_FIFO)};
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &lowest) != 0)
        setpriority(PRIO_PROCESS, 0, CAPTURE_NICENESS);
}

static void *capture(void *context)
{
    IN_C_LOCALE;
    feed *sounds = context;
    if (sounds->facts.origin == SOUND_CARD)
        raise_priority();
    pthread_mutex_lock(&sounds->lock);
    while (!sounds->must_stop && !sounds->state.has_ended) {
        if (is_ahead(sounds)) {
            await_change(sounds);
            continue;
        }
        const int64_t n_before_wrap = sounds->ring_frames - sounds->state.end % sounds->ring_frames;
        sound_piece piece;
        bc_error error;
        pthread_mutex_unlock(&sounds->lock);
        const bool is_read = sound_read(
            sounds->input, smaller(n_before_wrap, sounds->ring_frames / 16), &piece, &error);
        pthread_mutex_lock(&sounds->lock);
        if (is_read)
            append(sounds, &piece);
        else
            sounds->state.has_ended = true, sounds->state.failure = error;
        pthread_cond_broadcast(&sounds->change);
    }
    pthread_mutex_unlock(&sounds->lock);
    return NULL;
}

static feed *create_ring(const sound_facts *facts, int64_t ring_frames, bc_error *error)
{
    feed *sounds = calloc(1, sizeof *sounds);
    sample *ring = malloc(ring_frames * facts->n_channels * sizeof *ring);
    if (!sounds || !ring) {
        free(sounds);
        free(ring);
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    sounds->facts = *facts;
    sounds->ring_frames = ring_frames;
    sounds->ring = ring;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&sounds->change, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&sounds->lock, NULL);
    return sounds;
}

feed *feed_create(sound *input, double history_s, bool may_hurry, bc_error *error)
{
    const sound_facts *facts = sound_describe(input);
    const double max_ring_bytes =
        max_share_of_memory * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double ring_frames =
        fmin(history_s * facts->rate_hz, max_ring_bytes / sizeof(sample) / facts->n_channels);
    feed *sounds = create_ring(facts, (int64_t)fmax(ring_frames, 1024), error);
    if (!sounds)
        return NULL;
    sounds->input = input;
    sounds->may_hurry = may_hurry;
    sounds->state.started_s = sounds->state.arrived_s = clock_now_s();
    const int cause = pthread_create(&sounds->thread, NULL, capture, sounds);
    if (cause == 0)
        return sounds;
    error_set(error, BC_ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
    sounds->input = NULL;
    feed_destroy(sounds);
    return NULL;
}

void feed_destroy(feed *sounds)
{
    if (!sounds)
        return;
    if (sounds->input) {
        pthread_mutex_lock(&sounds->lock);
        sounds->must_stop = true;
        pthread_mutex_unlock(&sounds->lock);
        pthread_join(sounds->thread, NULL);
    }
    pthread_cond_destroy(&sounds->change);
    pthread_mutex_destroy(&sounds->lock);
    free(sounds->ring);
    free(sounds);
}

/* The copy goes in pieces, and touches its new memory outside the lock, so that capture can go on.
 * If that overtakes it, the copy starts later. */
feed *feed_freeze(feed *sounds, bc_error *error)
{
    feed *frozen = create_ring(&sounds->facts, sounds->ring_frames, error);
    if (!frozen)
        return NULL;
    feed_state *state = &frozen->state;
    pthread_mutex_lock(&sounds->lock);
    *state = sounds->state;
    memcpy(frozen->gaps, sounds->gaps, sizeof sounds->gaps);
    pthread_mutex_unlock(&sounds->lock);
    sample piece[SOUND_CHUNK_SAMPLES];
    state->has_ended = true;
    state->failure.status = BC_OK;
    for (int64_t at = state->first; at < state->end;) {
        const int64_t count = feed_copy(sounds, at, state->end - at, piece);
        if (count > 0)
            memcpy(find_frame(frozen, at), piece, count * sounds->facts.n_channels * sizeof *piece);
        at = count < 0 ? smaller(at + 1 + frozen->ring_frames / 256, state->end) : at + count;
        state->first = count < 0 ? at : state->first;
    }
    return frozen;
}

const sound_facts *feed_describe(const feed *sounds)
{
    return &sounds->facts;
}

feed_state feed_look(feed *sounds, int64_t position, bool waits)
{
    pthread_mutex_lock(&sounds->lock);
    if (waits && sounds->state.end <= position && !sounds->state.has_ended)
        await_change(sounds);
    const feed_state state = sounds->state;
    pthread_mutex_unlock(&sounds->lock);
    return state;
}

int64_t feed_count_lost(feed *sounds, int64_t frame, int64_t *next_gap)
{
    pthread_mutex_lock(&sounds->lock);
    const gap *before = sounds->gaps;
    for (*next_gap = INT64_MAX; before < sounds->gaps + N_GAPS - 1 && before->frame > frame;
         before++)
        *next_gap = before->frame;
    const int64_t n_lost = before->n_lost;
    pthread_mutex_unlock(&sounds->lock);
    return n_lost;
}

int64_t feed_copy(feed *sounds, int64_t first, int64_t max_frames, sample *to)
{
    int64_t count = smaller(max_frames, SOUND_CHUNK_SAMPLES / sounds->facts.n_channels);
    count = smaller(count, sounds->ring_frames - first % sounds->ring_frames);
    pthread_mutex_lock(&sounds->lock);
    count = first < sounds->state.first ? -1 : smaller(count, sounds->state.end - first);
    if (count > 0)
        memcpy(to, find_frame(sounds, first), count * sounds->facts.n_channels * sizeof *to);
    pthread_mutex_unlock(&sounds->lock);
    return count;
}

void feed_replay(feed *sounds, int64_t first, int64_t end, bc_imager *to)
{
    enum { STRETCH = SOUND_CHUNK_SAMPLES / 4 };
    sample raw[STRETCH];
    float samples[STRETCH];
    const int n_channels = sounds->facts.n_channels;
    for (int64_t count = 1; first < end && count != 0;) {
        count = feed_copy(sounds, first, smaller(end - first, STRETCH / n_channels), raw);
        if (count < 0) {
            first = feed_look(sounds, 0, false).first;
            continue;
        }
        samples_to_float(sounds->facts.kind, raw, count * n_channels, samples);
        bc_imager_push(to, samples, count);
        first += count;
    }
}

void feed_release(feed *sounds, int64_t position)
{
    pthread_mutex_lock(&sounds->lock);
    sounds->released = position;
    pthread_cond_broadcast(&sounds->change);
    pthread_mutex_unlock(&sounds->lock);
}
