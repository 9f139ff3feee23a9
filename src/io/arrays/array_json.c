#include "src/io/arrays/array_json.h"

#include "src/io/arrays/array_numbers.h"
#include "src/io/arrays/array_table.h"
#include "src/io/arrays/labels.h"
#include "src/io/arrays/row.h"
#include "src/io/text.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DEPTH = 16 };
static const char white[] = " \t\r\n";

typedef struct {
    int count;
    json_t *list;           /* the last that was found */
    const char *unit;       /* named nearest round it, or NULL */
    const char *other_unit; /* of length, not metres, named anywhere; or NULL */
    char keys[128];         /* of them all */
} search;

/* A table's title may begin with a bracket too. */
bool array_json_is_json(const char *text)
{
    const char *first = text + strspn(text, white);
    if (*first != '{' && *first != '[')
        return false;
    const char second = first[1 + strspn(first + 1, white)];
    return second && strchr("\"[]{}", second);
}

/* The first member that has one of some names, in either case; or NULL. */
static json_t *find_member(json_t *object, const char *names)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (text_find_choice(names, json_object_iter_key(at)) >= 0)
            return json_object_iter_value(at);
    return NULL;
}

/* NaN if it is no number, quoted or not. */
static double read_number(const json_t *value)
{
    if (json_is_string(value))
        return row_read_number(json_string_value(value));
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* One item is enough, so that a slip in another is named, and does not hide the list. */
static bool lists_positions(const json_t *list)
{
    const size_t count = json_array_size(list);
    for (size_t i = 0; i < count; i++) {
        json_t *item = json_array_get(list, i);
        const size_t length = json_array_size(item);
        const bool is_numbers = length >= 2 && (length <= 3 || count <= 3) &&
                                !isnan(read_number(json_array_get(item, 0)));
        if (is_numbers || (find_member(item, "x") && find_member(item, "y")))
            return true;
    }
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void find_lists(json_t *value, const char *key, const char *unit, int depth, search *found)
{
    if (lists_positions(value)) {
        const size_t length = strlen(found->keys);
        snprintf(found->keys + length, sizeof found->keys - length, "%s\"%s\"", length ? ", " : "",
                 key);
        found->count++;
        found->list = value;
        found->unit = unit;
        return;
    }
    if (depth == MAX_DEPTH)
        return;
    const char *own_unit = json_string_value(find_member(value, "unit|units"));
    if (own_unit && array_table_find_unit_m(own_unit) > 0 && array_table_find_unit_m(own_unit) != 1)
        found->other_unit = own_unit;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        find_lists(json_object_iter_value(at), json_object_iter_key(at), own_unit ? own_unit : unit,
                   depth + 1, found);
    for (size_t i = 0; i < json_array_size(value); i++)
        find_lists(json_array_get(value, i), key, unit, depth + 1, found);
}

static bool read_lists(const json_t *list, mic_array *array, bc_error *error)
{
    double values[3 * BC_MAX_MICS];
    const size_t n_rows = json_array_size(list), n_cols = json_array_size(json_array_get(list, 0));
    if (n_rows * n_cols > sizeof values / sizeof *values)
        return FAIL(error, BC_ERROR_INPUT,
                    "there are %zu lists of %zu numbers; give x, y and z of up to %d microphones",
                    n_rows, n_cols, BC_MAX_MICS);
    for (size_t row = 0; row < n_rows; row++) {
        const json_t *item = json_array_get(list, row);
        if (json_array_size(item) != n_cols)
            return FAIL(error, BC_ERROR_INPUT,
                        "item %zu of the list has %zu numbers, and the first has %zu; give each "
                        "its x, y and z",
                        row + 1, json_array_size(item), n_cols);
        for (size_t col = 0; col < n_cols; col++)
            values[row * n_cols + col] = read_number(json_array_get(item, col));
    }
    const number_view table =
        numbers_lay_out((number_view){NULL, NUMBER_FLOAT64, 2, {(int64_t)n_rows, (int64_t)n_cols}},
                        LAST_AXIS_FASTEST, values, NULL);
    return array_numbers_take(&table, AXIS_UNKNOWN, array, error);
}

/* Where the items name their channels, their other names may have any order. */
static bool check_order(const json_t *list, mic_array *array, bc_error *error)
{
    static const char *const keys[] = {"channel|chan|ch", "id", "index", "name"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        double labels[BC_MAX_MICS] = {0};
        for (int m = 0; m < array->n_mics; m++) {
            const json_t *label = find_member(json_array_get(list, m), keys[i]);
            labels[m] =
                json_is_string(label) ? labels_read(json_string_value(label)) : read_number(label);
        }
        if (i == 0)
            array_list_channels(array, labels);
        if (!labels_are_numbering(labels, array->n_mics))
            continue;
        char key[TEXT_CHOICE_SIZE];
        for (int m = 1; m < array->n_mics; m++)
            if (labels[m] < labels[m - 1])
                return FAIL(error, BC_ERROR_INPUT,
                            "item %d of the list has the %s %g after %g; sort the items by "
                            "channel, or remove those numbers",
                            m + 1, text_choice(keys[i], 0, key), labels[m], labels[m - 1]);
        if (i == 0)
            break;
    }
    return true;
}

static bool read_objects(const json_t *list, mic_array *array, bc_error *error)
{
    static const char *const axes[] = {"x", "y", "z"};
    const size_t count = json_array_size(list);
    if (count < 2 || count > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT, "the list has %zu microphone%s; an array needs 2 to %d",
                    count, count == 1 ? "" : "s", BC_MAX_MICS);
    array->n_mics = (int)count;
    int n_axes = 2;
    for (int m = 0; m < array->n_mics; m++)
        n_axes = find_member(json_array_get(list, m), "z") ? 3 : n_axes;
    for (int m = 0; m < array->n_mics; m++)
        for (int axis = 0; axis < n_axes; axis++) {
            array->positions_m[m][axis] =
                read_number(find_member(json_array_get(list, m), axes[axis]));
            if (isnan(array->positions_m[m][axis]))
                return FAIL(error, BC_ERROR_INPUT,
                            "item %d of the list has no number for \"%s\"; correct it", m + 1,
                            axes[axis]);
        }
    return check_order(list, array, error);
}

static const char *find_item_unit(const search *found, size_t index)
{
    const char *own =
        json_string_value(find_member(json_array_get(found->list, index), "unit|units"));
    return own ? own : found->unit;
}

/* `*stated_m` is 0 if the list has no unit. */
static bool read_unit(const search *found, bool is_unit_given, double *stated_m, bc_error *error)
{
    const char *unit = find_item_unit(found, 0);
    *stated_m = unit ? array_table_find_unit_m(unit) : 0;
    if (unit && *stated_m == 0)
        return FAIL(error, BC_ERROR_INPUT, "the unit is '%.40s'; give m, cm, mm, in or ft", unit);
    for (size_t i = 1; i < json_array_size(found->list); i++) {
        const char *own = find_item_unit(found, i);
        if (own && (!unit || array_table_find_unit_m(own) != *stated_m))
            return FAIL(error, BC_ERROR_INPUT,
                        "item %zu of the list has the unit '%.40s', and the first has not; give "
                        "them all one unit",
                        i + 1, own);
    }
    if (!unit && found->other_unit && !is_unit_given)
        return FAIL(error, BC_ERROR_INPUT,
                    "the JSON names the unit '%.40s', but not beside the positions; give --unit",
                    found->other_unit);
    return true;
}

static bool read_whole(json_t *whole, bool is_unit_given, double *stated_m, mic_array *array,
                       bc_error *error)
{
    search found = {0};
    find_lists(whole, "", NULL, 0, &found);
    if (found.count == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "the JSON has no list of positions; give [[x, y, z], ...], or a list of "
                    "objects with x, y and z");
    if (found.count > 1)
        return FAIL(error, BC_ERROR_INPUT,
                    "the JSON has %d lists that could be the microphones, under %s; keep one",
                    found.count, found.keys);
    const bool has_lists = json_is_array(json_array_get(found.list, 0));
    if (!read_unit(&found, is_unit_given, stated_m, error))
        return false;
    return has_lists ? read_lists(found.list, array, error)
                     : read_objects(found.list, array, error);
}

bool array_json_read(const char *text, bool is_unit_given, double *stated_m, mic_array *array,
                     bc_error *error)
{
    json_error_t cause;
    json_t *whole = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &cause);
    if (!whole)
        return FAIL(error, BC_ERROR_INPUT, "line %d: the JSON is damaged (%s)", cause.line,
                    cause.text);
    const bool is_read = read_whole(whole, is_unit_given, stated_m, array, error);
    json_decref(whole);
    return is_read;
}
