/* Chooses among the encoders that the ffmpeg on this machine has. */
#ifndef BEAMCAM_ENCODERS_H
#define BEAMCAM_ENCODERS_H

#include "src/common/notice.h"

typedef struct {
    /* Each is an encoder's name and then its options, and ends with NULL. */
    const char *const *of_pictures, *const *of_sound;
    notice warning;
} encoder_choice;

/* For a WebM, or else an MP4. Fails if ffmpeg has none that would do. */
bool encoders_choose(bool is_webm, encoder_choice *choice, bc_error *error);

#endif
