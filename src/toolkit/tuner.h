/* Cuts one channel to a band, and may move that down into hearing.
 *
 * A long filter keeps the band's positive frequencies alone. A carrier turns them down, and the
 * real part is then read at the new rate. The result is in step with the input. */
#ifndef BEAMCAM_TUNER_H
#define BEAMCAM_TUNER_H

#include "src/common/error.h"

/* A shifted band begins at the first, and is cut at the second. */
enum { TUNER_LOW_HZ = 500, TUNER_TOP_HZ = 21000, TUNER_RATE_HZ = 48000 };

typedef struct tuner tuner;

/* Takes the result piece by piece. Returning false is a failure. */
typedef bool tuner_sink(void *context, const float *samples, int64_t count, bc_error *error);

typedef struct {
    double rate_hz, band_hz[2];
    bool shifts; /* the result then has TUNER_RATE_HZ */
    tuner_sink *sink;
    void *context;
} tuner_spec;

tuner *tuner_create(const tuner_spec *spec, bc_error *error);
void tuner_destroy(tuner *t);

/* The second gives the rest, so that the result lasts as long as the input. */
bool tuner_hear(tuner *t, const float *samples, int64_t count, bc_error *error);
bool tuner_finish(tuner *t, bc_error *error);

#endif
