/* The SDL2 window: it shows a canvas, and returns what the user does. Main thread only. */
#ifndef BEAMCAM_DISPLAY_WINDOW_H
#define BEAMCAM_DISPLAY_WINDOW_H

#include "display/draw/canvas.h"
#include "display/draw/controls.h"

typedef struct window window;

typedef struct {
    enum { EVENT_CONTROL, EVENT_PRESS, EVENT_MOVE, EVENT_RELEASE } kind;
    control_id control;
    int direction; /* -1 or 1 */
    bool is_shifted;
    int x, y; /* of the mouse, on the canvas */
} window_event;

/* Fails where there is no display, unless SDL_VIDEODRIVER names a driver. */
window *window_create(const char *title, bc_error *error);
void window_destroy(window *screen);

/* The window appears with the first canvas, which it scales to its own size from then on. */
bool window_show(window *screen, const canvas *sheet, bc_error *error);

void window_set_full_screen(window *screen, bool is_full);

/* Returns false once there is nothing more. */
bool window_next_event(window *screen, window_event *event);

/* Where on the canvas the mouse points, if it is in the window. */
bool window_find_pointer(const window *screen, int *x, int *y);

#endif
