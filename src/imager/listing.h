/* The peaks of a reading, one after another, each judged against the louder ones. */
#ifndef BEAMCAM_LISTING_H
#define BEAMCAM_LISTING_H

#include "src/imager/reading.h"

/* The reading has been fetched. */
void listing_start(reading *r, const mapper *m, double range_db);
/* Returns false after the last. `displaced` is as for ghosts_judge. */
bool listing_next(reading *r, const mapper *m, bc_spot *peak, ghost_place *displaced);

/* Completes the reading's ghosts with the lobes that were not listed. If nobody has asked for
 * peaks, it lists the usual ones first. */
void listing_finish(reading *r, const mapper *m);

#endif
