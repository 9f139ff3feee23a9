/* All that a server's page shows, except its layers, as JSON. docs/serve.md lists the fields. */
#ifndef BEAMCAM_STATE_H
#define BEAMCAM_STATE_H

#include "src/live/controller.h"

json_t *state_describe(const controller *c);

#endif
