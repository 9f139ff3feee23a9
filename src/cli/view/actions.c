/* What keys and the mouse do. A setting changes by way of its option, so that it is saved too. */
#include "display/draw/colormap.h"
#include "src/cli/view/viewer.h"
#include "src/io/text.h"

#include <stdio.h>

static const double step_s = 0.02, long_step_s = 1;

static bool set_number(viewer *v, const char *name, double value, bc_error *error)
{
    char text[32];
    snprintf(text, sizeof text, "%.4g", value);
    v->held.power = 0;
    return options_set(v->opts, name, text, error);
}

/* A refused change leaves the imager as it was; `undo` brings the option back. */
static bool reconfigure(viewer *v, const char *name, const char *value, const char *undo,
                        bc_error *error)
{
    v->held.power = 0;
    if (options_set(v->opts, name, value, error) && imaging_reconfigure(v->job, error))
        return true;
    viewer_notify(v, "%s", error->message);
    return options_set(v->opts, name, undo, error);
}

static bool set_band(viewer *v, double low_hz, double high_hz, bc_error *error)
{
    const double *now_hz = v->job->info.band_hz;
    const double least_hz = fmax(v->job->info.bin_hz + 1, v->board.top_hz / PANEL_ROWS);
    const double top_hz = v->job->config.rate_hz / 2,
                 spare_hz = fmax(0, least_hz - (high_hz - low_hz)) / 2;
    char value[64], undo[64];
    snprintf(value, sizeof value, "%.0f:%.0f", fmax(fmin(low_hz - spare_hz, top_hz - least_hz), 0),
             fmin(fmax(high_hz + spare_hz, 2 * least_hz), top_hz));
    snprintf(undo, sizeof undo, "%.10g:%.10g", now_hz[0], now_hz[1]);
    return reconfigure(v, "band", value, undo, error);
}

static bool scale_setting(viewer *v, const char *name, double now, double wanted, bc_error *error)
{
    char value[32], undo[32];
    snprintf(value, sizeof value, "%.3g", wanted);
    snprintf(undo, sizeof undo, "%.10g", now);
    return reconfigure(v, name, value, undo, error);
}

/* MUSIC's levels are of another kind, so a fixed scale does not pass to it or from it. */
static bool choose_method(viewer *v, int direction, bc_error *error)
{
    const int now = v->job->config.method,
              wanted = (int)fmin(fmax(now + direction, 0), BC_METHOD_DAMAS);
    char value[TEXT_CHOICE_SIZE], undo[TEXT_CHOICE_SIZE];
    if ((now == BC_METHOD_MUSIC) != (wanted == BC_METHOD_MUSIC) &&
        v->job->config.weighting != BC_WEIGHTING_PHAT) {
        options_forget(v->opts, "max"), options_forget(v->opts, "floor");
        v->opts->max_db = v->opts->floor_db = -INFINITY;
    }
    v->levels.region_due_s = 0;
    return now == wanted || reconfigure(v, "method", text_choice(METHOD_NAMES, wanted, value),
                                        text_choice(METHOD_NAMES, now, undo), error);
}

static bool change_setting(viewer *v, control_id id, int direction, bc_error *error)
{
    const bc_config *config = &v->job->config;
    const double *band_hz = v->job->info.band_hz;
    if (id == CONTROL_METHOD)
        return choose_method(v, direction, error);
    if (id == CONTROL_BAND) {
        const double factor = fmin(exp2(direction / 6.0), config->rate_hz / 2 / band_hz[1]);
        return set_band(v, band_hz[0] * factor, band_hz[1] * factor, error);
    }

    if (id == CONTROL_DISTANCE) {
        v->photo.has_moved = true;
        v->job->depth_warning[0] = '\0';
        return scale_setting(v, "distance", config->distance_m,
                             config->distance_m * exp2(direction / 6.0), error);
    }
    if (id == CONTROL_RANGE)
        return set_number(v, "range", fmin(fmax(v->opts->range_db + direction, 1), 200), error);
    /* The imager remembers too little for a longer average, so a still picture is heard again. */
    const player_state now = player_look(v->job->place);
    if ((now.is_frozen || !now.is_live) && v->time.wanted_position < 0)
        v->time.wanted_position = now.position;
    return scale_setting(v, "average", config->average_s,
                         fmin(fmax(config->average_s * exp2(direction), 1 / 256.0), 4), error);
}

static bool toggle_fixed_scale(viewer *v, bc_error *error)
{
    if (isfinite(v->opts->max_db)) {
        options_forget(v->opts, "max");
        v->opts->max_db = -INFINITY;
        v->held.power = 0;
    } else if (v->content.top_power > 0) {
        return set_number(
            v, "max",
            fmax(-300, fmin(300, ceil(level_from_power(v->job->unit, v->content.top_power)))),
            error);
    } else {
        viewer_notify(v, "The scale is fixed at the peak, so it needs a source first.");
    }
    return true;
}

