/* Numbers for peaks, which stay with them from frame to frame. */
#ifndef BEAMCAM_IDENTITIES_H
#define BEAMCAM_IDENTITIES_H

#include "src/toolkit/settings/settings.h"

/* Starts as zeros. */
typedef struct {
    int count, last_id;
    double last_s; /* of the frame before */
    struct {
        int id, number;
        double direction[3], range_m, seen_s;
    } known[MAX_PEAKS];
} identities;

/* A peak takes the id of the nearest free one that was lately seen close by, the loudest first;
 * else it gets a new one, from 1. Its number stays with it too, and is the lowest that was free. */
void identities_assign(identities *memory, const bc_spot *peaks, int n_peaks, double time_s,
                       int *ids, int *numbers);

#endif
