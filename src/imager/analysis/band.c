#include "src/imager/analysis/band.h"

#include "src/common/sort.h"

#include <stdio.h>
#include <string.h>

void band_find_useful(const mic_set *mics, const bc_config *config, double useful_hz[2])
{
    double nearest_m[BC_MAX_MICS];
    for (int m = 0; m < mics->count; m++) {
        nearest_m[m] = INFINITY;
        for (int n = 0; n < mics->count; n++) {
            const double distance_m = aperture_distance(mics->positions_m[m], mics->positions_m[n]);
            if (n != m && distance_m < nearest_m[m])
                nearest_m[m] = distance_m;
        }
    }
    const double rate_hz = config->frequencies_hz ? BC_MAX_RATE_HZ : config->rate_hz;
    useful_hz[1] = fmin(config->speed_m_s / sort_median(nearest_m, mics->count), 0.45 * rate_hz);
    useful_hz[0] = fmin(config->speed_m_s / mics->widest.distance, useful_hz[1] / 4);
}

/* The first bin from 1 up at or above a frequency; one past the last bin where there is none. */
static int bin_from(double frequency_hz, double rate_hz, int block)
{
    const int past_last = block / 2 + 1;
    return (int)fmax(1, fmin(ceil(frequency_hz * block / rate_hz), past_last));
}

/* The band's edges and bins at some block length. Returns the count of bins. */
static int find_bins(const frequency_band *band, const bc_config *c, int block, double edges_hz[2],
                     int *first_bin)
{
    for (int edge = 0; edge < 2; edge++)
        edges_hz[edge] = c->band == BC_BAND_USEFUL ? band->useful_hz[edge] : c->band_hz[edge];
    if (c->band == BC_BAND_LINE) {
        const int last = block / 2;
        const double bin = fmin(round(c->band_hz[0] * block / c->rate_hz), last);
        edges_hz[0] = (bin - 0.5) * c->rate_hz / block;
        edges_hz[1] = (bin + 0.5) * c->rate_hz / block;
    }
    *first_bin = bin_from(edges_hz[0], c->rate_hz, block);
    return bin_from(edges_hz[1], c->rate_hz, block) - *first_bin;
}

static bool refuse_empty_band(const frequency_band *band, const bc_config *c, bc_error *error)
{
    char remedy[64] = "widen --band";
    double edges_hz[2];
    int first_bin;
    for (int block = BC_MAX_BLOCK; block > c->block; block /= 2)
        if (find_bins(band, c, block, edges_hz, &first_bin) > 0)
            snprintf(remedy, sizeof remedy, "use --block %d or widen --band", block);
    const double *asked_hz = c->band == BC_BAND_LINE ? c->band_hz : band->edges_hz;
    return FAIL(error, BC_ERROR_INPUT,
                "no bin lies in the band from %g to %g Hz: with a block of %d, bins are %g Hz "
                "apart; %s",
                asked_hz[0], band->edges_hz[1], c->block, band->bin_hz, remedy);
}

static bool choose_fft_bins(frequency_band *band, const bc_config *c, bc_error *error)
{
    if (c->band != BC_BAND_USEFUL && c->band_hz[0] > c->rate_hz / 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "the band starts at %g Hz, but sound sampled at %g Hz holds nothing above half "
                    "that rate, %g Hz; give a lower --band",
                    c->band_hz[0], c->rate_hz, c->rate_hz / 2);
    band->bin_hz = c->rate_hz / c->block;
    band->n_all = c->block / 2 + 1;
    band->count = find_bins(band, c, c->block, band->edges_hz, &band->first);
    if (band->count < 1)
        return refuse_empty_band(band, c, error);
    band->edges_hz[1] = fmin(band->edges_hz[1], c->rate_hz / 2);
    for (int i = 0; i < band->count; i++)
        band->frequencies_hz[i] = (band->first + i) * band->bin_hz;
    return true;
}

