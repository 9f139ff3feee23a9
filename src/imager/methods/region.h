/* The level of a region, bin by bin. docs/methods.md defines it for each method. */
#ifndef BEAMCAM_REGION_H
#define BEAMCAM_REGION_H

#include "src/imager/methods/solver.h"

/* `whole` has just mapped the matrices. The region lies within its map. */
bool region_measure(const solver *whole, const buffer *matrices, const bc_region *region,
                    double *powers, bc_error *error);

#endif
