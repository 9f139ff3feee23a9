#include "src/io/outline.h"

#include "src/io/arrays/array_table.h"
#include "src/io/arrays/row.h"
#include "src/io/text.h"

#include <math.h>
#include <string.h>

enum { LEAST_ROW_BYTES = sizeof "0,0" };
static const double farthest_m = 1e6;

typedef struct {
    outline *model;
    bool has_heading;
    int columns[2]; /* of x and y */
    double units_m[2];
    int n_joined, last_line; /* the corners of the line so far, and where its last one stands */
} reader;

/* Where only one of x and y states a unit, it is that of both. */
static bool read_heading(reader *r, const table_row *row)
{
    int columns[2] = {-1, -1};
    double units_m[2] = {0};
    for (int i = 0; i < row->n_cells && i < ROW_MAX_CELLS; i++) {
        double unit_m;
        const int axis = array_table_read_heading(row->cells[i], &unit_m);
        if ((axis == 0 || axis == 1) && columns[axis] < 0) {
            columns[axis] = i;
            units_m[axis] = unit_m;
        }
    }
    if (row->n_numbers > 0 || columns[0] < 0 || columns[1] < 0)
        return false;
    for (int axis = 0; axis < 2; axis++) {
        const double unit_m = units_m[axis] > 0 ? units_m[axis] : units_m[1 - axis];
        r->columns[axis] = columns[axis];
        r->units_m[axis] = unit_m > 0 ? unit_m : 1;
    }
    r->has_heading = true;
    return true;
}

/* A row such as "mm, mm" under the heading. */
static bool read_units(reader *r, const table_row *row)
{
    double units_m[2] = {0};
    for (int axis = 0; axis < 2; axis++)
        if (r->columns[axis] < row->n_cells)
            array_table_read_heading(row->cells[r->columns[axis]], &units_m[axis]);
    if (row->n_numbers > 0 || units_m[0] == 0 || units_m[1] == 0)
        return false;
    memcpy(r->units_m, units_m, sizeof units_m);
    return true;
}

static bool end_line(reader *r, bc_error *error)
{
    if (r->n_joined == 1)
        return FAIL(error, BC_ERROR_INPUT,
                    "line %d has a point that stands alone; an empty row ends a polyline, and "
                    "each needs two points or more",
                    r->last_line);
    r->n_joined = 0;
    return true;
}

static bool add_corner(reader *r, const table_row *row, int line, bc_error *error)
{
    if (!r->has_heading && row->n_cells > 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "line %d has %d columns; give only x and y, or name the columns in a heading "
                    "such as x,y,z",
                    line, row->n_cells);
    double place_m[2];
    for (int axis = 0; axis < 2; axis++) {
        const int column = r->columns[axis];
        if (column >= row->n_cells)
            return FAIL(error, BC_ERROR_INPUT, "line %d has no %c; give x and y on each line", line,
                        "xy"[axis]);
        place_m[axis] = row->numbers[column] * r->units_m[axis];
        if (!(fabs(place_m[axis]) <= farthest_m))
            return FAIL(error, BC_ERROR_INPUT,
                        "line %d has '%.40s' for %c; give a number within %.0f km, or begin a "
                        "comment with #",
                        line, row->cells[column], "xy"[axis], farthest_m / 1000);
    }
    r->model->corners[r->model->n_corners++] =
        (outline_corner){place_m[0], place_m[1], r->n_joined++ == 0};
    r->last_line = line;
    return true;
}

/* MATLAB and NumPy part lines by a row of NaN. */
static bool is_gap(const table_row *row)
{
    return row->n_cells == 0 || (row->n_numbers == 0 && strcasecmp(row->cells[0], "nan") == 0);
}

static bool read_row(reader *r, char *text, int line, bc_error *error)
{
    table_row row;
    const bool is_first = r->model->n_corners == 0;
    if (array_table_is_comment(text + strspn(text, " \t\""))) {
        row_split(text + strspn(text, " \t#%/"), &row);
        /* NumPy writes its heading as a comment. A sentence about x and y has more words. */
        if (is_first && !r->has_heading && row.n_cells <= 3)
            read_heading(r, &row);
        return true;
    }
    row_split(text, &row);
    if (is_gap(&row) || read_heading(r, &row) || (is_first && read_units(r, &row)))
        return end_line(r, error);
    /* A title, such as the name above an airfoil's points. */
    const bool is_title = is_first && !r->has_heading && isnan(row.numbers[0]) && row.n_numbers < 2;
    return is_title || add_corner(r, &row, line, error);
}

static bool read_rows(outline *model, char *text, bc_error *error)
{
    reader r = {model, .columns = {0, 1}, .units_m = {1, 1}};
    char *row;
    for (int line = 1; (row = text_next_line(&text)); line++)
        if (!read_row(&r, row, line, error))
            return false;
    if (model->n_corners == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "it holds no points; give x and y in metres on each line, such as -0.3,0.2");
    return end_line(&r, error);
}

outline *outline_read(const char *path, bc_error *error)
{
    char *text = text_read(path, error);
    if (!text)
        return NULL;
    const size_t most_corners = strlen(text) / LEAST_ROW_BYTES + 1;
    outline *model = allocate(sizeof *model + most_corners * sizeof *model->corners, error);
    if (model && !read_rows(model, text, error)) {
        error_prefix(error, "the outline %s", path);
        free(model);
        model = NULL;
    }
    free(text);
    return model;
}
