/* Colour maps whose lightness rises evenly. */
#ifndef BEAMCAM_COLORMAP_H
#define BEAMCAM_COLORMAP_H

#include "src/beamcam.h"

/* A colour map's number is its place in this list. */
#define COLORMAP_NAMES "inferno|viridis|magma|cividis|gray"
enum { COLORMAP_MAGMA = 2, N_COLORMAPS = 5 };

/* Opaque 0xAARRGGBB. What lies below the range gets the colour of its lower end. */
void colormap_fill(int colormap, uint32_t palette[BC_N_COLOURS]);

/* For a map over a photograph: the upper half of the range gets this opacity, and the lower half
 * fades from there to nothing. */
void colormap_fade(uint32_t palette[BC_N_COLOURS], double opacity);

#endif
