/* Which pixels of a volume or a list lie next to each other. */
#ifndef BEAMCAM_NEIGHBOURS_H
#define BEAMCAM_NEIGHBOURS_H

#include "src/imager/focus/focus.h"

/* In a volume they are the 26 round a pixel. Returns their count; the pixel itself may be one. */
int neighbours_find(const focus *points, int pixel, int neighbours[LIST_MAX_NEIGHBOURS]);

/* Whether a pixel is above 0, and no neighbour exceeds it. */
bool neighbours_are_lower(const focus *points, const float *map, int pixel);

/* Fills an order of all the pixels, in which those that follow each other lie close. */
void neighbours_order(const focus *points, int *order);

#endif
