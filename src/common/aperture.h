/* The size of an array, for both libraries. */
#ifndef BEAMCAM_APERTURE_H
#define BEAMCAM_APERTURE_H

#include <math.h>
#include <stdbool.h>

/* Closer microphones count as being at one place. */
#define APERTURE_SAME_PLACE_M 1e-5

typedef struct {
    int first, second; /* first < second */
    double distance;
} mic_pair;

static inline double aperture_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double aperture_distance(const double a[3], const double b[3])
{
    const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z);
}

/* Of length 1, unless the two points are one. */
static inline void aperture_find_direction(const double from[3], const double to[3],
                                           double direction[3])
{
    const double length = fmax(aperture_distance(from, to), 1e-9);
    for (int i = 0; i < 3; i++)
        direction[i] = (to[i] - from[i]) / length;
}

/* The mean of the positions (x, y, z each). */
void aperture_find_middle(const double *positions, int n_mics, double middle[3]);

/* Of two or more positions (x, y, z each). The widest pair's distance is the aperture. */
void aperture_find_pairs(const double *positions, int n_mics, mic_pair *closest, mic_pair *widest);

#endif
