/* A table has a row for each channel: its factor, perhaps after its number or its name. Whatever
 * could be read in two ways is refused. docs/levels.md has the rules. */
#include "src/io/arrays/calibration.h"

#include "src/io/arrays/row.h"
#include "src/io/arrays/xml.h"
#include "src/io/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int n_numbers; /* in each row */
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
    static const char *const units[] = {"sensitivity", "dB", "dBV", "dBFS", "mV", "V/Pa"};
    if (has_word(line, "factor"))
        t->wrong_unit = NULL;
    for (size_t i = has_word(line, "factor"); i < sizeof units / sizeof *units; i++)
        if (has_word(line, units[i]))
            t->wrong_unit = units[i];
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
    t->numbers[t->count] = numbers[0];
    t->factors[t->count++] = numbers[row->n_numbers - 1];
    return true;
}

static bool is_digits_and_commas(const char *line)
{
    return !line[strspn(line, "0123456789,")] && strchr(line, ',') == strrchr(line, ',');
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
        const bool is_like_decimal = is_digits_and_commas(line);
        if (has_decimal_commas && strchr(line, ',') && is_like_decimal)
            *strchr(line, ',') = '.';
        char heading[256];
        snprintf(heading, sizeof heading, "%s", line);
        table_row row;
        row_split(line, &row);
        if (row.n_cells == 0)
            continue;
        const bool ends_in_number =
            row.n_cells <= ROW_MAX_CELLS && !isnan(row.numbers[row.n_cells - 1]);
        if (t->count == 0 && isnan(row.numbers[0]) &&
            (!ends_in_number || row.n_cells > row.n_numbers + 1))
            note_heading(t, heading);
        else if (!(ends_in_number
                       ? add_row(t, &row, is_like_decimal, error)
                       : FAIL(error, BC_ERROR_INPUT,
                              "'%.40s' does not end in a factor; put a remark after #", heading))) {
            error_prefix(error, "line %d", number);
            return false;
        }
    }
    return true;
}

/* Rows are put in the order of their channels, which count from 1, or from 0 if one is 0. */
static bool place_rows(const table *t, calibration *cal, bc_error *error)
{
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
    const bool may_be_decimal =
        is_read && read_rows(first, true, &decimal, error) && decimal.has_only_commas;
    const bool is_plain =
        is_read && read_rows(second, false, &plain, error) && place_rows(&plain, cal, error);
    free(first);
    free(second);
    if (may_be_decimal && is_plain && plain.n_numbers == 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "a row such as 1,05 may be a factor with a decimal comma, or a channel and its "
                    "factor; write decimal points");
    const table *t = may_be_decimal ? &decimal : &plain;
    is_read = may_be_decimal ? place_rows(t, cal, error) : is_plain;
    return is_read && (!t->wrong_unit ||
                       FAIL(error, BC_ERROR_INPUT,
                            "the heading says '%s', but the file must hold factors: the pascals at "
                            "sample value 1; convert them, and head the column 'factor'",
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
