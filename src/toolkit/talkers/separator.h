/* Gives each talker's voice as the first microphone hears it, without the others and the noise.
 *
 * A mixture of complex angular Gaussians, with a class for each talker and one for the noise,
 * shares each bin out. A talker's class starts from the wave of its direction, and learns the room.
 * The shares weight a covariance R for each class, and a voice is ((sum of R)^-1 R e1)^H x, times
 * its share. docs/maths.md has the formulas. */
#ifndef BEAMCAM_SEPARATOR_H
#define BEAMCAM_SEPARATOR_H

#include "src/toolkit/talkers/roster.h"

/* Bins are taken in groups of so many. */
enum { SEPARATOR_GROUP = 32 };

typedef struct separator separator;

/* For the bins from 1 on, a whole count of groups. */
separator *separator_create(const subarray *set, int n_bins, double bin_hz, double hop_s,
                            bc_error *error);
void separator_destroy(separator *s);

/* Both are vectors as in hermitian.h: of the microphones, and of the slots. */
void separator_run(separator *s, const talker slots[BC_MAX_TALKERS], const float *spectra,
                   float *voices);

#endif
