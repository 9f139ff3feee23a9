/* view: the public functions of the live instrument. */
#include "src/live/view.h"

#include "src/common/clock.h"
#include "src/live/actions.h"
#include "src/live/backdrop.h"
#include "src/live/changes.h"
#include "src/live/choosing.h"
#include "src/live/frame.h"
#include "src/live/gauges.h"
#include "src/live/listening.h"
#include "src/live/saving.h"
#include "src/live/scouting.h"
#include "src/live/transport.h"
#include "src/toolkit/maps/finding.h"

#include <string.h>

static const double window_fps = 60;
/* A machine that needs longer than this for a frame plays a file slower than real time. */
static const double max_step_s = 0.25;

static void hear(void *context, const player_piece *piece)
{
    listening_hear(context, piece);
    scouting_hear(context, piece);
}

bool view_start(controller *c, bc_session *session, bc_error *error)
{
    imaging *job = &c->job;
    if (!imaging_open(job, session, error) || !imaging_start(job, error))
        return false;
    job->tap = hear;
    job->tap_context = c;
    if (job->talk)
        conversation_tap(job->talk, listening_hear_voices, c);
    c->frame.size = sizeof c->frame;
    const double usual_fps = c->remote ? DEFAULT_FPS : window_fps;
    c->frame.period_s = c->run.period_s = 1 / (job->set->fps > 0 ? job->set->fps : usual_fps);
    job->frame_s = c->frame.period_s;
    gauges_start(c);
    const size_t n_pixels = (size_t)job->map.info.width * job->map.info.height;
    c->held.layer = allocate(n_pixels * sizeof *c->held.layer, error);
    c->held.map = allocate(n_pixels * sizeof *c->held.map, error);
    if (!c->held.layer || !c->held.map || !mapping_read_outline(&job->map, job->set, error) ||
        !backdrop_start(c, error) || !scouting_start(c, error))
        return false;
    /* A window is slow to open, so no live sound waits for that: capture begins later. */
    if (sound_describe(job->input)->origin == SOUND_FILE && !transport_start(c, error))
        return false;
    return frame_make(c, error);
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    return outputs_check_kinds(&session->used, PICTURE_FORMATS, error) &&
           view_start(state, session, error);
}

/* Recordings are closed whatever ends the view. */
void view_end(void *state)
{
    controller *c = state;
    saving_finish_takes(c, true);
    bc_beam_destroy(c->ear.beam);
    tuner_destroy(c->ear.band);
    scouting_end(c);
    camera_close(c->photo.cam);
    overlay_destroy(c->photo.over);
    free(c->held.layer);
    free(c->held.map);
    imaging_close(&c->job);
}

static bool draw(void *state, canvas *sheet, char description[DESCRIPTION_SIZE], bc_error *error)
{
    controller *c = state;
    if (!frame_refresh(c, error))
        return false;
    imaging_describe(&c->job, description);
    return c->draws_snapshot ? picture_draw(sheet, &c->content, error)
                             : panels_draw(sheet, &c->content, &c->board, error);
}

/* Only the colours and the peaks of a held map are kept, so it has no spectrum. */
bool view_describe_finding(void *state, char **text, bc_error *error)
{
    const controller *c = state;
    finding_spectrum spectrum = {0};
    if (!c->board.is_on[CONTROL_HOLD] && !finding_measure(&spectrum, &c->job, error))
        return false;
    const finding_facts facts = {&c->content, &spectrum, c->frame.map->time_s,
                                 finding_find_clock(&c->job), c->draws_snapshot || c->remote};
    *text = finding_write(&c->job, &facts, error);
    return *text != NULL;
}

const float *view_find_power(void *state, bc_error *error)
{
    controller *c = state;
    return frame_refresh(c, error) ? imaging_power(c, error) : NULL;
}

static const job_kind kind = {VIEW,
                              sizeof(controller),
                              run,
                              .end = view_end,
                              .formats = PICTURE_FORMATS "|.txt",
                              .draw = draw,
                              .describe = view_describe_finding,
                              .write = saving_write_setup,
                              .power = view_find_power,
                              .follow = actions_follow};

bool bc_session_view(bc_session *session, bc_speaker *speaker, void *context, bc_error *error)
{
    controller *c = session_run(session, &kind, error);
    if (c)
        c->ear = (listening){speaker, context};
    return c != NULL;
}

static controller *find_view(const bc_session *session, bc_error *error)
{
    const bool is_served = session->kind && session->kind->command == SERVE;
    return session_find_job(session, is_served ? session->kind : &kind, error);
}

/* A command works on what the user sees, so that is brought up to date first. */
static controller *prepare_command(bc_session *session, bc_error *error)
{
    controller *c = find_view(session, error);
    if (!c || !transport_start(c, error) || !frame_refresh(c, error))
        return NULL;
    return c;
}

static void count_frame(controller *c, double step_s)
{
    pace *so_far = &c->run;
    const player_state now = player_look(c->job.place);
    const bool is_at_edge = now.is_live && !now.is_frozen;
    const double share = fmin(1, 2 * step_s);
    so_far->period_s += share * (step_s - so_far->period_s);
    if (is_at_edge && now.position > 0)
        so_far->delay_s += share * (clock_now_s() - now.heard_s - so_far->delay_s);
    if (is_at_edge || c->time.is_playing || c->time.has_ended) {
        so_far->n_frames++;
        so_far->spent_s += step_s;
    }
}

