/* Calibration files: a factor for each channel of the input, as a table or as Acoular's XML. */
#ifndef BEAMCAM_CALIBRATION_H
#define BEAMCAM_CALIBRATION_H

#include "src/common/error.h"

/* In a comment, before a number. */
#define CALIBRATION_GAIN_MARK "These factors go with a gain of "

typedef struct {
    int n_channels; /* 0: there is none */
    double factors[BC_MAX_MICS];
    double gain_pa; /* that the file says they go with; or 0 */
} calibration;

bool calibration_load(const char *path, calibration *cal, bc_error *error);

#endif
