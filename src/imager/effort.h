/* Whether a job is over on the CPU before CUDA would have started. */
#ifndef BEAMCAM_EFFORT_H
#define BEAMCAM_EFFORT_H

#include "src/imager/setup.h"

bool effort_is_short(const setup *s, int n_threads);

#endif
