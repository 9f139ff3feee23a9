#include "src/toolkit/maps/series.h"

enum { FEW_BINS = 3 };

/* Thirds are numbered so that 1 kHz is 30. */
static double find_frequency_hz(double third)
{
    return pow(10, third / 10);
}

double series_nominal_hz(int third)
{
    static const double preferred[] = {1, 1.25, 1.6, 2, 2.5, 3.15, 4, 5, 6.3, 8};
    return preferred[third % 10] * pow(10, floor(third / 10.0));
}

static void count_bins(series *list, const bc_info *info, int first, int last, int n_thirds)
{
    int bin = 0;
    double few_hz = 0;
    for (int third = first; third <= last && list->n_bands < SERIES_MAX_BANDS; third += n_thirds) {
        series_band band = {
            series_nominal_hz(third),
            {find_frequency_hz(third - n_thirds / 2.0), find_frequency_hz(third + n_thirds / 2.0)},
            bin};
        for (;
             bin < info->n_bins && (third == last || info->frequencies_hz[bin] < band.edges_hz[1]);
             bin++)
            band.n_bins++;
        few_hz = band.n_bins < FEW_BINS && (band.n_bins > 0 || info->bin_hz > 0) ? band.nominal_hz
                                                                                 : few_hz;
        list->bands[list->n_bands++] = band;
    }
    if (few_hz > 0)
        notice_set(&list->warning, NOTICE_FEW_BINS,
                   "bands up to %g Hz hold fewer than %d bins, so their levels are rough%s", few_hz,
                   FEW_BINS, info->bin_hz > 0 ? ", or missing; lengthen --block" : "");
}

bool series_choose(series *list, imaging *job, int n_thirds, bc_error *error)
{
    const double *band_hz = job->map.info.band_hz;
    const double top_hz = job->given ? BC_MAX_RATE_HZ : job->map.config.rate_hz / 2;
    const double low = 10 * log10(fmax(band_hz[0], 1)) / n_thirds,
                 high = 10 * log10(fmax(band_hz[1], 1)) / n_thirds;
    /* A middle that was typed as an edge, such as 8k for 7943 Hz, counts as inside. */
    int first = n_thirds * (int)ceil(low - 0.05), last = n_thirds * (int)floor(high + 0.05);
    if (first > last)
        first = last = n_thirds * (int)lround((low + high) / 2);
    while (last >= first && find_frequency_hz(last + n_thirds / 2.0) > top_hz)
        last -= n_thirds;
    if (last < first)
        return FAIL(
            error, BC_ERROR_INPUT,
            "the %s at %g Hz reaches above half the sample rate, %g Hz; give a lower --band",
            n_thirds == 1 ? "third octave" : "octave", series_nominal_hz(first), top_hz);
    job->fixed_band_hz[0] = find_frequency_hz(first - n_thirds / 2.0);
    job->fixed_band_hz[1] = find_frequency_hz(last + n_thirds / 2.0);
    if (!imaging_reconfigure(job, job->set, error))
        return false;
    *list = (series){0};
    count_bins(list, &job->map.info, first, last, n_thirds);
    return true;
}

int series_count_rows(const series *list, int n_bins)
{
    return list->n_bands > 0 ? list->n_bands : n_bins;
}

series_band series_find_row(const series *list, const bc_info *info, int row)
{
    if (list->n_bands > 0)
        return list->bands[row];
    return (series_band){info->frequencies_hz[row], .first_bin = row, .n_bins = 1};
}
