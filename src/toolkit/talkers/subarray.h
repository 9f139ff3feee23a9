/* The microphones that listen for talkers, and the directions that they can tell apart. */
#ifndef BEAMCAM_SUBARRAY_H
#define BEAMCAM_SUBARRAY_H

#include "src/common/error.h"
#include "src/common/symmetry.h"

enum { SUBARRAY_LEAST = 3, SUBARRAY_MOST = 16 };

typedef struct {
    int count, channels[SUBARRAY_MOST];
    float gains[SUBARRAY_MOST];
    double positions_m[SUBARRAY_MOST][3], aperture_m, speed_m_s;
    symmetry form;
    bool is_level;  /* a flat array that lies level, and so hears all round */
    double side[3]; /* where a flat array or a line looks; zeros for any other */
} subarray;

/* Of a larger array it takes a part near the middle, where a talker's wave is nearly plane. */
bool subarray_choose(subarray *set, const bc_config *config, bc_error *error);

/* Of length 1. Azimuth runs from z towards x. */
void subarray_make_direction(double azimuth_rad, double elevation_rad, double direction[3]);

/* How much later than the array's middle each hears a talker from there. */
void subarray_find_delays(const subarray *set, const double direction[3],
                          double delays_s[SUBARRAY_MOST]);

#endif
