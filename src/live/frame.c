#include "src/live/frame.h"

#include "display/draw/axis.h"
#include "src/common/clock.h"
#include "src/live/backdrop.h"
#include "src/live/choosing.h"
#include "src/live/gauges.h"
#include "src/live/listening.h"
#include "src/live/scouting.h"
#include "src/live/selection.h"

#include <string.h>

static const double most_stall_s = 3;

static void hold_loudest(controller *c, picture *content)
{
    held_map *held = &c->held;
    const size_t n_pixels = (size_t)content->info->width * content->info->height;
    if (c->job.map.peak_power > held->power) {
        held->power = c->job.map.peak_power;
        held->content = *content;
        held->content.layer = memcpy(held->layer, content->layer, n_pixels * sizeof *held->layer);
        if (content->power)
            held->content.power = memcpy(held->map, content->power, n_pixels * sizeof *held->map);
        held->content.peaks =
            memcpy(held->peaks, content->peaks, content->n_peaks * sizeof *held->peaks);
        held->content.tags =
            memcpy(held->tags, content->tags, content->n_peaks * sizeof *held->tags);
        held->content.caption = held->caption;
        snprintf(held->caption, sizeof held->caption, "%s, held", content->caption);
    }
    /* The title may have been replaced since. */
    held->content.title = content->title;
    if (held->power > 0)
        *content = held->content;
}

static bool read_pointer(controller *c, bc_error *error)
{
    const hit at = layout_find(&c->content, &c->board, c->pointer_x, c->pointer_y);
    bc_spot spot = {.size = sizeof spot};
    char numbers[5][NUMBER_SIZE], level[64] = "";
    c->board.readout[0] = '\0';
    if (c->has_pointer && at.kind == HIT_SPECTRUM)
        snprintf(c->board.readout, sizeof c->board.readout, "%.0f Hz: drag up or down for a band",
                 at.frequency_hz);
    if (c->has_pointer && at.kind == HIT_METER) {
        const meter *gauge = &c->board.meters[at.index];
        snprintf(c->board.readout, sizeof c->board.readout, "channel %d: %s", gauge->channel,
                 isfinite(gauge->level_db) ? axis_format(numbers[0], gauge->level_db, 1, " dB FS")
                                           : "no level");
    }
    if (!c->has_pointer || at.kind != HIT_MAP)
        return true;
    if (!bc_imager_spot(c->job.map.imager, at.col, at.row, &spot, error))
        return false;
    listening_aim(c, at.col, at.row);
    /* Only the colours of a held map are kept. */
    if (spot.power > 0 && !c->board.is_on[CONTROL_HOLD])
        snprintf(level, sizeof level, "%s %s at ",
                 axis_format(numbers[0], level_from_power(c->job.map.unit, spot.power), 1, ""),
                 c->job.map.unit.name);
    snprintf(c->board.readout, sizeof c->board.readout, "%s%s, %s (x = %s, y = %s)", level,
             axis_format(numbers[1], to_degrees(spot.azimuth_rad), 1, "°"),
             axis_format(numbers[2], to_degrees(spot.elevation_rad), 1, "°"),
             axis_format(numbers[3], spot.x_m, 2, " m"),
             axis_format(numbers[4], spot.y_m, 2, " m"));
    return true;
}

/* Listening begins at the loudest peak, unless a viewer has chosen a place. */
static bool read_aim(controller *c, bc_error *error)
{
    serving *remote = c->remote;
    if (!remote->has_aim && !c->ear.beam)
        return true;
    if (!remote->has_aim)
        listening_choose_pixel(c, &remote->aim.col, &remote->aim.row);
    remote->has_aim = true;
    remote->aim.size = sizeof remote->aim;
    listening_aim(c, remote->aim.col, remote->aim.row);
    return bc_imager_spot(c->job.map.imager, remote->aim.col, remote->aim.row, &remote->aim, error);
}

void frame_fill_switches(controller *c)
{
    dashboard *board = &c->board;
    const player_state now = player_look(c->job.place);
    board->is_on[CONTROL_FREEZE] = now.is_live ? now.is_frozen : !c->time.is_playing;
    board->is_on[CONTROL_PLAY] = c->time.is_playing;
    board->is_on[CONTROL_FIXED_SCALE] = isfinite(c->job.set->max_db);
    board->is_on[CONTROL_LISTEN] = c->ear.is_on;
    board->is_on[CONTROL_LEARN] = c->job.steady != NULL;
    board->is_on[CONTROL_NEW] = c->job.map.config.new_s > 0;
    board->is_on[CONTROL_RECORD] = c->recording.rec != NULL;
}

