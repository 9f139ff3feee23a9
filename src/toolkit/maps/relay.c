#include "src/toolkit/maps/relay.h"

#include "kernels/threads.h"
#include "src/common/c_locale.h"

#include <stdlib.h>

/* A thread takes a part at a time, which stays in its cache from reading to screening. */
enum { MOST_SAMPLES = 1 << 19, PART_SAMPLES = 1 << 15, MOST_THREADS = 6 };

typedef struct {
    int64_t first_frame, n_frames;
    float samples[MOST_SAMPLES];
    health_sums sums[MOST_SAMPLES / HEALTH_STRETCH_FRAMES + BC_MAX_MICS];
    bc_error failures[2 * MOST_SAMPLES / PART_SAMPLES + 1]; /* of each part */
} batch;

struct relay {
    const sound *input;
    health *channels;
    thread_pool *threads;
    int64_t n_channels, part_frames, most_frames;
    int64_t last_count; /* that was taken */
    batch batches[2], *next;
};

relay *relay_create(const sound *input, health *channels, int n_threads, bc_error *error)
{
    relay *r = allocate(sizeof *r, error);
    if (!r)
        return NULL;
    r->input = input;
    r->channels = channels;
    r->n_channels = sound_describe(input)->n_channels;
    r->part_frames = (int64_t)HEALTH_STRETCH_FRAMES *
                     (1 + (PART_SAMPLES - 1) / (HEALTH_STRETCH_FRAMES * r->n_channels));
    r->most_frames = MOST_SAMPLES / r->n_channels / r->part_frames * r->part_frames;
    r->next = r->batches;
    n_threads = n_threads > 0 ? n_threads : threads_default_count();
    r->threads = threads_create(n_threads < MOST_THREADS ? n_threads : MOST_THREADS);
    if (r->threads)
        return r;
    free(r);
    (void)FAIL_MEMORY(error);
    return NULL;
}

void relay_destroy(relay *r)
{
    if (r) {
        threads_finish(r->threads);
        threads_destroy(r->threads);
    }
    free(r);
}

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int count_parts(const relay *r, const batch *b)
{
    return (int)((b->n_frames + r->part_frames - 1) / r->part_frames);
}

static health_sums *find_sums(const relay *r, batch *b, int64_t at)
{
    return b->sums + at / HEALTH_STRETCH_FRAMES * r->n_channels;
}

static void read_part(void *context, int part, int thread)
{
    (void)thread;
    IN_C_LOCALE;
    const relay *r = context;
    batch *b = r->next;
    const int64_t first = part * r->part_frames, end = smaller(first + r->part_frames, b->n_frames);
    b->failures[part].status = BC_OK;
    if (!sound_read_at(r->input, b->first_frame + first, end - first,
                       b->samples + first * r->n_channels, &b->failures[part]))
        return;
    for (int64_t at = first; at < end; at += HEALTH_STRETCH_FRAMES)
        health_sum(r->channels, b->samples + at * r->n_channels,
                   (int)smaller(end - at, HEALTH_STRETCH_FRAMES), find_sums(r, b, at));
}

static int64_t count_frames(const relay *r, int64_t frame, int64_t max_frames)
{
    return smaller(smaller(max_frames, r->most_frames), sound_describe(r->input)->n_frames - frame);
}

static void start_reading(relay *r, int64_t frame, int64_t max_frames)
{
    r->next->first_frame = frame;
    r->next->n_frames = count_frames(r, frame, max_frames);
    threads_start(r->threads, count_parts(r, r->next), read_part, r);
}

bool relay_take(relay *r, int64_t frame, int64_t max_frames, player_piece *piece, bc_error *error)
{
    batch *b = r->next;
    const int64_t count = count_frames(r, frame, max_frames);
    threads_finish(r->threads);
    if (b->first_frame != frame || b->n_frames < count) {
        start_reading(r, frame, count);
        threads_finish(r->threads);
    }
    for (int part = 0; part < count_parts(r, b); part++)
        if (b->failures[part].status != BC_OK) {
            *error = b->failures[part];
            return false;
        }
    r->next = &r->batches[b == r->batches];
    /* Steps in time differ by a frame, and a long step may end in a short piece. */
    start_reading(r, frame + count, 1 + (count > r->last_count ? count : r->last_count));
    r->last_count = count;
    for (int64_t at = 0; at < count; at += HEALTH_STRETCH_FRAMES) {
        const float *samples = b->samples + at * r->n_channels;
        const int n_frames = (int)smaller(count - at, HEALTH_STRETCH_FRAMES);
        if (n_frames != smaller(b->n_frames - at, HEALTH_STRETCH_FRAMES))
            health_sum(r->channels, samples, n_frames, find_sums(r, b, at));
        health_take(r->channels, frame + at, samples, n_frames, find_sums(r, b, at));
    }
    *piece = (player_piece){b->samples, count, 0, frame};
    return true;
}
