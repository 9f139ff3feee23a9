/* beamcam view: the window's life, and what goes into each of its frames. */
#include "display/draw/axis.h"
#include "src/cli/commands.h"
#include "src/cli/interrupt.h"
#include "src/cli/report.h"
#include "src/cli/view/viewer.h"
#include "src/common/clock.h"
#include "src/io/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const double default_fps = 60, notice_s = 5;
/* A machine that needs longer than this for a frame plays a file slower than real time. */
static const double max_step_s = 0.25;

/* Over the frames in which sound went by; and smoothed over about a second, for the status line. */
typedef struct {
    int64_t n_frames;
    double spent_s, period_s, delay_s;
} pace;

void viewer_notify(viewer *v, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(v->board.notice, sizeof v->board.notice, format, args);
    va_end(args);
    v->notice_until_s = clock_now_s() + notice_s;
}

static void hear(void *context, const player_piece *piece)
{
    viewer *v = context;
    if (!v->time.is_rehearing)
        listening_hear(v, piece);
}

static void hold_loudest(viewer *v, picture *content)
{
    held_map *held = &v->held;
    if (v->job->peak_power > held->power) {
        held->power = v->job->peak_power;
        held->content = *content;
        held->content.layer =
            memcpy(held->layer, content->layer,
                   sizeof *held->layer * content->info->width * content->info->height);
        held->content.peaks =
            memcpy(held->peaks, content->peaks, content->n_peaks * sizeof *held->peaks);
        held->content.caption = held->caption;
        snprintf(held->caption, sizeof held->caption, "%s, held", content->caption);
    }
    if (held->power > 0)
        *content = held->content;
}

static bool read_pointer(viewer *v, bc_error *error)
{
    int x, y;
    const bool has_pointer = window_find_pointer(v->screen, &x, &y);
    const hit at = panels_find(&v->content, &v->board, x, y);
    bc_spot spot = {.size = sizeof spot};
    char numbers[5][NUMBER_SIZE], level[64] = "";
    v->board.readout[0] = '\0';
    if (has_pointer && at.kind == HIT_SPECTRUM)
        snprintf(v->board.readout, sizeof v->board.readout, "%.0f Hz: drag up or down for a band",
                 at.frequency_hz);
    if (has_pointer && at.kind == HIT_METER) {
        const meter *gauge = &v->board.meters[at.meter];
        snprintf(v->board.readout, sizeof v->board.readout, "channel %d: %s", gauge->channel,
                 isfinite(gauge->level_db) ? axis_format(numbers[0], gauge->level_db, 1, " dB FS")
                                           : "no level");
    }
    if (!has_pointer || at.kind != HIT_MAP)
        return true;
    if (!bc_imager_spot(v->job->imager, at.col, at.row, &spot, error))
        return false;
    listening_aim(v, at.col, at.row);
    /* Only the colours of a held map are kept. */
    if (spot.power > 0 && !v->board.is_on[CONTROL_HOLD])
        snprintf(level, sizeof level, "%s %s at ",
                 axis_format(numbers[0], level_from_power(v->job->unit, spot.power), 1, ""),
                 v->job->unit.name);
    snprintf(v->board.readout, sizeof v->board.readout, "%s%s, %s (x = %s, y = %s)", level,
             axis_format(numbers[1], to_degrees(spot.azimuth_rad), 1, "°"),
             axis_format(numbers[2], to_degrees(spot.elevation_rad), 1, "°"),
             axis_format(numbers[3], spot.x_m, 2, " m"),
             axis_format(numbers[4], spot.y_m, 2, " m"));
    return true;
}