static void fill_controls(controller *c)
{
    dashboard *board = &c->board;
    const bc_info *info = &c->job.map.info;
    if (c->pressed.kind != HIT_SPECTRUM)
        memcpy(board->band_hz, info->band_hz, sizeof board->band_hz);
    text_choice(METHOD_NAMES, c->job.map.config.method, board->values[CONTROL_METHOD]);
    snprintf(board->values[CONTROL_BAND], PANEL_TEXT_SIZE, "%.3g–%.3g kHz", board->band_hz[0] / 1e3,
             board->band_hz[1] / 1e3);
    snprintf(board->values[CONTROL_DISTANCE], PANEL_TEXT_SIZE, "%.3g m", info->distance_m);
    snprintf(board->values[CONTROL_RANGE], PANEL_TEXT_SIZE, "%.3g dB", c->job.set->range_db);
    snprintf(board->values[CONTROL_AVERAGE], PANEL_TEXT_SIZE, "%.3g s",
             c->job.map.config.average_s);
    snprintf(board->values[CONTROL_NEW], PANEL_TEXT_SIZE, "off");
    if (c->job.map.config.new_s > 0)
        snprintf(board->values[CONTROL_NEW], PANEL_TEXT_SIZE, "%.3g s", c->job.map.config.new_s);
    frame_fill_switches(c);
    if (clock_now_s() > c->message_until_s && !board->is_on[CONTROL_LINE_UP] &&
        !board->is_on[CONTROL_NOTE])
        board->message[0] = '\0';
}

static void fill_status(controller *c, const player_state *now)
{
    char live[96] = "", recording[48] = "", hearing[48] = "";
    if (c->ear.is_on && c->job.map.talkers.chosen_id > 0)
        snprintf(hearing, sizeof hearing, "  ·  hearing talker %d", c->job.map.talkers.chosen_id);
    if (now->is_live)
        snprintf(live, sizeof live, "  ·  delay %.0f ms  ·  dropped %.2f s", 1e3 * c->run.delay_s,
                 now->dropped_s);
    if (c->recording.rec)
        snprintf(recording, sizeof recording, "  ·  ● recording %.0f s",
                 recorder_look(c->recording.rec).recorded_s);
    snprintf(c->board.status, sizeof c->board.status,
             "%s%s%s%s  ·  %g kHz  ·  %s, %s  ·  %.0f frames a second",
             c->time.is_playing ? "playing"
             : now->is_frozen   ? "frozen"
             : now->is_live     ? "live"
                                : "paused",
             recording, hearing, live, c->job.map.config.rate_hz / 1e3, c->job.map.info.backend,
             mapping_name_sampling(&c->job.map), 1 / c->run.period_s);
}

/* The last map of an input that has gone quiet would pass for a live one. */
static void warn_of_stall(controller *c, const player_state *now)
{
    if (!now->is_live || now->is_frozen || now->has_ended || now->position == 0 ||
        clock_now_s() < now->heard_s + most_stall_s)
        return;
    mapping_warn(&c->job.map, &(notice){NOTICE_INPUT_STALLED,
                                        "the input gives no new sound, so the map is an old one"});
    c->content.remark = "no sound is coming";
}

bool frame_make(controller *c, bc_error *error)
{
    imaging *job = &c->job;
    mapping *map = &job->map;
    const double distance_m = map->info.distance_m;
    const int n_mics = map->info.n_mics;
    /* Until this succeeds, the picture may point into an imager that has been replaced. */
    c->is_stale = true;
    if (!selection_make_map(c, error) || !gauges_update(c, error))
        return false;
    choosing_update(c);
    selection_update(c);
    scouting_update(c);
    if (map->info.distance_m != distance_m)
        c->held.power = 0;
    if (map->info.n_mics != n_mics)
        listening_renew(c);
    const player_state now = player_look(job->place);
    char period[64];
    snprintf(period, sizeof period, "%.2f s", job->set->start_s + now.time_s);
    mapping_identify(map, &c->sources, now.time_s);
    c->content = mapping_describe(map, job->set, job->title, period);
    backdrop_lay_under(c, &c->content);
    if (c->board.is_on[CONTROL_HOLD] && !c->board.is_on[CONTROL_LINE_UP])
        hold_loudest(c, &c->content);
    mapping_warn(map, &c->time.failure);
    warn_of_stall(c, &now);
    fill_controls(c);
    fill_status(c, &now);

    c->frame.map = mapping_publish(map, period);
    map->result.time_s = job->set->start_s + now.time_s;
    map->result.dropped_s = now.dropped_s;
    c->frame.status = c->board.status;
    c->frame.readout = c->board.readout;
    c->frame.message = c->board.message;
    c->frame.region = c->board.has_region ? c->board.region.level : "";
    c->frame.is_over = c->time.has_ended || c->must_quit;
    c->is_stale = false;
    return c->remote ? read_aim(c, error) : read_pointer(c, error);
}

bool frame_refresh(controller *c, bc_error *error)
{
    return !c->is_stale || frame_make(c, error);
}
