/* The array as the options and a take describe it, joined to the channels of a sound. */
#ifndef BEAMCAM_RIG_H
#define BEAMCAM_RIG_H

#include "src/cli/options.h"
#include "src/io/take.h"

typedef struct {
    take_rig mics;
    bool has_channels; /* else they are in order */
    double gains[BC_MAX_MICS];
} rig;

/* From the options alone. */
bool rig_load(rig *r, const options *opts, bc_error *error);

/* Opens the input, loads the rig, and checks that they fit. Points `config` at the rig. */
sound *rig_open(rig *r, const options *opts, bc_config *config, bc_error *error);

#endif
