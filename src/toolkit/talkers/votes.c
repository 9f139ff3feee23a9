#include "src/toolkit/talkers/votes.h"

#include "src/common/level.h"
#include "src/common/wide.h"

#include <complex.h>
#include <string.h>

enum { N_FLOOR_PARTS = 6, MAX_DIRECTIONS = 2048, LEAST_RING = 36 };
static const double low_hz = 500, top_hz = 7000;
/* Across the array. Higher up, a beam would be narrower than the directions are apart, and a few
 * microphones that are not in line would fit false ones. */
static const double most_wavelengths = 7, wavelengths_a_mic = 0.3;
static const double step_deg = 5, line_step_deg = 1;
/* Straight overhead, the azimuth says nothing. */
static const double steepest_deg = 80;

static const double onset_ratio = 2, recent_s = 0.08;
/* To a line, the echoes of the floor and the ceiling come from nearer to straight ahead. Higher
 * frequencies and sharper onsets hold less of them. */
static const double line_low_hz = 2000, line_onset_ratio = 5;
/* The noise floor is the least that the recent mean has been for about so long. That is half a
 * fan's mean power, and with a lower ratio its chance peaks would add up to a talker. */
static const double floor_ratio = 15, floor_s = 1.5;
/* The share of a bin's phases that one wave must explain. Few microphones fit one by chance. */
static const double fit_of_four = 0.85, fit_exponent = -0.37;
/* From this share of the band's top on, a vote is wholly sharp. */
static const double sharp_share = 0.4;
/* With the right array, the votes weigh more than this for each of so many onsets. */
static const double judged_onsets = 3000, least_mean_weight = 0.1;

struct voter {
    subarray set;
    vote_bins bins;
    int n_directions;
    float angles_rad[MAX_DIRECTIONS][2];
    float *phasors; /* [bins][mics][2][n_directions] */
    float fits[2][MAX_DIRECTIONS];
    int64_t n_blocks;
    double n_onsets, weights; /* lately */
    float *recent, *floors;   /* [bins], [N_FLOOR_PARTS][bins] */
    vote *votes;
};

vote_bins votes_choose_bins(const subarray *set, double rate_hz, int block, int hop)
{
    const double bin_hz = rate_hz / block;
    const bool is_line = set->form.kind == SYMMETRY_LINE;
    const double n_wavelengths =
        is_line ? most_wavelengths : fmin(most_wavelengths, wavelengths_a_mic * set->count);
    const double high_hz =
        fmin(fmin(top_hz, 0.45 * rate_hz), n_wavelengths * set->speed_m_s / set->aperture_m);
    const int first =
        (int)ceil((is_line ? fmin(line_low_hz, high_hz / 3) : fmin(low_hz, high_hz / 4)) / bin_hz);
    return (vote_bins){first, (int)fmax(ceil(high_hz / bin_hz) - first, 1), bin_hz, hop / rate_hz};
}

/* Rings of about even spacing, on the side that the array looks to. A line has only the level one.
 */
static void choose_directions(voter *v)
{
    const bool is_line = v->set.form.kind == SYMMETRY_LINE;
    const double step_rad = to_radians(is_line ? line_step_deg : step_deg);
    const int n_rings = is_line ? 0 : (int)lround(M_PI / 2 / step_rad);
    for (int ring = -n_rings; ring <= n_rings; ring++) {
        const double elevation_rad = ring * step_rad;
        const int count =
            abs(ring) == n_rings && !is_line
                ? 1
                : (int)fmax(LEAST_RING, round(2 * M_PI * cos(elevation_rad) / step_rad));
        for (int i = 0; i < count; i++) {
            const double azimuth_rad = remainder(2 * M_PI * i / count, 2 * M_PI);
            double direction[3];
            subarray_make_direction(azimuth_rad, elevation_rad, direction);
            if (aperture_dot(direction, v->set.side) < -1e-6)
                continue;
            v->angles_rad[v->n_directions][0] = (float)azimuth_rad;
            v->angles_rad[v->n_directions++][1] = (float)elevation_rad;
        }
    }
}

