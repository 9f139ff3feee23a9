/* Snapshots, set-ups and recordings. They are named for the time, go into the working folder, and
 * replace no file. */
#ifndef BEAMCAM_SAVING_H
#define BEAMCAM_SAVING_H

#include "src/live/controller.h"

void saving_snapshot(controller *c);
void saving_setup(controller *c);
void saving_toggle_recording(controller *c);

/* Closes one take, or both, if it has ended or `at_once`. */
void saving_finish(controller *c, saving *take, bool at_once);
void saving_finish_takes(controller *c, bool at_once);

/* job_kind.write: the settings as an option file. */
bool saving_write_setup(void *state, const char *path, FILE *file, bc_error *error);

#endif
