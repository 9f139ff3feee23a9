/* Each channel is correlated with the sum of the others, as they are aligned so far, and moved to
 * that correlation's peak. The first round has only one channel for the others. A bin weighs as
 * much as it is coherent, and less if it is much quieter than most: there, what channels share is
 * often electrical. */
#include "src/toolkit/checks/delays.h"

#include "src/common/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { N_ROUNDS = 4, LAGS_A_PERIOD = 4, NEWTON_STEPS = 3, LAGS_AT_ONCE = 16 };
static const double loud_share = 0.9, inversion_margin = 1.1, chance_deviations = 5;

typedef struct {
    const cross_spectra *spectra;
    double *weights;        /* [n_bins] */
    double complex *turned; /* [n_bins][n_mics]: what undoes each channel's delay and sign, or 0 */
    double complex *beam;   /* [n_bins]: one channel against the others, weighted */
    double reach_s, lag_s, scale;
} aligner;

static double find_omega(const cross_spectra *spectra, int bin)
{
    return 2 * M_PI * (spectra->first_hz + bin * spectra->bin_hz);
}

/* Returns the root mean square of the coherences, less the most that chance gives: else the many
 * bins of noise round a tone would pass for a wide band. */
static double normalise(float complex *matrix, int n_mics, double n_looks)
{
    double scales[BC_MAX_MICS], sum = 0;
    for (int m = 0; m < n_mics; m++)
        scales[m] = crealf(matrix[m * (n_mics + 1)]) > 0
                        ? 1 / sqrt((double)crealf(matrix[m * (n_mics + 1)]))
                        : 0;
    for (int m = 0; m < n_mics; m++)
        for (int n = 0; n < n_mics; n++) {
            float complex *entry = &matrix[m * n_mics + n];
            *entry = m == n ? 0 : (float complex)(*entry * scales[m] * scales[n]);
            sum += crealf(*entry * conjf(*entry));
        }
    const double n_pairs = n_mics * (n_mics - 1) / 2.0;
    return sqrt(fmax(sum / 2 / n_pairs - (1 + chance_deviations / sqrt(n_pairs)) / n_looks, 0));
}

/* The correlation at a delay, and its first two derivatives. */
static void correlate(const aligner *a, double delay_s, double values[3])
{
    const cross_spectra *spectra = a->spectra;
    const double complex step = cexp(2 * M_PI * I * spectra->bin_hz * delay_s);
    double complex turn = cexp(I * find_omega(spectra, 0) * delay_s);
    values[0] = values[1] = values[2] = 0;
    for (int k = 0; k < spectra->n_bins; k++, turn *= step) {
        const double complex term = a->beam[k] * turn;
        const double omega = find_omega(spectra, k);
        values[0] += creal(term), values[1] -= omega * cimag(term),
            values[2] -= omega * omega * creal(term);
    }
}

/* The correlation alone, at several lags. Their sums are independent, so they run as vectors. */
static void correlate_lags(const aligner *a, int first_lag, double values[LAGS_AT_ONCE])
{
    double step[2][LAGS_AT_ONCE], turn[2][LAGS_AT_ONCE], sums[LAGS_AT_ONCE] = {0};
    for (int i = 0; i < LAGS_AT_ONCE; i++) {
        const double delay_s = (first_lag + i) * a->lag_s;
        sincos(2 * M_PI * a->spectra->bin_hz * delay_s, &step[1][i], &step[0][i]);
        sincos(find_omega(a->spectra, 0) * delay_s, &turn[1][i], &turn[0][i]);
    }
    for (int k = 0; k < a->spectra->n_bins; k++)
        for (int i = 0; i < LAGS_AT_ONCE; i++) {
            const double re = turn[0][i], im = turn[1][i];
            sums[i] += creal(a->beam[k]) * re - cimag(a->beam[k]) * im;
            turn[0][i] = re * step[0][i] - im * step[1][i];
            turn[1][i] = re * step[1][i] + im * step[0][i];
        }
    memcpy(values, sums, sizeof sums);
}

/* Where the two signs come close, as they do in a narrow band, the channel is taken to be right. */
static arrival find_arrival(const aligner *a, int mic, int n_others)
{
    const cross_spectra *spectra = a->spectra;
    const size_t n_mics = spectra->n_mics;
    for (size_t k = 0; k < (size_t)spectra->n_bins; k++) {
        double complex sum = 0;
        for (size_t n = 0; n < n_mics; n++)
            sum += spectra->matrices[(k * n_mics + mic) * n_mics + n] * a->turned[k * n_mics + n];
        a->beam[k] = a->weights[k] * sum;
    }
    arrival best[2] = {{0, 0}, {0, 0}};
    double values[LAGS_AT_ONCE];
    const int first_lag = -(int)(a->reach_s / a->lag_s) - 1;
    for (int lag = first_lag; lag * a->lag_s <= a->reach_s + a->lag_s; lag++) {
        if ((lag - first_lag) % LAGS_AT_ONCE == 0)
            correlate_lags(a, lag, values);
        const double value = values[(lag - first_lag) % LAGS_AT_ONCE];
        if (fabs(value) > fabs(best[value < 0].likeness))
            best[value < 0] = (arrival){lag * a->lag_s, value};
    }
    for (arrival *peak = best; peak < best + 2; peak++)
        for (int step = 0; step < NEWTON_STEPS; step++) {
            correlate(a, peak->delay_s, values);
            peak->likeness = values[0] * a->scale / n_others;
            if (values[2] * values[0] < 0)
                peak->delay_s -= fmax(-a->lag_s, fmin(values[1] / values[2], a->lag_s));
        }
    return best[-best[1].likeness > inversion_margin * best[0].likeness];
}

