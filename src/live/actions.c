#include "src/live/actions.h"

#include "display/draw/colormap.h"
#include "src/common/aperture.h"
#include "src/live/backdrop.h"
#include "src/live/choosing.h"
#include "src/live/learning.h"
#include "src/live/listening.h"
#include "src/live/saving.h"
#include "src/live/scouting.h"
#include "src/live/selection.h"
#include "src/live/transport.h"

static const double step_s = 0.02, long_step_s = 1;

bool actions_follow(void *state, const settings *next, following how, bc_error *error)
{
    controller *c = state;
    const bc_config was = c->job.map.config, *now = &c->job.map.config;
    if (!imaging_follow(&c->job, next, how, error))
        return false;
    c->is_stale = true;
    c->held.power = c->region_due_s = 0;
    if (now->speed_m_s != was.speed_m_s || aperture_distance(now->mach, was.mach) > 0 ||
        now->has_shear_layer || was.has_shear_layer)
        listening_renew(c);
    /* The imager remembers too little for a longer average, so a still picture is heard again. */
    if (now->average_s != was.average_s || now->new_s != was.new_s)
        transport_hear_again(c);
    return true;
}

static void change(controller *c, const settings *next, following how)
{
    bc_error error;
    if (!actions_follow(c, next, how, &error))
        controller_say(c, "%s", error.message);
}

/* In whole hertz, and wide enough to hold a bin and to be seen. */
static void set_band(controller *c, double low_hz, double high_hz)
{
    const mapping *map = &c->job.map;
    const double least_hz = fmax(map->info.bin_hz + 1, c->board.top_hz / PANEL_ROWS);
    const double top_hz = map->config.rate_hz / 2;
    const double spare_hz = fmax(0, least_hz - (high_hz - low_hz)) / 2;
    settings next = *c->job.set;
    next.band = (band_choice){BAND_RANGE,
                              {rint(fmax(fmin(low_hz - spare_hz, top_hz - least_hz), 0)),
                               rint(fmin(fmax(high_hz + spare_hz, 2 * least_hz), top_hz))}};
    change(c, &next, FOLLOWS_BY_MAPPING);
}

static void move_band(controller *c, int direction)
{
    const double *band_hz = c->job.map.info.band_hz;
    const double factor = fmin(exp2(direction / 6.0), c->job.map.config.rate_hz / 2 / band_hz[1]);
    set_band(c, band_hz[0] * factor, band_hz[1] * factor);
}

/* Ratios are levels of another kind, so a fixed scale does not pass to them or from them. */
static void choose_method(controller *c, int direction)
{
    settings next = *c->job.set;
    next.config.method += direction;
    const bc_method_facts *wanted = bc_method_describe(next.config.method);
    if (!wanted)
        return;
    if (wanted->gives_ratios != c->job.map.info.has_ratios &&
        next.config.weighting != BC_WEIGHTING_PHAT)
        next.max_db = next.floor_db = -INFINITY;
    change(c, &next, FOLLOWS_BY_MAPPING);
}

static void toggle_fixed_scale(controller *c)
{
    settings next = *c->job.set;
    const double top_power = c->content.top_power;
    if (isfinite(next.max_db))
        next.max_db = -INFINITY;
    else if (top_power > 0)
        next.max_db = fmax(-300, fmin(300, ceil(level_from_power(c->job.map.unit, top_power))));
    else
        controller_say(c, "The scale is fixed at the peak, so it needs a source first.");
    change(c, &next, FOLLOWS_BY_DRAWING);
}

/* A step ends at the bounds. A value that an option has put beyond them is not pulled back. */
static double limit_step(double value, double wanted, double least, double most)
{
    return fmin(fmax(wanted, fmin(least, value)), fmax(most, value));
}

/* Returns whether the control is one that only changes a setting. */
static bool change_setting(controller *c, control_id id, int direction)
{
    settings next = *c->job.set;
    following how = FOLLOWS_BY_MAPPING;
    bc_error error;
    if ((id == CONTROL_DISTANCE || id == CONTROL_FOCUS) &&
        !focusing_can_move(&c->job.map.config, &error)) {
        controller_say(c, "%s", error.message);
        return true;
    }
    if (id == CONTROL_DISTANCE) {
        next.distance.m = round_digits(next.distance.m * exp2(direction / 6.0), 3);
        next.distance.is_auto = false;
    } else if (id == CONTROL_AVERAGE) {
        const double was_s = next.config.average_s;
        next.config.average_s =
            limit_step(was_s, round_digits(was_s * exp2(direction), 3), 0.00391, 4);
    } else if (id == CONTROL_USEFUL_BAND) {
        next.band = (band_choice){BAND_USEFUL};
    } else if (id == CONTROL_FOCUS) {
        next.distance.is_auto = true;
        how = FOLLOWS_BY_DRAWING;
    } else if (id == CONTROL_RANGE) {
        next.range_db =
            limit_step(next.range_db, round_digits(next.range_db + direction, 4), 1, 200);
        how = FOLLOWS_BY_DRAWING;
    } else if (id == CONTROL_COLORMAP) {
        next.colormap = (next.colormap + 1) % N_COLORMAPS;
        how = FOLLOWS_BY_DRAWING;
    } else {
        return false;
    }
    change(c, &next, how);
    return true;
}

