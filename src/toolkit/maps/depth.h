/* The distance at which the loudest source is sharpest, for --distance auto and as a check. */
#ifndef BEAMCAM_DEPTH_H
#define BEAMCAM_DEPTH_H

#include "src/toolkit/maps/mapping.h"

/* Tries distances with a further imager on a map's sound. Where the depth cannot be told, it gives
 * a distance that serves as well as any, and a notice. */
bool depth_find(bc_session *session, const mapping *map, double *distance_m, notice *doubt,
                bc_error *error);

/* Sets the notice if an updated map's loudest source is clearly sharper at another distance. */
bool depth_check(bc_session *session, const mapping *map, notice *blurred, bc_error *error);

#endif
