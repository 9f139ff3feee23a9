/* Which talker is listened to. */
#ifndef BEAMCAM_CHOOSING_H
#define BEAMCAM_CHOOSING_H

#include "src/live/controller.h"

bool choosing_choose(controller *c, int id, bc_error *error);
void choosing_choose_next(controller *c);
void choosing_choose_nearest(controller *c, double azimuth_rad);
void choosing_choose_at(controller *c, int col, int row);

/* Where nobody is chosen, or that one is forgotten, takes the loudest who speaks. */
void choosing_update(controller *c);

#endif
