/* Lines of equal level in a map. */
#ifndef BEAMCAM_CONTOURS_H
#define BEAMCAM_CONTOURS_H

#include "display/draw/canvas.h"

typedef struct {
    int width, height;
    const float *power; /* [height][width] */
} power_map;

/* Adds to the canvas's path the lines on which a map has a power, where the map covers `area`. */
void contours_trace(canvas *sheet, box area, const power_map *map, double power);

#endif
