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

/* The most that any of the windows lets into a bin of an offset, as a share of its amplitude. */
double window_offset_leakage(int block, int bin);

/* The count of bins, from bin 1 on, that an offset reaches less than 100 dB down. */
enum { WINDOW_MAX_OFFSET_BINS = 64 };
int window_count_offset_bins(int block);

/* The window's own transform in so many bins from bin 1 on, over that in bin 0; complex. */
void window_transform(const double *window, int block, int n_bins, double (*bins)[2]);

#endif
