/* The speed of sound and the flow that an input states. */
#ifndef BEAMCAM_CONDITIONS_H
#define BEAMCAM_CONDITIONS_H

#include "src/toolkit/settings/settings.h"

/* The speed goes into the settings, unless the user gave one. The flow only gets a notice, since it
 * may be that of a jet which the microphones stand outside. */
bool conditions_take(settings *set, const char *name, const measurement *measured,
                     notice_bunch *warnings, bc_error *error);

#endif
