/* The spectrum and the spectrogram, from the imager's own spectra, and the channels' meters. */
#ifndef BEAMCAM_GAUGES_H
#define BEAMCAM_GAUGES_H

#include "src/live/controller.h"

void gauges_start(controller *c);
/* Fills a file's whole spectrogram in from some of its blocks, and puts the player back. */
bool gauges_look_through(controller *c, player *place, bc_error *error);
bool gauges_update(controller *c, bc_error *error);

/* The bins that a row of the spectrum stands for: from the first to before the second. */
void gauges_find_bins(const controller *c, int row, int bins[2]);

#endif
