/* A coarse look all round, for a source outside the view whose ghosts the map would show. */
#ifndef BEAMCAM_OUTSIDE_H
#define BEAMCAM_OUTSIDE_H

#include "src/toolkit/maps/mapping.h"

/* Two further imagers on the map's sound. Starts as zeros. */
typedef struct {
    bc_imager *around, *within;
    bool has_found; /* at the last look */
} lookout;

/* Gives a map a notice if a direction outside its view is about as loud as any inside. */
bool outside_look(lookout *look, mapping *map, bc_error *error);
void outside_end(lookout *look);

#endif
