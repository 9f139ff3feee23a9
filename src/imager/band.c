#include "src/imager/band.h"

#include "src/sort.h"

#include <stdio.h>
#include <stdlib.h>

double median(double *values, int count)
{
    sort_ascending(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void find_useful_band(setup *s)
{
    double nearest_m[BC_MAX_MICS];
    for (int m = 0; m < s->n_mics; m++) {
        nearest_m[m] = INFINITY;
        for (int n = 0; n < s->n_mics; n++) {
            const double distance_m = aperture_distance(s->mics_m[m], s->mics_m[n]);
            if (n != m && distance_m < nearest_m[m])
                nearest_m[m] = distance_m;
        }
    }
    const double speed_m_s = s->config.speed_m_s;
    s->useful_band_hz[1] = fmin(speed_m_s / median(nearest_m, s->n_mics), 0.45 * s->config.rate_hz);
    s->useful_band_hz[0] = fmin(speed_m_s / s->widest.distance, s->useful_band_hz[1] / 4);
}

/* The first bin from 1 up at or above a frequency; one past the last bin where there is none. */
static int bin_from(double frequency_hz, double rate_hz, int block)
{
    const int past_last = block / 2 + 1;
    return (int)fmax(1, fmin(ceil(frequency_hz * block / rate_hz), past_last));
}

/* The band's edges and bins at some block length. Returns the count of bins. */
static int find_bins(const setup *s, int block, double band_hz[2], int *first_bin)
{
    const bc_config *c = &s->config;
    for (int edge = 0; edge < 2; edge++)
        band_hz[edge] = c->band == BC_BAND_USEFUL ? s->useful_band_hz[edge] : c->band_hz[edge];
    if (c->band == BC_BAND_LINE) {
        const int last = block / 2;
        const double bin = fmin(round(c->band_hz[0] * block / c->rate_hz), last);
        band_hz[0] = (bin - 0.5) * c->rate_hz / block;
        band_hz[1] = (bin + 0.5) * c->rate_hz / block;
    }
    *first_bin = bin_from(band_hz[0], c->rate_hz, block);
    return bin_from(band_hz[1], c->rate_hz, block) - *first_bin;
}

static bool refuse_empty_band(const setup *s, bc_error *error)
{
    char remedy[64] = "widen --band";
    double band_hz[2];
    int first_bin;
    for (int block = BC_MAX_BLOCK; block > s->config.block; block /= 2)
        if (find_bins(s, block, band_hz, &first_bin) > 0)
            snprintf(remedy, sizeof remedy, "use --block %d or widen --band", block);
    const double *asked_hz = s->config.band == BC_BAND_LINE ? s->config.band_hz : s->band_hz;
    return FAIL(error, BC_ERROR_INPUT,
                "no bin lies in the band from %g to %g Hz: with a block of %d, bins are %g Hz "
                "apart; %s",
                asked_hz[0], s->band_hz[1], s->config.block, s->bin_hz, remedy);
}

bool band_resolve(setup *s, bc_error *error)
{
    const bc_config *c = &s->config;
    s->bin_hz = c->rate_hz / c->block;
    find_useful_band(s);
    if (c->band == BC_BAND_LINE && !(c->band_hz[0] > 0))
        return FAIL(error, BC_ERROR_SETTING, "--band is the line at %g Hz; give one above 0",
                    c->band_hz[0]);
    if (c->band == BC_BAND_RANGE && !(c->band_hz[0] >= 0 && c->band_hz[1] > c->band_hz[0]))
        return FAIL(error, BC_ERROR_SETTING,
                    "--band runs from %g to %g Hz; give LOW:HIGH with 0 <= LOW < HIGH, or line:F",
                    c->band_hz[0], c->band_hz[1]);
    if (c->band != BC_BAND_USEFUL && c->band_hz[0] > c->rate_hz / 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "the band starts at %g Hz, but sound sampled at %g Hz holds nothing above half "
                    "that rate, %g Hz; give a lower --band",
                    c->band_hz[0], c->rate_hz, c->rate_hz / 2);
    s->n_bins = find_bins(s, c->block, s->band_hz, &s->first_bin);
    if (s->n_bins < 1)
        return refuse_empty_band(s, error);
    s->band_hz[1] = fmin(s->band_hz[1], c->rate_hz / 2);
    return true;
}
