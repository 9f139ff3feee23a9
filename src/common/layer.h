/* A shear layer as a user gives it, for the imager and for simulated scenes. */
#ifndef BEAMCAM_LAYER_H
#define BEAMCAM_LAYER_H

#include "kernels/backend.h"
#include "src/common/error.h"

/* Checks a layer at z_m against the flow and the microphones (x, y, z each), and finds its side. */
bool layer_resolve(shear_layer *layer, double z_m, const double mach[3], const double *positions_m,
                   int n_mics, bc_error *error);

#endif
