/* A region that is dragged on the map, and its spectrum over the band. */
#ifndef BEAMCAM_SELECTION_H
#define BEAMCAM_SELECTION_H

#include "src/live/controller.h"

void selection_drag(controller *c, hit at);
void selection_toggle_scale(controller *c);

/* Updates the map, with the top of its colours at the region's loudest pixel if that is wanted. */
bool selection_make_map(controller *c, bc_error *error);
void selection_update(controller *c);

#endif
