/* The size and the form of an array, for the library and for the program. */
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

/* Of two or more positions (x, y, z each). The widest pair's distance is the aperture. */
void aperture_find_pairs(const double *positions, int n_mics, mic_pair *closest, mic_pair *widest);

/* Whether all lie on the line through the widest pair. */
bool aperture_is_line(const double *positions, int n_mics, mic_pair widest);

/* Whether all lie within a distance of the plane through a point. The normal may have any length.
 */
bool aperture_is_flat(const double *positions, int n_mics, const double point[3],
                      const double normal[3], double tolerance);

#endif