static void fill_controls(viewer *v, const player_state *now)
{
    dashboard *board = &v->board;
    const bc_info *info = &v->job->info;
    if (v->pressed.kind != HIT_SPECTRUM)
        memcpy(board->band_hz, info->band_hz, sizeof board->band_hz);
    text_choice(METHOD_NAMES, v->job->config.method, board->values[CONTROL_METHOD]);
    snprintf(board->values[CONTROL_BAND], PANEL_TEXT_SIZE, "%.3g–%.3g kHz", board->band_hz[0] / 1e3,
             board->band_hz[1] / 1e3);
    snprintf(board->values[CONTROL_DISTANCE], PANEL_TEXT_SIZE, "%.3g m", info->distance_m);
    snprintf(board->values[CONTROL_RANGE], PANEL_TEXT_SIZE, "%.3g dB", v->opts->range_db);
    snprintf(board->values[CONTROL_AVERAGE], PANEL_TEXT_SIZE, "%.3g s", v->job->config.average_s);
    board->is_on[CONTROL_FREEZE] = now->is_live ? now->is_frozen : !v->time.is_playing;
    board->is_on[CONTROL_PLAY] = v->time.is_playing;
    board->is_on[CONTROL_FIXED_SCALE] = isfinite(v->opts->max_db);
    board->is_on[CONTROL_LISTEN] = v->ear.beam != NULL;
    board->is_on[CONTROL_RECORD] = v->recording.rec != NULL;
    if (clock_now_s() > v->notice_until_s && !board->is_on[CONTROL_LINE_UP])
        board->notice[0] = '\0';
}

static void fill_status(viewer *v, const player_state *now, const pace *run)
{
    char live[96] = "", recording[48] = "";
    if (now->is_live)
        snprintf(live, sizeof live, "  ·  delay %.0f ms  ·  dropped %.2f s", 1e3 * run->delay_s,
                 now->dropped_s);
    if (v->recording.rec)
        snprintf(recording, sizeof recording, "  ·  ● recording %.0f s",
                 recorder_look(v->recording.rec).recorded_s);
    snprintf(v->board.status, sizeof v->board.status,
             "%s  ·  %g kHz  ·  %s, %s  ·  %.0f frames a second%s%s",
             v->time.is_playing ? "playing"
             : now->is_frozen   ? "frozen"
             : now->is_live     ? "live"
                                : "paused",
             v->job->config.rate_hz / 1e3, v->job->info.backend, imaging_name_sampling(v->job),
             1 / run->period_s, live, recording);
}

static bool show(viewer *v, const pace *run, bc_error *error)
{
    const double distance_m = v->job->info.distance_m;
    const int n_mics = v->job->info.n_mics;
    if (!imaging_update(v->job, error) || !gauges_update(v, error))
        return false;
    selection_update(v);
    if (v->job->info.distance_m != distance_m)
        v->photo.has_moved = true, v->held.power = 0;
    if (v->job->info.n_mics != n_mics)
        listening_renew(v);
    const player_state now = player_look(v->job->place);
    char period[64];
    snprintf(period, sizeof period, "%.2f s", v->opts->start_s + now.time_s);
    v->content = imaging_describe(v->job, period);
    v->content.is_on_screen = true;
    backdrop_lay_under(v, &v->content);
    if (v->board.is_on[CONTROL_HOLD] && !v->board.is_on[CONTROL_LINE_UP])
        hold_loudest(v, &v->content);
    imaging_warn(v->job, v->time.failure.message);
    fill_controls(v, &now);
    fill_status(v, &now, run);
    if (!read_pointer(v, error) || !picture_draw(v->sheet, &v->content, error))
        return false;
    panels_draw(v->sheet, &v->content, &v->board);
    return window_show(v->screen, v->sheet, error);
}

static void count_frame(const viewer *v, double step_s, pace *run)
{
    const player_state now = player_look(v->job->place);
    const bool is_at_edge = now.is_live && !now.is_frozen;
    const double share = fmin(1, 2 * step_s);
    run->period_s += share * (step_s - run->period_s);
    run->delay_s +=
        is_at_edge && now.position > 0 ? share * (clock_now_s() - now.heard_s - run->delay_s) : 0;
    run->n_frames += is_at_edge || v->time.is_playing || v->time.has_ended;
    run->spent_s += is_at_edge || v->time.is_playing || v->time.has_ended ? step_s : 0;
}

