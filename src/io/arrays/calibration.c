/* A table has a row for each channel: its factor, perhaps after its number or its name, or else in
 * the column that a heading names. Whatever could be read in two ways is refused. docs/levels.md
 * has the rules. */
#include "src/io/arrays/calibration.h"

#include "src/io/arrays/labels.h"
#include "src/io/arrays/row.h"
#include "src/io/arrays/xml.h"
#include "src/io/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NONE = -1 };

/* What the last heading says of the columns. */
typedef struct {
    int n_cells;
    char separator;
    int value_column, channel_column;
    double per_volt; /* the values are sensitivities, in so many to a volt for a pascal; else 0 */
} heading;

typedef struct {
    heading head;
    bool follows_heading;
    int lines[BC_MAX_MICS];
    double labels[BC_MAX_MICS]; /* at the end of each row's name */
    int n_numbers;              /* in each row */
    double numbers[BC_MAX_MICS], factors[BC_MAX_MICS];
    int count;
    bool has_only_commas;   /* every row is like 1,05 */
    const char *wrong_unit; /* in the last heading, or NULL */
} table;

/* But not as the unit of a number, as in "94 dB". */
static bool has_word(const char *line, const char *word)
{
    for (const char *at = line; (at = strcasestr(at, word)); at++) {
        const char *before = at > line + 1 && at[-1] == ' ' ? at - 2 : at - 1;
        if ((at == line || (!isalpha((unsigned char)at[-1]) && !isdigit((unsigned char)*before))) &&
            !isalpha((unsigned char)at[strlen(word)]))
            return true;
    }
    return false;
}

/* Data sheets give decibels or volts for a pascal, which would be wrong by a plausible amount. */
static void note_heading(table *t, const char *line)
{
    static const char *const units[] = {"sensitivity", "dB", "dBV", "dBFS", "mV"};
    if (has_word(line, "factor"))
        t->wrong_unit = NULL;
    for (size_t i = has_word(line, "factor"); i < sizeof units / sizeof *units; i++)
        if (has_word(line, units[i]))
            t->wrong_unit = units[i];
    if (strcasestr(line, "V/Pa"))
        t->wrong_unit = "V/Pa";
}

/* A prefix may stand apart, as in "m V/Pa". One that is not known gives 0, as no unit does. */
static double find_per_volt(const char *cell)
{
    static const struct {
        const char *prefix;
        double per_volt;
    } units[] = {{"", 1}, {"m", 1e3}, {"u", 1e6}, {"µ", 1e6}, {"μ", 1e6}};
    const char *end = strcasestr(cell, "V/Pa");
    if (!end)
        return 0;
    const bool is_apart = end > cell && end[-1] == ' ';
    end -= is_apart;
    const char *start = end;
    while (start > cell && (isalpha((unsigned char)start[-1]) || !isascii(start[-1])))
        start--;
    const size_t length = end - start;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strlen(units[i].prefix) == length && strncasecmp(start, units[i].prefix, length) == 0)
            return units[i].per_volt;
    return is_apart && (text_take(&start, "in ") || strncasecmp(start, "sens", 4) == 0);
}

static heading read_heading(const table_row *row)
{
    heading head = {row->n_cells, row->separator, NONE, NONE};
    int n_value_columns = 0;
    for (int i = 0; i < row->n_cells && i < ROW_MAX_CELLS; i++) {
        const char *cell = row->cells[i];
        const double per_volt = find_per_volt(cell);
        const bool is_in_decibels = strcasestr(cell, "dB") != NULL;
        if ((per_volt > 0 || has_word(cell, "factor")) && !is_in_decibels) {
            n_value_columns++;
            head.value_column = i;
            head.per_volt = per_volt;
        } else if (text_find_choice("ch|chan|channel", cell) >= 0) {
            head.channel_column = i;
        }
    }
    if (n_value_columns != 1)
        head.value_column = NONE;
    return head;
}

/* A title can hold the word "factor" too, so the first row must have the heading's shape. */
static bool fits_heading(const heading *head, const table_row *row)
{
    if (head->n_cells == 0 || head->value_column == NONE || row->n_cells > ROW_MAX_CELLS ||
        row->n_cells <= head->value_column)
        return false;
    const bool is_last = head->value_column == row->n_cells - 1;
    const bool has_shape =
        row->n_cells == head->n_cells || (head->separator != ' ' && row->n_cells < head->n_cells);
    return has_shape && !isnan(row->numbers[head->value_column]) &&
           (is_last || head->channel_column != NONE || isnan(row->numbers[row->n_cells - 1]));
}

/* Keeps only the channel's cell and the factor. Where no column is headed so, the channel is the
 * number before the factor, or else the first cell. */
