/* Sound reaches the microphones at different times, and an electrical tone at once. */
#include "src/toolkit/checks/findings.h"

#include "src/common/sort.h"

#include <math.h>

enum { SURROUND_BINS = 12 }; /* to each side */
static const double prominence = 10, least_coherence = 0.8;
/* Of the phase across the array for a source at its side: a source within 3 degrees of the axis. */
static const double straight_ahead = 0.015;
/* Where a wave is longer than the array, only a match this close tells. */
static const double identical = 0.003;

static double find_power(const cross_spectra *spectra, size_t bin)
{
    const size_t n_mics = spectra->n_mics;
    double power = 0;
    for (size_t m = 0; m < n_mics; m++)
        power += crealf(spectra->matrices[(bin * n_mics + m) * n_mics + m]);
    return power;
}

/* Over the median bin round it; 0 unless it is a summit. */
static double find_prominence(const cross_spectra *spectra, int bin)
{
    const double power = find_power(spectra, bin);
    double around[2 * SURROUND_BINS + 1];
    int count = 0;
    for (int k = bin - SURROUND_BINS; k <= bin + SURROUND_BINS; k++)
        if (k >= 0 && k < spectra->n_bins && (around[count++] = find_power(spectra, k)) > power &&
            k >= bin - 1 && k <= bin + 1)
            return 0;
    sort_ascending(around, count);
    return power > 0 ? power / around[count / 2] : 0;
}

/* Each channel against the sum of all: the root mean squares of its phase, and of its whole
 * difference. */
static bool compare_with_sum(const cross_spectra *spectra, size_t bin, double *phase_rad,
                             double *difference)
{
    const size_t n_mics = spectra->n_mics;
    double complex rows[BC_MAX_MICS];
    double mean = 0, squares[2] = {0};
    for (size_t m = 0; m < n_mics; m++) {
        rows[m] = 0;
        for (size_t n = 0; n < n_mics; n++)
            rows[m] += spectra->matrices[(bin * n_mics + m) * n_mics + n];
        mean += creal(rows[m]) / (double)n_mics;
    }
    for (size_t m = 0; m < n_mics; m++)
        squares[0] += pow(carg(rows[m]), 2), squares[1] += pow(cabs(rows[m] / mean - 1), 2);
    *phase_rad = sqrt(squares[0] / (double)n_mics), *difference = sqrt(squares[1] / (double)n_mics);
    return mean > least_coherence * find_power(spectra, bin);
}

void findings_seek_pickup(fault_list *list, const evidence *heard)
{
    const cross_spectra *spectra = &heard->spectra;
    double best = prominence, tone_hz = 0, phase_rad, difference;
    for (int bin = 0; bin < spectra->n_bins; bin++) {
        const double frequency_hz = spectra->first_hz + bin * spectra->bin_hz,
                     height = find_prominence(spectra, bin);
        const double across_rad = 2 * M_PI * frequency_hz * heard->aperture_m / heard->speed_m_s;
        if (height > best && compare_with_sum(spectra, bin, &phase_rad, &difference) &&
            (across_rad > 1 ? phase_rad < fmin(straight_ahead * across_rad, 0.1) + 0.5 / height
                            : difference < identical))
            best = height, tone_hz = frequency_hz;
    }
    int channels[BC_MAX_MICS];
    for (int m = 0; m < spectra->n_mics; m++)
        channels[m] = heard->rig->channels[heard->mics[m]];
    const bool is_lowest = tone_hz == spectra->first_hz;
    if (tone_hz > 0)
        findings_add(
            list, FAULT_PICKUP, channels, spectra->n_mics,
            "a tone %s %.0f Hz, %.0f dB above its surroundings, has the same phase on every "
            "channel: unless its source is straight ahead, it is electrical pick-up, and a map "
            "whose --band holds it or its overtones "
            "shows a false source there; check the power supply and the earthing",
            is_lowest ? "such as mains hum, below" : "near",
            tone_hz + (is_lowest ? spectra->bin_hz / 2 : 0), 10 * log10(best));
}
