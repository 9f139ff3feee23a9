/* Hears a whole file at the imager's pace: while one stretch is pushed, other threads screen it and
 * read the next. */
#ifndef BEAMCAM_RELAY_H
#define BEAMCAM_RELAY_H

#include "src/toolkit/maps/imaging.h"

bool relay_hear_file(imaging *job, bc_error *error);

#endif
