/* MATLAB's .mat of version 7.3: an HDF5 file with a dataset for each variable, its axes reversed.
 * matio is not used, since it takes the variables that h5py writes for empty, and finds none after
 * a struct that hdf5storage wrote. */
#include "src/io/data/data_format.h"

#if HAS_HDF5

#include "src/io/data/hdf5_values.h"
#include "src/io/data/mat_survey.h"
#include "src/io/text.h"

#include <stdio.h>

typedef struct {
    number_view stored; /* in the file's order of axes */
    char type_name[TEXT_CHOICE_SIZE];
} variable;

static number_view reverse_axes(number_view view)
{
    for (int axis = 1; axis < view.n_axes; axis++)
        view = numbers_move_to_front(view, axis);
    return view;
}

/* An empty variable is a list of its sizes, and a sparse one a group. */
static variable describe_variable(hid_t file, const char *name)
{
    const hid_t dataset = H5Oopen(file, name, H5P_DEFAULT), type = H5Dget_type(dataset);
    variable v = {hdf5_describe(dataset)};
    v.stored.is_complex =
        H5Tget_member_index(type, "real") >= 0 && H5Tget_member_index(type, "imag") >= 0;
    const bool is_numbers =
        v.stored.n_axes >= 2 && (v.stored.is_complex || v.stored.type != NUMBER_OTHER);
    H5Tclose(type);
    H5Oclose(dataset);
    hdf5_read_text(file, name, "MATLAB_class", v.type_name, sizeof v.type_name);
    const int place = text_find_choice(
        "int8|uint8|int16|uint16|int32|uint32|int64|uint64|single|double", v.type_name);
    v.stored.type = is_numbers && place >= 0 ? NUMBER_INT8 + place : NUMBER_OTHER;
    if (place >= 0 || !*v.type_name)
        snprintf(v.type_name, sizeof v.type_name, "%s", numbers_type_name(&v.stored));
    return v;
}

/* MATLAB keeps what cells and objects refer to under names such as #refs#. */
static herr_t survey_variable(hid_t file, const char *name, const H5L_info_t *info, void *seen)
{
    (void)info;
    if (name[0] == '#')
        return 0;
    const variable v = describe_variable(file, name);
    const number_view shape = reverse_axes(v.stored);
    mat_survey_add(seen, name, &shape, v.type_name);
    if (mat_survey_is_rate(name, &shape))
        mat_survey_add_rate(seen, hdf5_read_number(file, ".", name));
    return 0;
}

static bool open_mat73(void *state, const data_request *request, data_facts *facts, bc_error *error)
{
    hdf5_values *r = state;
    if (!hdf5_values_open(r, request->path, error))
        return false;
    mat_survey seen = {request};
    if (H5Literate(r->file, H5_INDEX_NAME, H5_ITER_INC, NULL, survey_variable, &seen) < 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot list the variables of %s, which is damaged",
                    request->path);
    const char *name = mat_survey_choose(&seen, facts, error);
    if (!name)
        return false;
    const variable v = describe_variable(r->file, name);
    facts->whole = reverse_axes(v.stored);
    datafile_name_values(facts, v.type_name);
    r->parts[r->n_parts++] = H5Oopen(r->file, name, H5P_DEFAULT);
    return hdf5_values_prepare(r, &v.stored, AXIS_UNKNOWN, facts->name, error);
}

static void close_mat73(void *state)
{
    hdf5_values_close(state);
}

static bool fetch_mat73(const void *state, const int64_t *first, void *room, number_view *part,
                        bc_error *error)
{
    int64_t stored_first[NUMBERS_MAX_AXES] = {0};
    for (int axis = 0; axis < part->n_axes; axis++)
        stored_first[axis] = first[part->n_axes - 1 - axis];
    number_view stored = reverse_axes(*part);
    if (!hdf5_values_fetch(state, stored_first, room, &stored, error))
        return false;
    *part = reverse_axes(stored);
    return true;
}

const data_format format_mat73 = {sizeof(hdf5_values), HDF5_WINDOW_BYTES, open_mat73, close_mat73,
                                  fetch_mat73};

#endif
