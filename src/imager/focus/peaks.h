/* The peaks of a map: pixels that no neighbour exceeds, parted from every louder one by a dip. */
#ifndef BEAMCAM_PEAKS_H
#define BEAMCAM_PEAKS_H

#include <stdbool.h>

typedef struct peak_search peak_search;

/* With `wraps`, the first and the last column are neighbours. */
peak_search *peaks_create(int width, int height, bool wraps);
void peaks_destroy(peak_search *search);

/* Borrows the map for the calls of peaks_next that follow. */
void peaks_start(peak_search *search, const float *map, float least_power);

/* The index of the next quieter peak, or -1. */
int peaks_next(peak_search *search);

/* Marks a pixel as listed. Returns false if it has been since peaks_start. */
bool peaks_claim(peak_search *search, int pixel);

#endif
