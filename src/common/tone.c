#include "src/common/tone.h"

#include "src/common/sort.h"

#include <math.h>

enum { SURROUND_BINS = 12 }; /* to each side */
static const double steady_prominence = 30;
/* Of the summit, just outside the main lobe. With no taper a tone leaves up to 0.04 there. */
static const double most_skirt = 0.05;

double tone_prominence(const double *spectrum, int n_bins, int bin)
{
    const double power = spectrum[bin];
    if (!(power > 0) || (bin > 0 && spectrum[bin - 1] > power) ||
        (bin + 1 < n_bins && spectrum[bin + 1] > power))
        return 0;
    double around[2 * SURROUND_BINS + 1];
    int count = 0;
    for (int k = bin - SURROUND_BINS; k <= bin + SURROUND_BINS; k++)
        if (k >= 0 && k < n_bins)
            around[count++] = spectrum[k];
    return power / sort_median(around, count);
}

bool tone_is_steady(const double *spectrum, int n_bins, int bin)
{
    const double prominence = tone_prominence(spectrum, n_bins, bin);
    const int below = bin - TONE_BINS - 1, above = bin + TONE_BINS + 1;
    /* The lowest two bins may hold an offset. */
    const double skirt =
        fmax(below >= 2 ? spectrum[below] : 0, above < n_bins ? spectrum[above] : 0);
    return prominence > steady_prominence && skirt <= (most_skirt + 1 / prominence) * spectrum[bin];
}

double tone_power(const double *spectrum, int n_bins, int bin, double *middle)
{
    double power = 0, moment = 0;
    for (int k = bin > TONE_BINS ? bin - TONE_BINS : 0; k <= bin + TONE_BINS && k < n_bins; k++) {
        power += spectrum[k];
        moment += k * spectrum[k];
    }
    *middle = moment / power;
    return power;
}
