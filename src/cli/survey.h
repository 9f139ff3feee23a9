/* A coarse look all round, for a source outside the view whose ghosts the map would show. */
#ifndef BEAMCAM_SURVEY_H
#define BEAMCAM_SURVEY_H

#include "src/cli/imaging.h"

enum { SURVEY_WARNING_SIZE = 256 };

/* Writes a warning if a direction outside is about as loud as any inside. The job then needs an
 * update. */
bool survey_outside(imaging *job, char warning[SURVEY_WARNING_SIZE], bc_error *error);

#endif
