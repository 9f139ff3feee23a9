/* The window's panels about the sound itself: its spectrogram, its spectrum and the channels'
 * meters.
 */
#ifndef BEAMCAM_SOUND_PANELS_H
#define BEAMCAM_SOUND_PANELS_H

#include "display/draw/layout.h"

#define PANEL_WELL 0xFF15161AU
#define PANEL_FACE 0xFF363A42U

/* Those that the layout shows. */
void sound_panels_draw(canvas *sheet, const screen_layout *at, const dashboard *board);

/* For each level of the spectrogram. */
void sound_panels_choose_colours(const dashboard *board, uint32_t colours[UINT8_MAX + 1]);

#endif
