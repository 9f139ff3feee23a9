/* Times the steer stage of a volume, with a workload's array and band.
 *
 * usage: beamcam-volume MICROPHONES APERTURE_M WIDTH HEIGHT DEPTH cuda|cpu
 * Prints the median milliseconds, and the worst error of some points against the reference, as a
 * share of the peak. */
#include "kernels/trials/worst.h"
#include "src/common/aperture.h"
#include "src/common/clock.h"
#include "src/common/error.h"
#include "src/common/sort.h"

#include <complex.h>
#include <stdio.h>
#include <string.h>

enum { N_RUNS = 21, N_CHECKED = 256 };

static void require(bool is_done, const bc_error *error)
{
    if (is_done)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

static void give_source(bc_imager *imager, const bc_config *config, const double source_m[3])
{
    bc_info info = {.size = sizeof info};
    bc_imager_info(imager, &info);
    const size_t n_mics = config->n_mics;
    bc_error error;
    float complex *matrices = allocate(sizeof *matrices * info.n_bins * n_mics * n_mics, &error);
    require(matrices, &error);
    for (size_t k = 0; k < (size_t)info.n_bins; k++) {
        double complex a[BC_MAX_MICS];
        for (size_t m = 0; m < n_mics; m++) {
            const double path_m = aperture_distance(source_m, config->positions_m + 3 * m);
            a[m] =
                cexp(-2 * M_PI * I * info.frequencies_hz[k] / config->speed_m_s * path_m) / path_m;
        }
        for (size_t i = 0; i < n_mics * n_mics; i++)
            matrices[k * n_mics * n_mics + i] =
                (float complex)(a[i / n_mics] * conj(a[i % n_mics]));
    }
    require(bc_imager_set_csm(imager, info.n_bins, (const float *)matrices, 0, &error), &error);
    free(matrices);
}

/* The source lies on the first of the points. Returns the median time of so many updates. */
static double steer(const bc_config *config, const double source_m[3], int n_runs,
                    const int *pixels, float *values)
{
    bc_error error;
    bc_imager *imager = bc_imager_create(config, &error);
    require(imager, &error);
    give_source(imager, config, source_m);
    double times_s[N_RUNS];
    for (int run = 0; run < n_runs; run++) {
        const double start_s = clock_now_s();
        require(bc_imager_update(imager, NULL, &error), &error);
        times_s[run] = clock_now_s() - start_s;
    }
    const float *map = bc_imager_map(imager, &error);
    require(map, &error);
    for (int i = 0; i < N_CHECKED; i++)
        values[i] = map[pixels ? pixels[i] : i];
    bc_imager_destroy(imager);
    return sort_median(times_s, n_runs);
}

static bc_config describe(char **words, double mics_m[BC_MAX_MICS][3])
{
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = config.n_channels = (int)fmin(strtod(words[0], NULL), BC_MAX_MICS);
    for (int m = 0; m < config.n_mics; m++) {
        const double radius_m = strtod(words[1], NULL) / 2 * sqrt((m + 0.5) / config.n_mics);
        mics_m[m][0] = radius_m * cos(2.39996 * m);
        mics_m[m][1] = radius_m * sin(2.39996 * m);
    }
    config.positions_m = (const double *)mics_m;
    config.rate_hz = 48000;
    config.band = BC_BAND_RANGE;
    config.band_hz[0] = 2000, config.band_hz[1] = 8000;
    config.focus = BC_FOCUS_VOLUME;
    config.x_m[0] = -0.577, config.x_m[1] = 0.577;
    config.y_m[0] = -0.433, config.y_m[1] = 0.433;
    config.z_m[0] = 1, config.z_m[1] = 2;
    config.width = (int)strtol(words[2], NULL, 10);
    config.height = (int)strtol(words[3], NULL, 10);
    config.depth = (int)strtol(words[4], NULL, 10);
    config.backend = strcmp(words[5], "cuda") == 0 ? BC_BACKEND_CUDA : BC_BACKEND_CPU;
    return config;
}

int main(int argc, char **argv)
{
    static double mics_m[BC_MAX_MICS][3], points_m[N_CHECKED][3];
    require(argc == 7,
            &(bc_error){.message = "give MICROPHONES APERTURE_M WIDTH HEIGHT DEPTH cuda|cpu"});
    bc_config config = describe(argv + 1, mics_m);
    bc_info info = {.size = sizeof info};
    bc_error error;
    require(bc_config_check(&config, &info, &error), &error);
    int pixels[N_CHECKED];
    for (int i = 0; i < N_CHECKED; i++) {
        pixels[i] = (int)(fmod(0.3333 + i * M_SQRT1_2, 1) * info.n_pixels);
        bc_info_pixels(&info, pixels[i], 1, points_m[i]);
    }
    float got[N_CHECKED], wanted[N_CHECKED];
    const double time_s = steer(&config, points_m[0], N_RUNS, pixels, got);
    config.backend = BC_BACKEND_REFERENCE;
    config.focus = BC_FOCUS_POINTS;
    config.points_m = (const double *)points_m;
    config.n_points = N_CHECKED;
    steer(&config, points_m[0], 1, NULL, wanted);
    const double worst = worst_error(got, wanted, N_CHECKED, 0);
    printf("%.3f %.1e\n", 1e3 * time_s, worst);
    return !(worst <= 1e-5);
}
