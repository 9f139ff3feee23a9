#include "src/io/point_table.h"

#include "src/io/arrays/array_table.h"
#include "src/io/arrays/row.h"
#include "src/io/text.h"

#include <math.h>
#include <string.h>

enum { MAX_LIST_BYTES = 1 << 28 };
static const double farthest_m = 1e6;

typedef struct {
    int n_axes;
    const char *axes, *example; /* for messages */
    point_table *table;
    bool has_heading;
    int columns[3]; /* of x, y and z */
    double units_m[3];
    int n_joined, last_line; /* the points of the line so far, and where its last one stands */
} reader;

/* Where only one axis states a unit, it is that of all. */
static bool read_heading(reader *r, const table_row *row)
{
    int columns[3] = {-1, -1, -1};
    double units_m[3] = {0}, stated_m = 1;
    for (int i = 0; i < row->n_cells && i < ROW_MAX_CELLS && row->n_numbers == 0; i++) {
        double unit_m;
        const int axis = array_table_read_heading(row->cells[i], &unit_m);
        if (axis >= 0 && axis < r->n_axes && columns[axis] < 0) {
            columns[axis] = i;
            units_m[axis] = unit_m;
            stated_m = unit_m > 0 ? unit_m : stated_m;
        }
    }
    if (columns[0] < 0 || columns[1] < 0 || columns[r->n_axes - 1] < 0)
        return false;
    for (int axis = 0; axis < r->n_axes; axis++) {
        r->columns[axis] = columns[axis];
        r->units_m[axis] = units_m[axis] > 0 ? units_m[axis] : stated_m;
    }
    r->has_heading = true;
    return true;
}

/* A row such as "mm, mm" under the heading. */
static bool read_units(reader *r, const table_row *row)
{
    double units_m[3] = {0};
    for (int axis = 0; axis < r->n_axes; axis++) {
        if (r->columns[axis] < row->n_cells)
            array_table_read_heading(row->cells[r->columns[axis]], &units_m[axis]);
        if (row->n_numbers > 0 || units_m[axis] == 0)
            return false;
    }
    memcpy(r->units_m, units_m, sizeof units_m);
    return true;
}

static bool is_outline(const reader *r)
{
    return r->n_axes == 2;
}

static bool end_line(reader *r, bc_error *error)
{
    if (r->n_joined == 1 && is_outline(r))
        return FAIL(error, BC_ERROR_INPUT,
                    "line %d has a point that stands alone; an empty row ends a polyline, and "
                    "each needs two points or more",
                    r->last_line);
    r->n_joined = 0;
    return true;
}

static bool add_point(reader *r, const table_row *row, int line, bc_error *error)
{
    if (!r->has_heading && row->n_cells > r->n_axes)
        return FAIL(
            error, BC_ERROR_INPUT,
            "line %d has %d columns; give only %s, or name the columns in a heading such as %s",
            line, row->n_cells, r->axes, is_outline(r) ? "x,y,z" : "number,x,y,z");
    double place_m[3] = {0};
    for (int axis = 0; axis < r->n_axes; axis++) {
        const int column = r->columns[axis];
        if (column >= row->n_cells)
            return FAIL(error, BC_ERROR_INPUT, "line %d has no %c; give %s on each line", line,
                        'x' + axis, r->axes);
        place_m[axis] = row->numbers[column] * r->units_m[axis];
        if (!(fabs(place_m[axis]) <= farthest_m))
            return FAIL(error, BC_ERROR_INPUT,
                        "line %d has '%.40s' for %c; give a number within %.0f km, or begin a "
                        "comment with #",
                        line, row->cells[column], 'x' + axis, farthest_m / 1000);
    }
    r->table->points[r->table->count++] =
        (table_point){place_m[0], place_m[1], place_m[2], r->n_joined++ == 0};
    r->last_line = line;
    return true;
}

static bool read_row(reader *r, char *text, int line, bc_error *error)
{
    table_row row;
    const bool is_first = r->table->count == 0;
    if (array_table_is_comment(text + strspn(text, " \t\""))) {
        row_split(text + strspn(text, " \t#%/"), &row);
        /* NumPy writes its heading as a comment. A sentence about x and y has more words. */
        if (is_first && !r->has_heading && row.n_cells <= 3)
            read_heading(r, &row);
        return true;
    }
    row_split(text, &row);
    /* MATLAB and NumPy part lines by a row of NaN. In a list, that would shift every later index.
     */
    const bool is_nan = row.n_cells > 0 && strcasecmp(row.cells[0], "nan") == 0;
    if (row.n_cells == 0 || (is_nan && row.n_numbers == 0 && is_outline(r)) ||
        read_heading(r, &row) || (is_first && read_units(r, &row)))
        return end_line(r, error);
    /* A title, such as the name above an airfoil's points. */
    const bool is_title =
        is_first && !r->has_heading && !is_nan && isnan(row.numbers[0]) && row.n_numbers < 2;
    return is_title || add_point(r, &row, line, error);
}

static size_t count_lines(const char *text)
{
    size_t count = 1;
    for (; *text; text++)
        count += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return count;
}

static bool read_rows(reader *r, char *text, bc_error *error)
{
    r->table = allocate(sizeof *r->table + count_lines(text) * sizeof *r->table->points, error);
    if (!r->table)
        return false;
    char *row;
    for (int line = 1; (row = text_next_line(&text)); line++)
        if (!read_row(r, row, line, error))
            return false;
    if (r->table->count == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "it holds no points; give %s in metres on each line, such as %s", r->axes,
                    r->example);
    return end_line(r, error);
}

/* Frees the text, which is NULL if it could not be read. */
static point_table *read_table(reader r, char *text, const char *path, bc_error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        r.columns[axis] = axis;
        r.units_m[axis] = 1;
    }
    if (text && !read_rows(&r, text, error)) {
        error_prefix(error, "the %s %s", is_outline(&r) ? "outline" : "points", path);
        free(r.table);
        r.table = NULL;
    }
    free(text);
    return r.table;
}

point_table *point_table_read_outline(const char *path, bc_error *error)
{
    return read_table((reader){2, "x and y", "-0.3,0.2"}, text_read(path, error), path, error);
}

point_table *point_table_read_list(const char *path, bc_error *error)
{
    char *text =
        text_read_long(path, MAX_LIST_BYTES, "a table of points, though not for a .npy", error);
    return read_table((reader){3, "x, y and z", "-0.3,0.2,1.5"}, text, path, error);
}
