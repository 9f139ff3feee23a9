/* The table of methods. */
#ifndef BEAMCAM_METHODS_H
#define BEAMCAM_METHODS_H

#include "src/imager/methods/method.h"

/* NULL past the last. */
const method *methods_find(bc_method index);

#endif
