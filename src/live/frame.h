/* What goes into a frame: the map, its picture, and the text of the panels. */
#ifndef BEAMCAM_FRAME_H
#define BEAMCAM_FRAME_H

#include "src/live/controller.h"

bool frame_make(controller *c, bc_error *error);

/* Makes it only if it is stale. */
bool frame_refresh(controller *c, bc_error *error);

/* Brings those of the board's switches up to date that show the state of something else. */
void frame_fill_switches(controller *c);

#endif
