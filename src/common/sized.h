/* How programs and libraries of different releases meet: through structs that begin with their
 * size. */
#ifndef BEAMCAM_SIZED_H
#define BEAMCAM_SIZED_H

#include "src/common/error.h"

/* Copies one public struct to another, where either may be of an older release. */
void copy_sized(void *to, const void *from);

/* Refuses a public struct whose size the caller has not set. */
bool check_sized(const void *given, const char *name, bc_error *error);

/* That, and a configuration that sets a field which this release does not know. */
bool check_known(const bc_config *config, bc_error *error);

#endif
