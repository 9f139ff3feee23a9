#include "src/io/arrays/array.h"

#include "src/common/aperture.h"
#include "src/io/arrays/array_json.h"
#include "src/io/arrays/array_numbers.h"
#include "src/io/arrays/array_table.h"
#include "src/io/arrays/odas.h"
#include "src/io/arrays/xml.h"
#include "src/io/foreign.h"
#include "src/io/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Few arrays are wider than this. One that is, with no unit stated, is likely not in metres. */
static const double doubtful_aperture_m = 5, refused_aperture_m = 10;

typedef struct {
    const char *name;
    int n_mics, n_channels, first_channel;
    double xy_mm[16][2]; /* as seen from behind */
} preset;

// clang-format off
static const preset presets[] = {
    {"uma16", 16, 16, 0,
     {{21, -63}, {63, -63}, {21, -21}, {63, -21}, {21, 21}, {63, 21}, {21, 63}, {63, 63},
      {-63, 63}, {-21, 63}, {-63, 21}, {-21, 21}, {-63, -21}, {-21, -21}, {-63, -63}, {-21, -63}}},
    {"uma8", 7, 8, 0, {{0, 0}, {0, 43}, {-37, 21}, {-37, -21}, {0, -43}, {37, -21}, {37, 21}}},
    {"respeaker4", 4, 6, 1, {{32, 0}, {0, -32}, {-32, 0}, {0, 32}}},
    {"matrix-creator", 8, 8, 0,
     {{-20.1, -48.5}, {20.1, -48.5}, {48.5, -20.1}, {48.5, 20.1},
      {20.1, 48.5}, {-20.1, 48.5}, {-48.5, 20.1}, {-48.5, -20.1}}},
};
// clang-format on

static const preset *find_preset(const char *name)
{
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++)
        if (strcmp(name, presets[i].name) == 0)
            return &presets[i];
    return NULL;
}

typedef enum { SPIRAL, RING, GRID, NO_SHAPE } shape;

static shape take_shape(const char **at)
{
    if (text_take(at, "spiral:"))
        return SPIRAL;
    return text_take(at, "ring:") ? RING : text_take(at, "grid:") ? GRID : NO_SHAPE;
}

bool array_is_built_in(const char *name)
{
    return find_preset(name) || take_shape(&name) != NO_SHAPE;
}

/* A rig's file may hold a --unit for an array that a preset then replaces, so that is no error. */
static void place_preset(const preset *known, double unit_m, mic_array *array)
{
    if (unit_m > 0 && unit_m != 1)
        bunch_raise(&array->warnings, NOTICE_UNUSED_UNIT,
                    "--unit is for an array's file or shape, and the preset %s keeps its own size; "
                    "leave --unit out, or give --unit m",
                    known->name);
    array->n_mics = known->n_mics;
    array->n_channels = known->n_channels;
    for (int m = 0; m < known->n_mics; m++)
        array->own_channels[m] = known->first_channel + m;
    for (int m = 0; m < known->n_mics; m++)
        for (int axis = 0; axis < 2; axis++)
            array->positions_m[m][axis] = known->xy_mm[m][axis] / 1000;
}

static bool take_count(const char **at, double *count)
{
    return text_take_number(at, count) && *count >= 1 && *count == floor(*count);
}

static bool place_shape(const char *name, double unit_m, mic_array *array, bc_error *error)
{
    const char *at = name;
    const shape kind = take_shape(&at);
    double n_cols, n_rows = 1, size;
    if (!take_count(&at, &n_cols) ||
        (kind == GRID && !(text_take(&at, "x") && take_count(&at, &n_rows))) ||
        !text_take(&at, ":") || !text_take_number(&at, &size) || *at || size <= 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "--array is '%s'; give spiral:COUNT:DIAMETER, ring:COUNT:DIAMETER or "
                    "grid:COLUMNSxROWS:PITCH, such as grid:4x4:0.042",
                    name);
    if (n_cols * n_rows < 2 || n_cols * n_rows > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_SETTING, "--array %s has %g microphones; it needs 2 to %d",
                    name, n_cols * n_rows, BC_MAX_MICS);
    array->n_mics = (int)(n_cols * n_rows);
    const double size_m = size * unit_m;
    for (int m = 0; m < array->n_mics; m++) {
        double *to = array->positions_m[m];
        const double radius_m = size_m / 2 * (kind == SPIRAL ? sqrt((m + 0.5) / n_cols) : 1);
        const double angle_rad = m * (kind == SPIRAL ? 2.39996 : 2 * M_PI / n_cols);
        to[0] = kind == GRID ? size_m * (fmod(m, n_cols) - (n_cols - 1) / 2)
                             : radius_m * cos(angle_rad);
        to[1] = kind == GRID ? size_m * (floor(m / n_cols) - (n_rows - 1) / 2)
                             : radius_m * sin(angle_rad);
    }
    return true;
}

