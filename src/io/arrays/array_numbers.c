#include "src/io/arrays/array_numbers.h"

#include "src/io/arrays/labels.h"

#include <math.h>

/* An axis of 3 holds x, y and z; failing that, one of 2 holds x and y. */
static int guess_mic_axis(const number_view *table)
{
    if (table->sizes[0] == 3 || table->sizes[1] == 3)
        return table->sizes[1] != 3;
    return table->sizes[1] != 2;
}

static bool check_shape(const number_view *table, int mic_axis, bc_error *error)
{
    const int64_t n_mics = table->sizes[mic_axis], n_coordinates = table->sizes[!mic_axis];
    if (table->type != NUMBER_OTHER && !table->is_complex && table->n_axes == 2 && n_mics >= 2 &&
        n_mics <= BC_MAX_MICS && (n_coordinates == 3 || (n_coordinates == 2 && n_mics > 3)))
        return true;
    char shape[NUMBERS_SHAPE_SIZE];
    return FAIL(error, BC_ERROR_INPUT,
                "there are values of type %s in the shape %s; positions are real numbers in the "
                "shape (microphones, 3), for 2 to %d microphones",
                numbers_type_name(table), numbers_format_shape(table->n_axes, table->sizes, shape),
                BC_MAX_MICS);
}

/* A last column of zeros is z, unless the last row is zeros too. */
static void check_square(mic_array *array)
{
    bool has_depth = false, has_last_row = false;
    for (int i = 0; i < 3; i++) {
        has_depth |= array->positions_m[i][2] != 0;
        has_last_row |= array->positions_m[2][i] != 0;
    }
    if (has_depth || !has_last_row)
        bunch_raise(
            &array->warnings, NOTICE_AMBIGUOUS_TABLE,
            "the array's table is ambiguous: each of its three rows is taken for a microphone, but "
            "each column could be one; give it as a text table, under the header x,y,z");
}

/* Microphones in a line along x may well lie at 1, 2, 3 and so on. */
static void check_numbering(mic_array *array)
{
    double first_column[BC_MAX_MICS];
    bool is_line = true;
    for (int m = 0; m < array->n_mics; m++) {
        const double *at = array->positions_m[m], *first = array->positions_m[0];
        first_column[m] = at[0];
        is_line &= at[1] == first[1] && at[2] == first[2];
    }
    if (array->n_mics > 2 && !is_line && labels_are_numbering(first_column, array->n_mics))
        bunch_raise(&array->warnings, NOTICE_AMBIGUOUS_TABLE,
                    "the array's table is ambiguous: its first column is taken for x, but could be "
                    "the microphones' numbers; remove those, or give it as a text table, under the "
                    "header x,y,z");
}

bool array_numbers_take(const number_view *table, int mic_axis, mic_array *array, bc_error *error)
{
    const int along = mic_axis == AXIS_UNKNOWN ? guess_mic_axis(table) : mic_axis;
    if (!check_shape(table, along, error))
        return false;
    const number_view rows = numbers_move_to_front(*table, along);
    array->n_mics = (int)rows.sizes[0];
    for (int m = 0; m < array->n_mics; m++)
        for (int axis = 0; axis < rows.sizes[1]; axis++) {
            array->positions_m[m][axis] = numbers_real(&rows, (const int64_t[]){m, axis});
            if (!isfinite(array->positions_m[m][axis]))
                return FAIL(error, BC_ERROR_INPUT,
                            "microphone %d has no finite number for %c; correct it", m + 1,
                            'x' + axis);
        }
    if (mic_axis != AXIS_UNKNOWN)
        return true;
    if (array->n_mics == 3)
        check_square(array);
    if (array->n_mics == 2 && along == 1)
        bunch_raise(
            &array->warnings, NOTICE_AMBIGUOUS_TABLE,
            "the array's table is ambiguous: its two columns are taken for two microphones, "
            "but its rows could be x and y of three; give a row of x, y and z for each");
    if (rows.sizes[1] == 3)
        check_numbering(array);
    return true;
}

bool array_numbers_read(const char *name, double *stated_m, mic_array *array, bc_error *error)
{
    datafile *file = datafile_open(name, DATA_POSITIONS, error);
    if (!file)
        return false;
    const data_facts *facts = datafile_describe(file);
    *stated_m = facts->measured ? 1 : 0;
    array->warnings = facts->warnings;
    number_view table;
    const bool is_read = check_shape(&facts->whole, guess_mic_axis(&facts->whole), error) &&
                         datafile_view(file, 0, 0, facts->whole.sizes[0], &table, error) &&
                         array_numbers_take(&table, facts->axis, array, error);
    if (!is_read)
        error_prefix(error, "%s", name);
    datafile_close(file);
    return is_read;
}