static void fill_phasors(voter *v)
{
    const size_t n_directions = v->n_directions, n_mics = v->set.count;
    double complex values[MAX_DIRECTIONS], steps[MAX_DIRECTIONS];
    for (size_t m = 0; m < n_mics; m++) {
        for (size_t d = 0; d < n_directions; d++) {
            double direction[3], delays_s[SUBARRAY_MOST];
            subarray_make_direction(v->angles_rad[d][0], v->angles_rad[d][1], direction);
            subarray_find_delays(&v->set, direction, delays_s);
            steps[d] = cexp(2 * M_PI * I * v->bins.bin_hz * delays_s[m]);
            values[d] = cexp(2 * M_PI * I * v->bins.first * v->bins.bin_hz * delays_s[m]);
        }
        for (size_t k = 0; k < (size_t)v->bins.count; k++) {
            float *row = v->phasors + 2 * (k * n_mics + m) * n_directions;
            for (size_t d = 0; d < n_directions; d++) {
                row[d] = (float)creal(values[d]);
                row[n_directions + d] = (float)cimag(values[d]);
                values[d] *= steps[d];
            }
        }
    }
}

voter *votes_create(const subarray *set, vote_bins bins, bc_error *error)
{
    voter *v = allocate(sizeof *v, error);
    if (!v)
        return NULL;
    v->set = *set;
    v->bins = bins;
    choose_directions(v);
    const size_t n_bins = bins.count;
    v->phasors = allocate(2 * n_bins * set->count * v->n_directions * sizeof(float), error);
    v->recent = allocate((1 + N_FLOOR_PARTS) * n_bins * sizeof(float), error);
    v->votes = allocate(n_bins * sizeof *v->votes, error);
    if (!v->phasors || !v->recent || !v->votes) {
        votes_destroy(v);
        return NULL;
    }
    v->floors = v->recent + n_bins;
    for (size_t i = 0; i < N_FLOOR_PARTS * n_bins; i++)
        v->floors[i] = INFINITY;
    fill_phasors(v);
    return v;
}

void votes_destroy(voter *v)
{
    if (!v)
        return;
    free(v->phasors);
    free(v->recent);
    free(v->votes);
    free(v);
}

/* Returns the best direction, and the share of the bin's phases that its wave explains. */
WIDE_VECTORS static int find_direction(voter *v, const float *spectra, size_t bin, float *fit)
{
    const size_t n_directions = v->n_directions, n_bins = v->bins.count, n_mics = v->set.count;
    float *restrict real = v->fits[0], *restrict imaginary = v->fits[1];
    memset(real, 0, n_directions * sizeof *real);
    memset(imaginary, 0, n_directions * sizeof *imaginary);
    for (size_t m = 0; m < n_mics; m++) {
        const float *row = v->phasors + 2 * (bin * n_mics + m) * n_directions;
        const float x = spectra[2 * m * n_bins + bin], y = spectra[(2 * m + 1) * n_bins + bin];
        const float size = hypotf(x, y) + 1e-30F, cosine = x / size, sine = y / size;
        for (size_t d = 0; d < n_directions; d++) {
            real[d] += cosine * row[d] - sine * row[n_directions + d];
            imaginary[d] += sine * row[d] + cosine * row[n_directions + d];
        }
    }
    float most = 0;
#pragma omp simd reduction(max : most)
    for (size_t d = 0; d < n_directions; d++) {
        real[d] = real[d] * real[d] + imaginary[d] * imaginary[d];
        most = real[d] > most ? real[d] : most;
    }
    size_t best = 0;
    while (best < n_directions - 1 && real[best] < most)
        best++;
    *fit = most / (float)(n_mics * n_mics);
    return (int)best;
}

