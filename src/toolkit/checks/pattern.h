/* How an array draws a distant source that lies straight ahead. */
#ifndef BEAMCAM_PATTERN_H
#define BEAMCAM_PATTERN_H

#include "src/io/arrays/array.h"
#include "src/toolkit/session.h"

/* Each is NaN where the half of space in front has no such thing. */
typedef struct {
    double widths_rad[2]; /* of the main lobe, 3 dB down, along x and along y */
    double side_lobe_db;  /* the highest, against the main lobe */
} beam_pattern;

bool pattern_measure(const mic_array *array, double aperture_m, double wavelength_m,
                     beam_pattern *pattern, bc_session *session, bc_error *error);

#endif
