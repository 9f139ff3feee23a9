/* Properties of any set-up: whatever the method, the map is within its limit of the one that is
 * steered at every pixel. BEAMCAM_TEST_DRAWS sets the count of seeded draws. */
#include "kernels/cpu/cpu.h"
#include "src/imager/imager.h"
#include "src/toolkit/bench/agreement.h"
#include "tests/groups.h"
#include "tests/support/setups.h"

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
        const mic_array *array = setups_draw(&rng, *state, &config);
        const float *sound = setups_draw_sound(&rng, array, &config);
        bc_info info = {.size = sizeof info};
        double mic_power;
        const float *exact = setups_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power);
        const float *values = setups_map(config, BC_SAMPLING_LATTICE, sound, &info, &mic_power);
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

/* A frame for each of a few new blocks. The map is valid while the imager lives. */
static const float *run_frames(bc_imager *imager, const float *sound, int n_mics, int n_blocks)
{
    bc_error error;
    const size_t n_frames = (size_t)n_blocks * SETUPS_BLOCK / 2;
    for (size_t first = 0; first + n_frames <= (size_t)6 * SETUPS_BLOCK; first += n_frames) {
        bc_imager_push(imager, sound + first * n_mics, n_frames);
        CHECK(bc_imager_update(imager, NULL, &error));
    }
    return bc_imager_map(imager, &error);
}

static void fields_stay_within_the_lattices_limit(void **state)
{
    (void)state;
    const int n_draws = count_draws();
    double worst = 0;
    int n_by_fields = 0;
    for (int draw = 0; n_by_fields < n_draws / 2; draw++) {
        REQUIRE(draw < 200 * n_draws, "only %d of %d draws use fields", n_by_fields, draw);
        rng_state rng = {draw + 40001};
        bc_config config;
        const mic_array *array = setups_draw(&rng, "cpu", &config);
        const int n_blocks = 1 + rng_pick(&rng, 5);
        /* The plan takes fields only for much work. */
        if (array->n_mics < 32)
            continue;
        config.band_hz[0] /= 4;
        config.clip = BC_CLIP_BAND;
        config.average_s = 1e3;
        bc_error error;
        bc_imager *imager = bc_imager_create(&config, &error);
        REQUIRE(imager, "%s", error.message);
        const surface *grid = imager->now.m->chosen->grid;
        if (n_blocks <= grid->most_vector_blocks && grid->tiers->plan->fields) {
            const float *sound = setups_draw_sound(&rng, array, &config);
            bc_info info = {.size = sizeof info};
            double mic_power;
            setups_map(config, BC_SAMPLING_LATTICE, sound, &info, &mic_power);
            config.sampling = BC_SAMPLING_EXACT;
            bc_imager *exact = bc_imager_create(&config, &error);
            REQUIRE(exact, "%s", error.message);
            const double off = worst_error(run_frames(imager, sound, array->n_mics, n_blocks),
                                           run_frames(exact, sound, array->n_mics, n_blocks),
                                           (size_t)info.width * info.height, mic_power);
            bc_imager_destroy(exact);
            REQUIRE(off <= 1e-4, "draw %d errs by %g", draw, off);
            worst = fmax(worst, off);
            n_by_fields++;
        }
        bc_imager_destroy(imager);
        scratch_release();
    }
    print_message("%d draws by fields: the worst error is %.1e\n", n_by_fields, worst);
}

static void sharp_methods_stay_within_their_limit(void **state)
{
    require_backend(*state);
    static const bc_method methods[] = {BC_METHOD_CAPON, BC_METHOD_FUNCTIONAL, BC_METHOD_MUSIC};
    double worst[COUNT(methods)] = {0};
    for (int draw = 0; draw < count_draws(); draw++) {
        rng_state rng = {draw + 10001};
        bc_config config;
        const mic_array *array = setups_draw(&rng, *state, &config);
        config.band_hz[0] = config.band_hz[1] - 190;
        config.method = methods[draw % COUNT(methods)];
        config.loading = rng_pick(&rng, 3) ? config.loading : 0;
        config.gamma = rng_logarithmic(&rng, 1, 30);
        config.n_sources = 1 + rng_pick(&rng, (int)fmin(array->n_mics - 1, 3));
        const float *sound = setups_draw_sound(&rng, array, &config);
        bc_info info = {.size = sizeof info};
        double mic_power;
        const float *exact = setups_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power);
        const float *values = setups_map(config, BC_SAMPLING_LATTICE, sound, &info, &mic_power);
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
        const mic_array *array = setups_draw(&rng, *state, &config);
        config.band = BC_BAND_LINE;
        config.band_hz[0] = config.band_hz[1] - 100;
        const float *sound = setups_draw_sound(&rng, array, &config);
        bc_info info = {.size = sizeof info};
        double mic_power;
        const double wanted =
            find_top(setups_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power), &info);
        config.method = BC_METHOD_CLEAN_SC;
        config.damping = config.n_iterations = 1;
        const double found =
            find_top(setups_map(config, BC_SAMPLING_LATTICE, sound, &info, &mic_power), &info);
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
        cmocka_unit_test(fields_stay_within_the_lattices_limit),
        ON_TUNED_BACKENDS(sharp_methods_stay_within_their_limit),
        ON_TUNED_BACKENDS(the_search_finds_the_greatest_pixel),
    };
    return cmocka_run_group_tests_name("lattice", tests, NULL, NULL);
}
