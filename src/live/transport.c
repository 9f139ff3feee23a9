#include "src/live/transport.h"

#include "src/live/saving.h"

/* Five time constants hold 99.3 % of a running average. */
static const double history_constants = 5;

static double rate_hz(const controller *c)
{
    return c->job.map.config.rate_hz;
}

static int64_t count_history(const controller *c)
{
    const bc_config *config = &c->job.map.config;
    const double hop = round(config->block * (1 - config->overlap));
    return config->block +
           (int64_t)(hop * ceil(history_constants * fmax(config->average_s, config->new_s / 2) *
                                rate_hz(c) / hop));
}

static bool rehear(controller *c, int64_t n_frames, bc_error *error)
{
    c->time.is_rehearing = true;
    health_forget(c->job.channels.samples);
    imaging_gap(&c->job, 0);
    const bool is_heard =
        bc_imager_reset(c->job.map.imager, error) && imaging_listen(&c->job, n_frames, error) >= 0;
    c->time.is_rehearing = false;
    c->held.power = 0;
    return is_heard;
}

/* Makes the average that playing up to the wanted place would have left. */
static bool go_to_wanted(controller *c, bc_error *error)
{
    const int64_t first = player_look(c->job.place).first, least = first + c->job.map.config.block;
    const int64_t wanted = c->time.wanted_position > least ? c->time.wanted_position : least;
    const int64_t from = wanted - count_history(c) > first ? wanted - count_history(c) : first;
    c->time.wanted_position = -1;
    return player_seek(c->job.place, from, error) && rehear(c, wanted - from, error);
}

bool transport_start(controller *c, bc_error *error)
{
    if (c->time.has_started)
        return true;
    c->time.wanted_position = -1;
    if (!player_go_live(c->job.place, HISTORY_S, false, error))
        return false;
    c->time.has_started = true;
    c->time.is_playing = !player_look(c->job.place).is_live;
    /* A file's first frame holds one block, so that the window does not open on a false silence. */
    return !c->time.is_playing || imaging_listen(&c->job, c->job.map.config.block, error) >= 0;
}

static bool freeze(controller *c, bc_error *error)
{
    const player_state now = player_look(c->job.place);
    if (!now.is_live || now.is_frozen)
        return true;
    return player_freeze(c->job.place, error);
}

/* The window outlives an input that fails, and shows what was heard last. */
static bool follow_live(controller *c, bc_error *error)
{
    const int64_t count = imaging_listen(&c->job, (int64_t)(rate_hz(c) / 2), error);
    if (count < 0)
        return false;
    c->time.played_s += (double)count / rate_hz(c);
    if (!player_look(c->job.place).has_ended)
        return true;
    c->time.has_ended = player_check_input(c->job.place, &(bc_error){0});
    return c->time.has_ended || freeze(c, error);
}

static bool play(controller *c, double step_s, bc_error *error)
{
    transport *time = &c->time;
    time->owed_s += step_s;
    for (int64_t wanted; time->is_playing && (wanted = (int64_t)(time->owed_s * rate_hz(c))) > 0;) {
        const int64_t count = imaging_listen(&c->job, wanted, error);
        if (count < 0)
            return false;
        time->owed_s -= (double)count / rate_hz(c);
        time->played_s += (double)count / rate_hz(c);
        const player_state now = player_look(c->job.place);
        if (now.has_ended && (now.is_live || !c->job.set->loops)) {
            time->is_playing = false;
            /* Viewers come and go, so a served file stays at its end. */
            time->has_ended = !now.is_live && !c->remote;
        } else if (now.has_ended) {
            imaging_gap(&c->job, 0);
            if (!player_seek(c->job.place, 0, error))
                return false;
        }
    }
    return true;
}

bool transport_advance(controller *c, double step_s, bc_error *error)
{
    const player_state now = player_look(c->job.place);
    bc_error cause;
    if (!c->time.failure.code && !player_check_input(c->job.place, &cause)) {
        notice_set(&c->time.failure, NOTICE_INPUT_FAILED, "%s", cause.message);
        c->time.failure_status = cause.status;
        controller_warn(c, &c->time.failure);
    }
    if (now.is_live && !now.is_frozen)
        return follow_live(c, error);
    if (c->time.wanted_position >= 0)
        return go_to_wanted(c, error);
    return !c->time.is_playing || c->pressed.kind == HIT_BAR || play(c, step_s, error);
}

bool transport_toggle_freeze(controller *c, bc_error *error)
{
    const player_state now = player_look(c->job.place);
    if (!now.is_live) {
        transport_toggle_play(c);
        return true;
    }
    if (!now.is_frozen)
        return freeze(c, error);
    if (c->time.failure.code) {
        controller_say(c, "The input has stopped. R saves what was heard last.");
        return true;
    }
    saving_finish(c, &c->stretch, true);
    c->time.is_playing = false;
    c->time.wanted_position = -1;
    player_thaw(c->job.place, count_history(c));
    const player_state thawed = player_look(c->job.place);
    return rehear(c, thawed.end - thawed.position, error);
}

void transport_toggle_play(controller *c)
{
    const player_state now = player_look(c->job.place);
    if (now.is_live && !now.is_frozen) {
        controller_say(
            c, "This is live. Freeze it with Space, go back on the time bar, and then play.");
        return;
    }
    c->time.is_playing = !c->time.is_playing;
    c->time.owed_s = 0;
    if (c->time.is_playing && (double)(now.end - now.position) < 0.1 * rate_hz(c))
        c->time.wanted_position = now.first;
}

static void want(controller *c, double position)
{
    const player_state now = player_look(c->job.place);
    c->time.wanted_position = (int64_t)fmin(fmax(position, (double)now.first), (double)now.end);
}

void transport_hear_again(controller *c)
{
    const player_state now = player_look(c->job.place);
    if ((now.is_frozen || !now.is_live) && c->time.wanted_position < 0)
        c->time.wanted_position = now.position;
}

bool transport_go(controller *c, double position, bc_error *error)
{
    if (!freeze(c, error))
        return false;
    c->time.is_playing = false;
    want(c, position);
    return true;
}

bool transport_step(controller *c, double step_s, bc_error *error)
{
    const int64_t from =
        c->time.wanted_position >= 0 ? c->time.wanted_position : player_look(c->job.place).position;
    return transport_go(c, (double)from + step_s * rate_hz(c), error);
}

void transport_span(const controller *c, int64_t span[2])
{
    const player_state now = player_look(c->job.place);
    span[1] = now.is_live && !now.is_frozen ? now.position : now.end;
    span[0] = now.is_live ? span[1] - (int64_t)(HISTORY_S * rate_hz(c)) : 0;
}

bool transport_seek(controller *c, double share_of_bar, bc_error *error)
{
    int64_t span[2];
    if (!freeze(c, error))
        return false;
    transport_span(c, span);
    want(c, (double)span[0] + share_of_bar * (double)(span[1] - span[0]));
    return true;
}
