/* A configuration's baseline, checked, and cut to the band and the microphones in use. */
#ifndef BEAMCAM_BASELINE_H
#define BEAMCAM_BASELINE_H

#include "src/imager/setup.h"

/* Checks new_s too. Fills the setup's `baseline`, which is freed by free(). */
bool baseline_resolve(setup *s, bc_error *error);

#endif
