/* Properties of any set-up: whatever the method, the map is within its limit of the one that is
 * steered at every pixel. BEAMCAM_TEST_DRAWS sets the count of seeded draws. */
#include "src/io/sound/scene.h"
#include "src/toolkit/bench/agreement.h"
#include "tests/groups.h"
#include "tests/support/program.h"

enum { BLOCK = 256, LONG_BLOCK = 4096 };

static int count_frames(const bc_config *config)
{
    return config->block + 5 * BLOCK;
}

typedef enum { FLAT, DEEP, OFF_CENTRE, LINE, N_LAYOUTS } layout;

static void draw_array(rng_state *rng, mic_array *array)
{
    const layout kind = (layout)rng_pick(rng, N_LAYOUTS);
    const double radius_m = rng_logarithmic(rng, 0.03, 0.8), turn_rad = rng_uniform(rng, 0, M_PI);
    double centre_m[3] = {0};
    for (int axis = 0; axis < 3 && kind == OFF_CENTRE; axis++)
        centre_m[axis] = rng_uniform(rng, -4, 4) * radius_m;
    array->n_mics = (int)rng_logarithmic(rng, 2, 65);
    for (int m = 0; m < array->n_mics; m++) {
        double *at = array->positions_m[m];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = centre_m[axis] +
                       (axis < 2 || kind == DEEP ? rng_uniform(rng, -radius_m, radius_m) : 0);
        if (kind == LINE) {
            const double along_m =
                radius_m * (2 * (m + rng_uniform(rng, 0, 0.8)) / array->n_mics - 1);
            at[0] = along_m * cos(turn_rad), at[1] = along_m * sin(turn_rad);
        }
    }
}

static void draw_view(rng_state *rng, bc_config *config)
{
    static const int sizes[][2] = {{640, 480}, {320, 240}, {320, 240}, {401, 1}, {97, 333}};
    const int *size = sizes[rng_pick(rng, COUNT(sizes))];
    config->width = size[0], config->height = size[1];
    config->focus = (bc_focus)(rng_pick(rng, 5) % 3);
    config->distance_m = rng_logarithmic(rng, 0.05, 30);
    config->fov_rad = rng_uniform(rng, 5, 170) * M_PI / 180;
    for (int axis = 0; axis < 2; axis++) {
        double *bounds_m = axis ? config->y_m : config->x_m;
        bounds_m[0] = config->distance_m * rng_uniform(rng, -2, 1);
        bounds_m[1] = bounds_m[0] + config->distance_m * rng_uniform(rng, 0.1, 3);
    }
}

static void draw_method(rng_state *rng, bc_config *config)
{
    config->rate_hz = 48000;
    config->block = BLOCK;
    config->band = BC_BAND_RANGE;
    config->band_hz[0] = rng_logarithmic(rng, 200, 16000);
    config->band_hz[1] = config->band_hz[0] + rng_logarithmic(rng, 190, 4000);
    config->steering = (bc_steering)rng_pick(rng, 4);
    config->remove_diagonal = rng_pick(rng, 3) > 0;
    config->clip = rng_pick(rng, 4) ? BC_CLIP_BAND : BC_CLIP_BIN;
    const double most_mach = rng_pick(rng, 3) ? 0 : 0.4;
    for (int axis = 0; axis < 3; axis++)
        config->mach[axis] = rng_uniform(rng, -most_mach, most_mach);
}

/* A tone at the band's top draws the finest detail. No source at all leaves only noise. */
static float *draw_sound(rng_state *rng, const mic_array *array, const bc_config *config)
{
    scene_spec spec = {rng_pick(rng, 4),
                       .rate_hz = config->rate_hz,
                       .duration_s = 1,
                       .speed_m_s = config->speed_m_s,
                       .noise_db = rng_uniform(rng, 0, 60),
                       .seed = rng->state};
    memcpy(spec.mach, config->mach, sizeof spec.mach);
    for (scene_source *source = spec.sources; source < spec.sources + spec.n_sources; source++) {
        for (int axis = 0; axis < 3; axis++)
            source->from_m[axis] = source->to_m[axis] =
                config->distance_m * (axis < 2 ? rng_uniform(rng, -1.5, 1.5) : 1);
        source->level_db = rng_uniform(rng, 50, 80);
        source->tone_hz = rng_pick(rng, 2) ? config->band_hz[1] - 100.0 * BLOCK / config->block : 0;
    }
    bc_error error;
    float *sound = scratch(sizeof *sound * count_frames(config) * array->n_mics);
    scene *sim = scene_create(&spec, array, &error);
    REQUIRE(sim && scene_render(sim, 0, count_frames(config), sound, &error), "%s", error.message);
    scene_destroy(sim);
    return sound;
}

