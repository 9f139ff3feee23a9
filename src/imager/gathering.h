/* The peaks of a volume or a list that is made of finds. The loudest pixel takes the power of all
 * within its reach (methods/reach.h), then the loudest that is left, and so on. A source between
 * the points is shared among several depths, so a peak lies at their mean, weighted by power. */
#ifndef BEAMCAM_GATHERING_H
#define BEAMCAM_GATHERING_H

#include "src/imager/focus/peaks.h"
#include "src/imager/methods/solver.h"

typedef struct gathering gathering;

/* Borrows the solver. Returns NULL for want of memory. Freed by free(). */
gathering *gathering_create(const solver *v);

void gathering_start(gathering *peaks, const float *map, double range_db);

/* The next quieter peak. Returns false after the last. */
bool gathering_next(gathering *peaks, summit *peak);

#endif
