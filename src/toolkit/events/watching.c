#include "src/toolkit/events/watching.h"

#include "src/common/calendar.h"
#include "src/common/clock.h"

#include <string.h>
#include <unistd.h>

enum { DETECTOR_MICS = 32 };
/* How long the disk may stall. */
static const double spare_s = 6;
static const double screening_period_s = 0.25, replug_period_s = 1, poll_period_s = 0.05;

double watching_find_time(const watching *input, int64_t frame)
{
    const int64_t n_lost = input->sounds ? feed_count_lost(input->sounds, frame, &(int64_t){0}) : 0;
    return input->first_s + (double)(frame + n_lost) / input->format.rate_hz;
}

static void queue_event(void *context, const detection *found)
{
    watching *input = context;
    if (input->n_pending == MAX_PENDING)
        return;
    const feed_state heard = feed_look(input->sounds, 0, false);
    pending_event *event = &input->pending[input->n_pending++];
    *event = (pending_event){*found, watching_find_time(input, found->onset_frame), NAN};
    if (input->format.origin != SOUND_FILE)
        event->clock_s = calendar_from_clock(heard.arrived_s) -
                         (watching_find_time(input, heard.end) - event->time_s);
    /* Without a picture, the map is drawn alone. */
    if (input->cam && !*camera_failure(input->cam))
        camera_copy(input->cam, INFINITY, &event->photo, &(bc_error){0});
}

static bool renew_detector(watching *input, bc_error *error)
{
    const imaging *job = input->job;
    const double *band_hz = job->map.info.band_hz;
    const detector_spec spec = {&job->map.config,
                                job->map.config.block,
                                {band_hz[0], band_hz[1]},
                                job->set->trigger_db,
                                DETECTOR_MICS,
                                queue_event,
                                input};
    if (input->ear)
        detector_flush(input->ear);
    detector_destroy(input->ear);
    memcpy(input->gains, job->microphones.gains, sizeof input->gains);
    input->ear = detector_create(&spec, error);
    return input->ear != NULL;
}

static bool start_feed(watching *input, bc_error *error)
{
    const settings *set = input->job->set;
    const double history_s =
        fmax(set->before_s, DETECTOR_MEMORY_S) + DETECTOR_LONGEST_S + set->after_s + spare_s;
    input->position = input->screened = 0;
    input->has_ended = false;
    input->sounds = feed_create(input->job->input, history_s, true, error);
    return input->sounds && renew_detector(input, error);
}

bool watching_start(watching *input, imaging *job, bc_error *error)
{
    input->job = job;
    input->format = *sound_describe(job->input);
    input->first_s = job->set->start_s;
    if (settings_names_file(job->set->camera)) {
        input->cam = camera_open(job->set->camera, true, job->map.config.width, 0, error);
        if (!input->cam)
            return false;
        camera_await(input->cam);
    }
    return start_feed(input, error);
}

void watching_drop_first(watching *input)
{
    free(input->pending[0].photo.pixels);
    memmove(input->pending, input->pending + 1, --input->n_pending * sizeof *input->pending);
}

void watching_end(watching *input)
{
    while (input->n_pending > 0)
        watching_drop_first(input);
    detector_destroy(input->ear);
    feed_destroy(input->sounds);
    camera_close(input->cam);
    input->ear = NULL;
    input->sounds = NULL;
    input->cam = NULL;
}

/* A bad channel is named while there is still time to mend it. */
static bool screen(watching *input, bc_error *error)
{
    imaging *job = input->job;
    notice_list *found = &job->map.notices;
    input->screened = input->position;
    if (!imaging_screen(job, error))
        return false;
    notices_clear(found);
    screening_add_new_notices(&job->channels, found);
    if (input->dropped_s > 0)
        notices_raise(found, NOTICE_DROPPED_SOUND,
                      "%.3f s of sound were dropped, and any event in them is missed",
                      input->dropped_s);
    if (input->cam && *camera_failure(input->cam))
        notices_raise(found, NOTICE_CAMERA_FAILED, "%s", camera_failure(input->cam));
    if (input->cam && input->format.origin == SOUND_FILE)
        notices_raise(
            found, NOTICE_CAMERA_NOT_IN_STEP,
            "the camera shows the present, under recorded sound; --camera none turns it off");
    session_tell_new(job->session, found);
    bool has_changed = false;
    for (int m = 0; m < job->map.config.n_mics; m++)
        has_changed |= input->gains[m] != job->microphones.gains[m];
    return !has_changed || renew_detector(input, error);
}

static bool hear_more(watching *input, bc_error *error)
{
    const sound_facts *format = &input->format;
    const feed_state heard = feed_look(input->sounds, input->position, true);
    const int64_t first = heard.first > input->position ? heard.first : input->position;
    int64_t next_gap;
    const int64_t n_lost = feed_count_lost(input->sounds, first, &next_gap);
    const int64_t n_lost_before =
        first > 0 ? feed_count_lost(input->sounds, first - 1, &(int64_t){0}) : n_lost;
    const int64_t count = feed_copy(input->sounds, first, next_gap - first, input->raw);
    if (count > 0) {
        input->dropped_s +=
            (double)(first - input->position + n_lost - n_lost_before) / format->rate_hz;
        samples_to_float(format->kind, input->raw, count * format->n_channels, input->samples);
        health_hear(input->job->channels.samples, input->n_heard, input->samples, count);
        if (n_lost > n_lost_before)
            detector_gap(input->ear);
        detector_hear(input->ear, first, input->samples, count);
        input->n_heard += count;
        input->position = first + count;
        feed_release(input->sounds, input->position);
    }
    input->has_ended = heard.has_ended && input->position >= heard.end;
    input->failure = heard.failure;
    const bool is_due =
        (double)(input->position - input->screened) >= screening_period_s * format->rate_hz;
    return !is_due || screen(input, error);
}

