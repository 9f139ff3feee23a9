/* Steering by look-up against the reference, for any set-up. BEAMCAM_TEST_DRAWS sets the count of
 * seeded draws. */
#include "tests/groups.h"
#include "tests/support/setups.h"

enum { LONG_BLOCK = 4096 };

/* The reference is slow, so the more pairs and bins there are, the fewer pixels it is given. */
static void draw_lookup_band(rng_state *rng, bc_config *config)
{
    const int n_bins = (int)rng_logarithmic(rng, 1, 2001);
    config->block = n_bins < 100 ? SETUPS_BLOCK : LONG_BLOCK;
    const int first = 1 + (int)rng_logarithmic(rng, 1, config->block / 2.0 - n_bins - 1);
    config->band_hz[0] = (first - 0.5) * config->rate_hz / config->block;
    config->band_hz[1] = (first + n_bins - 0.5) * config->rate_hz / config->block;
    config->clip = BC_CLIP_BAND;
    const double step =
        ceil(sqrt(config->width * config->height * pow(config->n_mics + 8, 2) * n_bins / 2e7));
    config->width = 2 + (int)(config->width / step);
    config->height = config->height > 1 ? 2 + (int)(config->height / step) : 1;
}

/* A view with no source in it may have any small peak, down to 0. So the error is measured against
 * the peak, or a tenth of the mean microphone power if that is larger. */
static void lookup_stays_within_the_limit_of_every_pixel(void **state)
{
    require_backend(*state);
    const int n_draws = count_draws();
    double worst = 0;
    int n_refused = 0;
    for (int draw = 0; draw < n_draws; draw++) {
        rng_state rng = {draw + 30001};
        bc_config config;
        const mic_array *array = setups_draw(&rng, *state, &config);
        draw_lookup_band(&rng, &config);
        const float *sound = setups_draw_sound(&rng, array, &config);
        bc_info info = {.size = sizeof info};
        double mic_power;
        config.kernel = BC_KERNEL_LOOKUP;
        const float *values = setups_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power);
        n_refused += info.kernel != BC_KERNEL_LOOKUP;
        config.kernel = BC_KERNEL_AUTO;
        config.backend = BC_BACKEND_REFERENCE;
        const float *wanted = setups_map(config, BC_SAMPLING_EXACT, sound, &info, &mic_power);
        const double error =
            worst_error(values, wanted, (size_t)info.width * info.height, 0.1 * mic_power);
        REQUIRE(error <= 1e-5, "draw %d errs by %g", draw, error);
        worst = error > worst ? error : worst;
        scratch_release();
    }
    print_message("%d draws: look-up's worst error is %.1e, and %d were left to the matrices\n",
                  n_draws, worst, n_refused);
    CHECK(n_refused < n_draws / 2);
}

int test_lookup(void)
{
    const struct CMUnitTest tests[] = {
        ON_TUNED_BACKENDS(lookup_stays_within_the_limit_of_every_pixel),
    };
    return cmocka_run_group_tests_name("lookup", tests, NULL, NULL);
}
