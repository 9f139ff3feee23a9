/* The level of a region, bin by bin. docs/methods.md defines it for each method. */
#ifndef BEAMCAM_REGION_H
#define BEAMCAM_REGION_H

#include "src/imager/methods/solver.h"

/* It lasts, so that a region which is measured in frame after frame is planned only once. */
typedef struct region_meter region_meter;

/* Borrows `whole` until destroyed. The region lies within its map. */
region_meter *region_create(const solver *whole, const bc_region *region, bc_error *error);
void region_destroy(region_meter *meter);

bool region_is_for(const region_meter *meter, const bc_region *region);

/* `whole` has just mapped the sound that the matrices stand for. */
bool region_measure(region_meter *meter, const buffer *matrices, double *powers, bc_error *error);

#endif
