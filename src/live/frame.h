/* What goes into a frame: the map, its picture, and the text of the panels. */
#ifndef BEAMCAM_FRAME_H
#define BEAMCAM_FRAME_H

#include "src/live/controller.h"

bool frame_make(controller *c, bc_error *error);

#endif
