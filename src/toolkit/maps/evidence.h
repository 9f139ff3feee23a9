/* From an imaging job's matrices to what the checks look at. */
#ifndef BEAMCAM_EVIDENCE_H
#define BEAMCAM_EVIDENCE_H

#include "src/toolkit/maps/imaging.h"

/* Of all the matrices that are fetched. */
enum { EVIDENCE_MAX_ENTRIES = 1 << 25 };

/* Follows an update. The matrices are freed by free(), after a failure too. */
bool evidence_gather(const imaging *job, evidence *heard, bc_error *error);

/* Gives the job's map a notice if a tone in its band seems to be electrical. */
bool evidence_check_pickup(imaging *job, bc_error *error);

#endif
