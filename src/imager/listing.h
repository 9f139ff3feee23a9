/* The peaks of a reading, one after another, each judged against the louder ones. */
#ifndef BEAMCAM_LISTING_H
#define BEAMCAM_LISTING_H

#include "src/imager/reading.h"

/* Fills the `peaks` of a reading that has been fetched. Returns their count, or -1. */
int listing_fill(reading *r, const mapper *m, double range_db, int max_peaks, bc_error *error);

/* Completes the reading's ghosts with the lobes that were not listed. If nobody has asked for
 * peaks, it lists the usual ones first. */
void listing_finish(reading *r, const mapper *m);

#endif
