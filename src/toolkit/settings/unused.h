/* Options that were typed on the command line and have no effect. Option files are not judged,
 * since one file serves many jobs. */
#ifndef BEAMCAM_UNUSED_H
#define BEAMCAM_UNUSED_H

#include "src/toolkit/settings/settings.h"

/* Raises one notice for them all. `facts` is NULL for an input of matrices. */
void unused_check(const settings *set, const sound_facts *facts, notice_bunch *out);
/* The same for a command that has no input. */
void unused_check_air(const settings *set, notice_bunch *out);

#endif
