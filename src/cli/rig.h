/* The array as the options describe it, joined to the channels of a sound. */
#ifndef BEAMCAM_RIG_H
#define BEAMCAM_RIG_H

#include "src/cli/options.h"

typedef struct {
    mic_array array;
    bool has_channels;
    int channels[BC_MAX_MICS];
    double gains[BC_MAX_MICS];
} rig;

bool rig_load(rig *mics, const options *opts, bc_error *error);

/* Points `config` at the rig, for sound of n_channels. */
bool rig_connect(rig *mics, const options *opts, int n_channels, bc_config *config,
                 bc_error *error);

#endif
