/* Colour maps whose lightness rises evenly. */
#ifndef BEAMCAM_COLORMAP_H
#define BEAMCAM_COLORMAP_H

#include "src/beamcam.h"

/* A colour map's number is its place in this list. */
#define COLORMAP_NAMES "inferno|viridis|magma|cividis|gray"
enum { COLORMAP_MAGMA = 2, N_COLORMAPS = 5 };

/* 0xAARRGGBB. What lies below the range gets the colour of its lower end. For a map that lies over
 * a photograph, the colours fade away towards that end. */
void colormap_fill(int colormap, bool is_see_through, uint32_t palette[BC_N_COLOURS]);

#endif
