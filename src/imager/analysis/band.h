/* From a band in hertz to its bins, and their weights. */
#ifndef BEAMCAM_BAND_H
#define BEAMCAM_BAND_H

#include "src/imager/setup.h"

/* Fills the setup's bins and bands, from its configuration and microphones. */
bool band_resolve(setup *s, bc_error *error);

/* What A or C weighting multiplies the power of one of the band's bins by; else 1. */
double band_weight(const setup *s, int bin);

/* Sorts its argument. */
double median(double *values, int count);

#endif
