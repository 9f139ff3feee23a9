/* The place in the sound: playing a file, following a live input, freezing, and seeking. */
#include "src/cli/report.h"
#include "src/cli/view/viewer.h"

/* Five time constants hold 99.3 % of a running average. */
static const double history_constants = 5;

static double rate_hz(const viewer *v)
{
    return v->job->config.rate_hz;
}

static int64_t count_history(const viewer *v)
{
    const bc_config *config = &v->job->config;
    const double hop = round(config->block * (1 - config->overlap));
    return config->block +
           (int64_t)(hop * ceil(history_constants * config->average_s * rate_hz(v) / hop));
}

static bool rehear(viewer *v, int64_t n_frames, bc_error *error)
{
    v->time.is_rehearing = true;
    health_forget(v->job->channels.samples);
    const bool is_heard =
        bc_imager_reset(v->job->imager, error) && imaging_listen(v->job, n_frames, error) >= 0;
    v->time.is_rehearing = false;
    v->held.power = 0;
    return is_heard;
}

/* Makes the average that playing up to the wanted place would have left. */
static bool go_to_wanted(viewer *v, bc_error *error)
{
    const int64_t first = player_look(v->job->place).first, least = first + v->job->config.block;
    const int64_t wanted = v->time.wanted_position > least ? v->time.wanted_position : least;
    const int64_t from = wanted - count_history(v) > first ? wanted - count_history(v) : first;
    v->time.wanted_position = -1;
    return player_seek(v->job->place, from, error) && rehear(v, wanted - from, error);
}

bool transport_start(viewer *v, bc_error *error)
{
    v->time.wanted_position = -1;
    if (!player_go_live(v->job->place, HISTORY_S, false, error))
        return false;
    v->time.is_playing = !player_look(v->job->place).is_live;
    /* A file's first frame holds one block, so that the window does not open on a false silence. */
    return !v->time.is_playing || imaging_listen(v->job, v->job->config.block, error) >= 0;
}

static bool freeze(viewer *v, bc_error *error)
{
    const player_state now = player_look(v->job->place);
    if (!now.is_live || now.is_frozen)
        return true;
    return player_freeze(v->job->place, error);
}

/* The window outlives an input that fails, and shows what was heard last. */
static bool follow_live(viewer *v, bc_error *error)
{
    const int64_t count = imaging_listen(v->job, (int64_t)(rate_hz(v) / 2), error);
    if (count < 0)
        return false;
    v->time.played_s += (double)count / rate_hz(v);
    if (!player_look(v->job->place).has_ended)
        return true;
    v->time.has_ended = player_check_input(v->job->place, &(bc_error){0});
    return v->time.has_ended || freeze(v, error);
}

static bool play(viewer *v, double step_s, bc_error *error)
{
    transport *time = &v->time;
    time->owed_s += step_s;
    for (int64_t wanted; time->is_playing && (wanted = (int64_t)(time->owed_s * rate_hz(v))) > 0;) {
        const int64_t count = imaging_listen(v->job, wanted, error);
        if (count < 0)
            return false;
        time->owed_s -= (double)count / rate_hz(v);
        time->played_s += (double)count / rate_hz(v);
        const player_state now = player_look(v->job->place);
        if (now.has_ended && (now.is_live || !v->opts->loops)) {
            time->is_playing = false;
            time->has_ended = !now.is_live;
        } else if (now.has_ended) {
            bc_imager_gap(v->job->imager, 0);
            if (!player_seek(v->job->place, 0, error))
                return false;
        }
    }
    return true;
}

bool transport_advance(viewer *v, double step_s, bc_error *error)
{
    const player_state now = player_look(v->job->place);
    if (v->time.failure.status == BC_OK && !player_check_input(v->job->place, &v->time.failure)) {
        report_warning(v->time.failure.message);
        viewer_notify(v, "%s", v->time.failure.message);
    }
    if (now.is_live && !now.is_frozen)
        return follow_live(v, error);
    if (v->time.wanted_position >= 0)
        return go_to_wanted(v, error);
    return !v->time.is_playing || v->pressed.kind == HIT_BAR || play(v, step_s, error);
}

bool transport_toggle_freeze(viewer *v, bc_error *error)
{
    const player_state now = player_look(v->job->place);
    if (!now.is_live) {
        transport_toggle_play(v);
        return true;
    }
    if (!now.is_frozen)
        return freeze(v, error);
    if (v->time.failure.status != BC_OK) {
        viewer_notify(v, "The input has stopped. R saves what was heard last.");
        return true;
    }
    saving_finish(v, &v->stretch, true);
    v->time.is_playing = false;
    v->time.wanted_position = -1;
    player_thaw(v->job->place, count_history(v));
    const player_state thawed = player_look(v->job->place);
    return rehear(v, thawed.end - thawed.position, error);
}

void transport_toggle_play(viewer *v)
{
    const player_state now = player_look(v->job->place);
    if (now.is_live && !now.is_frozen) {
        viewer_notify(
            v, "This is live. Freeze it with Space, go back on the time bar, and then play.");
        return;
    }
    v->time.is_playing = !v->time.is_playing;
    v->time.owed_s = 0;
    if (v->time.is_playing && (double)(now.end - now.position) < 0.1 * rate_hz(v))
        v->time.wanted_position = now.first;
}

static void want(viewer *v, double position)
{
    const player_state now = player_look(v->job->place);
    v->time.wanted_position = (int64_t)fmin(fmax(position, (double)now.first), (double)now.end);
}

bool transport_step(viewer *v, double step_s, bc_error *error)
{
    if (!freeze(v, error))
        return false;
    const int64_t from = v->time.wanted_position >= 0 ? v->time.wanted_position
                                                      : player_look(v->job->place).position;
    v->time.is_playing = false;
    want(v, (double)from + step_s * rate_hz(v));
    return true;
}

void transport_span(const viewer *v, int64_t span[2])
{
    const player_state now = player_look(v->job->place);
    span[1] = now.is_live && !now.is_frozen ? now.position : now.end;
    span[0] = now.is_live ? span[1] - (int64_t)(HISTORY_S * rate_hz(v)) : 0;
}

bool transport_seek(viewer *v, double share_of_bar, bc_error *error)
{
    int64_t span[2];
    if (!freeze(v, error))
        return false;
    transport_span(v, span);
    want(v, (double)span[0] + share_of_bar * (double)(span[1] - span[0]));
    return true;
}
