/* One channel of sound out, through SDL2. Main thread only. */
#ifndef BEAMCAM_SPEAKER_H
#define BEAMCAM_SPEAKER_H

#include "src/common/error.h"

typedef struct {
    uint32_t device; /* 0: closed */
    double rate_hz;
} speaker;

bool speaker_open(speaker *out, double rate_hz, bc_error *error);
void speaker_close(speaker *out);

/* Never waits: what would only add to the delay is dropped. */
void speaker_play(speaker *out, const float *samples, size_t count);

#endif
