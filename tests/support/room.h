/* A source and its echo at a spiral array, made in the frequency domain with none of the product.
 */
#ifndef BEAMCAM_TESTS_ROOM_H
#define BEAMCAM_TESTS_ROOM_H

#include "tests/support/files.h"

typedef struct {
    int n_mics;
    double diameter_m, source_m[3];
    double floor_m, echo;     /* how far below the floor is, and what it reflects */
    double band_hz[2], slope; /* the amplitude goes with the frequency to that power */
    double snr_db, gain_spread_db;
} room;

/* Two seconds at 48 kHz, with a root mean square of about 0.03. */
sound_file room_record(const room *scene, rng_state *rng);

void room_locate(const room *scene, int mic, double position_m[3]);

#endif
