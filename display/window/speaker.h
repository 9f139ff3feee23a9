/* One channel of sound out, through SDL2. Main thread only. */
#ifndef BEAMCAM_SPEAKER_H
#define BEAMCAM_SPEAKER_H

#include "src/common/error.h"

typedef struct {
    uint32_t device; /* 0: closed */
    double rate_hz;
} speaker;

/* A bc_speaker, whose context is a `speaker`. It opens the device at its first call, and never
 * waits: what would only add to the delay is dropped. */
bool speaker_play(void *context, const float *samples, size_t count, double rate_hz,
                  bc_error *error);
void speaker_close(speaker *out);

#endif