static bool run_window(viewer *v, pace *run, bc_error *error)
{
    const double period_s = run->period_s = 1 / (v->opts->fps > 0 ? v->opts->fps : default_fps);
    /* The window is slow to open, so it does that before any live sound has to wait for it. */
    const bool is_file = sound_describe(v->job->input)->origin == SOUND_FILE;
    if ((is_file && !transport_start(v, error)) || !show(v, run, error) ||
        (!is_file && !transport_start(v, error)))
        return false;
    double last_s = clock_now_s(), due_s = last_s;
    while (!v->time.has_ended && !v->must_quit && !interrupt_has_come()) {
        due_s = fmax(due_s + period_s, clock_now_s() - period_s);
        clock_sleep_until(due_s);
        const double now_s = clock_now_s(), step_s = now_s - last_s;
        last_s = now_s;
        if (!actions_obey(v, error) ||
            !transport_advance(v, fmin(step_s, max_step_s + period_s), error) ||
            !show(v, run, error))
            return false;
        saving_finish(v, &v->recording, false);
        saving_finish(v, &v->stretch, false);
        count_frame(v, step_s, run);
    }
    return true;
}

static bool finish(const viewer *v, const pace *run, bc_error *error)
{
    const player_state now = player_look(v->job->place);
    for (const char *const *warning = v->job->warnings; *warning; warning++)
        if (*warning != v->time.failure.message &&
            !(v->photo.cam && *warning == camera_failure(v->photo.cam)))
            report_warning(*warning);
    fprintf(stderr,
            "beamcam: played %.2f s of sound in %.2f s, at %.1f frames a second, and dropped %.2f "
            "s; %s, %s\n",
            v->time.played_s, run->spent_s, (double)run->n_frames / fmax(run->spent_s, 1e-9),
            now.dropped_s, v->job->info.backend, imaging_name_sampling(v->job));
    for (int i = 0; i < v->opts->n_outputs; i++)
        if (!imaging_save(v->job, v->sheet, v->opts->outputs[i], error))
            return false;
    *error = v->time.failure;
    return error->status == BC_OK &&
           (!v->time.has_ended || imaging_check_length(v->job, now.position, error));
}

static bool set_up(viewer *v, bc_error *error)
{
    v->job = imaging_create(v->opts, error);
    interrupt_catch();
    v->screen = v->job ? window_create("beamcam", error) : NULL;
    v->sheet = v->screen ? canvas_create(error) : NULL;
    if (!v->sheet)
        return false;
    v->job->tap = hear;
    v->job->tap_context = v;
    gauges_start(v);
    v->held.layer = malloc(sizeof *v->held.layer * v->job->info.width * v->job->info.height);
    return v->held.layer ? backdrop_start(v, error) : FAIL_MEMORY(error);
}

/* Recordings are closed whatever ended the window. */
static bool tear_down(viewer *v)
{
    saving_finish(v, &v->stretch, true);
    saving_finish(v, &v->recording, true);
    const bool are_takes_whole = !v->has_lost_take;
    if (v->ear.beam)
        listening_toggle(v);
    camera_close(v->photo.cam);
    overlay_destroy(v->photo.over);
    free(v->held.layer);
    canvas_destroy(v->sheet);
    window_destroy(v->screen);
    imaging_destroy(v->job);
    free(v);
    return are_takes_whole;
}

bool command_view(options *opts, bc_error *error)
{
    if (!options_check_kinds(opts, ".png", error))
        return false;
    viewer *v = calloc(1, sizeof *v);
    if (!v)
        return FAIL_MEMORY(error);
    v->opts = opts;
    pace run = {0};
    const bool is_done = set_up(v, error) && run_window(v, &run, error) && finish(v, &run, error);
    const bool is_saved = tear_down(v);
    return is_done && (is_saved || FAIL(error, BC_ERROR_SYSTEM, "a recording is incomplete"));
}