static bool choose_colormap(viewer *v, bc_error *error)
{
    char text[TEXT_CHOICE_SIZE];
    text_choice(COLORMAP_NAMES, (v->opts->colormap + 1) % N_COLORMAPS, text);
    v->held.power = 0;
    return options_set(v->opts, "colormap", text, error);
}

static void toggle(viewer *v, control_id id)
{
    bool *is_on = &v->board.is_on[id];
    *is_on = !*is_on;
    if (id == CONTROL_HOLD)
        v->held.power = 0;
    if (id == CONTROL_FULL_SCREEN)
        window_set_full_screen(v->screen, *is_on);
}

static void go_back(viewer *v)
{
    if (v->board.is_on[CONTROL_HELP])
        toggle(v, CONTROL_HELP);
    else if (v->board.is_on[CONTROL_LINE_UP])
        backdrop_end_line_up(v, false);
    else if (v->board.is_on[CONTROL_FULL_SCREEN])
        toggle(v, CONTROL_FULL_SCREEN);
    else
        viewer_notify(v, "Q closes the window.");
}

static bool use_control(viewer *v, control_id id, int direction, bool is_shifted, bc_error *error)
{
    static void (*const simple[N_CONTROLS])(viewer *) = {
        [CONTROL_LISTEN] = listening_toggle,
        [CONTROL_SNAPSHOT] = saving_snapshot,
        [CONTROL_RECORD] = saving_toggle_recording,
        [CONTROL_SAVE_SETUP] = saving_setup,
        [CONTROL_LINE_UP] = backdrop_toggle_line_up,
        [CONTROL_PLAY] = transport_toggle_play,
        [CONTROL_BACK] = go_back,
    };
    if (id < FIRST_BUTTON)
        return change_setting(v, id, direction, error);
    switch (id) {
    case CONTROL_FREEZE:
        return transport_toggle_freeze(v, error);
    case CONTROL_STEP:
        return transport_step(v, direction * (is_shifted ? long_step_s : step_s), error);
    case CONTROL_FIXED_SCALE:
        return toggle_fixed_scale(v, error);
    case CONTROL_COLORMAP:
        return choose_colormap(v, error);
    case CONTROL_USEFUL_BAND:
        return reconfigure(v, "band", "useful", "useful", error);
    case CONTROL_FOCUS:
        return options_set(v->opts, "distance", "auto", error);
    case CONTROL_QUIT:
        v->must_quit = true;
        return true;
    default:
        simple[id] ? simple[id](v) : toggle(v, id);
        return true;
    }
}

static bool press(viewer *v, hit at, bc_error *error)
{
    v->pressed = at;
    if (at.kind == HIT_CONTROL)
        return use_control(v, at.control, at.direction, false, error);
    if (at.kind == HIT_MAP && v->board.is_on[CONTROL_LINE_UP]) {
        v->pressed.kind = HIT_NOTHING;
        return backdrop_line_up(v, at.col, at.row, error);
    }
    if (at.kind == HIT_SPECTRUM)
        v->board.band_hz[0] = v->board.band_hz[1] = at.frequency_hz;
    return at.kind != HIT_BAR || transport_seek(v, at.share_of_bar, error);
}

static bool drag(viewer *v, hit at, bc_error *error)
{
    if (v->pressed.kind == HIT_MAP)
        selection_drag(v, at);
    if (v->pressed.kind == HIT_SPECTRUM) {
        v->board.band_hz[0] = fmin(v->pressed.frequency_hz, at.frequency_hz);
        v->board.band_hz[1] = fmax(v->pressed.frequency_hz, at.frequency_hz);
    }
    return v->pressed.kind != HIT_BAR || transport_seek(v, at.share_of_bar, error);
}

/* A click with no drag takes the third octave round it. */
static bool release(viewer *v, hit at, bc_error *error)
{
    const bool has_band = v->pressed.kind == HIT_SPECTRUM;
    if (!drag(v, at, error) || (v->pressed.kind == HIT_MAP && !selection_release(v, error)))
        return false;
    v->pressed.kind = HIT_NOTHING;
    const double *band_hz = v->board.band_hz,
                 widening = band_hz[0] == band_hz[1] ? exp2(1 / 6.0) : 1;
    return !has_band || set_band(v, band_hz[0] / widening, band_hz[1] * widening, error);
}

bool actions_obey(viewer *v, bc_error *error)
{
    bool is_done = true;
    /* A change may void the picture that is shown, so nothing follows one in the same frame. */
    for (window_event event = {EVENT_MOVE};
         is_done && event.kind == EVENT_MOVE && window_next_event(v->screen, &event);) {
        if (event.kind == EVENT_CONTROL)
            return use_control(v, event.control, event.direction, event.is_shifted, error);
        const hit at = panels_find(&v->content, &v->board, event.x, event.y);
        is_done = (event.kind == EVENT_PRESS     ? press
                   : event.kind == EVENT_RELEASE ? release
                                                 : drag)(v, at, error);
    }
    return is_done;
}
