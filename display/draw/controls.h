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
    CONTROL_NEW,
    /* The buttons that are used most. */
    CONTROL_SNAPSHOT,
    CONTROL_NOTE,
    CONTROL_RECORD,
    CONTROL_LISTEN,
    CONTROL_LEARN,
    CONTROL_FORGET,
    /* Further ones. */
    CONTROL_USEFUL_BAND,
    CONTROL_FOCUS,
    CONTROL_COLORMAP,
    CONTROL_FIXED_SCALE,
    CONTROL_REGION_SCALE,
    CONTROL_HOLD,
    CONTROL_LINE_UP,
    CONTROL_SAVE_SETUP,
    CONTROL_FULL_SCREEN,
    CONTROL_HIDE_PANELS,
    CONTROL_HELP,
    CONTROL_QUIT,
    /* Beside the time bar. */
    CONTROL_FREEZE,
    CONTROL_PLAY,
    CONTROL_STEP,
    CONTROL_EVENT,
    /* These have places of their own, and are not always there. */
    CONTROL_PAGE,
    CONTROL_WARNINGS,
    CONTROL_REGION,
    CONTROL_BACK,
    CONTROL_TALKER,
    N_CONTROLS,
    N_STEPPERS = CONTROL_SNAPSHOT,
    FIRST_FURTHER_BUTTON = CONTROL_USEFUL_BAND,
    FIRST_TIME_BUTTON = CONTROL_FREEZE
} control_id;

typedef struct {
    bc_control facts;
    const char *key_names, *label, *help;
} control;

extern const control controls[N_CONTROLS];

#endif
