#include "src/io/arrays/array_table.h"

#include "src/common/aperture.h"
#include "src/io/arrays/labels.h"
#include "src/io/arrays/row.h"
#include "src/io/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NONE = -1, WORD_SIZE = 16 };

typedef struct {
    int line; /* 0: there is no header */
    int n_cells;
    char separator;
    int columns[3];    /* of x, y and z */
    double units_m[3]; /* 0: not stated */
    int channel_column;
    bool names_twice;
} header;

typedef struct {
    header head, commented_head;
    int n_rows;
    int unit_line; /* the first that mentions a unit other than metres, or 0 */
    int lines[BC_MAX_MICS];
    table_row rows[BC_MAX_MICS];
    char *whole_lines[BC_MAX_MICS]; /* before they were cut up, in `copy` */
    bool is_transposed;             /* `lines` then counts columns */
    bool may_be_rows;               /* all the same, with a fourth number such as a weight */
    char copy[];
} table;

double array_table_find_unit_m(const char *word)
{
    static const struct {
        const char *names;
        double unit_m;
    } units[] = {
        {" m metre metres meter meters ", 1},
        {" cm centimetre centimetres centimeter centimeters ", 1e-2},
        {" mm millimetre millimetres millimeter millimeters ", 1e-3},
        {" in inch inches ", 0.0254},
        {" ft foot feet ", 0.3048},
    };
    for (size_t i = 0; *word && i < sizeof units / sizeof *units; i++)
        for (const char *at = units[i].names; (at = strcasestr(at + 1, word));)
            if (at[-1] == ' ' && at[strlen(word)] == ' ')
                return units[i].unit_m;
    return 0;
}

/* Copies the next run of letters in lower case. Returns false at the end of the text. */
static bool take_word(const char **at, char word[WORD_SIZE])
{
    while (**at && !isalpha((unsigned char)**at))
        ++*at;
    size_t length = 0;
    for (; isalpha((unsigned char)**at); ++*at)
        if (length < WORD_SIZE - 1)
            word[length++] = (char)tolower((unsigned char)**at);
    word[length] = '\0';
    return length > 0;
}

/* Finds the axis and the unit among the words of a cell such as "Pos X [mm]", "x in m" or "posX".
 */
int array_table_read_heading(const char *cell, double *unit_m)
{
    int axis = NONE;
    *unit_m = 0;
    for (char word[WORD_SIZE]; take_word(&cell, word);) {
        const char *at = word;
        (void)(text_take(&at, "pos") || text_take(&at, "mic") || text_take(&at, "coord"));
        const char *rest = at + (*at != '\0');
        if (*at && strchr("xyz", *at) &&
            (!*rest || array_table_find_unit_m(rest) > 0 ||
             text_find_choice("pos|coord", rest) >= 0)) {
            axis = *at - 'x';
            at = rest;
        }
        if (array_table_find_unit_m(at) > 0)
            *unit_m = array_table_find_unit_m(at);
    }
    return axis;
}

static bool mentions_unit(const char *line)
{
    for (char word[WORD_SIZE]; take_word(&line, word);)
        if (array_table_find_unit_m(word) > 0 && array_table_find_unit_m(word) != 1 &&
            strcmp(word, "in") != 0)
            return true;
    return false;
}

static bool read_header(const table_row *row, int line, header *to)
{
    header head = {.line = line,
                   .n_cells = row->n_cells,
                   .separator = row->separator,
                   .columns = {NONE, NONE, NONE},
                   .channel_column = NONE};
    for (int i = 0; i < row->n_cells && i < ROW_MAX_CELLS; i++) {
        double unit_m;
        const int axis = array_table_read_heading(row->cells[i], &unit_m);
        if (text_find_choice("ch|chan|channel", row->cells[i]) >= 0)
            head.channel_column = i;
        if (axis == NONE)
            continue;
        head.names_twice |= head.columns[axis] != NONE;
        head.columns[axis] = i;
        head.units_m[axis] = unit_m;
    }
    const bool is_header =
        row->n_numbers == 0 && head.columns[0] != NONE && head.columns[1] != NONE;
    if (is_header)
        *to = head;
    return is_header;
}

