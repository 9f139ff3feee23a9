/* A coarse look in every direction. A source outside the view can draw a sharp ghost inside it,
 * through a grating lobe or a side lobe, and nothing in the view gives that away. */
#ifndef BEAMCAM_SURVEY_H
#define BEAMCAM_SURVEY_H

#include "src/cli/imaging.h"

/* Finds the loudest peak outside the view, with a power of 0 if there is none. Call it between
 * listening to the whole input and the update. */
bool survey_outside(imaging *job, bc_spot *loudest, bc_error *error);

/* Adds a warning to the last update if that peak is about as loud as the view's. */
void survey_warn(imaging *job, const bc_spot *outside, char *text, size_t size);

#endif
