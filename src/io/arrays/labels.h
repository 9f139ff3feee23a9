/* The numbers with which a file labels its microphones. Its rows are taken in order, so labels that
 * say otherwise leave the channels in doubt. */
#ifndef BEAMCAM_LABELS_H
#define BEAMCAM_LABELS_H

#include "src/common/error.h"

/* The number at the end of a name such as "ch12"; else NaN. */
double labels_read(const char *name);

/* Whether they are each of some consecutive whole numbers once. */
bool labels_are_numbering(const double *labels, int count);

/* Refuses a numbering that does not rise. `lines` has each label's line, and `where` names them,
 * such as "column 2". */
bool labels_check_order(const double *labels, const int *lines, int count, const char *where,
                        bc_error *error);

#endif
