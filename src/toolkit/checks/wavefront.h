/* The point source whose wave best fits the paths that were measured to an array's microphones.
 * A minority that does not fit has no say. */
#ifndef BEAMCAM_WAVEFRONT_H
#define BEAMCAM_WAVEFRONT_H

#include "src/beamcam.h"

typedef struct {
    int n_mics;
    double positions_m[BC_MAX_MICS][3];
    double paths_m[BC_MAX_MICS]; /* less any one length */
    double aperture_m;
} path_set;

typedef struct {
    double direction[3];         /* from the array's middle */
    double paths_m[BC_MAX_MICS]; /* as it predicts them */
    double scatter_m;            /* of the measured ones about those: a robust standard deviation */
} wavefront;

void wavefront_fit(const path_set *measured, wavefront *wave);

#endif
