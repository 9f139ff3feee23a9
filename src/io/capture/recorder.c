#include "src/io/capture/recorder.h"

#include "src/common/c_locale.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct recorder {
    feed *sounds;
    take_writer *take;
    recorder_tap tap;
    int64_t first_frame, latest_end, n_lost_before;
    pthread_t thread;
    bc_error failure;
    sample chunk[SOUND_CHUNK_SAMPLES];

    pthread_mutex_t lock; /* of these two */
    recorder_state state;
    int64_t end_frame;
};

static void *record(void *context)
{
    IN_C_LOCALE;
    recorder *rec = context;
    const double rate_hz = feed_describe(rec->sounds)->rate_hz;
    int64_t position = rec->first_frame, end_frame = rec->latest_end;
    for (bool is_done = false; !is_done;) {
        const feed_state heard = feed_look(rec->sounds, position, true);
        const int64_t count = feed_copy(rec->sounds, position, end_frame - position, rec->chunk);
        if (count < 0)
            error_set(&rec->failure, BC_ERROR_SYSTEM,
                      "the disk is too slow: the recording ends after %.2f s",
                      (double)(position - rec->first_frame) / rate_hz);
        else if (take_write(rec->take, rec->chunk, count, &rec->failure))
            position += count;
        if (count > 0 && rec->tap.hear)
            rec->tap.hear(rec->tap.context, rec->chunk, count);
        feed_release(rec->sounds, position);
        pthread_mutex_lock(&rec->lock);
        end_frame = rec->end_frame;
        is_done = rec->failure.status != BC_OK || position >= end_frame ||
                  (heard.has_ended && position >= heard.end);
        rec->state =
            (recorder_state){(double)(position - rec->first_frame) / rate_hz,
                             (double)(heard.n_lost - rec->n_lost_before) / rate_hz, is_done};
        pthread_mutex_unlock(&rec->lock);
    }
    return NULL;
}

recorder *recorder_start(feed *sounds, int64_t first_frame, int64_t end_frame, const char *path,
                         const take_rig *mics, recorder_tap tap, bc_error *error)
{
    recorder *rec = allocate(sizeof *rec, error);
    if (!rec)
        return NULL;
    rec->sounds = sounds;
    rec->tap = tap;
    rec->first_frame = first_frame;
    rec->end_frame = rec->latest_end = end_frame;
    rec->n_lost_before = feed_count_lost(sounds, first_frame, &(int64_t){0});
    rec->take = take_create(path, feed_describe(sounds), mics, error);
    pthread_mutex_init(&rec->lock, NULL);
    const int cause = rec->take ? pthread_create(&rec->thread, NULL, record, rec) : 0;
    if (rec->take && cause == 0)
        return rec;
    if (rec->take) {
        take_close(rec->take, error);
        error_set(error, BC_ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
    }
    pthread_mutex_destroy(&rec->lock);
    free(rec);
    return NULL;
}

recorder_state recorder_look(recorder *rec)
{
    pthread_mutex_lock(&rec->lock);
    const recorder_state state = rec->state;
    pthread_mutex_unlock(&rec->lock);
    return state;
}

bool recorder_finish(recorder *rec, recorder_state *last, bc_error *error)
{
    const int64_t end_frame = feed_look(rec->sounds, 0, false).end;
    pthread_mutex_lock(&rec->lock);
    rec->end_frame = end_frame < rec->latest_end ? end_frame : rec->latest_end;
    pthread_mutex_unlock(&rec->lock);
    pthread_join(rec->thread, NULL);
    const bool is_whole = take_close(rec->take, error) && rec->failure.status == BC_OK;
    if (rec->failure.status != BC_OK)
        *error = rec->failure;
    *last = rec->state;
    pthread_mutex_destroy(&rec->lock);
    free(rec);
    return is_whole;
}