static void align(const aligner *a, int mic, arrival at)
{
    for (int k = 0; k < a->spectra->n_bins; k++)
        a->turned[(size_t)k * a->spectra->n_mics + mic] =
            (at.likeness < 0 ? -1 : 1) * cexp(-I * find_omega(a->spectra, k) * at.delay_s);
}

/* The channel that is most like the others leads. */
static int choose_leader(const aligner *a)
{
    const size_t n_mics = a->spectra->n_mics;
    double likeness[BC_MAX_MICS] = {0};
    int leader = 0;
    for (size_t i = 0; i < a->spectra->n_bins * n_mics * n_mics; i++)
        likeness[i % n_mics] += crealf(a->spectra->matrices[i] * conjf(a->spectra->matrices[i]));
    for (size_t m = 0; m < n_mics; m++)
        leader = likeness[m] > likeness[leader] ? (int)m : leader;
    return leader;
}

static void run_rounds(const aligner *a, arrival *arrivals)
{
    const int n_mics = a->spectra->n_mics, leader = choose_leader(a);
    align(a, leader, (arrival){0, 1});
    for (int m = 0; m < n_mics; m++)
        arrivals[m] = m == leader ? (arrival){0, 1} : find_arrival(a, m, 1);
    for (int m = 0; m < n_mics; m++)
        align(a, m, arrivals[m]);
    for (int i = 0; i < (N_ROUNDS - 1) * n_mics; i++)
        align(a, i % n_mics, arrivals[i % n_mics] = find_arrival(a, i % n_mics, n_mics - 1));
    int balance = 0;
    for (int m = 0; m < n_mics; m++)
        balance += arrivals[m].likeness < 0 ? -1 : 1;
    for (int m = 0; m < n_mics && balance < 0; m++)
        arrivals[m].likeness *= -1;
}

/* Returns the power that most bins stay below, and leaves each bin's own in the weights. */
static double find_loud_power(const aligner *a)
{
    const size_t n_mics = a->spectra->n_mics, n_bins = a->spectra->n_bins;
    double *sorted = (double *)a->beam;
    for (size_t k = 0; k < n_bins; k++) {
        for (size_t m = 0; m < n_mics; m++)
            a->weights[k] += crealf(a->spectra->matrices[(k * n_mics + m) * n_mics + m]);
        sorted[k] = a->weights[k];
    }
    sort_ascending(sorted, n_bins);
    return sorted[(size_t)(loud_share * (double)n_bins)];
}

static void measure(aligner *a, cross_spectra *spectra, delay_set *found)
{
    const size_t n_mics = spectra->n_mics;
    const double loud_power = find_loud_power(a);
    double sums[3] = {0}, squares = 0, magnitudes[BC_MAX_MICS];
    for (int k = 0; k < spectra->n_bins; k++) {
        const double coherence =
            normalise(spectra->matrices + k * n_mics * n_mics, spectra->n_mics, spectra->n_looks);
        a->weights[k] = coherence * sqrt(fmin(a->weights[k] / loud_power, 1));
        squares += a->weights[k] * a->weights[k];
        for (int power = 0; power < 3; power++)
            sums[power] +=
                a->weights[k] * coherence * pow(find_omega(spectra, k) / (2 * M_PI), power);
    }
    *found = (delay_set){0};
    if (!(sums[0] > 0))
        return;
    a->scale = 1 / sums[0];
    found->rms_hz = sqrt(sums[2] / sums[0]);
    found->spread_hz = sqrt(fmax(sums[2] / sums[0] - pow(sums[1] / sums[0], 2), 0));
    run_rounds(a, found->arrivals);
    for (size_t m = 0; m < n_mics; m++)
        magnitudes[m] = fabs(found->arrivals[m].likeness);
    sort_ascending(magnitudes, n_mics);
    found->likeness = magnitudes[n_mics / 2];
    /* Neighbouring bins overlap, so about half are independent. */
    found->clarity = found->likeness * sums[0] * sqrt(spectra->n_looks / squares);
}

bool delays_measure(cross_spectra *spectra, double reach_s, delay_set *found, bc_error *error)
{
    aligner a = {spectra,
                 calloc(spectra->n_bins, sizeof *a.weights),
                 calloc((size_t)spectra->n_bins * spectra->n_mics, sizeof *a.turned),
                 calloc(spectra->n_bins, sizeof *a.beam),
                 reach_s,
                 2 * M_PI / find_omega(spectra, spectra->n_bins) / LAGS_A_PERIOD};
    const bool has_memory = a.weights && a.turned && a.beam;
    if (has_memory)
        measure(&a, spectra, found);
    free(a.weights);
    free(a.turned);
    free(a.beam);
    return has_memory || FAIL_MEMORY(error);
}
