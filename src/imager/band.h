/* From a band in hertz to FFT bins. */
#ifndef BEAMCAM_BAND_H
#define BEAMCAM_BAND_H

#include "src/imager/setup.h"

/* Fills the setup's bins and bands, from its configuration and microphones. */
bool band_resolve(setup *s, bc_error *error);

/* Sorts its argument. */
double median(double *values, int count);

#endif
