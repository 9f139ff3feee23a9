/* The sound at the cursor: a beam, cut to the band, and brought to a steady loudness. */
#ifndef BEAMCAM_LISTENING_H
#define BEAMCAM_LISTENING_H

#include "src/live/controller.h"

/* That of the loudest peak, or else the middle. */
void listening_choose_pixel(const controller *c, int *col, int *row);

void listening_toggle(controller *c);
void listening_aim(controller *c, int col, int row);

/* Takes over a change in the air, or in which microphones are left out. */
void listening_renew(controller *c);

/* Is shown what the imager hears. */
void listening_hear(controller *c, const player_piece *piece);

/* A talkers_sink, for a controller. */
void listening_hear_voices(void *context, const float *voices, int n_frames, const talker *slots);

#endif
