/* How far a map is from the true one, by its method's measure (docs/maths.md). */
#ifndef BEAMCAM_AGREEMENT_H
#define BEAMCAM_AGREEMENT_H

#include "src/beamcam.h"

/* NaN if either map is not finite. */
double agreement_error(bc_method method, const float *map, const float *truth, int width,
                       int height);
double agreement_limit(bc_method method);

#endif
