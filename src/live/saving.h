/* Snapshots, set-ups and recordings. They are named for the time, go into the working folder or a
 * server's own, and replace no file. */
#ifndef BEAMCAM_SAVING_H
#define BEAMCAM_SAVING_H

#include "src/live/controller.h"

void saving_snapshot(controller *c);

/* The first use takes a snapshot and asks for its note, and the second stores that in it. */
void saving_toggle_note(controller *c);
void saving_drop_note(controller *c);
void saving_type(controller *c, const char *text);

void saving_setup(controller *c);
void saving_toggle_recording(controller *c);

/* Closes one take, or both, if it has ended or `at_once`. */
void saving_finish(controller *c, saving *take, bool at_once);
void saving_finish_takes(controller *c, bool at_once);

/* job_kind.write: the settings as an option file. */
bool saving_write_setup(void *state, const char *path, FILE *file, bc_error *error);

#endif
