#include "src/toolkit/maps/identities.h"

#include "src/common/aperture.h"

#include <string.h>

static const double memory_s = 0.5, max_step_rad = 10 * M_PI / 180;

static int find_free(const identities *memory)
{
    bool is_taken[MAX_PEAKS + 2] = {false};
    for (int i = 0; i < memory->count; i++)
        is_taken[memory->known[i].number] = true;
    int number = 1;
    while (is_taken[number])
        number++;
    return number;
}

void identities_assign(identities *memory, const bc_spot *peaks, int n_peaks, double time_s,
                       int *ids, int *numbers)
{
    bool is_taken[MAX_PEAKS] = {false};
    int n_kept = 0;
    for (int i = 0; i < memory->count; i++)
        if (fabs(time_s - memory->known[i].seen_s) <= memory_s ||
            memory->known[i].seen_s == memory->last_s)
            memory->known[n_kept++] = memory->known[i];
    memory->count = n_kept;
    memory->last_s = time_s;
    for (int p = 0; p < n_peaks; p++) {
        const double level = cos(peaks[p].elevation_rad);
        const double direction[3] = {level * sin(peaks[p].azimuth_rad), sin(peaks[p].elevation_rad),
                                     level * cos(peaks[p].azimuth_rad)};
        int nearest = memory->count;
        const double range_m = hypot(hypot(peaks[p].x_m, peaks[p].y_m), peaks[p].z_m) + 1e-6;
        double least = INFINITY;
        for (int i = 0; i < memory->count; i++) {
            const double step_rad = aperture_distance(direction, memory->known[i].direction);
            /* In a volume, two sources may lie in one direction. */
            const double step = hypot(step_rad, log(range_m / memory->known[i].range_m));
            if (!is_taken[i] && step_rad < max_step_rad && step < least)
                nearest = i, least = step;
        }
        ids[p] = nearest < memory->count ? memory->known[nearest].id : ++memory->last_id;
        numbers[p] = nearest < memory->count ? memory->known[nearest].number : find_free(memory);
        if (nearest == MAX_PEAKS)
            continue;
        memory->count += nearest == memory->count;
        memory->known[nearest].id = ids[p];
        memory->known[nearest].number = numbers[p];
        memory->known[nearest].seen_s = time_s;
        memory->known[nearest].range_m = range_m;
        memcpy(memory->known[nearest].direction, direction, sizeof direction);
        is_taken[nearest] = true;
    }
}
