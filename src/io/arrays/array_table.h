/* An array as a text table, with a row for each microphone. docs/arrays.md has the rules. */
#ifndef BEAMCAM_ARRAY_TABLE_H
#define BEAMCAM_ARRAY_TABLE_H

#include "src/io/arrays/array.h"

/* Cuts `text` up. `*unit_m` is the unit that the user stated, or 0; a header can set it. With no
 * unit from either, the numbers are taken as metres. */
bool array_table_read(char *text, double *unit_m, mic_array *array, bc_error *error);

#endif
