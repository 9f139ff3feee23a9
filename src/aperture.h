/* Distances within an array, for the library and for the program's reader of array files. */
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

static inline double aperture_distance(const double a[3], const double b[3])
{
    const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z);
}

/* Of two or more positions (x, y, z each). The widest pair's distance is the aperture. */
void aperture_find_pairs(const double *positions, int n_mics, mic_pair *closest, mic_pair *widest);

/* Whether all lie on the line through the widest pair. */
bool aperture_is_line(const double *positions, int n_mics, mic_pair widest);

#endif
