/* A caller's travel times, kept as detours: how much longer each path is than the straight one. So
 * a point between the pixels has its own straight paths, and the detours of the nearest pixel. */
#ifndef BEAMCAM_TRAVEL_TIMES_H
#define BEAMCAM_TRAVEL_TIMES_H

#include "src/imager/focus/focus.h"
#include "src/imager/propagation/propagation.h"

struct travel_times {
    focus points; /* all of the map's */
    int n_mics;
    /* How the detours change over the map, over how the straight paths do; root mean squares. */
    double oddness;
    double detours_m[]; /* [pixel][n_mics]; each pixel's have a mean of 0 */
};

/* Checks a configuration's times, and takes those of the microphones in use. `air` has none yet.
 * Freed by free(). */
travel_times *travel_times_create(const bc_config *config, const propagation *air,
                                  const mic_set *mics, const focus *points, bc_error *error);

void travel_times_add_detours(const travel_times *times, focus_point point, double *paths_m);

#endif
