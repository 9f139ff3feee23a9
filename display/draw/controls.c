#include "display/draw/controls.h"

#include <SDL_keycode.h>

// clang-format off
const control controls[N_CONTROLS] = {
    [CONTROL_METHOD] = {SDLK_k, SDLK_j, "K J", "Method", "the next method, or the one before"},
    [CONTROL_BAND] = {SDLK_PAGEUP, SDLK_PAGEDOWN, "PgUp PgDn", "Band", "move the band; or drag over the spectrogram or spectrum"},
    [CONTROL_DISTANCE] = {SDLK_UP, SDLK_DOWN, "↑ ↓", "Distance", "focus farther or nearer; or turn the wheel"},
    [CONTROL_RANGE] = {SDLK_PLUS, SDLK_MINUS, "+ −", "Range", "widen or narrow the colour range"},
    [CONTROL_AVERAGE] = {SDLK_PERIOD, SDLK_COMMA, "Dot Comma", "Average", "a longer or shorter averaging time"},
    [CONTROL_FREEZE] = {SDLK_SPACE, 0, "Space", "Freeze", "freeze the last 30 s, or go live again; pause a file"},
    [CONTROL_PLAY] = {SDLK_RETURN, 0, "Enter", "Play", "play the frozen sound or the file from here, or stop"},
    [CONTROL_FIXED_SCALE] = {SDLK_f, 0, "F", "Fixed scale", "fix the colour scale, or let it follow the peak"},
    [CONTROL_HOLD] = {SDLK_p, 0, "P", "Peak hold", "keep the loudest map until a louder one comes"},
    [CONTROL_COLORMAP] = {SDLK_c, 0, "C", "Colours", "next colour map"},
    [CONTROL_LISTEN] = {SDLK_m, 0, "M", "Listen", "hear the band at the cursor; use headphones"},
    [CONTROL_SNAPSHOT] = {SDLK_s, 0, "S", "Snapshot", "save the picture as a PNG"},
    [CONTROL_RECORD] = {SDLK_r, 0, "R", "Record", "start or stop recording; when frozen, save that stretch"},
    [CONTROL_LINE_UP] = {SDLK_l, 0, "L", "Line up", "line the camera up: click where the source really is"},
    [CONTROL_SAVE_SETUP] = {SDLK_w, 0, "W", "Save set-up", "write all the settings to an option file"},
    [CONTROL_FULL_SCREEN] = {SDLK_F11, 0, "F11", "Full screen", "full screen, or a window"},
    [CONTROL_HELP] = {SDLK_h, 0, "H", "Help", "show or hide this help"},
    [CONTROL_STEP] = {SDLK_RIGHT, SDLK_LEFT, "← →", "", "step through time, with Shift by 1 s; or drag the time bar"},
    [CONTROL_USEFUL_BAND] = {SDLK_b, 0, "B", "", "back to the array's useful band"},
    [CONTROL_FOCUS] = {SDLK_a, 0, "A", "", "focus on the loudest source"},
    [CONTROL_REGION] = {0, 0, "Drag", "", "on the map: the level and spectrum of a region; a click ends it"},
    [CONTROL_BACK] = {SDLK_ESCAPE, 0, "Esc", "", "leave the help, lining up or full screen"},
    [CONTROL_QUIT] = {SDLK_q, 0, "Q", "", "close"},
};
// clang-format on
