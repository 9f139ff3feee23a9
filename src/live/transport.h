/* The place in the sound: playing a file, following a live input, freezing, and seeking. */
#ifndef BEAMCAM_TRANSPORT_H
#define BEAMCAM_TRANSPORT_H

#include "src/live/controller.h"

/* Does nothing after the first time. */
bool transport_start(controller *c, bc_error *error);
bool transport_advance(controller *c, double step_s, bc_error *error);
bool transport_toggle_freeze(controller *c, bc_error *error);
void transport_toggle_play(controller *c);
/* These two pause there. */
bool transport_go(controller *c, double position, bc_error *error);
bool transport_step(controller *c, double step_s, bc_error *error);
bool transport_seek(controller *c, double share_of_bar, bc_error *error);

/* In a file or the frozen past, has the next step make the average anew. */
void transport_hear_again(controller *c);

/* The frames that the bar and the spectrogram stand for. */
void transport_span(const controller *c, int64_t span[2]);

#endif
