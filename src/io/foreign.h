/* Formats that people bring, and that are left to their own libraries in Python. */
#ifndef BEAMCAM_FOREIGN_H
#define BEAMCAM_FOREIGN_H

#include "src/common/error.h"

/* After a file could not be read: if its extension is that of such a format, the error says so. */
void foreign_explain_array(const char *path, bc_error *error);
void foreign_explain_sound(const char *path, bc_error *error);

#endif
