/* What the user can do in the window: one table for the keys, the buttons and the help. */
#ifndef BEAMCAM_CONTROLS_H
#define BEAMCAM_CONTROLS_H

#include "src/beamcam_toolkit.h"

typedef enum {
    /* Settings that go down and up. */
    CONTROL_METHOD,
    CONTROL_BAND,
    CONTROL_DISTANCE,
    CONTROL_RANGE,
    CONTROL_AVERAGE,
    /* Buttons. */
    CONTROL_FREEZE,
    CONTROL_PLAY,
    CONTROL_FIXED_SCALE,
    CONTROL_HOLD,
    CONTROL_COLORMAP,
    CONTROL_LISTEN,
    CONTROL_SNAPSHOT,
    CONTROL_RECORD,
    CONTROL_LINE_UP,
    CONTROL_SAVE_SETUP,
    CONTROL_FULL_SCREEN,
    CONTROL_HELP,
    /* Keys alone. */
    CONTROL_STEP,
    CONTROL_USEFUL_BAND,
    CONTROL_FOCUS,
    CONTROL_REGION,
    CONTROL_BACK,
    CONTROL_QUIT,
    N_CONTROLS,
    FIRST_BUTTON = CONTROL_FREEZE,
    FIRST_KEY_ALONE = CONTROL_STEP
} control_id;

typedef struct {
    bc_control facts;
    const char *key_names, *label, *help;
} control;

extern const control controls[N_CONTROLS];

#endif
