#include "src/toolkit/maps/echoes.h"

#include "src/common/aperture.h"

#include <complex.h>
#include <fftw3.h>
#include <string.h>

enum { MAX_JUDGED = 8, MAX_SAMPLES = 1 << 24, STRETCHES_A_VERDICT = 4 };
static const double least_lag_s = 1e-3, most_lag_s = 0.1;
static const double whole_stretch_s = 1, moving_stretch_s = 0.25;
static const double least_correlation = 0.45;
/* A tone or a hum correlates as well with what comes later, and an echo only with what came before.
 */
static const double most_early_share = 0.5;
/* In a moving map, a verdict holds for the peaks that lie so near to those that were judged. */
static const double same_direction_rad = 3 * M_PI / 180;

struct echoes {
    bool is_moving, has_news;
    int n_channels, size; /* the second is the transform's */
    int64_t room, n_filled, n_kept, n_stretches;
    double filled_power, kept_power;
    float *filling, *kept;

    fftwf_complex *work, *spectra; /* [size], and [MAX_JUDGED][size / 2] */
    fftwf_plan forward, backward;
    int n_pairs;
    double pairs[MAX_JUDGED][2][3]; /* the directions of an echo and of its source */
};

echoes *echoes_create(const bc_config *config, bc_error *error)
{
    echoes *search = allocate(sizeof *search, error);
    if (!search)
        return NULL;
    search->is_moving = config->average_s > 0;
    search->n_channels = config->n_channels;
    search->room = (int64_t)fmin(
        ceil(config->rate_hz * (search->is_moving ? moving_stretch_s : whole_stretch_s)),
        (double)MAX_SAMPLES / config->n_channels);
    for (search->size = 2; search->size < (double)search->room + most_lag_s * config->rate_hz;)
        search->size *= 2;
    const size_t stretch_bytes = sizeof(float) * search->room * config->n_channels;
    search->filling = malloc(stretch_bytes);
    search->kept = malloc(stretch_bytes);
    search->work = malloc(sizeof *search->work * search->size * (1 + MAX_JUDGED / 2));
    if (!search->filling || !search->kept || !search->work) {
        echoes_destroy(search);
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    search->spectra = search->work + search->size;
    fftwf_make_planner_thread_safe();
    search->forward =
        fftwf_plan_dft_r2c_1d(search->size, (float *)search->work, search->work, FFTW_ESTIMATE);
    search->backward =
        fftwf_plan_dft_1d(search->size, search->work, search->work, FFTW_BACKWARD, FFTW_ESTIMATE);
    return search;
}

void echoes_destroy(echoes *search)
{
    if (!search)
        return;
    fftwf_destroy_plan(search->forward);
    fftwf_destroy_plan(search->backward);
    free(search->filling);
    free(search->kept);
    free(search->work);
    free(search);
}

static void end_stretch(echoes *search)
{
    const bool is_due = search->n_stretches++ % STRETCHES_A_VERDICT == 0;
    if (search->is_moving ? is_due : !(search->filled_power <= search->kept_power)) {
        float *spare = search->kept;
        search->kept = search->filling;
        search->filling = spare;
        search->n_kept = search->n_filled;
        search->kept_power = search->filled_power;
        search->has_news = true;
    }
    search->n_filled = 0;
    search->filled_power = 0;
}

/* Loudness is that of the steps between samples, which leaves rumble out. */
void echoes_hear(echoes *search, const float *samples, int64_t n_frames)
{
    const int64_t n_channels = search->n_channels;
    while (n_frames > 0) {
        const int64_t left = search->room - search->n_filled,
                      count = n_frames < left ? n_frames : left;
        memcpy(search->filling + search->n_filled * n_channels, samples,
               count * n_channels * sizeof *samples);
        float power = 0;
#pragma omp simd reduction(+ : power)
        for (int64_t i = n_channels; i < count * n_channels; i++)
            power +=
                (samples[i] - samples[i - n_channels]) * (samples[i] - samples[i - n_channels]);
        search->filled_power += isfinite(power) ? power : 0;
        search->n_filled += count;
        samples += count * n_channels;
        n_frames -= count;
        if (search->n_filled == search->room)
            end_stretch(search);
    }
}

/* The band of a peak's sound, with a power of 1. */
static bool transform_peak(echoes *search, const mapping *map, int index, bc_error *error)
{
    const bc_spot *peak = &map->peaks[index];
    bc_config config = map->config;
    config.travel_times_s = NULL;
    bc_beam *beam = bc_beam_create(&config, error);
    if (!beam || !bc_beam_aim(beam, (const double[]){peak->x_m, peak->y_m, peak->z_m}, error)) {
        bc_beam_destroy(beam);
        return false;
    }
    float *heard = memset(search->work, 0, search->size * sizeof *search->work);
    bc_beam_process(beam, search->kept, search->n_kept, heard);
    bc_beam_destroy(beam);
    /* An abrupt end would spread a loud sound from outside the band into it. */
    const int64_t n_faded = search->n_kept / 16;
    for (int64_t i = 0; i < n_faded; i++) {
        const float share = (float)pow(sin(M_PI / 2 * (double)i / (double)n_faded), 2);
        heard[i] *= share;
        heard[search->n_kept - 1 - i] *= share;
    }
    fftwf_execute(search->forward);
    fftwf_complex *spectrum = search->spectra + (size_t)index * search->size / 2;
    const double *band_hz = map->info.band_hz, step_hz = config.rate_hz / search->size;
    double power = 0;
    for (int k = 0; k < search->size / 2; k++) {
        spectrum[k] = k * step_hz >= band_hz[0] && k * step_hz < band_hz[1] ? search->work[k] : 0;
        power += crealf(spectrum[k] * conjf(spectrum[k]));
    }
    for (int k = 0; power > 0 && k < search->size / 2; k++)
        spectrum[k] /= (float)sqrt(power);
    return true;
}

/* The most that the envelope of their correlation reaches while one lags the other, or 0. */
static double correlate(echoes *search, double rate_hz, int late, int early)
{
    const size_t half = search->size / 2;
    for (size_t k = 0; k < half; k++) {
        search->work[k] =
            search->spectra[late * half + k] * conjf(search->spectra[early * half + k]);
        search->work[half + k] = 0;
    }
    fftwf_execute(search->backward);
    const double n_kept = (double)search->n_kept;
    double after = 0, before = 0;
    for (int lag = (int)ceil(least_lag_s * rate_hz); lag <= fmin(most_lag_s * rate_hz, n_kept / 2);
         lag++) {
        after = fmax(after, cabsf(search->work[lag]) * n_kept / (n_kept - lag));
        before = fmax(before, cabsf(search->work[search->size - lag]) * n_kept / (n_kept - lag));
    }
    return before < most_early_share * after ? after : 0;
}

static void find_direction(const bc_spot *peak, double direction[3])
{
    aperture_find_direction((const double[3]){0}, (const double[]){peak->x_m, peak->y_m, peak->z_m},
                            direction);
}

static bool judge(echoes *search, mapping *map, bc_error *error)
{
    const int count = map->n_peaks < MAX_JUDGED ? map->n_peaks : MAX_JUDGED;
    search->has_news = false;
    search->n_pairs = 0;
    for (int i = 0; count > 1 && i < count; i++) {
        if (map->peaks[i].ghost_of > 0)
            continue;
        if (!transform_peak(search, map, i, error))
            return false;
        double best = least_correlation;
        for (int louder = 0; louder < i; louder++) {
            const bool is_source = map->peaks[louder].ghost_of == 0 && !map->tags[louder].echo_of;
            const double found = is_source ? correlate(search, map->config.rate_hz, i, louder) : 0;
            if (found > best) {
                best = found;
                map->tags[i].echo_of = louder + 1;
            }
        }
        if (map->tags[i].echo_of == 0)
            continue;
        find_direction(&map->peaks[i], search->pairs[search->n_pairs][0]);
        find_direction(&map->peaks[map->tags[i].echo_of - 1], search->pairs[search->n_pairs++][1]);
    }
    return true;
}

/* The number of the loudest peak in a direction, or 0. */
static int find_peak(const mapping *map, const double wanted[3])
{
    for (int i = 0; i < map->n_peaks; i++) {
        double direction[3];
        find_direction(&map->peaks[i], direction);
        if (aperture_distance(direction, wanted) < same_direction_rad)
            return i + 1;
    }
    return 0;
}

bool echoes_mark(echoes *search, mapping *map, bc_error *error)
{
    if (!search->is_moving)
        end_stretch(search);
    if (search->has_news || !search->is_moving)
        return judge(search, map, error);
    for (int i = 0; i < search->n_pairs; i++) {
        const int echo = find_peak(map, search->pairs[i][0]),
                  source = find_peak(map, search->pairs[i][1]);
        if (source > 0 && source < echo)
            map->tags[echo - 1].echo_of = source;
    }
    return true;
}
