/* A list of points as seen from the origin: a dot for each, at its azimuth and elevation. Dots are
 * as large as the points are far apart, so that a surface looks whole. */
#ifndef BEAMCAM_DOTS_H
#define BEAMCAM_DOTS_H

#include "display/draw/projection.h"

/* Fills the size and the bounds of a picture that holds them all. */
void dots_frame(const bc_info *list, bc_info *flat);

/* Fills the projection's powers and peaks, and moves its regions. */
bool dots_project(projection *to, const picture *list, bc_error *error);

#endif