/* A row such as "mm, mm, mm" under the header. */
static bool read_units(const table_row *row, header *head)
{
    for (int axis = 0; axis < 3; axis++) {
        const int column = head->columns[axis];
        if (column == NONE)
            continue;
        if (column >= row->n_cells)
            return false;
        array_table_read_heading(row->cells[column], &head->units_m[axis]);
        if (head->units_m[axis] == 0)
            return false;
    }
    return true;
}

static bool add_row(table *t, const table_row *row, int line, char *whole, bc_error *error)
{
    if (t->n_rows == BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT, "line %d is one microphone more than the limit of %d",
                    line, BC_MAX_MICS);
    t->lines[t->n_rows] = line;
    t->whole_lines[t->n_rows] = whole;
    t->rows[t->n_rows++] = *row;
    return true;
}

/* A spreadsheet writes a failed cell as #N/A or #REF!, and that row still holds a microphone. */
bool array_table_is_comment(const char *first)
{
    if (*first != '#')
        return *first == '%' || strncmp(first, "//", 2) == 0;
    const size_t length = 1 + strspn(first + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(first, "#N/A", 4) != 0 &&
           !(length > 3 && first[length] && strchr("!?", first[length]));
}

static int count_marks(const char *text, const char *end, char mark)
{
    int count = 0;
    for (; text < end; text++)
        count += *text == mark;
    return count;
}

/* A remark runs to the end of its line. But a spreadsheet keeps it in its cell, which shows by the
 * quotes, or by coordinates that the header places after it. */
static char *find_remark_end(const char *line, char *mark, const header *head)
{
    char *line_end = strchr(mark, '\0'), *quote = strchr(mark, '"');
    if (quote && count_marks(line, mark, '"') % 2 == 1)
        return quote;
    char *cell_end = head->line && head->separator != ' ' ? strchr(mark, head->separator) : NULL;
    /* "# was 0.3,0.4" holds no cells. */
    if (!cell_end || isdigit((unsigned char)cell_end[-1]) ||
        count_marks(line, line_end, head->separator) + 1 != head->n_cells)
        return line_end;
    const int column = count_marks(line, mark, head->separator);
    const bool has_more =
        head->columns[0] > column || head->columns[1] > column || head->columns[2] > column;
    return has_more ? cell_end : line_end;
}

static void remove_remarks(char *line, const header *head)
{
    for (char *mark = line; (mark = strchr(mark, '#'));) {
        const bool is_remark = mark > line && isspace((unsigned char)mark[-1]) &&
                               strspn(mark + 1, "0123456789,;\t\"") == 0;
        const char *rest = is_remark ? find_remark_end(line, mark, head) : NULL;
        if (rest)
            memmove(mark, rest, strlen(rest) + 1);
        else
            mark++;
    }
}

static bool collect_rows(char *text, table *t, bc_error *error)
{
    char *content, *whole = t->copy;
    for (int line = 1; (content = text_next_line(&text)); line++) {
        table_row row;
        t->unit_line = !t->unit_line && mentions_unit(content) ? line : t->unit_line;
        const char *first = content + strspn(content, " \t\"");
        if (array_table_is_comment(first)) {
            row_split(content + strspn(content, " \t#%/"), &row);
            /* "#" may also head an index column, which then shows as an empty cell. */
            if (t->n_rows == 0)
                read_header(&row, line, &t->commented_head);
            continue;
        }
        remove_remarks(content, &t->head);
        char *kept = whole;
        whole = stpcpy(whole, content) + 1;
        row_split(content, &row);
        if (row.n_cells == 0)
            continue;
        if (!t->head.line && read_header(&row, line, &t->head)) {
            /* What came before was a title, unless it was numbers alone. */
            if (t->n_rows > 0 && t->rows[t->n_rows - 1].n_numbers == t->rows[t->n_rows - 1].n_cells)
                return FAIL(error, BC_ERROR_INPUT, "line %d is a header; move it to the top", line);
            t->n_rows = 0;
        } else if (!(t->head.line && t->n_rows == 0 && row.n_numbers == 0 &&
                     read_units(&row, &t->head)) &&
                   !add_row(t, &row, line, kept, error)) {
            return false;
        }
    }
    return true;
}

static bool is_number(const table_row *row, int column)
{
    return column < row->n_cells && column < ROW_MAX_CELLS && !isnan(row->numbers[column]);
}

/* A first row with a slip in it is no title: dropping it would move every microphone. */
static bool is_title(const table_row *row, const table_row *last)
{
    const bool has_one_slip = row->n_cells == last->n_cells && row->n_numbers + 1 == row->n_cells;
    return strspn(row->cells[0], "+-.0123456789") == 0 &&
           (row->n_numbers == 0 || (is_number(last, 0) && !has_one_slip));
}

/* Words above each column are a header that is not understood, and may give another order. */
static bool drop_titles(table *t, bc_error *error)
{
    int count = 0;
    while (count < t->n_rows && is_title(&t->rows[count], &t->rows[t->n_rows - 1]))
        count++;
    if (count > 0 && count < t->n_rows && t->rows[count - 1].n_numbers == 0 &&
        t->rows[count - 1].n_cells == t->rows[count].n_cells &&
        t->rows[count - 1].separator == t->rows[count].separator)
        return FAIL(error, BC_ERROR_INPUT,
                    "line %d looks like a header, but names no x and y; name the columns so, or "
                    "begin the line with #",
                    t->lines[count - 1]);
    t->n_rows -= count;
    memmove(t->rows, t->rows + count, t->n_rows * sizeof *t->rows);
    memmove(t->lines, t->lines + count, t->n_rows * sizeof *t->lines);
    memmove(t->whole_lines, t->whole_lines + count, t->n_rows * sizeof *t->whole_lines);
    return true;
}

/* Each row's number in a column, or that at the end of its name there; else NaN. */
static void read_labels(const table *t, int column, double labels[BC_MAX_MICS])
{
    for (int m = 0; m < t->n_rows; m++) {
        const table_row *row = &t->rows[m];
        labels[m] = column >= row->n_cells   ? NAN
                    : is_number(row, column) ? row->numbers[column]
                                             : labels_read(row->cells[column]);
    }
}

static bool is_numbering(const table *t, int column)
{
    double labels[BC_MAX_MICS];
    read_labels(t, column, labels);
    return labels_are_numbering(labels, t->n_rows);
}

/* Two or three rows that are too long to be one microphone each are x, y and z of them all, perhaps
 * after that letter. Whole numbers between commas could be the halves of decimal ones. */
static bool has_mics_in_columns(const table *t)
{
    const table_row *first = &t->rows[0];
    const bool has_letters = !is_number(first, 0);
    bool may_be_decimals = first->separator == ',' && !has_letters;
    if (t->head.line || t->n_rows > 3 || first->n_numbers < 4 ||
        (first->n_numbers == 4 && is_numbering(t, 0)))
        return false;
    bool is_named[3] = {false};
    for (int i = 0; i < t->n_rows; i++) {
        const table_row *row = &t->rows[i];
        double unit_m = 0;
        const int axis = has_letters ? array_table_read_heading(row->cells[0], &unit_m) : i;
        if (row->n_cells != first->n_cells || axis == NONE || axis >= t->n_rows || is_named[axis] ||
            unit_m > 0)
            return false;
        is_named[axis] = true;
        may_be_decimals &= !row->has_decimal_point;
    }
    return !may_be_decimals;
}

/* Gives the table a row for each of its columns. */
static bool transpose(table *t, bc_error *error)
{
    const int n_axes = t->n_rows, first = !is_number(&t->rows[0], 0),
              n_mics = t->rows[0].n_cells - first;
    if (n_mics > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT, "line %d has %d microphones, and the limit is %d",
                    t->lines[0], n_mics, BC_MAX_MICS);
    double numbers[3][BC_MAX_MICS + 1];
    for (int axis = 0; axis < n_axes; axis++) {
        row_read_numbers(t->whole_lines[axis], numbers[axis], BC_MAX_MICS + 1);
        for (int m = 0; m < n_mics; m++)
            if (isnan(numbers[axis][first + m]))
                return FAIL(error, BC_ERROR_INPUT, "line %d has no number in column %d; correct it",
                            t->lines[axis], first + m + 1);
    }
    t->head = (header){.n_cells = n_axes, .columns = {0, 1, n_axes == 3 ? 2 : NONE}};
    for (int i = 0; i < n_axes && first == 1; i++)
        t->head.columns[array_table_read_heading(t->rows[i].cells[0], &(double){0})] = i;
    t->is_transposed = true;
    t->may_be_rows = n_mics == 4 && first == 0;
    t->n_rows = n_mics;
    for (int m = 0; m < n_mics; m++) {
        t->rows[m] = (table_row){n_axes, n_axes};
        t->lines[m] = first + m + 1;
        for (int axis = 0; axis < n_axes; axis++)
            t->rows[m].numbers[axis] = numbers[axis][first + m];
    }
    return true;
}

/* With no header, the coordinates are the columns that mostly hold numbers, after an index if there
 * is one. */
static bool guess_columns(table *t, bc_error *error)
{
    int columns[ROW_MAX_CELLS], count = 0;
    for (int i = 0; i < ROW_MAX_CELLS; i++) {
        int n_numbers = 0;
        for (int m = 0; m < t->n_rows; m++)
            n_numbers += is_number(&t->rows[m], i);
        if (2 * n_numbers >= t->n_rows)
            columns[count++] = i;
    }
    t->head.n_cells = count;
    const bool has_index = count > 0 && is_numbering(t, columns[0]);
    if (count < 2 || count > 3 + has_index)
        return FAIL(error, BC_ERROR_INPUT,
                    "line %d has %d number%s; give x, y and z of one microphone on each line, or "
                    "name the columns in a header such as x_mm,y_mm,z_mm",
                    t->lines[0], t->rows[0].n_numbers, t->rows[0].n_numbers == 1 ? "" : "s");
    if (has_index && count < 4)
        return FAIL(error, BC_ERROR_INPUT,
                    "from line %d on, the first column could be x or the microphone's number; name "
                    "the columns in a header such as mic,x,y or x,y,z",
                    t->lines[0]);
    for (int axis = 0; axis < 3; axis++)
        t->head.columns[axis] = axis + has_index < count ? columns[axis + has_index] : NONE;
    return true;
}

static bool choose_columns(table *t, bc_error *error)
{
    if (!t->head.line && !drop_titles(t, error))
        return false;
    if (t->n_rows == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "from line 1 to the end there are no positions; an array is a text table with "
                    "x, y and z of one microphone on each line");
    if (t->n_rows == 1 && t->rows[0].n_numbers >= 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "line %d holds the only microphone; a map needs at least 2", t->lines[0]);
    if (!t->head.line && t->commented_head.n_cells == t->rows[0].n_cells)
        t->head = t->commented_head;
    if (has_mics_in_columns(t))
        return transpose(t, error);
    if (!t->head.line)
        return guess_columns(t, error);
    if (t->head.names_twice)
        return FAIL(error, BC_ERROR_INPUT, "line %d names a coordinate twice; keep one column",
                    t->head.line);
    return true;
}

static bool check_rows(const table *t, bc_error *error)
{
    const header *head = &t->head;
    int comma_line = 0, point_line = 0;
    for (int m = 0; m < t->n_rows; m++) {
        const table_row *row = &t->rows[m];
        const int n_columns = head->line ? row->n_cells : row->n_numbers;
        if (n_columns > head->n_cells)
            return FAIL(error, BC_ERROR_INPUT,
                        "line %d has %d columns where the table has %d; decimal commas need "
                        "semicolons between the columns",
                        t->lines[m], n_columns, head->n_cells);
        for (int axis = 0; axis < 3; axis++) {
            const int column = head->columns[axis];
            if (column != NONE && !is_number(row, column))
                return FAIL(error, BC_ERROR_INPUT,
                            "line %d has '%.40s' where the number for %c should be; correct it, or "
                            "begin the line with # if it is a remark",
                            t->lines[m], column < row->n_cells ? row->cells[column] : "",
                            'x' + axis);
        }
        comma_line = row->has_decimal_comma ? t->lines[m] : comma_line;
        point_line = row->has_decimal_point ? t->lines[m] : point_line;
    }
    if (comma_line && point_line)
        return FAIL(error, BC_ERROR_INPUT,
                    "line %d has a decimal comma and line %d a decimal point; use one kind, and no "
                    "mark for thousands",
                    comma_line, point_line);
    return true;
}

/* Where a column is headed as the channel's, the microphones' other names may have any order. */
static bool check_order(const table *t, bc_error *error)
{
    const header *head = &t->head;
    const bool has_channels =
        head->line && head->channel_column != NONE && is_numbering(t, head->channel_column);
    for (int i = 0; i < ROW_MAX_CELLS; i++) {
        if (i == head->columns[0] || i == head->columns[1] || i == head->columns[2] ||
            (has_channels && i != head->channel_column))
            continue;
        double labels[BC_MAX_MICS];
        char where[WORD_SIZE];
        read_labels(t, i, labels);
        snprintf(where, sizeof where, "column %d", i + 1);
        if (!labels_check_order(labels, t->lines, t->n_rows, where, error))
            return false;
    }
    return true;
}

/* Three rows of three numbers could as well be x, y and z of three microphones, unless the last
 * column is z = 0. */
static void check_square(const table *t, mic_array *array)
{
    if (t->may_be_rows)
        bunch_raise(
            &array->warnings, NOTICE_AMBIGUOUS_TABLE,
            "the array's file is ambiguous: each of its four columns is taken for a microphone, "
            "but each row could be one; give it a row for each microphone, under the header x,y,z");
    if (t->head.line || t->is_transposed || t->n_rows != 3 || t->rows[0].n_cells != 3 ||
        t->head.columns[2] == NONE)
        return;
    bool has_depth = false;
    for (int m = 0; m < 3; m++)
        has_depth |= t->rows[m].numbers[2] != 0;
    if (has_depth)
        bunch_raise(
            &array->warnings, NOTICE_AMBIGUOUS_TABLE,
            "the array's file is ambiguous: each of its three rows is taken for a microphone, but "
            "each column could be one; give it a row for each microphone, under the header x,y,z");
}

static bool take_positions(const table *t, double *unit_m, mic_array *array, bc_error *error)
{
    const double given_m = *unit_m;
    for (int axis = 0; axis < 3; axis++) {
        const double stated_m = t->head.units_m[axis];
        if (stated_m > 0 && given_m > 0 && stated_m != given_m)
            return FAIL(error, BC_ERROR_INPUT,
                        "line %d states another unit than --unit does; leave --unit out",
                        t->head.line);
        *unit_m = *unit_m > 0 ? *unit_m : stated_m;
    }
    if (*unit_m == 0 && t->unit_line)
        bunch_raise(&array->warnings, NOTICE_ARRAY_UNIT,
                    "line %d of the array's file mentions a unit, but its numbers are taken as "
                    "metres; give --unit, or a header such as x_cm,y_cm",
                    t->unit_line);
    array->n_mics = t->n_rows;
    if (t->head.line && t->head.channel_column != NONE) {
        double channels[BC_MAX_MICS];
        read_labels(t, t->head.channel_column, channels);
        array_list_channels(array, channels);
    }
    check_square(t, array);
    for (int axis = 0; axis < 3; axis++) {
        const double own_m = t->head.units_m[axis] > 0 ? t->head.units_m[axis] : *unit_m;
        for (int m = 0; m < t->n_rows && t->head.columns[axis] != NONE; m++)
            array->positions_m[m][axis] =
                t->rows[m].numbers[t->head.columns[axis]] * (own_m > 0 ? own_m : 1);
    }
    return true;
}

static bool check_places(const table *t, const mic_array *array, bc_error *error)
{
    mic_pair closest, widest;
    aperture_find_pairs((const double *)array->positions_m, array->n_mics, &closest, &widest);
    return closest.distance >= APERTURE_SAME_PLACE_M ||
           FAIL(error, BC_ERROR_INPUT,
                "%s %d and %d put two microphones at one place; correct or remove one",
                t->is_transposed ? "columns" : "lines", t->lines[closest.first],
                t->lines[closest.second]);
}

bool array_table_read(char *text, double *unit_m, mic_array *array, bc_error *error)
{
    table *t = calloc(1, sizeof *t + strlen(text) + 2);
    if (!t)
        return FAIL_MEMORY(error);
    const bool is_read = collect_rows(text, t, error) && choose_columns(t, error) &&
                         check_rows(t, error) && check_order(t, error) &&
                         take_positions(t, unit_m, array, error) && check_places(t, array, error);
    free(t);
    return is_read;
}
