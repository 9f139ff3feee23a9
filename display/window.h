/* The SDL2 window: it shows a canvas, and returns what the user does. Main thread only. */
#ifndef BEAMCAM_DISPLAY_WINDOW_H
#define BEAMCAM_DISPLAY_WINDOW_H

#include "display/canvas.h"

typedef struct window window;

typedef enum {
    ACTION_NONE,
    ACTION_QUIT,
    ACTION_PAUSE,
    ACTION_WIDER_RANGE,
    ACTION_NARROWER_RANGE,
    ACTION_NEXT_COLORMAP,
    ACTION_HELP
} window_action;

/* For picture.help. */
extern const char *const window_help[];

/* Fails where there is no display, unless SDL_VIDEODRIVER names a driver. */
window *window_create(const char *title, bc_error *error);
void window_destroy(window *screen);

/* The window appears with the first canvas, which it scales to its own size from then on. */
bool window_show(window *screen, const canvas *sheet, bc_error *error);

/* ACTION_NONE once there is nothing more. */
window_action window_next_action(window *screen);

/* Where on the canvas the mouse points, if it is in the window. */
bool window_find_pointer(const window *screen, int *x, int *y);

#endif
