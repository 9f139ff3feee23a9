/* The axes of a flat map, as bc_info has them, for both libraries. */
#ifndef BEAMCAM_AXES_H
#define BEAMCAM_AXES_H

#include "src/common/aperture.h"

static inline void axes_cross(const double a[3], const double b[3], double product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* How far a position lies along each axis. The first two need not be at a right angle. */
static inline void axes_locate(const double axes[3][3], const double position_m[3],
                               double along_m[3])
{
    const double cosine = aperture_dot(axes[0], axes[1]);
    const double across = aperture_dot(axes[0], position_m), up = aperture_dot(axes[1], position_m);
    along_m[0] = (across - cosine * up) / (1 - cosine * cosine);
    along_m[1] = (up - cosine * across) / (1 - cosine * cosine);
    along_m[2] = aperture_dot(axes[2], position_m);
}

#endif
