/* From a caller's configuration to a setup. */
#ifndef BEAMCAM_CONFIGURE_H
#define BEAMCAM_CONFIGURE_H

#include "src/imager/setup.h"

setup *configure_setup(const bc_config *config, bc_error *error);
void configure_destroy(setup *s);

/* The same with no band and no method, for what makes no map. It borrows a list's points,
 * and is freed by free(). */
setup *configure_geometry(const bc_config *config, bc_error *error);

/* Whether both cut the same sound into the same blocks, and average them alike. */
bool configure_same_blocks(const setup *one, const setup *other);

/* Fills all that follows from the setup alone. */
void configure_describe(const setup *s, bc_info *info);

#endif
