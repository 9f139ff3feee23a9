/* An array as a text table, with a row for each microphone. docs/arrays.md has the rules. */
#ifndef BEAMCAM_ARRAY_TABLE_H
#define BEAMCAM_ARRAY_TABLE_H

#include "src/io/arrays/array.h"

/* Cuts `text` up. `*unit_m` is the unit that the user stated, or 0; a header can set it. With no
 * unit from either, the numbers are taken as metres. */
bool array_table_read(char *text, double *unit_m, mic_array *array, bc_error *error);

/* For other tables of positions. The first gives a heading's axis, from 0 for x, or else -1; and
 * its unit, or else 0. The second takes a line from its first character that is no space. */
int array_table_read_heading(const char *cell, double *unit_m);
bool array_table_is_comment(const char *first);

/* Of a word such as "mm" or "inches"; 0 if it names no unit. */
double array_table_find_unit_m(const char *word);

#endif