void array_list_channels(mic_array *array, const double *channels)
{
    array->has_listed = true;
    for (int m = 0; m < array->n_mics && array->has_listed; m++) {
        array->has_listed = channels[m] >= 0 && channels[m] <= BC_MAX_MICS;
        array->listed_channels[m] = array->has_listed ? (int)channels[m] : 0;
    }
}

/* Turns bare numbers into metres, for all but a table, which has its own units and lines to name.
 * `*unit_m` is the user's unit and `stated_m` the file's, or 0. */
static bool settle(double stated_m, double *unit_m, mic_array *array, bc_error *error)
{
    if (stated_m > 0 && *unit_m > 0 && stated_m != *unit_m)
        return FAIL(error, BC_ERROR_INPUT,
                    "it states another unit than --unit does; leave --unit out");
    *unit_m = stated_m > 0 ? stated_m : *unit_m;
    double *values = (double *)array->positions_m;
    for (int i = 0; *unit_m > 0 && i < 3 * array->n_mics; i++)
        values[i] *= *unit_m;
    mic_pair closest, widest;
    aperture_find_pairs(values, array->n_mics, &closest, &widest);
    return closest.distance >= APERTURE_SAME_PLACE_M ||
           FAIL(error, BC_ERROR_INPUT,
                "microphones %d and %d are at one place; correct one of them", closest.first + 1,
                closest.second + 1);
}

static bool read_xml(const char *text, mic_array *array, bc_error *error)
{
    array->n_mics = xml_read_items(text, (const char *[]){"x", "y", "z"}, 3,
                                   (double *)array->positions_m, error);
    if (array->n_mics < 0)
        return false;
    return array->n_mics >= 2 ||
           FAIL(error, BC_ERROR_INPUT,
                "there are %d <pos> elements, or HARK's <position>; an array needs one for each of "
                "2 or more microphones",
                array->n_mics);
}

static bool read_text(const char *path, char *text, double *unit_m, mic_array *array,
                      bc_error *error)
{
    double stated_m = 0;
    bool is_read;
    if (xml_is_xml(text))
        is_read = read_xml(text, array, error);
    else if (array_json_is_json(text) || (has_extension(path, ".json") && strchr(text, '[')))
        is_read = array_json_read(text, *unit_m > 0, &stated_m, array, error);
    else if (odas_is_odas(text))
        is_read = odas_read(text, array, error);
    else
        return array_table_read(text, unit_m, array, error);
    return is_read && settle(stated_m, unit_m, array, error);
}

static bool blame(const char *name, bc_error *error)
{
    error_prefix(error, "%s", name);
    return false;
}

static bool read_data(const char *name, double *unit_m, mic_array *array, bc_error *error)
{
    double stated_m;
    if (!array_numbers_read(name, &stated_m, array, error))
        return false;
    return settle(stated_m, unit_m, array, error) || blame(name, error);
}

