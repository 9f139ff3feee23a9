/* When the loudest source's sound reaches each channel, and with which sign, from cross-spectral
 * matrices alone: the microphones' positions play no part. */
#ifndef BEAMCAM_DELAYS_H
#define BEAMCAM_DELAYS_H

#include "src/common/error.h"

#include <complex.h>

typedef struct {
    int n_mics, n_bins;
    double first_hz, bin_hz;
    double n_looks;          /* independent blocks */
    float complex *matrices; /* [n_bins][n_mics][n_mics] */
} cross_spectra;

typedef struct {
    double delay_s;  /* against a moment that is the same for all */
    double likeness; /* to the other channels, of what is coherent: 1 for the same sound, and below
                        0 if inverted */
} arrival;

typedef struct {
    double clarity;           /* the typical likeness, in deviations of what chance gives */
    double likeness;          /* the median magnitude */
    double rms_hz, spread_hz; /* of the coherent sound */
    arrival arrivals[BC_MAX_MICS];
} delay_set;

/* Delays are sought within `reach_s` of each other. The matrices become coherences. */
bool delays_measure(cross_spectra *spectra, double reach_s, delay_set *found, bc_error *error);

#endif
