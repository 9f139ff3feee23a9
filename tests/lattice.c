/* A property of any set-up: the lattice's map is within 1e-4 of the one steered at every pixel,
 * measured against the peak or the mean microphone power, whichever is larger.
 * BEAMCAM_TEST_DRAWS sets the count of seeded draws. */
#include "src/io/scene.h"
#include "tests/groups.h"
#include "tests/support/program.h"

enum { BLOCK = 256, N_FRAMES = 6 * BLOCK };

typedef enum { FLAT, DEEP, OFF_CENTRE, LINE, N_LAYOUTS } layout;

static void draw_array(dice *rng, mic_array *array)
{
    const layout kind = (layout)dice_pick(rng, N_LAYOUTS);
    const double radius_m = dice_logarithmic(rng, 0.03, 0.8), turn_rad = dice_uniform(rng, 0, M_PI);
    double centre_m[3] = {0};
    for (int axis = 0; axis < 3 && kind == OFF_CENTRE; axis++)
        centre_m[axis] = dice_uniform(rng, -4, 4) * radius_m;
    array->n_mics = (int)dice_logarithmic(rng, 2, 65);
    for (int m = 0; m < array->n_mics; m++) {
        double *at = array->positions_m[m];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = centre_m[axis] +
                       (axis < 2 || kind == DEEP ? dice_uniform(rng, -radius_m, radius_m) : 0);
        if (kind == LINE) {
            const double along_m =
                radius_m * (2 * (m + dice_uniform(rng, 0, 0.8)) / array->n_mics - 1);
            at[0] = along_m * cos(turn_rad), at[1] = along_m * sin(turn_rad);
        }
    }
}

static void draw_view(dice *rng, bc_config *config)
{
    static const int sizes[][2] = {{640, 480}, {320, 240}, {320, 240}, {401, 1}, {97, 333}};
    const int *size = sizes[dice_pick(rng, COUNT(sizes))];
    config->width = size[0], config->height = size[1];
    config->focus = (bc_focus)(dice_pick(rng, 5) % 3);
    config->distance_m = dice_logarithmic(rng, 0.05, 30);
    config->fov_rad = dice_uniform(rng, 5, 170) * M_PI / 180;
    for (int axis = 0; axis < 2; axis++) {
        double *bounds_m = axis ? config->y_m : config->x_m;
        bounds_m[0] = config->distance_m * dice_uniform(rng, -2, 1);
        bounds_m[1] = bounds_m[0] + config->distance_m * dice_uniform(rng, 0.1, 3);
    }
}

static void draw_method(dice *rng, bc_config *config)
{
    config->rate_hz = 48000;
    config->block = BLOCK;
    config->band = BC_BAND_RANGE;
    config->band_hz[0] = dice_logarithmic(rng, 200, 16000);
    config->band_hz[1] = config->band_hz[0] + dice_logarithmic(rng, 190, 4000);
    config->steering = (bc_steering)dice_pick(rng, 4);
    config->remove_diagonal = dice_pick(rng, 3) > 0;
    config->clip = dice_pick(rng, 4) ? BC_CLIP_BAND : BC_CLIP_BIN;
    const double most_mach = dice_pick(rng, 3) ? 0 : 0.4;
    for (int axis = 0; axis < 3; axis++)
        config->mach[axis] = dice_uniform(rng, -most_mach, most_mach);
}

/* A tone at the band's top draws the finest detail. No source at all leaves only noise. */
static float *draw_sound(dice *rng, const mic_array *array, const bc_config *config)
{
    scene_spec spec = {dice_pick(rng, 4),
                       .rate_hz = config->rate_hz,
                       .duration_s = 1,
                       .speed_m_s = config->speed_m_s,
                       .noise_db = dice_uniform(rng, 0, 60),
                       .seed = rng->state};
    memcpy(spec.mach, config->mach, sizeof spec.mach);
    for (scene_source *source = spec.sources; source < spec.sources + spec.n_sources; source++) {
        for (int axis = 0; axis < 3; axis++)
            source->from_m[axis] = source->to_m[axis] =
                config->distance_m * (axis < 2 ? dice_uniform(rng, -1.5, 1.5) : 1);
        source->level_db = dice_uniform(rng, 50, 80);
        source->tone_hz = dice_pick(rng, 2) ? config->band_hz[1] - 100 : 0;
    }
    bc_error error;
    float *sound = scratch(sizeof *sound * N_FRAMES * array->n_mics);
    scene *sim = scene_create(&spec, array, &error);
    REQUIRE(sim && scene_render(sim, 0, N_FRAMES, sound, &error), "%s", error.message);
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
    bc_imager_push(imager, sound, N_FRAMES);
    CHECK(bc_imager_update(imager, NULL, &error));
    const float *values = bc_imager_map(imager, &error),
                *spectra = bc_imager_spectrum(imager, &error);
    CHECK(values && spectra);
    bc_imager_info(imager, info);
    *mic_power = 0;
    for (int m = 0; m < info->n_mics; m++)
        for (int k = info->first_bin; k < info->first_bin + info->n_bins; k++)
            *mic_power += (double)spectra[m * (BLOCK / 2 + 1) + k] / info->n_mics;
    const size_t size = sizeof *values * info->width * info->height;
    float *copy = memcpy(scratch(size), values, size);
    bc_imager_destroy(imager);
    return copy;
}

static void lattice_stays_within_its_limit(void **state)
{
    require_backend(*state);
    const char *asked = getenv("BEAMCAM_TEST_DRAWS");
    const int n_draws = asked ? (int)strtol(asked, NULL, 10) : 48;
    double worst = 0;
    int n_exact = 0;
    for (int draw = 0; draw < n_draws; draw++) {
        dice rng = {draw + 1};
        mic_array *array = scratch(sizeof *array);
        bc_config config;
        bc_config_init(&config, sizeof config);
        draw_array(&rng, array);
        draw_view(&rng, &config);
        draw_method(&rng, &config);
        config.n_mics = config.n_channels = array->n_mics;
        config.positions_m = (const double *)array->positions_m;
        config.backend = strcmp(*state, "cuda") == 0 ? BC_BACKEND_CUDA : BC_BACKEND_CPU;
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

int test_lattice(void)
{
    const struct CMUnitTest tests[] = {
        ON_BACKEND(lattice_stays_within_its_limit, "cpu"),
        ON_BACKEND(lattice_stays_within_its_limit, "cuda"),
    };
    return cmocka_run_group_tests_name("lattice", tests, NULL, NULL);
}