static void unplug(watching *input)
{
    imaging *job = input->job;
    notice waiting;
    notice_set(&waiting, NOTICE_INPUT_FAILED, "%.400s; waiting for the card to come back",
               input->failure.message);
    session_tell(job->session, &waiting);
    input->first_s = watching_find_time(input, input->position);
    input->unplugged_s = clock_now_s();
    input->failure.status = BC_OK;
    feed_destroy(input->sounds);
    player_destroy(job->place);
    sound_close(job->input);
    input->sounds = NULL;
    job->place = NULL;
    job->input = NULL;
    job->name = job->set->inputs[0];
}

/* Another card in its place would give wrong maps, so only the same format counts. */
static bool try_replug(watching *input, bc_error *error)
{
    imaging *job = input->job;
    const settings *set = job->set;
    const sound_facts *was = &input->format;
    const double away_s = clock_now_s() - input->unplugged_s;
    if (away_s < replug_period_s) {
        clock_sleep_until(clock_now_s() + poll_period_s);
        return true;
    }
    input->first_s += away_s;
    input->unplugged_s += away_s;
    const sound_spec spec = {set->inputs, 1,
                             .duration_s = set->start_s + set->duration_s - input->first_s,
                             .n_channels = was->n_channels, .rate_hz = was->rate_hz};
    input->is_stopped = spec.duration_s <= 0;
    sound *card = input->is_stopped ? NULL : sound_open(&spec, &(bc_error){0});
    const sound_facts *facts = card ? sound_describe(card) : NULL;
    if (!facts || facts->n_channels != was->n_channels || facts->rate_hz != was->rate_hz) {
        sound_close(card);
        return true;
    }
    job->input = card;
    input->format = *facts;
    session_say(job->session, "the card is back, and the watch goes on at %.1f s", input->first_s);
    return start_feed(input, error);
}

static bool goes_on(const watching *input)
{
    bc_session *session = input->job->session;
    const double time_s = watching_find_time(input, input->sounds ? input->position : 0);
    if (input->format.origin != SOUND_FILE)
        return session_goes_on(session, input->sounds ? "watching" : "waiting for the card",
                               time_s);
    return session_proceed(session, "watching",
                           (double)input->position / (double)input->format.n_frames, time_s,
                           &(bc_error){0});
}

void watching_find_take(const watching *input, const detection *found, int64_t frames[2])
{
    const settings *set = input->job->set;
    const double rate_hz = input->format.rate_hz;
    const int64_t kept = feed_look(input->sounds, 0, false).first;
    /* A ring that is full moves on while the take is written. */
    const int64_t oldest = kept > 0 ? kept + (int64_t)(rate_hz / 4) : 0;
    frames[0] = found->first_frame - llround(set->before_s * rate_hz);
    frames[1] = found->end_frame + llround(set->after_s * rate_hz);
    frames[0] = frames[0] > oldest ? frames[0] : oldest;
    if (input->has_ended || input->is_stopped || input->n_pending > MAX_PENDING / 2)
        frames[1] = frames[1] < input->position ? frames[1] : input->position;
}

bool watching_await(watching *input, double until_s, bc_error *error)
{
    input->is_due = true;
    while (clock_now_s() < until_s) {
        int64_t frames[2] = {0, INT64_MAX};
        if (input->has_ended || input->is_stopped)
            detector_flush(input->ear);
        if (input->n_pending > 0)
            watching_find_take(input, &input->pending[0].found, frames);
        if (frames[1] <= input->position || input->is_stopped)
            return true;
        if (input->has_ended && input->sounds) {
            if (input->format.origin != SOUND_CARD || input->failure.status == BC_OK)
                return true;
            unplug(input);
        }
        if (!goes_on(input))
            input->is_stopped = true;
        else if (!(input->sounds ? hear_more : try_replug)(input, error))
            return false;
    }
    input->is_due = false;
    return true;
}

bool watching_save_take(watching *input, const int64_t frames[2], const char *path, bc_error *error)
{
    sound_facts format = input->format;
    format.n_frames = frames[1] - frames[0];
    take_writer *take = take_create(path, &format, &input->job->microphones.mics, error);
    if (!take)
        return false;
    bool is_written = true;
    int64_t at = frames[0];
    for (int64_t count;
         is_written && (count = feed_copy(input->sounds, at, frames[1] - at, input->raw)) > 0;
         at += count)
        is_written = take_write(take, input->raw, count, error);
    if (is_written && at < frames[1])
        is_written =
            FAIL(error, BC_ERROR_SYSTEM, "the disk is too slow for %s; use a faster one", path);
    is_written = take_close(take, is_written ? error : &(bc_error){0}) && is_written;
    if (!is_written)
        unlink(path);
    return is_written;
}
