/* Levels at a reference distance. */
#ifndef BEAMCAM_PLAIN_REFER_H
#define BEAMCAM_PLAIN_REFER_H

#include "kernels/plain/plain.h"

enum { REFER_STRETCH = 1024 };

static double find_absorption(level_reference to, int bin)
{
    return to.absorptions ? ((const real *)to.absorptions)[bin] : 0;
}

typedef struct {
    level_reference to;
    double exponent;
    bin_run bins;
    real *layers;
} refer_job;

/* What the spreading gives is the same in every bin. */
static void refer_stretch(void *context, int stretch, int thread)
{
    (void)thread;
    const refer_job *job = context;
    const level_reference to = job->to;
    const int first = stretch * REFER_STRETCH;
    const int count = to.n_pixels - first < REFER_STRETCH ? to.n_pixels - first : REFER_STRETCH;
    const real *ranges_m = (const real *)to.ranges_m + first;
    double spreading[REFER_STRETCH];
    for (int p = 0; p < count; p++)
        spreading[p] = reference_log_gain(ranges_m[p], to.distance_m, 0);
    for (int i = 0; i < job->bins.count; i++) {
        const double absorption = find_absorption(to, job->bins.first + i);
        real *layer = job->layers + (size_t)i * to.n_pixels + first;
        for (int p = 0; p < count; p++)
            layer[p] *= (real)exp(job->exponent *
                                  (spreading[p] + absorption * (ranges_m[p] - to.distance_m)));
    }
}

static void refer_layers(device *dev, level_reference to, double exponent, bin_run bins,
                         buffer *layers)
{
    threads_run(dev->threads, divide_up(to.n_pixels, REFER_STRETCH), refer_stretch,
                &(refer_job){to, exponent, bins, (real *)layers});
}

static void refer_finds(device *dev, level_reference to, find_list finds)
{
    (void)dev;
    real *powers = (real *)finds.powers;
    for (int i = 0; i < finds.n_rows * finds.n_bins; i++)
        if (powers[i] > 0) {
            const real range_m = ((const real *)to.ranges_m)[(int)((const real *)finds.pixels)[i]];
            powers[i] *= (real)exp(
                reference_log_gain(range_m, to.distance_m, find_absorption(to, i % finds.n_bins)));
        }
}

#endif
