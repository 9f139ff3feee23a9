/* The array in a configuration file of ODAS. */
#ifndef BEAMCAM_ODAS_H
#define BEAMCAM_ODAS_H

#include "src/io/arrays/array.h"

/* Whether a file's text has a list of that name. */
bool odas_is_odas(const char *text);

/* Reads general.mics, with x negated since ODAS draws from the front, and the channel map. */
bool odas_read(const char *text, mic_array *array, bc_error *error);

#endif
