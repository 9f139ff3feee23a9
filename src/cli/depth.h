/* --distance auto: the distance at which the loudest source is sharpest. */
#ifndef BEAMCAM_DEPTH_H
#define BEAMCAM_DEPTH_H

#include "src/common/error.h"

/* Tries distances on the sound that an imager has heard under `config`, and leaves it to be
 * configured again. Where the depth cannot be told, it gives a distance that serves as well as any,
 * and a warning; else the warning is "". */
bool depth_find(bc_imager *imager, const bc_config *config, double *distance_m, char *warning,
                size_t warning_size, bc_error *error);

#endif
