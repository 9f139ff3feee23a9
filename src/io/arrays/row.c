#include "src/io/arrays/row.h"

#include "src/io/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static double read_number(const char *cell, size_t length)
{
    char plain[64];
    const char *start = cell;
    const bool has_typeset_minus = text_take(&start, "−");
    snprintf(plain, sizeof plain, "%s%.*s", has_typeset_minus ? "-" : "",
             (int)(cell + length - start), start);
    char *comma = strchr(plain, ',');
    if (comma && comma[1] && comma > plain)
        *comma = '.';
    const char *at = plain;
    double value;
    return length < sizeof plain && text_take_number(&at, &value) && !*at ? value : NAN;
}

double row_read_number(const char *cell)
{
    static const char space[] = " \t\r\n";
    cell += strspn(cell, space);
    const size_t length = strcspn(cell, space);
    return cell[length + strspn(cell + length, space)] ? NAN : read_number(cell, length);
}

/* "0,021 0,063" has spaces between its numbers; "0.021, 0.063" and "Mic 1,21,63" have not. */
static bool is_parted_by_spaces(const char *line)
{
    int n_numbers = 0;
    while (*(line += strspn(line, " "))) {
        const size_t length = strcspn(line, " ");
        const bool is_number = !isnan(read_number(line, length));
        if (!is_number && memchr(line, ',', length))
            return false;
        n_numbers += is_number;
        line += length;
    }
    return n_numbers >= 2;
}

/* The next `separator` outside quotes and brackets, or the end of the line. */
static char *find_separator(char *at, char separator)
{
    for (bool is_quoted = false; *at; at++) {
        is_quoted ^= *at == '"';
        /* "x (mm)" is one cell. */
        if (*at == separator && !is_quoted && !(*at == ' ' && (at[1] == '(' || at[1] == '[')))
            break;
    }
    return at;
}

static char choose_separator(char *line)
{
    /* Numbers that were lined up by hand have spaces here and tabs there. */
    for (char *at = line;
         !line[strspn(line, "0123456789+-.eE \t")] && strchr(line, ' ') && (at = strchr(at, '\t'));)
        *at = ' ';
    if (*find_separator(line, ';'))
        return ';';
    if (*find_separator(line, '\t') && !strstr(line, ",\t"))
        return '\t';
    return *find_separator(line, ',') && !is_parted_by_spaces(line) ? ',' : ' ';
}

static char *unquote(char *cell)
{
    const size_t length = strlen(cell);
    if (length < 2 || cell[0] != '"' || cell[length - 1] != '"')
        return cell;
    cell[length - 1] = '\0';
    return text_trim(cell + 1);
}

static void add_cell(table_row *row, int index, char *cell)
{
    if (*cell)
        row->n_cells = index + 1;
    if (index >= ROW_MAX_CELLS)
        return;
    row->cells[index] = cell;
    row->numbers[index] = read_number(cell, strlen(cell));
    if (isnan(row->numbers[index]))
        return;
    row->n_numbers++;
    row->has_decimal_comma |= strchr(cell, ',') != NULL;
    row->has_decimal_point |= strchr(cell, '.') != NULL;
}

/* Cuts the next cell off `*rest`. Returns NULL after the last. */
static char *take_cell(char **rest, char separator)
{
    const bool runs_count_once = separator == ' ' || separator == '\t';
    while (**rest) {
        char *start = *rest, *end = find_separator(start, separator);
        *rest = end + (*end != '\0');
        *end = '\0';
        char *cell = unquote(text_trim(start));
        if (*cell || !runs_count_once)
            return cell;
    }
    return NULL;
}

void row_split(char *line, table_row *row)
{
    *row = (table_row){.separator = choose_separator(line)};
    char *cell;
    for (int index = 0; (cell = take_cell(&line, row->separator)); index++)
        add_cell(row, index, cell);
}

void row_read_numbers(char *line, double *numbers, int count)
{
    const char separator = choose_separator(line);
    for (int index = 0; index < count; index++) {
        const char *cell = take_cell(&line, separator);
        numbers[index] = cell ? read_number(cell, strlen(cell)) : NAN;
    }
}