static float *make_map(bc_config config, bc_sampling sampling, const float *sound, bc_info *info,
                       double *mic_power)
{
    bc_error error;
    config.sampling = sampling;
    bc_imager *imager = bc_imager_create(&config, &error);
    REQUIRE(imager, "%s", error.message);
    bc_imager_push(imager, sound, count_frames(&config));
    CHECK(bc_imager_update(imager, NULL, &error));
    const float *values = bc_imager_map(imager, &error),
                *spectra = bc_imager_spectrum(imager, &error);
    CHECK(values && spectra);
    bc_imager_info(imager, info);
    *mic_power = 0;
    for (int m = 0; m < info->n_mics; m++)
        for (int k = info->first_bin; k < info->first_bin + info->n_bins; k++)
            *mic_power += (double)spectra[m * (config.block / 2 + 1) + k] / info->n_mics;
    const size_t size = sizeof *values * info->width * info->height;
    float *copy = memcpy(scratch(size), values, size);
    bc_imager_destroy(imager);
    return copy;
}

static const mic_array *draw_setup(rng_state *rng, const char *backend_name, bc_config *config)
{
    mic_array *array = scratch(sizeof *array);
    bc_config_init(config, sizeof *config);
    draw_array(rng, array);
    draw_view(rng, config);
    draw_method(rng, config);
    config->n_mics = config->n_channels = array->n_mics;
    config->positions_m = (const double *)array->positions_m;
    config->backend = strcmp(backend_name, "cuda") == 0 ? BC_BACKEND_CUDA : BC_BACKEND_CPU;
    return array;
}

/* The error is measured against the peak or the mean microphone power, whichever is larger. */
static void lattice_stays_within_its_limit(void **state)
{
    require_backend(*state);
    const int n_draws = count_draws();
    double worst = 0;
    int n_exact = 0;
    for (int draw = 0; draw < n_draws; draw++) {
        rng_state rng = {draw + 1};
        bc_config config;
        const mic_array *array = draw_setup(&rng, *state, &config);
        const float *sound = draw_sound(&rng, array, &config);
        bc_info info = {.size = sizeof info};
        double mic_power;
        const float *exact = make_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power);
        const float *values = make_map(config, BC_SAMPLING_LATTICE, sound, &info, &mic_power);
        const double error =
            worst_error(values, exact, (size_t)info.width * info.height, mic_power);
        REQUIRE(error <= 1e-4, "draw %d errs by %g with %dx%d points", draw, error, info.n_cols,
                info.n_rows);
        worst = error > worst ? error : worst;
        n_exact += info.sampling == BC_SAMPLING_EXACT;
        scratch_release();
    }
    print_message("%d draws: the worst error is %.1e, and %d fell back to every pixel\n", n_draws,
                  worst, n_exact);
    CHECK(n_exact < n_draws / 2);
}

/* The reference is slow, so the more pairs and bins there are, the fewer pixels it is given. */
static void draw_lookup_band(rng_state *rng, bc_config *config)
{
    const int n_bins = (int)rng_logarithmic(rng, 1, 2001);
    config->block = n_bins < 100 ? BLOCK : LONG_BLOCK;
    const int first = 1 + (int)rng_logarithmic(rng, 1, config->block / 2.0 - n_bins - 1);
    config->band_hz[0] = (first - 0.5) * config->rate_hz / config->block;
    config->band_hz[1] = (first + n_bins - 0.5) * config->rate_hz / config->block;
    config->clip = BC_CLIP_BAND;
    const double step =
        ceil(sqrt(config->width * config->height * pow(config->n_mics + 8, 2) * n_bins / 2e7));
    config->width = 2 + (int)(config->width / step);
    config->height = config->height > 1 ? 2 + (int)(config->height / step) : 1;
}

