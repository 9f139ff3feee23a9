/* The public functions that change a session's settings and input. Each works on a copy, which
 * replaces the settings only if all went well. */
#include "src/toolkit/session.h"

#include <string.h>

static bool is_running(const bc_session *session)
{
    return session->job && session->kind->follow && !session->has_job_ended;
}

static bool check_idle(const bc_session *session, const char *what, bc_error *error)
{
    return !is_running(session) ||
           FAIL(error, BC_ERROR_SETTING,
                "%s cannot change while %s runs; call bc_session_stop first", what,
                session->used.command_name);
}

/* Passes over the settings of other commands. */
static bool apply_pairs(bc_session *session, settings *to, const char *const *pairs,
                        bc_error *error)
{
    bool is_named[MAX_ROWS] = {0};
    for (; *pairs; pairs += 2) {
        const setting_row *row = options_find(&session->wanted, pairs[0], error);
        if (!row)
            return false;
        if (!(row->commands & to->commands))
            continue;
        if (!pairs[1] || (row->kind->repeats && !is_named[row - setting_table]))
            table_reset(to, row);
        is_named[row - setting_table] = true;
        if (pairs[1] && !options_apply(to, &session->texts, row, pairs[1], error))
            return false;
    }
    return true;
}

static bool follow(bc_session *session, const char *const *pairs, bc_error *error)
{
    settings next = session->used;
    if (!apply_pairs(session, &next, pairs, error))
        return false;
    following how = FOLLOWS_BY_DRAWING;
    for (; *pairs; pairs += 2) {
        const setting_row *row = table_find(pairs[0], strlen(pairs[0]));
        if (row->follows == FOLLOWS_NEVER && !table_is_same(&next, &session->used, row))
            return check_idle(session, row->facts.name, error);
        how = row->follows > how ? row->follows : how;
    }
    return session->kind->follow(session->job, &next, how, error);
}

bool bc_session_set_all(bc_session *session, const char *const *pairs, bc_error *error)
{
    SESSION_ENTER(session);
    settings next = session->wanted;
    if (!apply_pairs(session, &next, pairs, error) ||
        (is_running(session) && !follow(session, pairs, error)))
        return false;
    session->wanted = next;
    return true;
}

bool bc_session_set(bc_session *session, const char *name, const char *value, bc_error *error)
{
    /* A NULL name would pass for an empty list. */
    return options_find(&session->wanted, name, error) &&
           bc_session_set_all(session, (const char *[]){name, value, NULL}, error);
}

const char *bc_session_get(bc_session *session, const char *name, int index, bc_error *error)
{
    SESSION_ENTER(session);
    const setting_row *row = options_find(&session->wanted, name, error);
    if (!row)
        return NULL;
    const bool is_in_use = is_running(session) && row->commands & session->used.commands;
    const settings *set = is_in_use ? &session->used : &session->wanted;
    const char *text = index >= 0 ? table_write(set, row, index, session->value) : NULL;
    return text ? text : "";
}

int bc_session_read_option(bc_session *session, int n_words, const char *const *words,
                           bc_error *error)
{
    SESSION_ENTER(session);
    if (!check_idle(session, "the command line", error))
        return -1;
    settings next = session->wanted;
    const int n_taken = options_read(&next, &session->texts, n_words, words, error);
    if (n_taken > 0)
        session->wanted = next;
    return n_taken;
}

/* Puts it at a place in the list of inputs, as the last. */
static bool put_input(bc_session *session, int place, const char *name, bc_error *error)
{
    settings *set = &session->wanted;
    if (!check_idle(session, "the input", error))
        return false;
    if (!(set->commands & LISTENING))
        return FAIL(error, BC_ERROR_SETTING, "%s takes no %sinput, but got '%s'", set->command_name,
                    set->commands == ARRAY ? "further " : "", name);
    const bool joins_npy =
        place > 0 && has_extension(name, ".npy") && has_extension(set->inputs[0], ".npy");
    if (place > 0 && !joins_npy &&
        has_any_extension(name, PICTURE_FORMATS "|.npy|.csv|.mp4|.webm|.txt|.xml"))
        return FAIL(error, BC_ERROR_SETTING,
                    "'%s' is no sound to join to '%s'; an output needs -o before it", name,
                    set->inputs[0]);
    if (place == BC_MAX_MICS)
        return FAIL(error, BC_ERROR_SETTING, "there are over %d inputs, which is the limit",
                    BC_MAX_MICS);
    const char *kept = options_keep(&session->texts, name, error);
    if (!kept)
        return false;
    set->inputs[place] = kept;
    set->n_inputs = place + 1;
    set->buffer.samples.values = NULL;
    return true;
}

bool bc_session_set_input(bc_session *session, const char *name, bc_error *error)
{
    if (name)
        return put_input(session, 0, name, error);
    if (!check_idle(session, "the input", error))
        return false;
    session->wanted.n_inputs = 0;
    session->wanted.buffer.samples.values = NULL;
    return true;
}

bool bc_session_add_input(bc_session *session, const char *name, bc_error *error)
{
    const settings *set = &session->wanted;
    if (!name || set->buffer.samples.values)
        return FAIL(
            error, BC_ERROR_SETTING,
            "only a file can be added, and only to files; bc_session_set_input replaces the input");
    return put_input(session, set->n_inputs, name, error);
}

bool bc_session_set_samples(bc_session *session, const float *samples, int64_t n_frames,
                            int n_channels, double rate_hz, bc_error *error)
{
    if (!samples)
        return FAIL(error, BC_ERROR_INPUT, "the buffer is NULL; give its first sample");
    if (n_frames < 1 || n_channels < 1 || n_channels > BC_MAX_MICS ||
        !(rate_hz >= 1 && rate_hz <= BC_MAX_RATE_HZ))
        return FAIL(error, BC_ERROR_INPUT,
                    "the buffer has %lld frames of %d channels at %g Hz; give 1 or more frames of "
                    "1 to %d channels, at 1 to %d Hz",
                    (long long)n_frames, n_channels, rate_hz, BC_MAX_MICS, BC_MAX_RATE_HZ);
    if (!put_input(session, 0, "the buffer", error))
        return false;
    const number_view shape = {
        .type = NUMBER_FLOAT32, .n_axes = 2, .sizes = {n_frames, n_channels}};
    session->wanted.buffer = (sound_spec){
        .rate_hz = rate_hz, .samples = numbers_lay_out(shape, LAST_AXIS_FASTEST, samples, NULL)};
    return true;
}
