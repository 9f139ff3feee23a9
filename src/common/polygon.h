/* Flat polygons, for both libraries. */
#ifndef BEAMCAM_POLYGON_H
#define BEAMCAM_POLYGON_H

#include "src/beamcam.h"

/* Whether a point lies inside, or within `slack` of an edge. Corners are x and y of each in turn.
 */
bool polygon_holds(const double *corners, int n_corners, double x, double y, double slack);

/* The lower and the upper bound of x, and then of y. */
void polygon_find_bounds(const double *corners, int n_corners, double bounds[2][2]);

/* Whether a region's outline holds a point of a map: its place across and up, and its z. */
bool polygon_region_holds(const bc_region *region, const bc_info *info, const double place[3]);

#endif
