#include "tests/support/room.h"

#include <complex.h>
#include <fftw3.h>

enum { RATE_HZ = 48000, N_FRAMES = 2 * RATE_HZ, N_BINS = N_FRAMES / 2 + 1 };

void room_locate(const room *scene, int mic, double position_m[3])
{
    const double radius_m = scene->diameter_m / 2 * sqrt((mic + 0.5) / scene->n_mics);
    position_m[0] = radius_m * cos(2.39996 * mic), position_m[1] = radius_m * sin(2.39996 * mic),
    position_m[2] = 0;
}

static double complex draw_bin(rng_state *rng)
{
    const double re = rng_uniform(rng, -1, 1);
    return (re + I * rng_uniform(rng, -1, 1)) * sqrt(1.5);
}

sound_file room_record(const room *scene, rng_state *rng)
{
    const sound_file take = {scene->n_mics, RATE_HZ, N_FRAMES,
                             scratch(sizeof(float) * N_FRAMES * scene->n_mics)};
    double complex *source = scratch(N_BINS * sizeof *source);
    float complex *spectrum = scratch(N_BINS * sizeof *spectrum);
    float *samples = scratch(N_FRAMES * sizeof *samples);
    fftwf_plan plan = fftwf_plan_dft_c2r_1d(N_FRAMES, spectrum, samples, FFTW_ESTIMATE);
    double power = 0;
    for (int k = (int)(2 * scene->band_hz[0]); k < 2 * scene->band_hz[1]; k++)
        source[k] = draw_bin(rng) * pow(k, scene->slope), power += 2 * pow(cabs(source[k]), 2);
    const double *from = scene->source_m,
                 loudness = 0.03 * hypot(hypot(from[0], from[1]), from[2]) / sqrt(power);
    const double noise = 0.03 * pow(10, -scene->snr_db / 20) / sqrt(N_FRAMES);
    for (int m = 0; m < scene->n_mics; m++) {
        double at[3];
        room_locate(scene, m, at);
        const double level_m = hypot(from[0] - at[0], from[2]),
                     gain = pow(10, rng_uniform(rng, -1, 1) * scene->gain_spread_db / 20);
        const double paths_m[2] = {hypot(level_m, from[1] - at[1]),
                                   hypot(level_m, -2 * scene->floor_m - from[1] - at[1])};
        const double complex steps[2] = {cexp(-I * M_PI * paths_m[0] / 343),
                                         cexp(-I * M_PI * paths_m[1] / 343)};
        double complex waves[2] = {loudness / paths_m[0], scene->echo * loudness / paths_m[1]};
        for (int k = 0; k < N_BINS; k++, waves[0] *= steps[0], waves[1] *= steps[1])
            spectrum[k] =
                (float complex)(gain * (source[k] * (waves[0] + waves[1]) + noise * draw_bin(rng)));
        fftwf_execute(plan);
        for (size_t frame = 0; frame < N_FRAMES; frame++)
            take.samples[frame * scene->n_mics + m] = samples[frame];
    }
    fftwf_destroy_plan(plan);
    return take;
}
