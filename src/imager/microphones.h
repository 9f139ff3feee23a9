/* The microphones that are in use: where they are, and how they are wired to the sound. */
#ifndef BEAMCAM_MICROPHONES_H
#define BEAMCAM_MICROPHONES_H

#include "src/common/error.h"
#include "src/common/symmetry.h"

typedef struct {
    int count;
    double positions_m[BC_MAX_MICS][3];
    double gains[BC_MAX_MICS];
    int channels[BC_MAX_MICS];
    mic_pair widest; /* its distance is the aperture */
    symmetry form;
} mic_set;

/* Checks a configuration's array, channels and gains, and takes those with a gain other than 0. */
bool mics_resolve(mic_set *mics, const bc_config *config, bc_error *error);

/* Whether `whole` holds each of `part`'s microphones, in the same order and with the same gain.
 * `places` then says where. */
bool mics_are_part(const mic_set *part, const mic_set *whole, int *places);

#endif
