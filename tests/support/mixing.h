/* Scenes whose sources start and stop, put together from simulated parts. */
#ifndef BEAMCAM_TESTS_MIXING_H
#define BEAMCAM_TESTS_MIXING_H

#include "tests/support/program.h"

/* `beamcam simulate ARGUMENTS`. */
FORMAT_FIRST sound_file simulate(const char *format, ...);

void mix_in(sound_file to, sound_file part, double at_s);

/* A UMA-16 at 16 kHz hears a fan of 70 dB at the left. Clicks of 5 ms come at these times, in turn
 * from two places. */
#define RATTLE_RIG "--array uma16 --gain 1 --size 160x120 "
extern const double rattle_places_m[2][2];
sound_file make_rattle(double duration_s, const double *times_s, int n_clicks);

#endif
