#include "src/io/data/mat_survey.h"

#include "src/io/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_real_table(const number_view *v)
{
    return v->type != NUMBER_OTHER && !v->is_complex && v->n_axes == 2 && v->sizes[0] > 0 &&
           v->sizes[1] > 0 && (v->sizes[0] > 1 || v->sizes[1] > 1);
}

/* Neither positions nor a list of times. */
static bool is_long_sound(const number_view *v)
{
    return is_real_table(v) && v->sizes[0] > 1 && v->sizes[1] > 1 &&
           (v->sizes[0] > BC_MAX_MICS) != (v->sizes[1] > BC_MAX_MICS);
}

static bool is_matrices(const number_view *v)
{
    const int64_t *sizes = v->sizes;
    return v->type != NUMBER_OTHER && v->is_complex && sizes[1] > 1 &&
           (sizes[0] == sizes[1] || (v->n_axes == 3 && sizes[1] == sizes[2]));
}

static bool has_points_of(const number_view *v, int n_coordinates)
{
    const int64_t n_points = v->sizes[v->sizes[0] == n_coordinates];
    return is_real_table(v) && (v->sizes[0] == n_coordinates || v->sizes[1] == n_coordinates) &&
           n_points >= 2 && n_points <= BC_MAX_MICS;
}

static bool is_triples(const number_view *v)
{
    return has_points_of(v, 3);
}

static bool is_pairs(const number_view *v)
{
    return has_points_of(v, 2);
}

/* The first rule that any variable fits decides. */
static const struct {
    const char *what;
    bool (*rules[MAT_RULES])(const number_view *);
} searches[] = {
    [DATA_SOUND] = {"sound", {is_long_sound, is_matrices, is_real_table}},
    [DATA_MATRICES] = {"complex matrices", {is_matrices, is_long_sound}},
    [DATA_POSITIONS] = {"positions", {is_triples, is_pairs}},
};

static void add_to_list(variable_list *list, const char *name, const number_view *shape,
                        const char *type_name)
{
    if (list->count++ == 0)
        snprintf(list->first, sizeof list->first, "%s", name);
    char sizes[NUMBERS_SHAPE_SIZE] = "";
    if (shape->n_axes > 0)
        numbers_format_shape(shape->n_axes, shape->sizes, sizes);
    const size_t length = strlen(list->text), n_left = sizeof list->text - length;
    if (snprintf(list->text + length, n_left, "%s%s %s%s%s", length ? ", " : "", name, sizes,
                 *sizes ? " " : "", type_name) >= (int)n_left)
        memcpy(list->text + sizeof list->text - sizeof "...", "...", sizeof "...");
}

void mat_survey_add(mat_survey *seen, const char *name, const number_view *shape,
                    const char *type_name)
{
    const data_request *request = seen->request;
    add_to_list(&seen->all, name, shape, type_name);
    for (int i = 0; i < MAT_RULES && searches[request->wanted].rules[i]; i++)
        if (searches[request->wanted].rules[i](shape))
            add_to_list(&seen->fitting[i], name, shape, type_name);
    seen->has_named |= request->variable && strcmp(name, request->variable) == 0;
    seen->has_struct |= strcmp(type_name, "struct") == 0;
}

bool mat_survey_is_rate(const char *name, const number_view *shape)
{
    return text_find_choice("fs|samplerate", name) >= 0 && shape->type != NUMBER_OTHER &&
           numbers_count_bytes(shape) == numbers_part_bytes(shape->type);
}

void mat_survey_add_rate(mat_survey *seen, double rate_hz)
{
    const bool agrees = seen->n_rates == 0 || rate_hz == seen->rate_hz;
    seen->rate_hz = agrees ? rate_hz : NAN;
    seen->n_rates++;
}

const char *mat_survey_choose(const mat_survey *seen, data_facts *facts, bc_error *error)
{
    const data_request *request = seen->request;
    facts->rate_hz = seen->n_rates > 0 ? seen->rate_hz : NAN;
    facts->rate_name = "sample rate";
    facts->no_rate = seen->n_rates > 1 ? "its scalars such as fs and Fs differ"
                                       : "it has no scalar named fs or Fs";
    const char *all = seen->all.count > 0 ? seen->all.text : "nothing, or is damaged";
    const char *hint = seen->has_struct
                           ? "; save(FILE, '-struct', NAME) makes variables of a struct's fields"
                           : "";
    if (request->variable) {
        if (!seen->has_named)
            error_set(error, BC_ERROR_INPUT, "%s has no variable '%s'; it holds %s%s",
                      request->path, request->variable, all, hint);
        return seen->has_named ? request->variable : NULL;
    }
    for (const variable_list *list = seen->fitting; list < seen->fitting + MAT_RULES; list++) {
        if (list->count == 1)
            return list->first;
        if (list->count > 1) {
            error_set(error, BC_ERROR_INPUT,
                      "%s has %d variables that could be meant: %s; name one, as in %s:%s",
                      request->path, list->count, list->text, basename(request->path), list->first);
            return NULL;
        }
    }
    error_set(error, BC_ERROR_INPUT, "%s has no variable that could be %s; it holds %s%s",
              request->path, searches[request->wanted].what, all, hint);
    return NULL;
}
