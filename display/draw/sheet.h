/* Maps of one view side by side, each with its own title, under one colour bar. */
#ifndef BEAMCAM_SHEET_H
#define BEAMCAM_SHEET_H

#include "display/draw/picture.h"

typedef struct {
    const char *title, *caption;
    const char *const *warnings; /* ends with NULL */
    int n_tiles;
    const picture *tiles;
} map_sheet;

/* Starts the canvas too. Bare tiles keep all their pixels, and have nothing between them. A volume
 * is seen from the front.
 */
bool sheet_draw(canvas *paper, const map_sheet *content, bc_error *error);

#endif
