/* Channels that are shifted: each microphone is on a channel some places from the one that the rig
 * names. */
#ifndef BEAMCAM_SHIFT_H
#define BEAMCAM_SHIFT_H

#include "src/io/sound/take.h"
#include "src/toolkit/checks/health.h"

/* The channel of a microphone after a shift, which wraps round the input's channels. */
int shift_channel(const take_rig *mics, int mic, int n_channels, int shift);

/* The shift that leaves only dead channels behind, and takes in only live ones; or 0. */
int shift_find_by_level(const take_rig *mics, const health *heard, int n_channels);

/* The options that make a shift. */
void shift_word_remedy(const take_rig *mics, int n_channels, int shift, char *text, size_t size);

#endif