static bool reduce_row(const heading *head, table_row *row, bc_error *error)
{
    const int column = head->value_column;
    if (row->n_cells > head->n_cells || row->n_cells > ROW_MAX_CELLS)
        return FAIL(error, BC_ERROR_INPUT,
                    "there are %d columns under a heading of %d; write decimal points",
                    row->n_cells, head->n_cells);
    if (column >= row->n_cells || isnan(row->numbers[column]))
        return FAIL(error, BC_ERROR_INPUT, "column %d has no number; fill it in", column + 1);
    int name = head->channel_column != NONE ? head->channel_column : 0;
    for (int i = 0, n_found = 0; head->channel_column == NONE && i < column; i++) {
        if (isnan(row->numbers[i]))
            continue;
        if (n_found++ > 0)
            return FAIL(error, BC_ERROR_INPUT,
                        "columns %d and %d could each be the channel; head the right one 'channel'",
                        name + 1, i + 1);
        name = i;
    }
    const double value = row->numbers[column];
    table_row reduced = {0};
    if (name != column && name < row->n_cells) {
        reduced.cells[0] = row->cells[name];
        reduced.numbers[reduced.n_cells++] = row->numbers[name];
        reduced.n_numbers = !isnan(row->numbers[name]);
    }
    reduced.numbers[reduced.n_cells++] = head->per_volt > 0 ? head->per_volt / value : value;
    reduced.n_numbers++;
    *row = reduced;
    return true;
}

static bool add_row(table *t, const table_row *row, bool is_like_decimal, bc_error *error)
{
    double numbers[2] = {0};
    if (t->count == BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT, "there are over %d factors, which is the limit",
                    BC_MAX_MICS);
    if (row->n_numbers > 2 || row->n_cells > ROW_MAX_CELLS)
        return FAIL(error, BC_ERROR_INPUT,
                    "there are %d numbers; give a factor, or a channel and its factor",
                    row->n_numbers);
    if (t->count > 0 && row->n_numbers != t->n_numbers)
        return FAIL(
            error, BC_ERROR_INPUT,
            "there %s, but the rows before have %d; write them all alike, with decimal points",
            row->n_numbers == 2 ? "are 2 numbers"
            : row->n_numbers    ? "is 1 number"
                                : "is no number",
            t->n_numbers);
    for (int cell = 0, found = 0; cell < row->n_cells; cell++)
        if (!isnan(row->numbers[cell]))
            numbers[found++] = row->numbers[cell];
    t->has_only_commas = is_like_decimal && (t->count == 0 || t->has_only_commas);
    t->n_numbers = row->n_numbers;
    t->labels[t->count] = isnan(row->numbers[0]) ? labels_read(row->cells[0]) : NAN;
    t->numbers[t->count] = numbers[0];
    t->factors[t->count++] = numbers[row->n_numbers - 1];
    return true;
}

static bool is_digits_and_commas(const char *line)
{
    return !line[strspn(line, "0123456789,")] && strchr(line, ',') == strrchr(line, ',');
}

static bool ends_in_number(const table_row *row)
{
    return row->n_cells <= ROW_MAX_CELLS && !isnan(row->numbers[row->n_cells - 1]);
}

/* `line` is the row's text. */
static bool take_row(table *t, table_row *row, const char *line, bc_error *error)
{
    if (t->count == 0)
        t->follows_heading = fits_heading(&t->head, row);
    if (t->count == 0 && !t->follows_heading && isnan(row->numbers[0]) &&
        (!ends_in_number(row) || row->n_cells > row->n_numbers + 1)) {
        note_heading(t, line);
        t->head = read_heading(row);
        return true;
    }
    if (t->follows_heading && !reduce_row(&t->head, row, error))
        return false;
    if (t->follows_heading && t->head.per_volt > 0)
        t->wrong_unit = NULL;
    if (!ends_in_number(row))
        return FAIL(error, BC_ERROR_INPUT,
                    "'%.40s' does not end in a factor; put a remark after #, or head the factors' "
                    "column 'factor'",
                    line);
    return add_row(t, row, is_digits_and_commas(line), error);
}

/* Headings may come first. With `has_decimal_commas`, a line such as 1,05 is one number. */
static bool read_rows(char *text, bool has_decimal_commas, table *t, bc_error *error)
{
    char *line;
    for (int number = 1; (line = text_next_line(&text)); number++) {
        if (t->count == 0 && line[strspn(line, " \t")] == '#')
            note_heading(t, line);
        line[strcspn(line, "#")] = '\0';
        line = text_trim(line);
        char whole[256];
        snprintf(whole, sizeof whole, "%s", line);
        if (has_decimal_commas && strchr(line, ',') && is_digits_and_commas(line))
            *strchr(line, ',') = '.';
        table_row row;
        row_split(line, &row);
        if (t->count < BC_MAX_MICS)
            t->lines[t->count] = number;
        if (row.n_cells > 0 && !take_row(t, &row, whole, error)) {
            error_prefix(error, "line %d", number);
            return false;
        }
    }
    return true;
}