static void lookup_stays_within_the_limit_of_every_pixel(void **state)
{
    require_backend(*state);
    const int n_draws = count_draws();
    double worst = 0;
    int n_refused = 0;
    for (int draw = 0; draw < n_draws; draw++) {
        rng_state rng = {draw + 30001};
        bc_config config;
        const mic_array *array = draw_setup(&rng, *state, &config);
        draw_lookup_band(&rng, &config);
        const float *sound = draw_sound(&rng, array, &config);
        bc_info info = {.size = sizeof info};
        double mic_power;
        config.kernel = BC_KERNEL_LOOKUP;
        const float *values = make_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power);
        n_refused += info.kernel != BC_KERNEL_LOOKUP;
        config.kernel = BC_KERNEL_AUTO;
        config.backend = BC_BACKEND_REFERENCE;
        const float *wanted = make_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power);
        const double error =
            worst_error(values, wanted, (size_t)info.width * info.height, mic_power);
        const double of_peak = worst_error(values, wanted, (size_t)info.width * info.height, 0);
        if (of_peak > 1e-5) {
            config.backend = BC_BACKEND_CPU;
            config.kernel = BC_KERNEL_MATRIX;
            bc_info i2 = {.size = sizeof i2};
            const float *mm = make_map(config, BC_SAMPLING_EXACT, sound, &i2, &mic_power);
            print_message("draw %d: %g of the peak, %g, %d mics %d bins; matrix %g\n", draw,
                          of_peak, error, info.n_mics, info.n_bins,
                          worst_error(mm, wanted, (size_t)info.width * info.height, 0));
        }
        REQUIRE(error <= 1e-5, "draw %d errs by %g", draw, error);
        worst = error > worst ? error : worst;
        scratch_release();
    }
    print_message("%d draws: look-up's worst error is %.1e, and %d were left to the matrices\n",
                  n_draws, worst, n_refused);
    CHECK(n_refused < n_draws / 2);
}

static void sharp_methods_stay_within_their_limit(void **state)
{
    require_backend(*state);
    static const bc_method methods[] = {BC_METHOD_CAPON, BC_METHOD_FUNCTIONAL, BC_METHOD_MUSIC};
    double worst[COUNT(methods)] = {0};
    for (int draw = 0; draw < count_draws(); draw++) {
        rng_state rng = {draw + 10001};
        bc_config config;
        const mic_array *array = draw_setup(&rng, *state, &config);
        config.band_hz[0] = config.band_hz[1] - 190;
        config.method = methods[draw % COUNT(methods)];
        config.loading = rng_pick(&rng, 3) ? config.loading : 0;
        config.gamma = rng_logarithmic(&rng, 1, 30);
        config.n_sources = 1 + rng_pick(&rng, (int)fmin(array->n_mics - 1, 3));
        const float *sound = draw_sound(&rng, array, &config);
        bc_info info = {.size = sizeof info};
        double mic_power;
        const float *exact = make_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power);
        const float *values = make_map(config, BC_SAMPLING_LATTICE, sound, &info, &mic_power);
        const double error_db =
            agreement_error(config.method, values, exact, info.width, info.height);
        REQUIRE(error_db <= 0.1, "draw %d errs by %g dB with %dx%d points", draw, error_db,
                info.n_cols, info.n_rows);
        worst[draw % COUNT(methods)] = fmax(worst[draw % COUNT(methods)], error_db);
        scratch_release();
    }
    print_message("the worst errors of Capon, functional and MUSIC are %.1e, %.1e and %.1e dB\n",
                  worst[0], worst[1], worst[2]);
}

static double find_top(const float *map, const bc_info *info)
{
    double top = 0;
    for (int pixel = 0; pixel < info->width * info->height; pixel++)
        top = map[pixel] > top ? map[pixel] : top;
    return top;
}

/* One undamped step of CLEAN-SC gives the height of the pixel that the search finds. Where a
 * symmetry makes several pixels as high, any will do. */
static void the_search_finds_the_greatest_pixel(void **state)
{
    require_backend(*state);
    double worst = 0;
    for (int draw = 0; draw < count_draws(); draw++) {
        rng_state rng = {draw + 20001};
        bc_config config;
        const mic_array *array = draw_setup(&rng, *state, &config);
        config.band = BC_BAND_LINE;
        config.band_hz[0] = config.band_hz[1] - 100;
        const float *sound = draw_sound(&rng, array, &config);
        bc_info info = {.size = sizeof info};
        double mic_power;
        const double wanted =
            find_top(make_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power), &info);
        config.method = BC_METHOD_CLEAN_SC;
        config.damping = config.n_iterations = 1;
        const double found =
            find_top(make_map(config, BC_SAMPLING_LATTICE, sound, &info, &mic_power), &info);
        const double error = fabs(found - wanted) / fmax(wanted, 1e-3 * mic_power);
        REQUIRE(error <= 0.01, "draw %d errs by %g with %dx%d points", draw, error, info.n_cols,
                info.n_rows);
        worst = fmax(worst, error);
        scratch_release();
    }
    print_message("the worst find is %.1e below the greatest pixel\n", worst);
}

int test_lattice(void)
{
    const struct CMUnitTest tests[] = {
        ON_TUNED_BACKENDS(lattice_stays_within_its_limit),
        ON_TUNED_BACKENDS(lookup_stays_within_the_limit_of_every_pixel),
        ON_TUNED_BACKENDS(sharp_methods_stay_within_their_limit),
        ON_TUNED_BACKENDS(the_search_finds_the_greatest_pixel),
    };
    return cmocka_run_group_tests_name("lattice", tests, NULL, NULL);
}
