/* The figure of any map: a flat one as it is, a list as seen from the origin, and a volume from the
 * front, from the side and from above. */
#ifndef BEAMCAM_FIGURE_H
#define BEAMCAM_FIGURE_H

#include "display/draw/picture.h"

/* Starts the canvas too. A bare volume is seen only from the front. */
bool figure_draw(canvas *sheet, const picture *content, bc_error *error);

#endif
