/* From the points and rectangles that a user names to pixels. */
#ifndef BEAMCAM_AREAS_H
#define BEAMCAM_AREAS_H

#include "src/toolkit/settings/settings.h"

/* The pixels whose middles lie in an area, or else the nearest. `is_cut` says that it reaches
 * outside the view; an area that lies wholly outside is refused. */
bool area_find_pixels(const area *part, const bc_info *info, bc_region *region, bool *is_cut,
                      bc_error *error);

/* Where a point lies on the focus, in or out of its view. */
bool area_find_position(const area *part, const bc_info *info, double position_m[3],
                        bc_error *error);

#endif
