/* The photograph under the map, and lining it up. */
#ifndef BEAMCAM_BACKDROP_H
#define BEAMCAM_BACKDROP_H

#include "src/live/controller.h"

bool backdrop_start(controller *c, bc_error *error);
void backdrop_lay_under(controller *c, picture *content);
void backdrop_toggle_line_up(controller *c);
void backdrop_end_line_up(controller *c, bool applies);
bool backdrop_line_up(controller *c, int col, int row, bc_error *error);

#endif
