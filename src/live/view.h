/* The parts of a view's job_kind that a served view shares. */
#ifndef BEAMCAM_VIEW_H
#define BEAMCAM_VIEW_H

#include "src/live/controller.h"

bool view_start(controller *c, bc_session *session, bc_error *error);
void view_end(void *state);
bool view_describe_finding(void *state, char **text, bc_error *error);
const float *view_find_power(void *state, bc_error *error);

#endif
