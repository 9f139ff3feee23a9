/* Reading a signal between its samples. */
#ifndef BEAMCAM_SINC_H
#define BEAMCAM_SINC_H

#include <math.h>

/* The weight of a sample that lies `offset` samples away, among n_taps under a Blackman window. */
static inline double sinc_windowed(double offset, int n_taps)
{
    const double x = M_PI * offset;
    const double blackman = 0.42 + 0.5 * cos(2 * x / n_taps) + 0.08 * cos(4 * x / n_taps);
    return x == 0 ? 1 : blackman * sin(x) / x;
}

#endif
