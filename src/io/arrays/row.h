/* One line of a table, as a spreadsheet saves it or a person types it. */
#ifndef BEAMCAM_ROW_H
#define BEAMCAM_ROW_H

#include <stdbool.h>

enum { ROW_MAX_CELLS = 16 };

typedef struct {
    int n_cells; /* without empty ones at the end; those past ROW_MAX_CELLS are only counted */
    int n_numbers;
    char separator;
    char *cells[ROW_MAX_CELLS];
    double numbers[ROW_MAX_CELLS]; /* NaN where a cell is no number */
    bool has_decimal_comma, has_decimal_point;
} table_row;

/* Cuts `line` up at its semicolons, else its tabs, else its commas, else its spaces. A comma
 * between digits is a decimal comma wherever it is not the separator. */
void row_split(char *line, table_row *row);

/* The same for a line of any length, but gives only the numbers of its first cells, or NaN. */
void row_read_numbers(char *line, double *numbers, int count);

/* A cell that stands alone, perhaps in white space. NaN if it is no number. */
double row_read_number(const char *cell);

#endif
