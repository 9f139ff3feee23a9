/* A region that is dragged on the map, and its spectrum over the band. */
#ifndef BEAMCAM_SELECTION_H
#define BEAMCAM_SELECTION_H

#include "src/live/controller.h"

void selection_drag(controller *c, hit at);
void selection_update(controller *c);

#endif
