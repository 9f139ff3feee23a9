/* Tones in a spectrum of mean squares. */
#ifndef BEAMCAM_TONE_H
#define BEAMCAM_TONE_H

#include <stdbool.h>

enum { TONE_BINS = 2 }; /* to each side of its summit: a window's main lobe */

/* How many times a bin stands above the median of those round it; 0 unless it is a summit. */
double tone_prominence(const double *spectrum, int n_bins, int bin);

/* Whether a bin stands 15 dB above that median, and its sides fall as steeply as a steady tone's
 * do. A voice's pitch wanders, and makes a wider hump. */
bool tone_is_steady(const double *spectrum, int n_bins, int bin);

/* The sum over the main lobe, and the bin at its middle, which need not be whole. */
double tone_power(const double *spectrum, int n_bins, int bin, double *middle);

#endif
