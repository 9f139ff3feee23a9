/* Settings that come from a server's viewers, who are trusted less than its owner. */
#ifndef BEAMCAM_CHANGES_H
#define BEAMCAM_CHANGES_H

#include "src/live/controller.h"

/* bc_serve_change. */
bool changes_apply(controller *c, const char *json, size_t size, bc_error *error);

/* The settings that it takes, with their values. */
json_t *changes_describe(const settings *set);

/* Makes a frame by `step`. Where that fails or is too slow twice in a row, it undoes the viewers'
 * last change, and then all of them. */
typedef bool frame_step(controller *c, double step_s, bc_error *error);
bool changes_guard_step(controller *c, frame_step *step, double step_s, bc_error *error);

#endif
