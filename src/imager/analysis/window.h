/* The taper of a block. */
#ifndef BEAMCAM_WINDOW_H
#define BEAMCAM_WINDOW_H

#include "src/beamcam.h"

/* Symmetric, and scaled so that |X[k]|^2 is a bin's mean square. */
void window_fill(bc_window kind, int block, double *window);

/* How many neighbouring blocks, and bins, carry as much information about noise as one alone would.
 */
double window_blocks_per_look(const double *window, int block, int hop);
double window_bins_per_look(const double *window, int block);

#endif
