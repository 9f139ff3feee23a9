/* What controls and the pointer do. */
#ifndef BEAMCAM_ACTIONS_H
#define BEAMCAM_ACTIONS_H

#include "src/live/controller.h"

bool actions_use(controller *c, control_id id, int direction, bc_error *error);
bool actions_point(controller *c, bc_pointer action, int x, int y, bc_error *error);

/* job_kind.follow, through which every change of a setting goes. */
bool actions_follow(void *state, const settings *next, following how, bc_error *error);

#endif