/* Rows are put in the order of their channels, which count from 1, or from 0 if one is 0. */
static bool place_rows(const table *t, calibration *cal, bc_error *error)
{
    if (t->n_numbers == 1 && !labels_check_order(t->labels, t->lines, t->count, "its name", error))
        return false;
    int base = 1;
    for (int i = 0; i < t->count; i++)
        base &= t->numbers[i] != 0;
    bool is_placed[BC_MAX_MICS] = {false};
    for (int i = 0; i < t->count; i++) {
        const double channel = t->n_numbers == 2 ? t->numbers[i] - base : i;
        if (!(channel >= 0 && channel < t->count) || channel != floor(channel) ||
            is_placed[(int)channel])
            return FAIL(error, BC_ERROR_INPUT,
                        "row %d of %d begins with %g, but a first column must name each channel "
                        "once; give the factors alone, or each after its channel",
                        i + 1, t->count, t->numbers[i]);
        is_placed[(int)channel] = true;
        cal->factors[(int)channel] = t->factors[i];
    }
    cal->n_channels = t->count;
    return true;
}

/* "1,05" is a factor with a decimal comma, unless the rows count the channels. */
static bool read_table(const char *text, calibration *cal, bc_error *error)
{
    table decimal = {0}, plain = {0};
    char *first = strdup(text), *second = strdup(text);
    bool is_read = (first && second) || FAIL_MEMORY(error);
    bool may_be_decimal =
        is_read && read_rows(first, true, &decimal, error) && decimal.has_only_commas;
    const bool is_plain =
        is_read && read_rows(second, false, &plain, error) && place_rows(&plain, cal, error);
    free(first);
    free(second);
    if (is_plain && plain.follows_heading && plain.head.n_cells > 1)
        may_be_decimal = false;
    if (may_be_decimal && is_plain && plain.n_numbers == 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "a row such as 1,05 may be a factor with a decimal comma, or a channel and its "
                    "factor; write decimal points");
    const table *t = may_be_decimal ? &decimal : &plain;
    is_read = may_be_decimal ? place_rows(t, cal, error) : is_plain;
    return is_read && (!t->wrong_unit ||
                       FAIL(error, BC_ERROR_INPUT,
                            "the heading says '%s', but the file must hold factors: the pascals at "
                            "sample value 1; convert them, and head the column 'factor' or 'mV/Pa'",
                            t->wrong_unit));
}

static bool check_factors(const calibration *cal, bc_error *error)
{
    bool only_counts = cal->n_channels > 2;
    for (int number = 1; number <= cal->n_channels && only_counts; number++) {
        only_counts = false;
        for (int row = 0; row < cal->n_channels; row++)
            only_counts |= cal->factors[row] == number;
    }
    if (only_counts)
        return FAIL(error, BC_ERROR_INPUT,
                    "the rows only count the channels, from 1 to %d; fill in a factor after each",
                    cal->n_channels);
    for (int channel = 0; channel < cal->n_channels; channel++)
        if (!(cal->factors[channel] >= 1e-9 && cal->factors[channel] <= 1e9))
            return FAIL(error, BC_ERROR_INPUT,
                        "channel %d has the factor %g; give the pascals at sample value 1, from "
                        "1e-9 to 1e9, and no decibels",
                        channel + 1, cal->factors[channel]);
    return cal->n_channels > 0 ||
           FAIL(error, BC_ERROR_INPUT,
                "there is no factor; give one for each channel, a line each");
}

bool calibration_load(const char *path, calibration *cal, bc_error *error)
{
    char *text = text_read(path, error);
    if (!text)
        return false;
    const char *gain = strstr(text, CALIBRATION_GAIN_MARK);
    if (!gain || !text_take(&gain, CALIBRATION_GAIN_MARK) ||
        !text_take_number(&gain, &cal->gain_pa))
        cal->gain_pa = 0;
    bool is_read = xml_is_xml(text)
                       ? (cal->n_channels = xml_read_items(text, (const char *[]){"factor"}, 1,
                                                           cal->factors, error)) >= 0
                       : read_table(text, cal, error);
    free(text);
    is_read = is_read && check_factors(cal, error);
    if (!is_read)
        error_prefix(error, "%s", path);
    return is_read;
}