/* Text comes first, since MATLAB's save -ascii and Octave give a table the extension .mat. */
static bool read_file(const char *name, double *unit_m, mic_array *array, bc_error *error)
{
    bc_error of_text;
    char *text = text_read(name, &of_text);
    if (!text && of_text.status == BC_ERROR_INPUT && datafile_is_named(name))
        return read_data(name, unit_m, array, error);
    if (!text && access(name, F_OK) != 0)
        return FAIL(
            error, BC_ERROR_INPUT,
            "--array %s is no file, no preset (uma16, uma8, respeaker4, matrix-creator) and "
            "no shape (spiral:32:0.3, ring:8:0.1, grid:4x4:0.042)",
            name);
    if (!text)
        *error = of_text;
    const bool is_read =
        text && (read_text(name, text, unit_m, array, error) || blame(name, error));
    if (!is_read)
        foreign_explain_array(name, error);
    free(text);
    return is_read;
}

static bool take_memory(const array_spec *spec, double *unit_m, mic_array *array, bc_error *error)
{
    const number_view table =
        numbers_lay_out((number_view){NULL, NUMBER_FLOAT64, 2, {spec->n_positions, 3}},
                        LAST_AXIS_FASTEST, spec->positions, NULL);
    return (array_numbers_take(&table, 0, array, error) && settle(0, unit_m, array, error)) ||
           blame(spec->name, error);
}

static bool check_metres(const char *name, mic_array *array, bc_error *error)
{
    mic_pair closest, widest;
    aperture_find_pairs((const double *)array->positions_m, array->n_mics, &closest, &widest);
    if (widest.distance > refused_aperture_m)
        return FAIL(
            error, BC_ERROR_INPUT,
            "no unit is stated for %s, and in metres the aperture would be %.4g m; give --unit mm "
            "or --unit cm, or --unit m if it really is that large",
            name, widest.distance);
    if (widest.distance > doubtful_aperture_m)
        bunch_raise(
            &array->warnings, NOTICE_ARRAY_UNIT,
            "the array states no unit, and is taken to be %.4g m across; give --unit cm if it "
            "is not, or --unit m to silence this",
            widest.distance);
    return true;
}

/* Turns a point from one axis towards another. */
static void turn(double at[3], int from, int to, double angle_rad)
{
    const double cosine = cos(angle_rad), sine = sin(angle_rad), first = at[from], second = at[to];
    at[from] = cosine * first - sine * second;
    at[to] = sine * first + cosine * second;
}

void array_set_pose(mic_array *array, array_pose pose)
{
    const array_pose old = array->pose;
    if (pose.is_centred == old.is_centred && pose.is_mirrored == old.is_mirrored &&
        pose.rotate_rad == old.rotate_rad && pose.tilt_rad == old.tilt_rad)
        return;
    for (int m = 0; m < array->n_mics; m++) {
        double *at = array->positions_m[m];
        turn(at, 2, 1, -old.tilt_rad);
        turn(at, 0, 1, -old.rotate_rad);
        at[0] = old.is_mirrored ? -at[0] : at[0];
        for (int axis = 0; axis < 3 && old.is_centred; axis++)
            at[axis] += array->middle_m[axis];
    }
    array->pose = pose;
    aperture_find_middle((const double *)array->positions_m, array->n_mics, array->middle_m);
    for (int m = 0; m < array->n_mics; m++) {
        double *at = array->positions_m[m];
        for (int axis = 0; axis < 3 && pose.is_centred; axis++)
            at[axis] -= array->middle_m[axis];
        at[0] = pose.is_mirrored ? -at[0] : at[0];
        turn(at, 0, 1, pose.rotate_rad);
        turn(at, 2, 1, pose.tilt_rad);
    }
}

bool array_load(const array_spec *spec, mic_array *array, bc_error *error)
{
    *array = (mic_array){0};
    if (spec->doubts)
        array->warnings = *spec->doubts;
    const preset *known = find_preset(spec->name);
    double unit_m = spec->unit_m;
    bool is_loaded = true;
    if (spec->positions)
        is_loaded = take_memory(spec, &unit_m, array, error);
    else if (known)
        place_preset(known, unit_m, array);
    else if (array_is_built_in(spec->name))
        is_loaded = place_shape(spec->name, unit_m > 0 ? unit_m : 1, array, error);
    else
        is_loaded = read_file(spec->name, &unit_m, array, error);
    if (!is_loaded)
        return false;
    array_set_pose(array, spec->pose);
    return unit_m > 0 || check_metres(spec->name, array, error);
}
