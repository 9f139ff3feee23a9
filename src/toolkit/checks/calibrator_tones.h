/* Finds, in each channel of a take, the steady tone of a calibrator that visits its microphone. */
#ifndef BEAMCAM_CALIBRATOR_TONES_H
#define BEAMCAM_CALIBRATOR_TONES_H

#include "src/io/sound/sound.h"

typedef struct {
    double power; /* the tone's mean square; 0 if there was no visit */
    double tone_hz, start_s, duration_s;
    bool is_clipped;
} calibrator_tone;

typedef struct {
    bool (*goes_on)(void *context, int64_t n_frames_read);
    void *context;
} calibrator_watch;

/* Reads the input to its end, or for as long as `watch` says. Fills one tone for each channel. */
bool calibrator_find_tones(sound *input, calibrator_watch watch, calibrator_tone *tones,
                           bc_error *error);

#endif
