#include "src/common/aperture.h"

#include <stddef.h>

void aperture_find_middle(const double *positions, int n_mics, double middle[3])
{
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0;
        for (size_t m = 0; m < (size_t)n_mics; m++)
            sum += positions[3 * m + axis];
        middle[axis] = sum / n_mics;
    }
}

void aperture_find_pairs(const double *positions, int n_mics, mic_pair *closest, mic_pair *widest)
{
    *closest = (mic_pair){0, 1, INFINITY};
    *widest = (mic_pair){0, 1, 0};
    for (int second = 1; second < n_mics; second++)
        for (int first = 0; first < second; first++) {
            const mic_pair pair = {
                first, second,
                aperture_distance(positions + (size_t)3 * first, positions + (size_t)3 * second)};
            if (pair.distance < closest->distance)
                *closest = pair;
            if (pair.distance > widest->distance)
                *widest = pair;
        }
}
