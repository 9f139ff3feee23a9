/* The peaks of a map: pixels that no neighbour exceeds, parted from every louder one by a dip. */
#ifndef BEAMCAM_PEAKS_H
#define BEAMCAM_PEAKS_H

#include "kernels/survey.h"
#include "src/imager/focus/focus.h"

typedef struct peak_search peak_search;

/* A map's survey, and a way to get its pixels where that does not settle a peak. */
typedef struct {
    const survey_tile *tiles;
    const float *(*fetch)(void *context);
    void *context;
} surveyed_map;

typedef struct {
    float power;
    int pixel;
} summit;

/* For qsort, of anything that begins with a summit. Of equal ones, the lower pixel comes first. */
int peaks_louder_first(const void *a, const void *b);

/* `solid` is NULL, or the volume or the list whose neighbours count in place of the shape's. */
peak_search *peaks_create(map_shape shape, const focus *solid);
void peaks_destroy(peak_search *search);

/* Borrows the map for the calls of peaks_next that follow. */
void peaks_start(peak_search *search, surveyed_map map, float least_power);

/* The next quieter peak. Returns false after the last. */
bool peaks_next(peak_search *search, summit *peak);

/* Marks a pixel as listed. Returns false if it has been since peaks_start. */
bool peaks_claim(peak_search *search, int pixel);

/* The first of the greatest pixels. Its power is not finite if that of any pixel is not. */
summit peaks_find_top(const survey_tile *tiles, map_shape shape);

#endif
