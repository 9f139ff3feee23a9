/* An array as a table of numbers, with a microphone in each row or in each column. */
#ifndef BEAMCAM_ARRAY_NUMBERS_H
#define BEAMCAM_ARRAY_NUMBERS_H

#include "src/io/arrays/array.h"
#include "src/io/data/datafile.h"

/* Takes the numbers as they stand. The microphones run along `mic_axis`, or AXIS_UNKNOWN. */
bool array_numbers_take(const number_view *table, int mic_axis, mic_array *array, bc_error *error);

/* The same from a data file. `*stated_m` is its unit, or 0. The errors name the file. */
bool array_numbers_read(const char *name, double *stated_m, mic_array *array, bc_error *error);

#endif
