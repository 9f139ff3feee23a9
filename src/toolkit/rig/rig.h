/* The array as the options and a take describe it, joined to the channels of a sound. */
#ifndef BEAMCAM_RIG_H
#define BEAMCAM_RIG_H

#include "src/common/level.h"
#include "src/io/data/matrices.h"
#include "src/io/sound/take.h"
#include "src/toolkit/session.h"

/* Starts as zeros. */
typedef struct {
    take_rig mics;
    bool has_read_files;
    bool has_channels;     /* else they are in order */
    bool has_own_channels; /* they are those of the array's device */
    double gains[BC_MAX_MICS];
    notice_bunch warnings;
    int n_channels; /* of the input, which has a rate or is matrices */
    double rate_hz;
    const matrix_file *given;
    char video_path[PATH_MAX]; /* of a take, where it has become the settings' background */
} rig;

/* From the options alone. */
bool rig_load(rig *r, const settings *set, bc_error *error);

/* The same with the calibration. rig_open then reads no file for this rig, or for a copy of it. */
bool rig_read_files(rig *r, const settings *set, bc_error *error);

/* That an input needs, for a rig that is only loaded. */
int rig_count_channels(const rig *r);

/* Whether the input is matrices, and not sound. Fails for a data file that cannot be opened. */
bool rig_detect_matrices(const settings *set, bool *are_matrices, bc_error *error);

/* Opens the input, loads the rig, and checks that they fit. The settings take the speed of sound
 * that the input states, and the camera of a take that has one, unless the user gave others. */
sound *rig_open(rig *r, settings *set, bc_error *error);

/* The same for an input of matrices. */
matrix_file *rig_open_matrices(rig *r, settings *set, bc_error *error);

/* Opens the input alone. A card is asked for so many channels. */
sound *rig_open_sound(const settings *set, int n_channels, bc_error *error);

/* The settings with the rig and its input. It points into the rig. */
bc_config rig_config(const rig *r, const settings *set);

/* For a job that makes no map: whether the rig fits its sound, and the notices of both. */
bool rig_check(const rig *r, const settings *set, bc_error *error);
void rig_tell(const rig *r, const sound *input, bc_session *session);

/* Refuses a card that would be heard for ever. */
bool rig_check_end(const settings *set, bc_error *error);

/* What a take stores of the settings' camera. */
take_camera rig_describe_camera(const settings *set);

bool rig_is_calibrated(const rig *r);
level_unit rig_unit(const rig *r);

#endif
