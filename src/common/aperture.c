#include "src/common/aperture.h"

#include <stddef.h>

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

bool aperture_is_line(const double *positions, int n_mics, mic_pair widest)
{
    const double *first = positions + (size_t)3 * widest.first,
                 *last = positions + (size_t)3 * widest.second;
    for (const double *at = positions; at < positions + (size_t)3 * n_mics; at += 3)
        if (aperture_distance(first, at) + aperture_distance(at, last) > 1.0002 * widest.distance)
            return false;
    return true;
}

bool aperture_is_flat(const double *positions, int n_mics, const double point[3],
                      const double normal[3], double tolerance)
{
    const double most = tolerance * sqrt(aperture_dot(normal, normal));
    for (const double *at = positions; at < positions + (size_t)3 * n_mics; at += 3)
        if (fabs(aperture_dot(normal, at) - aperture_dot(normal, point)) > most)
            return false;
    return true;
}
