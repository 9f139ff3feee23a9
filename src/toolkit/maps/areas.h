/* From the points and regions that a user names to pixels. */
#ifndef BEAMCAM_AREAS_H
#define BEAMCAM_AREAS_H

#include "src/toolkit/settings/settings.h"

/* It points into itself. */
typedef struct {
    bc_region region; /* has its outline only where its pixels do not say enough */
    int n_corners;    /* 0 for a point */
    double corners[2 * BC_MAX_CORNERS];
    bool is_cut; /* it reaches outside the view */
} placed_area;

/* The pixels whose middles lie in an area, or else the nearest. An area that lies wholly outside
 * the view is refused. */
bool area_find_pixels(const area *part, const bc_info *info, placed_area *place, bc_error *error);

/* The same region with its exact outline, for source power integration. */
bc_region area_for_power(const placed_area *place);

bool area_holds(const bc_region *region, const bc_info *info, int col, int row, int slice);

/* Where a point lies on the focus, in or out of its view. */
bool area_find_position(const area *part, const bc_info *info, double position_m[3],
                        bc_error *error);

#endif