static bool advance(controller *c, double step_s, bc_error *error)
{
    /* Moving in time may free what the picture points to. */
    c->is_stale = true;
    if (c->time.has_started && !transport_advance(c, step_s, error))
        return false;
    saving_finish_takes(c, false);
    return frame_make(c, error);
}

const bc_frame *bc_view_step(bc_session *session, double elapsed_s, bc_error *error)
{
    SESSION_ENTER(session);
    controller *c = find_view(session, error);
    if (!c)
        return NULL;
    const double step_s = fmax(elapsed_s, 0);
    const bool is_first = !c->has_stepped;
    c->has_stepped = true;
    if (!is_first && !transport_start(c, error))
        return NULL;
    if (!changes_guard_step(c, advance, fmin(step_s, max_step_s + c->frame.period_s), error))
        return NULL;
    if (!is_first)
        count_frame(c, step_s);
    return &c->frame;
}

const bc_control *bc_control_describe(int index)
{
    return index >= 0 && index < N_CONTROLS ? &controls[index].facts : NULL;
}

static control_id find_control(const char *name)
{
    control_id id = 0;
    while (id < N_CONTROLS && strcmp(controls[id].facts.name, name) != 0)
        id++;
    return id;
}

bool bc_view_use(bc_session *session, const char *name, int direction, bc_error *error)
{
    SESSION_ENTER(session);
    const control_id id = find_control(name);
    if (id == N_CONTROLS)
        return FAIL(error, BC_ERROR_SETTING,
                    "there is no control '%s'; bc_control_describe lists them", name);
    if (direction == 0 || abs(direction) > 2)
        return FAIL(error, BC_ERROR_SETTING, "the direction is %d; give -1 or 1, or -2 or 2",
                    direction);
    controller *c = prepare_command(session, error);
    return c && actions_use(c, id, direction, error);
}

bool bc_view_is_on(const bc_session *session, const char *name)
{
    controller *c = find_view(session, &(bc_error){0});
    if (c)
        frame_fill_switches(c);
    const control_id id = find_control(name);
    return c && id < N_CONTROLS && c->board.is_on[id];
}

bool bc_view_point(bc_session *session, bc_pointer action, int x, int y, bc_error *error)
{
    SESSION_ENTER(session);
    controller *c = prepare_command(session, error);
    return c && actions_point(c, action, x, y, error);
}

bool bc_view_choose_talker(bc_session *session, int id, bc_error *error)
{
    controller *c = find_view(session, error);
    return c && choosing_choose(c, id, error);
}

bool bc_view_type(bc_session *session, const char *text, bc_error *error)
{
    controller *c = find_view(session, error);
    if (c && text)
        saving_type(c, text);
    return c != NULL;
}

bool bc_view_resize(bc_session *session, int width, int height, bc_error *error)
{
    controller *c = find_view(session, error);
    if (!c)
        return false;
    if (fmin(width, height) < BC_VIEW_SHORT_SIDE || fmax(width, height) < BC_VIEW_LONG_SIDE ||
        fmax(width, height) > 2 * BC_MAX_SIDE)
        return FAIL(
            error, BC_ERROR_SETTING,
            "the view would be %dx%d; give at least %dx%d either way round, and at most %d on "
            "a side, and draw it at a scale that fits",
            width, height, BC_VIEW_LONG_SIDE, BC_VIEW_SHORT_SIDE, 2 * BC_MAX_SIDE);
    c->board.width = width;
    c->board.height = height;
    return true;
}

bool bc_view_locate(bc_session *session, const char *name, int direction, int place[4],
                    bc_error *error)
{
    const controller *c = find_view(session, error);
    if (!c)
        return false;
    const box found = layout_locate(&c->content, &c->board, name, direction);
    if (found.width == 0)
        return FAIL(error, BC_ERROR_SETTING, "the picture shows no button or panel '%s'", name);
    memcpy(place, (const int[]){found.x, found.y, found.width, found.height}, sizeof(int[4]));
    return true;
}

static bool finish(controller *c, bc_error *error)
{
    imaging *job = &c->job;
    const player_state now = player_look(job->place);
    session_tell_new(job->session, &job->map.notices);
    session_say(
        job->session,
        "played %.2f s of sound in %.2f s, at %.1f frames a second, and dropped %.2f s; %s, %s",
        c->time.played_s, c->run.spent_s, (double)c->run.n_frames / fmax(c->run.spent_s, 1e-9),
        now.dropped_s, job->map.info.backend, mapping_name_sampling(&job->map));
    saving_finish_takes(c, true);
    if (c->board.is_on[CONTROL_NOTE])
        saving_toggle_note(c);
    /* A file's size does not depend on the window's. */
    c->board.width = c->board.height = 0;
    if (!session_save_outputs(job->session, error))
        return false;
    if (c->time.failure.code)
        return FAIL(error, c->time.failure_status, "%s", c->time.failure.text);
    if (c->time.has_ended && !imaging_check_length(job, now.position, error))
        return false;
    return !c->has_lost_take || FAIL(error, BC_ERROR_SYSTEM, "a recording is incomplete");
}

bool bc_view_finish(bc_session *session, bc_error *error)
{
    SESSION_ENTER(session);
    controller *c = find_view(session, error);
    if (!c)
        return false;
    const bool is_done = finish(c, error);
    session_end_job(session);
    return is_done;
}
