/* The window's ways to take the steady sound away. */
#ifndef BEAMCAM_LEARNING_H
#define BEAMCAM_LEARNING_H

#include "src/live/controller.h"

/* Makes the last seconds the baseline. */
void learning_learn(controller *c);
void learning_forget(controller *c);

/* Halves or doubles the setting "new", which is off below its least. */
void learning_step_new(controller *c, int direction);

#endif
