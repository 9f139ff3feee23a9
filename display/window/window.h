/* The SDL2 window: one client of the live instrument. It shows its frames, and sends it what the
 * user does. Main thread only. */
#ifndef BEAMCAM_DISPLAY_WINDOW_H
#define BEAMCAM_DISPLAY_WINDOW_H

#include "display/window/speaker.h"
#include "src/beamcam_toolkit.h"

/* Runs a view that plays through `out`, until it is over or `goes_on` returns false. Fails where
 * there is no display, unless SDL_VIDEODRIVER names a driver. */
bool window_run(bc_session *view, speaker *out, bool (*goes_on)(void), bc_error *error);

#endif
