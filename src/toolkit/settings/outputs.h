/* Whether the outputs that the settings name may be written. Ask before long work. */
#ifndef BEAMCAM_OUTPUTS_H
#define BEAMCAM_OUTPUTS_H

#include "src/toolkit/settings/settings.h"

/* Checks that a file, or each output, can be written and would replace nothing that is read. */
bool outputs_check_path(const settings *set, const char *path, bc_error *error);
bool outputs_check(const settings *set, bc_error *error);

/* Refuses an output that has none of the extensions, which are listed as ".png|.csv". */
bool outputs_check_kinds(const settings *set, const char *extensions, bc_error *error);
bool outputs_check_one_wav(const settings *set, bc_error *error);

#endif
