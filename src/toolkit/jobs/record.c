/* record: every channel unchanged, with the rig inside, until the input ends or it is stopped. */
#include "src/common/clock.h"
#include "src/io/capture/recorder.h"
#include "src/io/video/take_video.h"
#include "src/toolkit/rig/screening.h"
#include "src/toolkit/session.h"

#include <pthread.h>

/* How long the disk may stall. */
static const double history_s = 30, camera_history_s = 3;
static const double screening_memory_s = 1;
enum { BLIND_POLLS = 6 };

typedef struct {
    bc_session *session;
    rig microphones;
    sound *input;
    feed *sounds;
    camera *cam; /* or NULL */
    int64_t n_blind_polls;

    /* The recorder's thread has these to itself until it is finished. */
    screening channels;
    take_video *video; /* or NULL */
    int64_t n_heard, n_judged;
    float samples[SOUND_CHUNK_SAMPLES];

    pthread_mutex_t lock;
    notice_list found; /* under the lock; it only grows */
    notice_list copy;  /* the caller's thread has this to itself */
} record_job;

static void judge(record_job *self)
{
    screening_judge(&self->channels);
    screening_judge_copies(&self->channels, NULL);
    self->n_judged = self->n_heard;
    pthread_mutex_lock(&self->lock);
    screening_add_new_notices(&self->channels, &self->found);
    pthread_mutex_unlock(&self->lock);
}

/* A bad channel is named while there is still time to mend it. */
static void hear(void *context, const sample *samples, int64_t n_frames)
{
    record_job *self = context;
    const sound_facts *facts = feed_describe(self->sounds);
    samples_to_float(facts->kind, samples, n_frames * facts->n_channels, self->samples);
    health_hear(self->channels.samples, self->n_heard, self->samples, n_frames);
    self->n_heard += n_frames;
    if (self->video)
        take_video_advance(self->video, n_frames);
    if ((double)(self->n_heard - self->n_judged) > screening_memory_s * facts->rate_hz)
        judge(self);
}

/* From a copy, so that a slow caller does not hold up the recorder. */
static void tell_found(record_job *self)
{
    notices_clear(&self->copy);
    pthread_mutex_lock(&self->lock);
    for (int i = 0; i < self->found.count; i++)
        notices_insert(&self->copy, i, *self->found.items[i]);
    pthread_mutex_unlock(&self->lock);
    session_tell_new(self->session, &self->copy);
}

static bool start_camera(record_job *self, const settings *set, bc_error *error)
{
    char path[PATH_MAX];
    if (!settings_names_file(set->camera))
        return true;
    if (!outputs_check_path(set, take_video_name(set->outputs.items[0], path), error))
        return false;
    self->cam = camera_open(set->camera, true, set->size[0], camera_history_s, error);
    if (!self->cam)
        return false;
    camera_await(self->cam);
    self->microphones.mics.camera = rig_describe_camera(set);
    if (sound_describe(self->input)->origin == SOUND_FILE)
        notices_raise(&self->found, NOTICE_CAMERA_NOT_IN_STEP,
                      "the camera films the present, beside recorded sound");
    return true;
}

/* The sound is kept whatever becomes of its pictures. */
static void finish_video(record_job *self)
{
    bc_error error;
    if (!take_video_close(self->video, &error))
        notices_raise(&self->found, NOTICE_CAMERA_FAILED, "%s", error.message);
    self->video = NULL;
}

/* Ctrl-C ends the camera too, which is no failure. So one counts only once it has lasted. */
static void check_camera(record_job *self)
{
    if (!self->cam || !*camera_failure(self->cam) || ++self->n_blind_polls != BLIND_POLLS)
        return;
    notice failure;
    notice_set(&failure, NOTICE_CAMERA_FAILED, "%.440s; the video goes on with its last picture",
               camera_failure(self->cam));
    session_tell(self->session, &failure);
}

static bool record_feed(record_job *self, const char *path, bc_error *error)
{
    bc_session *session = self->session;
    if (self->cam) {
        self->video = take_video_create(path, self->cam, self->sounds, 0, error);
        if (!self->video)
            return false;
    }
    recorder *rec = recorder_start(self->sounds, 0, INT64_MAX, path, &self->microphones.mics,
                                   (recorder_tap){hear, self}, error);
    if (!rec)
        return false;
    recorder_state state = recorder_look(rec);
    for (; !state.is_done && session_goes_on(session, "recording", state.recorded_s);
         state = recorder_look(rec)) {
        tell_found(self);
        check_camera(self);
        clock_sleep_until(clock_now_s() + 0.05);
    }
    if (!recorder_finish(rec, &state, error)) {
        /* The input's own failure says why no sound came. */
        const bc_error of_input = feed_look(self->sounds, 0, false).failure;
        if (error->status == BC_ERROR_INPUT && of_input.status != BC_OK)
            *error = of_input;
        return false;
    }
    judge(self);
    finish_video(self);
    if (state.lost_s > 0)
        notices_raise(&self->found, NOTICE_DROPPED_SOUND,
                      "the card dropped %.3f s of sound, which the recording lacks", state.lost_s);
    rig_tell(&self->microphones, self->input, session);
    session_tell_new(session, &self->found);
    const sound_facts *facts = feed_describe(self->sounds);
    session_say(session, "recorded %.2f s of %d channels at %g Hz in %s", state.recorded_s,
                facts->n_channels, facts->rate_hz, path);
    *error = feed_look(self->sounds, 0, false).failure;
    return error->status == BC_OK;
}

static bool record(record_job *self, settings *set, bc_error *error)
{
    self->input = rig_open(&self->microphones, set, error);
    if (!self->input || !rig_check(&self->microphones, set, error) ||
        !screening_start(&self->channels, &self->microphones, set, sound_describe(self->input),
                         screening_memory_s, error))
        return false;
    self->channels.may_leave_out = false;
    rig_tell(&self->microphones, self->input, self->session);
    if (sound_describe(self->input)->loses_precision)
        notices_raise(&self->found, NOTICE_LESS_PRECISION,
                      "the input's samples are finer than a take's 32-bit floats, and are rounded "
                      "to 7 digits; keep the input if the rest matters");
    const measurement *measured = sound_describe(self->input)->measured;
    if (measured && measured->speed_m_s > 0)
        session_say(self->session, "a take holds no speed of sound, so map it with --speed %g",
                    measured->speed_m_s);
    if (!start_camera(self, set, error))
        return false;
    /* From here on, stopping keeps what has been recorded. */
    if (!session_goes_on(self->session, "recording", 0))
        return FAIL(error, BC_ERROR_CANCELLED, "cancelled before recording");
    self->sounds = feed_create(self->input, history_s, true, error);
    return self->sounds && record_feed(self, set->outputs.items[0], error);
}

/* It lets the card go before it returns. */
static bool run(void *state, bc_session *session, bc_error *error)
{
    record_job *self = state;
    self->session = session;
    pthread_mutex_init(&self->lock, NULL);
    const bool is_done =
        outputs_check_one_wav(&session->used, error) && record(self, &session->used, error);
    take_video_close(self->video, &(bc_error){0});
    camera_close(self->cam);
    feed_destroy(self->sounds);
    screening_end(&self->channels);
    sound_close(self->input);
    pthread_mutex_destroy(&self->lock);
    return is_done;
}

bool bc_session_record(bc_session *session, bc_error *error)
{
    static const job_kind kind = {RECORD, sizeof(record_job), run};
    return session_run(session, &kind, error) != NULL;
}
