/* Finds, in each channel of a take, the steady tone of a calibrator that visits its microphone. */
#ifndef BEAMCAM_VISITS_H
#define BEAMCAM_VISITS_H

#include "src/io/sound/sound.h"

typedef struct {
    double power; /* the tone's mean square; 0 if there was no visit */
    double tone_hz, start_s, duration_s;
    bool is_clipped;
} visit;

/* Reads the input to its end, or until `must_stop` says so. Fills one visit for each channel. */
bool visits_find(sound *input, bool (*must_stop)(void), visit *visits, bc_error *error);

#endif
