/* Numbers for peaks, which stay with them from frame to frame. */
#ifndef BEAMCAM_IDENTITIES_H
#define BEAMCAM_IDENTITIES_H

#include "src/common/symmetry.h"
#include "src/toolkit/settings/settings.h"

typedef struct {
    int id, number;
    double direction[3], range_m, seen_s;
} known_source;

/* Starts as zeros. */
typedef struct {
    int count, last_id;
    double last_s; /* of the frame before */
    bool is_prepared, has_images;
    symmetry form;
    double depth_m; /* of a flat array */
    known_source known[MAX_PEAKS];
} identities;

/* Call it before each frame, with the top of the band. The array must stay the same. */
void identities_prepare(identities *memory, const bc_config *config, double top_hz);

/* A peak takes the id of the nearest free one that was lately seen close by, the loudest first;
 * else it gets a new one, from 1. Its number stays with it too, and is the lowest that was free.
 * A mirror image counts as its source. */
void identities_assign(identities *memory, const bc_spot *peaks, int n_peaks, double time_s,
                       int *ids, int *numbers);

#endif
