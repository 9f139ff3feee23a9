/* Sound reaches the microphones at different times, and an electrical tone at once. So does a tone
 * from straight ahead of a small or a ring-shaped array. That is taken for a source, unless the
 * rest of the sound comes from elsewhere. */
#include "src/toolkit/checks/findings.h"

#include "src/common/symmetry.h"
#include "src/common/tone.h"

#include <math.h>

static const double least_prominence = 10, least_coherence = 0.8;
/* How much the phases of an electrical tone may differ, beyond what other sound and noise add. */
static const double electrical_rad = 0.02;
/* Where a wave is longer than the array, only a match this close tells. */
static const double identical = 0.003;
/* A wave's front that bends the phases by this much cannot pass for an electrical tone. */
static const double clear_bend_rad = 0.3;
/* Of other sound: its squared coherence beyond chance, and the most of that which is in phase. */
static const double other_coherence = 0.05, other_in_phase = 0.9;
enum { OTHER_BINS = 3 };

static double find_power(const cross_spectra *spectra, size_t bin)
{
    const size_t n_mics = spectra->n_mics;
    double power = 0;
    for (size_t m = 0; m < n_mics; m++)
        power += crealf(spectra->matrices[(bin * n_mics + m) * n_mics + m]);
    return power;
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

static bool is_in_phase(const evidence *heard, int bin, double prominence)
{
    const cross_spectra *spectra = &heard->spectra;
    const double frequency_hz = spectra->first_hz + bin * spectra->bin_hz;
    double phase_rad, difference;
    if (!compare_with_sum(spectra, bin, &phase_rad, &difference))
        return false;
    if (2 * M_PI * frequency_hz * heard->aperture_m / heard->speed_m_s <= 1)
        return difference < identical;
    return phase_rad < electrical_rad + 1 / prominence + 1.5 / sqrt(prominence * spectra->n_looks);
}

static bool comes_from_aside(const cross_spectra *spectra, size_t bin)
{
    const size_t n_mics = spectra->n_mics;
    const float complex *matrix = spectra->matrices + bin * n_mics * n_mics;
    const double n_pairs = (double)(n_mics * (n_mics - 1)) / 2;
    double squares = 0, in_phase = 0;
    for (size_t m = 0; m < n_mics; m++)
        for (size_t n = 0; n < m; n++) {
            const double powers =
                (double)crealf(matrix[m * (n_mics + 1)]) * crealf(matrix[n * (n_mics + 1)]);
            const double complex coherence = powers > 0 ? matrix[m * n_mics + n] / sqrt(powers) : 0;
            squares += creal(coherence * conj(coherence)) / n_pairs;
            in_phase += creal(coherence) / n_pairs;
        }
    const double chance = (1 + 8 / sqrt(n_pairs)) / spectra->n_looks;
    return squares - chance > other_coherence &&
           in_phase * fabs(in_phase) < other_in_phase * (squares - chance);
}

static bool has_sound_from_aside(const cross_spectra *spectra)
{
    int count = 0;
    for (int bin = 0; bin < spectra->n_bins && count < OTHER_BINS; bin++)
        count += comes_from_aside(spectra, bin);
    return count == OTHER_BINS;
}

/* Whether a source at the expected distance could reach all the microphones nearly at once. */
static bool could_be_wave(const evidence *heard, double frequency_hz)
{
    const mic_array *array = &heard->rig->array;
    const symmetry form = symmetry_find((const double *)array->positions_m, array->n_mics);
    const double kappa = 2 * M_PI * frequency_hz / heard->speed_m_s;
    if (form.kind == SYMMETRY_NONE)
        return kappa * heard->aperture_m <= 1;
    double sum = 0, squares = 0;
    for (int m = 0; m < array->n_mics; m++) {
        const double path_m =
            hypot(heard->distance_m, aperture_distance(array->positions_m[m], form.middle));
        sum += path_m / array->n_mics;
        squares += path_m * path_m / array->n_mics;
    }
    return kappa * sqrt(fmax(squares - sum * sum, 0)) < clear_bend_rad;
}

static void name_tone(fault_list *list, const evidence *heard, int bin, double prominence)
{
    const cross_spectra *spectra = &heard->spectra;
    int channels[BC_MAX_MICS];
    for (int m = 0; m < spectra->n_mics; m++)
        channels[m] = heard->rig->channels[heard->mics[m]];
    const bool is_hum = bin == 0 && spectra->first_hz < 3 * spectra->bin_hz;
    findings_add(
        list, FAULT_PICKUP, channels, spectra->n_mics,
        "a tone %s %.0f Hz, %.0f dB above its surroundings, has the same phase on every "
        "channel: unless its source is straight ahead, it is electrical pick-up, and a map "
        "whose --band holds it or its overtones shows a false source there; check the power "
        "supply and the earthing",
        is_hum ? "such as mains hum, below" : "near",
        spectra->first_hz + (is_hum ? 0.5 : bin) * spectra->bin_hz, 10 * log10(prominence));
}

bool findings_seek_pickup(fault_list *list, const evidence *heard, bc_error *error)
{
    const cross_spectra *spectra = &heard->spectra;
    double *powers = allocate(spectra->n_bins * sizeof *powers, error);
    if (!powers)
        return false;
    for (int bin = 0; bin < spectra->n_bins; bin++)
        powers[bin] = find_power(spectra, bin);
    double highest = least_prominence;
    int found = -1;
    for (int bin = 0; bin < spectra->n_bins; bin++) {
        const double prominence = tone_prominence(powers, spectra->n_bins, bin);
        if (prominence > highest && is_in_phase(heard, bin, prominence)) {
            highest = prominence;
            found = bin;
        }
    }
    free(powers);
    if (found >= 0 && (!could_be_wave(heard, spectra->first_hz + found * spectra->bin_hz) ||
                       has_sound_from_aside(spectra)))
        name_tone(list, heard, found, highest);
    return true;
}
