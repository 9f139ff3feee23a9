/* Doubts about which of an input's channels the microphones are on. */
#ifndef BEAMCAM_CHANNELS_H
#define BEAMCAM_CHANNELS_H

#include "src/toolkit/rig/rig.h"

/* Refuses an input that has more channels than the rig explains, after listening to them. Gives the
 * rig a notice if the input's format may have changed their order. */
bool channels_check(rig *r, const settings *set, sound *input, bc_error *error);

#endif
