#include "src/live/changes.h"

#include "src/common/clock.h"
#include "src/live/actions.h"
#include "src/live/frame.h"
#include "src/toolkit/maps/report.h"

#include <string.h>

enum { MOST_LATE_FRAMES = 2 };
static const double most_frame_s = 2;

static bool is_changeable(const setting_row *row)
{
    return row->commands & SERVE && row->follows != FOLLOWS_NEVER && !row->is_path;
}

static json_t *describe_value(const setting_row *row, const char *text)
{
    const char *end = text;
    double number;
    if (!text)
        return json_null();
    if (!row->facts.form)
        return json_boolean(strcmp(text, "on") == 0);
    if (row->kind == &as_line || !text_take_number(&end, &number) || *end)
        return report_text(text);
    return number == floor(number) && fabs(number) < 1e9 ? json_integer((json_int_t)number)
                                                         : json_real(number);
}

json_t *changes_describe(const settings *set)
{
    json_t *values = json_object();
    char room[VALUE_TEXT_SIZE];
    for (const setting_row *row = setting_table; row < setting_table + n_setting_rows; row++)
        if (is_changeable(row))
            json_put(&values, row->facts.name, describe_value(row, table_write(set, row, 0, room)));
    return values;
}

static const setting_row *find_row(const char *name, bc_error *error)
{
    const setting_row *row = table_find(name, strlen(name));
    if (row && is_changeable(row))
        return row;
    if (row && row->commands & SERVE)
        error_set(error, BC_ERROR_SETTING, "%s %s; give --%s when the server starts", name,
                  row->is_path || row->commands == SERVE
                      ? "names a file, a device or an address, which a viewer may not"
                      : "cannot change while the server runs",
                  name);
    else
        error_set(error, BC_ERROR_SETTING,
                  "serve has no setting '%.60s'; `settings` in its state lists them", name);
    return NULL;
}

static bool read_value(settings *next, kept_text **store, const setting_row *row,
                       const json_t *value, bc_error *error)
{
    char number[32];
    snprintf(number, sizeof number, "%.15g", json_number_value(value));
    const char *text = json_is_number(value)    ? number
                       : json_is_boolean(value) ? (json_is_true(value) ? "on" : "off")
                                                : json_string_value(value);
    if (text)
        return options_apply(next, store, row, text, error);
    if (!json_is_null(value))
        return FAIL(error, BC_ERROR_SETTING,
                    "%s is a list or an object; give a number, or the option's text: %s",
                    row->facts.name, row->facts.form ? row->facts.form : "on or off");
    table_reset(next, row);
    return true;
}

static bool read_changes(settings *next, kept_text **store, following *how, json_t *object,
                         bc_error *error)
{
    const char *name;
    const json_t *value;
    json_object_foreach(object, name, value)
    {
        const setting_row *row = find_row(name, error);
        if (!row || !read_value(next, store, row, value, error))
            return false;
        *how = row->follows > *how ? row->follows : *how;
    }
    return true;
}

static void start_clock(controller *c)
{
    c->job.session->deadline_s = clock_now_s() + most_frame_s;
}

/* Returns whether the work was in time, and else replaces the error. */
static bool stop_clock(controller *c, bc_error *error)
{
    const bool is_in_time = clock_now_s() <= c->job.session->deadline_s;
    c->job.session->deadline_s = 0;
    return is_in_time ||
           FAIL(error, BC_ERROR_SETTING,
                "a frame takes over %g s with these settings; narrow the band, or choose a faster "
                "method",
                most_frame_s);
}

/* After a failure, the settings are as they were. */
static bool try_settings(controller *c, const settings *next, following how, bc_error *error)
{
    const settings before = *c->job.set;
    start_clock(c);
    const bool is_followed = actions_follow(c, next, how, error);
    if (stop_clock(c, error) && is_followed) {
        start_clock(c);
        const bool is_made = frame_make(c, error);
        if (stop_clock(c, error) && is_made)
            return true;
    }
    c->is_stale = true;
    if (is_followed && !actions_follow(c, &before, how, error))
        error_prefix(error, "the settings were refused, but cannot be put back");
    c->job.set->title = before.title;
    c->job.set->note = before.note;
    return false;
}

/* A session frees its texts only at its end, so those of viewers share one place. */
static void keep_text(const char **text, const char *before, char *room, size_t size)
{
    if (*text && *text != before) {
        snprintf(room, size, "%s", *text);
        *text = room;
    }
}

static bool apply_object(controller *c, json_t *object, bc_error *error)
{
    serving *remote = c->remote;
    settings *set = c->job.set, next = *set;
    const settings before = *set;
    kept_text *store = NULL;
    following how = FOLLOWS_BY_DRAWING;
    const bool is_applied =
        read_changes(&next, &store, &how, object, error) && try_settings(c, &next, how, error);
    if (is_applied) {
        keep_text(&set->title, before.title, remote->title, sizeof remote->title);
        keep_text(&set->note, before.note, remote->note, sizeof remote->note);
        c->is_stale |= store != NULL;
    }
    if (is_applied && how == FOLLOWS_BY_MAPPING) {
        remote->n_earlier += remote->n_earlier < 2;
        remote->earlier[remote->n_earlier - 1] = before;
    }
    options_free(store);
    return is_applied;
}

bool changes_apply(controller *c, const char *json, size_t size, bc_error *error)
{
    json_error_t syntax;
    json_t *object = json_loadb(json, size, JSON_REJECT_DUPLICATES, &syntax);
    bool is_applied = false;
    if (json_is_object(object))
        is_applied = apply_object(c, object, error);
    else
        error_set(error, BC_ERROR_SETTING,
                  "the settings are no JSON object (%s); give one such as {\"distance\": 3}",
                  object ? "they are a list" : syntax.text);
    json_decref(object);
    return is_applied;
}

/* The baseline stays, and so does what only draws. */
static bool undo(controller *c, const bc_error *cause, bc_error *error)
{
    serving *remote = c->remote;
    settings back = remote->earlier[--remote->n_earlier];
    for (const setting_row *row = setting_table; row < setting_table + n_setting_rows; row++)
        if (row->follows == FOLLOWS_BY_DRAWING)
            table_copy(&back, c->job.set, row);
    back.subtract = c->job.set->subtract;
    if (c->job.steady)
        back.config.new_s = 0;
    remote->n_late_frames = 0;
    notice undone;
    notice_set(&undone, NOTICE_CHANGE_UNDONE, "a change of the settings was undone: %s",
               cause->message);
    controller_warn(c, &undone);
    return actions_follow(c, &back, FOLLOWS_BY_MAPPING, error);
}

bool changes_guard_step(controller *c, frame_step *step, double step_s, bc_error *error)
{
    serving *remote = c->remote;
    while (remote && remote->n_earlier > 0) {
        start_clock(c);
        const bool is_made = step(c, step_s, error);
        const bool is_in_time = stop_clock(c, error);
        if (is_in_time && (is_made || error->status == BC_ERROR_CANCELLED)) {
            remote->n_late_frames = 0;
            return is_made;
        }
        const bc_error cause = *error;
        if (++remote->n_late_frames == MOST_LATE_FRAMES && !undo(c, &cause, error))
            return false;
    }
    return step(c, step_s, error);
}
