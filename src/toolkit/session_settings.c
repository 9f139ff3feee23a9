/* The public functions that change a session's settings and input. Each works on a copy, which
 * replaces the settings only if all went well. */
#include "src/io/arrays/array_numbers.h"
#include "src/toolkit/session.h"

#include <string.h>

static bool is_running(const bc_session *session)
{
    return session->job && session->kind->follow && !session->has_job_ended;
}

static bool check_idle(const bc_session *session, const char *what, bc_error *error)
{
    return !is_running(session) ||
           FAIL(error, BC_ERROR_SETTING, "%s cannot change while %s runs; start a new one", what,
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
        if (!pairs[1] || (row->facts.repeats && !is_named[row - setting_table]))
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
    if (!(set->commands & (READING | REPORT)))
        return FAIL(error, BC_ERROR_SETTING, "%s takes no %sinput, but got '%s'", set->command_name,
                    set->commands == ARRAY ? "further " : "", name);
    const bool joins_npy =
        place > 0 && has_extension(name, ".npy") && has_extension(set->inputs[0], ".npy");
    const bool may_be_finding = set->commands & REPORT && has_extension(name, ".png");
    if (place > 0 && !joins_npy && !may_be_finding &&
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
    set->buffer.samples.values = set->matrices.values = NULL;
    return true;
}

bool bc_session_set_input(bc_session *session, const char *name, bc_error *error)
{
    if (name)
        return put_input(session, 0, name, error);
    if (!check_idle(session, "the input", error))
        return false;
    session->wanted.n_inputs = 0;
    session->wanted.buffer.samples.values = session->wanted.matrices.values = NULL;
    return true;
}

bool bc_session_add_input(bc_session *session, const char *name, bc_error *error)
{
    const settings *set = &session->wanted;
    if (!name || set->buffer.samples.values || set->matrices.values)
        return FAIL(
            error, BC_ERROR_SETTING,
            "only a file can be added, and only to files; bc_session_set_input replaces the input");
    return put_input(session, set->n_inputs, name, error);
}

static bool view_numbers(const bc_numbers *from, number_view *view, bc_error *error)
{
    _Static_assert(sizeof from->sizes == sizeof view->sizes, "as many axes");
    if (!from || from->size < offsetof(bc_numbers, strides) + sizeof from->strides ||
        !from->values || !from->type || from->n_axes < 0 || from->n_axes > NUMBERS_MAX_AXES)
        return FAIL(error, BC_ERROR_SETTING,
                    "a bc_numbers needs its size, its values, a type, and up to %d axes",
                    NUMBERS_MAX_AXES);
    *view = numbers_read_type(from->type);
    view->values = from->values;
    view->imaginary = (const char *)from->values + numbers_part_bytes(view->type);
    view->n_axes = from->n_axes;
    for (int axis = 0; axis < from->n_axes; axis++) {
        if (from->sizes[axis] < 0)
            return FAIL(error, BC_ERROR_SETTING, "axis %d of a bc_numbers has a negative size",
                        axis);
        view->sizes[axis] = from->sizes[axis];
        view->strides[axis] = from->strides[axis];
    }
    return true;
}

bool session_view_samples(const bc_numbers *from, number_view *view, bc_error *error)
{
    if (!view_numbers(from, view, error))
        return false;
    if (view->n_axes == 2 && !view->is_complex && view->sizes[1] >= 1 &&
        view->sizes[1] <= BC_MAX_MICS)
        return true;
    char shape[NUMBERS_SHAPE_SIZE];
    return FAIL(error, BC_ERROR_SETTING,
                "the samples are %s of the shape %s; give real ones of the shape (frames, "
                "channels), with 1 to %d channels%s",
                numbers_type_name(view), numbers_format_shape(view->n_axes, view->sizes, shape),
                BC_MAX_MICS,
                view->n_axes == 2 && view->sizes[1] > view->sizes[0] ? ": are they transposed?"
                                                                     : "");
}

bool bc_session_set_samples(bc_session *session, const bc_numbers *samples, double rate_hz,
                            bc_error *error)
{
    SESSION_ENTER(session);
    number_view view;
    if (rate_hz == 0 && !IS_GIVEN(&session->wanted, rate_hz))
        return FAIL(error, BC_ERROR_SETTING,
                    "samples need their rate; give one such as rate=48000");
    rate_hz = rate_hz == 0 ? session->wanted.rate_hz : rate_hz;
    if (!(rate_hz >= 1 && rate_hz <= BC_MAX_RATE_HZ))
        return FAIL(error, BC_ERROR_SETTING, "the samples' rate is %g Hz; give 1 to %d Hz", rate_hz,
                    BC_MAX_RATE_HZ);
    if (!session_view_samples(samples, &view, error) || !put_input(session, 0, SAMPLES_NAME, error))
        return false;
    session->wanted.buffer = (sound_spec){.rate_hz = rate_hz, .samples = view};
    return true;
}

bool bc_session_set_matrices(bc_session *session, const bc_numbers *matrices, bc_error *error)
{
    number_view view;
    if (!view_numbers(matrices, &view, error) ||
        !put_input(session, 0, "the array of matrices", error))
        return false;
    session->wanted.matrices = view;
    return true;
}

static bool take_positions(bc_session *session, const number_view *table, mic_array *array,
                           bc_error *error)
{
    if (!array_numbers_take(table, AXIS_UNKNOWN, array, error)) {
        error->status = BC_ERROR_SETTING;
        return false;
    }
    if (!bc_session_set(session, "array", settings_positions_name, error))
        return false;
    session->wanted.array = settings_positions_name;
    session->positions = *array;
    session->wanted.positions = &session->positions;
    return true;
}

bool bc_session_set_positions(bc_session *session, const bc_numbers *positions, bc_error *error)
{
    number_view view;
    if (!check_idle(session, "the array", error) || !view_numbers(positions, &view, error))
        return false;
    mic_array *array = allocate(sizeof *array, error);
    const bool is_taken = array && take_positions(session, &view, array, error);
    free(array);
    return is_taken;
}
