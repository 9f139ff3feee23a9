/* The array as the options and a take describe it, joined to the channels of a sound. */
#ifndef BEAMCAM_RIG_H
#define BEAMCAM_RIG_H

#include "src/cli/options.h"
#include "src/common/level.h"
#include "src/io/export/matrices.h"
#include "src/io/sound/take.h"

typedef struct {
    take_rig mics;
    bool has_channels; /* else they are in order */
    double gains[BC_MAX_MICS];
    char warning[256]; /* or "" */
} rig;

/* From the options alone. */
bool rig_load(rig *r, const options *opts, bc_error *error);

/* Opens the input, loads the rig, and checks that they fit. Points `config` at the rig. */
sound *rig_open(rig *r, const options *opts, bc_config *config, bc_error *error);

/* The same for an input of matrices. */
matrix_file *rig_open_matrices(rig *r, const options *opts, bc_config *config, bc_error *error);

/* Opens the input alone. A card is asked for so many channels. */
sound *rig_open_sound(const options *opts, int n_channels, bc_error *error);

/* Whether the rig fits its sound, for a command that makes no imager. `info` may be NULL; only
 * what it says of the array counts. */
bool rig_check(bc_config config, bc_info *info, bc_error *error);

/* Refuses a card that would be heard for ever. */
bool rig_check_end(const options *opts, bc_error *error);

bool rig_is_calibrated(const rig *r);
level_unit rig_unit(const rig *r);

#endif