/* Brings the bin's recent mean and its floor up to date. */
static bool is_onset(voter *v, size_t bin, float power)
{
    const size_t n_bins = v->bins.count;
    const int64_t part_blocks = llround(floor_s / N_FLOOR_PARTS / v->bins.hop_s);
    const double n_recent = recent_s / v->bins.hop_s;
    float floor = INFINITY,
          *part = &v->floors[v->n_blocks / part_blocks % N_FLOOR_PARTS * n_bins + bin];
    for (size_t i = 0; i < N_FLOOR_PARTS; i++)
        floor = fminf(floor, v->floors[i * n_bins + bin]);
    const double rise = v->set.form.kind == SYMMETRY_LINE ? line_onset_ratio : onset_ratio;
    const bool has_risen = power > rise * v->recent[bin] && power > floor_ratio * floor;
    v->recent[bin] += (float)((power - v->recent[bin]) / fmin((double)v->n_blocks + 1, n_recent));
    if ((double)v->n_blocks >= n_recent)
        *part = v->n_blocks % part_blocks == 0 ? v->recent[bin] : fminf(*part, v->recent[bin]);
    return has_risen;
}

int votes_cast(voter *v, const float *spectra, const vote **votes)
{
    const size_t n_bins = v->bins.count;
    const double least_fit = fit_of_four * pow(v->set.count / 4.0, fit_exponent);
    int count = 0;
    for (size_t k = 0; k < n_bins; k++) {
        float power = 0, fit;
        for (size_t row = 0; row < 2 * (size_t)v->set.count; row++)
            power += spectra[row * n_bins + k] * spectra[row * n_bins + k];
        if (!is_onset(v, k, power))
            continue;
        v->n_onsets++;
        const float *angles_rad = v->angles_rad[find_direction(v, spectra, k, &fit)];
        const double share = (double)(v->bins.first + k) / (double)(v->bins.first + n_bins);
        if (fit > least_fit && fabsf(angles_rad[1]) < to_radians(steepest_deg))
            v->votes[count++] =
                (vote){angles_rad[0], angles_rad[1], (float)((fit - least_fit) / (1 - least_fit)),
                       (float)pow(fmin(share / sharp_share, 1), 2)};
    }
    for (int i = 0; i < count; i++)
        v->weights += v->votes[i].weight;
    if (v->n_onsets > 2 * judged_onsets) {
        v->n_onsets /= 2;
        v->weights /= 2;
    }
    v->n_blocks++;
    *votes = v->votes;
    return count;
}

bool votes_fit_nothing(const voter *v)
{
    return v->n_onsets >= judged_onsets && v->weights < least_mean_weight * v->n_onsets;
}

double votes_measure(const voter *v, const float *spectra, double azimuth_rad, double elevation_rad)
{
    const size_t n_bins = v->bins.count, n_mics = v->set.count;
    double direction[3], delays_s[SUBARRAY_MOST], power = 0;
    float complex values[SUBARRAY_MOST], steps[SUBARRAY_MOST];
    subarray_make_direction(azimuth_rad, elevation_rad, direction);
    subarray_find_delays(&v->set, direction, delays_s);
    for (size_t m = 0; m < n_mics; m++) {
        const float step_rad = (float)(2 * M_PI * v->bins.bin_hz * delays_s[m]);
        steps[m] = cexpf(I * step_rad);
        values[m] = cexpf(I * step_rad * (float)v->bins.first);
    }
    for (size_t k = 0; k < n_bins; k++) {
        float complex sum = 0;
        for (size_t m = 0; m < n_mics; m++) {
            sum +=
                values[m] * (spectra[2 * m * n_bins + k] + I * spectra[(2 * m + 1) * n_bins + k]);
            values[m] *= steps[m];
        }
        power += (double)crealf(sum) * crealf(sum) + (double)cimagf(sum) * cimagf(sum);
    }
    return power / (double)(n_mics * n_mics);
}
