/* An array in JSON: the one list, at any depth, of triples or of objects with x, y and z. */
#ifndef BEAMCAM_ARRAY_JSON_H
#define BEAMCAM_ARRAY_JSON_H

#include "src/io/arrays/array.h"

bool array_json_is_json(const char *text);

/* Gives the numbers as they stand, and in `*stated_m` the unit that the file names, or 0. */
bool array_json_read(const char *text, bool is_unit_given, double *stated_m, mic_array *array,
                     bc_error *error);

#endif
