/* map --bands: a map for each band of a series, from the matrices that one pass has gathered. */
#ifndef BEAMCAM_BANDS_H
#define BEAMCAM_BANDS_H

#include "src/cli/scenery.h"
#include "src/cli/series.h"

/* The job has just mapped the whole series. Writes the outputs and prints the report. */
bool bands_make(imaging *job, series *list, scenery *behind, const char *period, bc_error *error);

#endif
