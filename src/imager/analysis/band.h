/* The band: the frequencies that are mapped, chosen from an FFT's bins or from a given list. */
#ifndef BEAMCAM_BAND_H
#define BEAMCAM_BAND_H

#include "src/imager/microphones.h"

typedef struct {
    bool is_given;
    double bin_hz;    /* of the FFT; 0 for a given list */
    int n_all;        /* of the FFT's bins, or of the given frequencies */
    int first, count; /* among those */
    double edges_hz[2], useful_hz[2];
    double frequencies_hz[BC_MAX_BINS]; /* [count] */
} frequency_band;

/* From an array's aperture and spacing, and below half the sample rate. */
void band_find_useful(const mic_set *mics, const bc_config *config, double useful_hz[2]);

/* Checks a configuration's band and its given frequencies, if it has any. The band comes as zeros,
 * but for useful_hz. */
bool band_resolve(frequency_band *band, const bc_config *config, bc_error *error);

double band_top_hz(const frequency_band *band);

/* Whether each of `part`'s frequencies is one of `whole`'s, at the same place among them all. */
bool band_is_part(const frequency_band *part, const frequency_band *whole);

/* What A or C weighting multiplies the power at a frequency by; else 1. */
double band_weight(bc_weighting weighting, double frequency_hz);

#endif
