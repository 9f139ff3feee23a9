/* For each kind of focus: checks what a configuration says of it, and fills the bounds. */
#ifndef BEAMCAM_BOUNDS_H
#define BEAMCAM_BOUNDS_H

#include "src/imager/focus/focus.h"

bool bounds_of_view(focus *points, const bc_config *config, bc_error *error);
bool bounds_of_plane(focus *points, const bc_config *config, bc_error *error);
bool bounds_of_sphere(focus *points, const bc_config *config, bc_error *error);
bool bounds_of_corners(focus *points, const bc_config *config, bc_error *error);
bool bounds_of_volume(focus *points, const bc_config *config, bc_error *error);
bool bounds_of_list(focus *points, const bc_config *config, bc_error *error);

#endif
