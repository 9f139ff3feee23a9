#include "src/live/state.h"

#include "src/live/changes.h"
#include "src/toolkit/maps/report.h"

static json_t *describe_level(level_unit unit, double power)
{
    return power > 0 ? json_real(round_to(level_from_power(unit, power), 1e3)) : json_null();
}

/* What is drawn may be a held map, whose peaks are not those of the moment. */
static json_t *describe_marks(const picture *content)
{
    json_t *marks = json_array();
    for (int i = 0; i < content->n_peaks; i++) {
        const bc_peak peak =
            mapping_convert_peak(&content->peaks[i], content->unit, &content->tags[i]);
        json_t *mark = report_peak(&peak, content->info);
        json_put(&mark, "number", json_integer(content->tags[i].number));
        json_add(&marks, mark);
    }
    return marks;
}

static json_t *describe_aim(const controller *c)
{
    const bc_spot *aim = &c->remote->aim;
    if (!c->remote->has_aim)
        return json_null();
    const bool has_level = !c->board.is_on[CONTROL_HOLD];
    return json_pack("{si si sf sf so}", "col", aim->col, "row", aim->row, "azimuth_deg",
                     round_to(to_degrees(aim->azimuth_rad), 10), "elevation_deg",
                     round_to(to_degrees(aim->elevation_rad), 10), "level_db",
                     describe_level(c->job.map.unit, has_level ? aim->power : 0));
}

static json_t *describe_talkers(const mapping *map)
{
    if (!map->has_talkers)
        return json_null();
    const compass *all = &map->talkers;
    json_t *known = json_array();
    for (int i = 0; i < all->count; i++)
        json_add(&known, json_pack("{si sf sb}", "id", all->talkers[i].id, "azimuth_deg",
                                   round_to(to_degrees(all->talkers[i].azimuth_rad), 10),
                                   "speaking", all->talkers[i].is_speaking));
    return json_pack("{so si sb}", "known", known, "chosen", all->chosen_id, "all_round",
                     all->is_all_round);
}

static json_t *describe_switches(const dashboard *board)
{
    json_t *names = json_array();
    for (control_id id = 0; id < N_CONTROLS; id++)
        if (board->is_on[id])
            json_add(&names, json_string(controls[id].facts.name));
    return names;
}

static json_t *describe_methods(void)
{
    json_t *methods = json_array();
    for (bc_method method = 0; bc_method_describe(method); method++)
        json_add(&methods, json_pack("{ss ss}", "name", bc_method_describe(method)->name, "title",
                                     bc_method_describe(method)->title));
    return methods;
}

static json_t *describe_time(const controller *c)
{
    const dashboard *board = &c->board;
    json_t *events = json_array();
    for (int col = 0; col < PANEL_COLUMNS; col++)
        if (board->has_event[col])
            json_add(&events, json_integer(col));
    return json_pack("{s[ff] sf si so}", "span_s", round_to(board->span_s[0], 1e3),
                     round_to(board->span_s[1], 1e3), "position_s",
                     round_to(board->position_s, 1e3), "first_column", board->first_column,
                     "event_columns", events);
}

static void put_picture(json_t **state, const controller *c)
{
    const picture *content = &c->content;
    json_put(state, "title", report_text(content->title));
    json_put(state, "grid", report_grid(content->info));
    json_put(state, "marks", describe_marks(content));
    json_put(state, "top_db", describe_level(content->unit, content->top_power));
    json_put(state, "remark", json_string(content->remark));
    json_put(state, "badge", json_string(content->badge ? content->badge : ""));
    json_put(state, "aim", describe_aim(c));
}

json_t *state_describe(const controller *c)
{
    const dashboard *board = &c->board;
    const serving *remote = c->remote;
    json_t *state = report_frame(c->frame.map);
    json_put(&state, "settings", changes_describe(c->job.set));
    report_put_notices(&state, c->frame.map->notices);
    json_put(&state, "files", remote->folder.path ? folder_describe(&remote->folder) : json_null());
    json_put(&state, "on", describe_switches(board));
    json_put(&state, "band_hz", json_pack("[ff]", board->band_hz[0], board->band_hz[1]));
    json_put(&state, "live", json_boolean(sound_describe(c->job.input)->origin != SOUND_FILE));
    json_put(&state, "message", report_text(board->message));
    json_put(&state, "status", report_text(board->status));
    json_put(&state, "talkers", describe_talkers(&c->job.map));
    put_picture(&state, c);
    json_put(&state, "top_hz", json_real(board->top_hz));
    json_put(&state, "time_bar", describe_time(c));
    json_put(&state, "methods", describe_methods());
    return state;
}
