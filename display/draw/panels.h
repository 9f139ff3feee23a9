/* The window: its picture, with the buttons, the time bar, the panels and the lines of text. */
#ifndef BEAMCAM_PANELS_H
#define BEAMCAM_PANELS_H

#include "display/draw/layout.h"

#define PANEL_EVENT_COLOUR 0xFFFFD23FU

/* Starts the canvas too. */
bool panels_draw(canvas *sheet, const picture *content, const dashboard *board, bc_error *error);

#endif
