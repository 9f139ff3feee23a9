/* The air's absorption of sound, by ISO 9613-1, at 101.325 kPa. */
#ifndef BEAMCAM_ABSORPTION_H
#define BEAMCAM_ABSORPTION_H

#include "src/beamcam.h"

/* What the natural logarithm of a power loses on each metre; 0 without the configuration's
 * has_humidity. */
double absorption_find(const bc_config *config, double frequency_hz);

#endif