static void go_back(controller *c)
{
    bool *is_on = c->board.is_on;
    if (is_on[CONTROL_HELP] || is_on[CONTROL_WARNINGS])
        is_on[CONTROL_HELP] = is_on[CONTROL_WARNINGS] = false;
    else if (is_on[CONTROL_NOTE])
        saving_drop_note(c);
    else if (is_on[CONTROL_LINE_UP])
        backdrop_end_line_up(c, false);
    else if (is_on[CONTROL_FULL_SCREEN])
        is_on[CONTROL_FULL_SCREEN] = false;
    else
        controller_say(c, "Q closes the window.");
}

static bool use_control(controller *c, control_id id, int direction, bc_error *error)
{
    static void (*const buttons[N_CONTROLS])(controller *) = {
        [CONTROL_FIXED_SCALE] = toggle_fixed_scale, [CONTROL_LISTEN] = listening_toggle,
        [CONTROL_SNAPSHOT] = saving_snapshot,       [CONTROL_RECORD] = saving_toggle_recording,
        [CONTROL_SAVE_SETUP] = saving_setup,        [CONTROL_LINE_UP] = backdrop_toggle_line_up,
        [CONTROL_PLAY] = transport_toggle_play,     [CONTROL_BACK] = go_back,
        [CONTROL_LEARN] = learning_learn,           [CONTROL_FORGET] = learning_forget,
        [CONTROL_NOTE] = saving_toggle_note,        [CONTROL_REGION_SCALE] = selection_toggle_scale,
        [CONTROL_TALKER] = choosing_choose_next,
    };
    const int sign = direction < 0 ? -1 : 1;
    if (id == CONTROL_FREEZE)
        return transport_toggle_freeze(c, error);
    if (id == CONTROL_STEP)
        return transport_step(
            c, sign * (direction == sign || direction == 0 ? step_s : long_step_s), error);
    if (id == CONTROL_EVENT)
        return scouting_jump(c, sign, error);
    if (id == CONTROL_NEW)
        learning_step_new(c, sign);
    else if (id == CONTROL_PAGE)
        c->board.page = layout_make(&c->content, &c->board).page + 1;
    else if (id == CONTROL_METHOD)
        choose_method(c, sign);
    else if (id == CONTROL_BAND)
        move_band(c, sign);
    else if (id == CONTROL_QUIT)
        c->must_quit = true;
    else if (id == CONTROL_REGION)
        c->board.has_region = false;
    else if (buttons[id])
        buttons[id](c);
    else if (!change_setting(c, id, sign))
        c->board.is_on[id] = !c->board.is_on[id];
    if (id == CONTROL_HOLD)
        c->held.power = 0;
    return true;
}

bool actions_use(controller *c, control_id id, int direction, bc_error *error)
{
    const bool is_done = use_control(c, id, direction, error);
    c->is_stale = true;
    return is_done;
}

static bool press(controller *c, hit at, bc_error *error)
{
    c->pressed = at;
    if (at.kind == HIT_CONTROL)
        return actions_use(c, at.control, at.direction, error);
    if (at.kind == HIT_TAB)
        c->board.page = at.index;
    if (at.kind == HIT_MAP && c->board.is_on[CONTROL_LINE_UP]) {
        c->pressed.kind = HIT_NOTHING;
        return backdrop_line_up(c, at.col, at.row, error);
    }
    if (at.kind == HIT_MAP && isnan(at.azimuth_rad))
        choosing_choose_at(c, at.col, at.row);
    else if (at.kind == HIT_MAP)
        choosing_choose_nearest(c, at.azimuth_rad);
    if (at.kind == HIT_SPECTRUM)
        c->board.band_hz[0] = c->board.band_hz[1] = at.frequency_hz;
    return at.kind != HIT_BAR || transport_seek(c, at.share_of_bar, error);
}

static bool drag(controller *c, hit at, bc_error *error)
{
    if (c->pressed.kind == HIT_MAP)
        selection_drag(c, at);
    if (c->pressed.kind == HIT_SPECTRUM) {
        c->board.band_hz[0] = fmin(c->pressed.frequency_hz, at.frequency_hz);
        c->board.band_hz[1] = fmax(c->pressed.frequency_hz, at.frequency_hz);
    }
    return c->pressed.kind != HIT_BAR || transport_seek(c, at.share_of_bar, error);
}

/* A click on a spectrum with no drag takes the third octave round it. */
static bool release(controller *c, hit at, bc_error *error)
{
    if (!drag(c, at, error))
        return false;
    const double *band_hz = c->board.band_hz;
    const double widening = band_hz[0] == band_hz[1] ? exp2(1 / 6.0) : 1;
    if (c->pressed.kind == HIT_SPECTRUM)
        set_band(c, band_hz[0] / widening, band_hz[1] * widening);
    c->pressed.kind = HIT_NOTHING;
    c->region_due_s = 0;
    return true;
}

bool actions_point(controller *c, bc_pointer action, int x, int y, bc_error *error)
{
    c->has_pointer = action != BC_POINTER_LEAVE;
    if (!c->has_pointer)
        return true;
    c->pointer_x = x;
    c->pointer_y = y;
    const hit at = layout_find(&c->content, &c->board, x, y);
    if (action == BC_POINTER_PRESS)
        return press(c, at, error);
    return action == BC_POINTER_RELEASE ? release(c, at, error) : drag(c, at, error);
}