static bool check_given(const bc_config *c, bc_error *error)
{
    if (c->n_frequencies < 1 || c->n_frequencies > BC_MAX_BINS)
        return FAIL(error, BC_ERROR_INPUT, "there are %d frequencies; give 1 to %d",
                    c->n_frequencies, BC_MAX_BINS);
    for (int i = 0; i < c->n_frequencies; i++) {
        const double frequency_hz = c->frequencies_hz[i];
        const bool rises = i > 0 ? frequency_hz > c->frequencies_hz[i - 1] : frequency_hz >= 0;
        if (!(rises && frequency_hz <= BC_MAX_RATE_HZ / 2.0))
            return FAIL(error, BC_ERROR_SETTING,
                        "number %d of --frequencies is %g Hz; they must rise, within 0 to %d Hz",
                        i + 1, frequency_hz, BC_MAX_RATE_HZ / 2);
    }
    return true;
}

/* Takes the frequencies within some edges, or with a line the one nearest to the first edge. */
static void take_given(frequency_band *band, const bc_config *c, const double wanted_hz[2])
{
    const double *given_hz = c->frequencies_hz;
    const bool is_line = c->band == BC_BAND_LINE;
    for (int i = c->n_frequencies - 1; i >= 0 && given_hz[i] > 0; i--) {
        const bool is_inside = given_hz[i] >= wanted_hz[0] && given_hz[i] < wanted_hz[1];
        const bool is_nearest = band->count == 0 || fabs(given_hz[i] - wanted_hz[0]) <
                                                        fabs(given_hz[band->first] - wanted_hz[0]);
        if (is_line ? is_nearest : is_inside) {
            band->first = i;
            band->count = is_line ? 1 : band->count + 1;
        }
    }
}

/* Somebody who gives no band, and only frequencies outside the useful one, wants those. */
static bool choose_given(frequency_band *band, const bc_config *c, bc_error *error)
{
    if (!check_given(c, error))
        return false;
    const double *given_hz = c->frequencies_hz;
    const double *wanted_hz = c->band == BC_BAND_USEFUL ? band->useful_hz : c->band_hz;
    band->n_all = c->n_frequencies;
    take_given(band, c, wanted_hz);
    if (band->count == 0 && c->band == BC_BAND_USEFUL)
        take_given(band, c, (const double[]){0, INFINITY});
    const double last_hz = given_hz[c->n_frequencies - 1];
    if (band->count == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "none of the frequencies, which run from %g to %g Hz, lies in %s from %g to %g "
                    "Hz; give a --band that holds some, such as line:%g",
                    given_hz[0], last_hz,
                    c->band == BC_BAND_USEFUL ? "the array's useful band" : "the band",
                    wanted_hz[0], wanted_hz[1], last_hz);
    memcpy(band->frequencies_hz, given_hz + band->first, band->count * sizeof *given_hz);
    band->edges_hz[0] = c->band == BC_BAND_RANGE ? wanted_hz[0] : band->frequencies_hz[0];
    band->edges_hz[1] = c->band == BC_BAND_RANGE ? wanted_hz[1] : band_top_hz(band);
    return true;
}

bool band_resolve(frequency_band *band, const bc_config *c, bc_error *error)
{
    if (c->band == BC_BAND_LINE && !(c->band_hz[0] > 0))
        return FAIL(error, BC_ERROR_SETTING, "--band is the line at %g Hz; give one above 0",
                    c->band_hz[0]);
    if (c->band == BC_BAND_RANGE && !(c->band_hz[0] >= 0 && c->band_hz[1] > c->band_hz[0]))
        return FAIL(error, BC_ERROR_SETTING,
                    "--band runs from %g to %g Hz; give LOW:HIGH with 0 <= LOW < HIGH, or line:F",
                    c->band_hz[0], c->band_hz[1]);
    band->is_given = c->frequencies_hz != NULL;
    return band->is_given ? choose_given(band, c, error) : choose_fft_bins(band, c, error);
}

double band_top_hz(const frequency_band *band)
{
    return band->frequencies_hz[band->count - 1];
}

bool band_is_part(const frequency_band *part, const frequency_band *whole)
{
    const int offset = part->first - whole->first;
    if (part->is_given != whole->is_given || part->n_all != whole->n_all || offset < 0 ||
        offset + part->count > whole->count)
        return false;
    for (int i = 0; i < part->count; i++)
        if (part->frequencies_hz[i] != whole->frequencies_hz[offset + i])
            return false;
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

double band_weight(bc_weighting weighting, double frequency_hz)
{
    return find_response(weighting, frequency_hz) / find_response(weighting, 1000);
}
