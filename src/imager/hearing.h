/* What an imager has heard, which further imagers may share: one analysis on one back end. */
#ifndef BEAMCAM_HEARING_H
#define BEAMCAM_HEARING_H

#include "src/imager/analysis/analysis.h"

typedef struct {
    const setup *s; /* borrowed from the imager that hears */
    engine *e;
    analysis *a;
    /* A running average of steered values keeps no matrices. When some are asked for, this second
     * analysis makes them from the sound that is still in the first one's ring. */
    analysis *side;
    analysis *earlier; /* with new_s, a slower average of the same sound; else NULL */
} hearing;

/* Completes `next`, which has its setup and perhaps its engine. It shares the parts of `old` (or
 * NULL) that still serve, and takes over as much as it can of what that has heard. */
bool hearing_build(hearing *next, const hearing *old, bc_error *error);

/* Destroys the parts that `kept` does not share. */
void hearing_drop(const hearing *dropped, const hearing *kept);

/* Both analyses hear the same. */
void hearing_push(const hearing *heard, const float *samples, size_t n_frames);
void hearing_gap(const hearing *heard, int64_t n_lost_frames);

/* Whether another setup can be mapped from these matrices. */
bool hearing_check_sharing(const hearing *heard, const setup *other, bc_error *error);

/* The analysis whose matrices hold every whole block so far. */
const analysis *hearing_settle(hearing *heard, bc_error *error);

#endif
