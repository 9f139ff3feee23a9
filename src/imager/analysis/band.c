#include "src/imager/analysis/band.h"

#include "src/common/sort.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static bool choose_given_bins(setup *s, bc_error *error)
{
    const bc_config *c = &s->config;
    const double *given_hz = c->frequencies_hz,
                 *band_hz = c->band == BC_BAND_USEFUL ? s->useful_band_hz : c->band_hz;
    for (int i = c->n_frequencies - 1; i >= 0 && given_hz[i] > 0; i--)
        if (c->band != BC_BAND_LINE && given_hz[i] >= band_hz[0] && given_hz[i] < band_hz[1])
            s->first_given = i, s->n_bins++;
        else if (c->band == BC_BAND_LINE &&
                 (s->n_bins == 0 ||
                  fabs(given_hz[i] - band_hz[0]) < fabs(given_hz[s->first_given] - band_hz[0])))
            s->first_given = i, s->n_bins = 1;
    if (s->n_bins == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "none of the frequencies, which run from %g to %g Hz, lies in %s from %g to %g "
                    "Hz; give a --band that holds some, such as line:%g",
                    given_hz[0], given_hz[c->n_frequencies - 1],
                    c->band == BC_BAND_USEFUL ? "the array's useful band" : "the band", band_hz[0],
                    band_hz[1], given_hz[c->n_frequencies - 1]);
    s->bin_hz = s->first_bin = 1;
    memcpy(s->frequencies_hz, given_hz + s->first_given, s->n_bins * sizeof *given_hz);
    for (int edge = 0; edge < 2; edge++)
        s->band_hz[edge] =
            c->band == BC_BAND_RANGE ? band_hz[edge] : s->frequencies_hz[edge ? s->n_bins - 1 : 0];
    return true;
}

/* IEC 61672-1, annex E, but for the gain at 1 kHz. */
static double find_response(bc_weighting weighting, double frequency_hz)
{
    static const double poles_hz[] = {20.598997, 107.65265, 737.86223, 12194.217};
    double high_passes[4];
    for (int i = 0; i < 4; i++)
        high_passes[i] = 1 / (1 + pow(poles_hz[i] / frequency_hz, 2));
    const double of_c = pow(high_passes[0] * (1 - high_passes[3]), 2);
    return weighting == BC_WEIGHTING_A   ? of_c * high_passes[1] * high_passes[2]
           : weighting == BC_WEIGHTING_C ? of_c
                                         : 1;
}

double band_weight(const setup *s, int bin)
{
    return find_response(s->config.weighting, s->frequencies_hz[bin]) /
           find_response(s->config.weighting, 1000);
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
    if (s->has_given_bins)
        return choose_given_bins(s, error);
    if (c->band != BC_BAND_USEFUL && c->band_hz[0] > c->rate_hz / 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "the band starts at %g Hz, but sound sampled at %g Hz holds nothing above half "
                    "that rate, %g Hz; give a lower --band",
                    c->band_hz[0], c->rate_hz, c->rate_hz / 2);
    s->n_bins = find_bins(s, c->block, s->band_hz, &s->first_bin);
    if (s->n_bins < 1)
        return refuse_empty_band(s, error);
    s->band_hz[1] = fmin(s->band_hz[1], c->rate_hz / 2);
    for (int i = 0; i < s->n_bins; i++)
        s->frequencies_hz[i] = (s->first_bin + i) * s->bin_hz;
    return true;
}
