#include "display/draw/controls.h"

// clang-format off
const control controls[N_CONTROLS] = {
    [CONTROL_METHOD] = {{sizeof(bc_control), "method", "K", "J"}, "K J", "Method", "the next method, or the one before"},
    [CONTROL_BAND] = {{sizeof(bc_control), "band", "PageUp", "PageDown"}, "PgUp PgDn", "Band", "move the band; or drag over the spectrogram or spectrum"},
    [CONTROL_DISTANCE] = {{sizeof(bc_control), "distance", "Up", "Down"}, "↑ ↓", "Distance", "focus farther or nearer; or turn the wheel"},
    [CONTROL_RANGE] = {{sizeof(bc_control), "range", "+", "-"}, "+ −", "Range", "widen or narrow the colour range"},
    [CONTROL_AVERAGE] = {{sizeof(bc_control), "average", ".", ","}, "Dot Comma", "Average", "a longer or shorter averaging time"},
    [CONTROL_FREEZE] = {{sizeof(bc_control), "freeze", "Space", ""}, "Space", "Freeze", "freeze the last 30 s, or go live again; pause a file"},
    [CONTROL_PLAY] = {{sizeof(bc_control), "play", "Return", ""}, "Enter", "Play", "play the frozen sound or the file from here, or stop"},
    [CONTROL_FIXED_SCALE] = {{sizeof(bc_control), "fixed-scale", "F", ""}, "F", "Fixed scale", "fix the colour scale, or let it follow the peak"},
    [CONTROL_HOLD] = {{sizeof(bc_control), "hold", "P", ""}, "P", "Peak hold", "keep the loudest map until a louder one comes"},
    [CONTROL_COLORMAP] = {{sizeof(bc_control), "colormap", "C", ""}, "C", "Colours", "next colour map"},
    [CONTROL_LISTEN] = {{sizeof(bc_control), "listen", "M", ""}, "M", "Listen", "hear the band at the cursor; use headphones"},
    [CONTROL_SNAPSHOT] = {{sizeof(bc_control), "snapshot", "S", ""}, "S", "Snapshot", "save the picture as a PNG"},
    [CONTROL_RECORD] = {{sizeof(bc_control), "record", "R", ""}, "R", "Record", "start or stop recording; when frozen, save that stretch"},
    [CONTROL_LINE_UP] = {{sizeof(bc_control), "line-up", "L", ""}, "L", "Line up", "line the camera up: click where the source really is"},
    [CONTROL_SAVE_SETUP] = {{sizeof(bc_control), "save-setup", "W", ""}, "W", "Save set-up", "write all the settings to an option file"},
    [CONTROL_FULL_SCREEN] = {{sizeof(bc_control), "full-screen", "F11", ""}, "F11", "Full screen", "full screen, or a window"},
    [CONTROL_HELP] = {{sizeof(bc_control), "help", "H", ""}, "H", "Help", "show or hide this help"},
    [CONTROL_STEP] = {{sizeof(bc_control), "step", "Right", "Left"}, "← →", "", "step through time, with Shift by 1 s; or drag the time bar"},
    [CONTROL_USEFUL_BAND] = {{sizeof(bc_control), "useful-band", "B", ""}, "B", "", "back to the array's useful band"},
    [CONTROL_FOCUS] = {{sizeof(bc_control), "focus", "A", ""}, "A", "", "focus on the loudest source"},
    [CONTROL_REGION] = {{sizeof(bc_control), "region", "", ""}, "Drag", "", "on the map: the level and spectrum of a region; a click ends it"},
    [CONTROL_BACK] = {{sizeof(bc_control), "back", "Escape", ""}, "Esc", "", "leave the help, lining up or full screen"},
    [CONTROL_QUIT] = {{sizeof(bc_control), "quit", "Q", ""}, "Q", "", "close"},
};
// clang-format on
