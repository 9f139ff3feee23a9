/* Remedies that must not lead to a pass with a wrong map. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/session.h"

#define CHECK_SAVED "beamcam check take.wav --array array.csv "

/* Puts silent channels before the microphones, and after them. */
static void save_padded(const field *scene, int n_before, int n_after)
{
    const sound_file take = field_save(scene);
    sound_file padded = take;
    padded.n_channels += n_before + n_after;
    padded.samples = scratch(sizeof(float) * padded.n_channels * take.n_frames);
    for (size_t frame = 0; frame < (size_t)take.n_frames; frame++)
        memcpy(padded.samples + frame * padded.n_channels + n_before,
               take.samples + frame * take.n_channels, sizeof(float) * take.n_channels);
    field_write("take.wav", padded);
}

static void shifted_channels_are_found_among_the_unused_ones(void **state)
{
    (void)state;
    const field ring = field_ring(6, 0.093);
    save_padded(&ring, 2, 0);
    CHECK_REFUSED(1, "beamcam map " SAVED, "8 channels", "--channels 3-8");
    assert_string_equal(map(SAVED "--channels 1-6").remedy, "--channels 3-8");
    const outcome first = run(CHECK_SAVED "--channels 1-6"),
                  second = run(CHECK_SAVED "--channels 1-6 --exclude 1,2");
    CHECK(first.status == 3 && strstr(first.out, "mend it with --channels 3-8\n") &&
          !strstr(first.out, "--exclude"));
    CHECK(second.status == 3 && strstr(second.out, "--channels 3-8 --exclude none"));
    run_well(CHECK_SAVED "--channels 3-8 --exclude none --aim 0.5,0.3,2");
    CHECK_IN_PLACE(map(SAVED "--channels 3-8"));
    const field grid = field_grid(4, 4, 0.042);
    save_padded(&grid, 1, 3);
    CHECK_HOLDS(run(CHECK_SAVED "--channels 5-20").out, "mend it with --channels 2-17\n");
}

static void the_first_channels_are_not_suggested_blindly(void **state)
{
    (void)state;
    const field scene = field_ring(6, 0.093);
    field_save(&scene);
    const outcome refused = run("beamcam map take.wav --array ring:4:0.064");
    CHECK(refused.status == 1 && !strstr(refused.err, "1-4"));
    CHECK_HOLDS(refused.err, "channels 1-6 hold sound");
}

static void late_channels_are_named_with_their_lag(void **state)
{
    (void)state;
    const field scene = field_grid(4, 4, 0.042);
    static const int lags[] = {160, 24, 8000};
    static const char *const words[] = {"9-16 are late by 10 ms", "9-16 are late by 1.",
                                        "9-16 are late by 500 ms"};
    for (int i = 0; i < COUNT(lags); i++) {
        const sound_file take = field_save(&scene);
        for (int at = 16 * take.n_frames - 1; at >= 0; at--)
            if (at % 16 >= 8)
                take.samples[at] =
                    at < 16 * lags[i] ? 1e-4F * take.samples[at] : take.samples[at - 16 * lags[i]];
        field_write("take.wav", take);
        const outcome found = run(CHECK_SAVED "--aim 0.5,0.3,2 --json");
        CHECK(found.status == 3 && strstr(found.out, "\"kind\": \"late\"") &&
              !strstr(found.out, "--mirror"));
        CHECK_HOLDS(found.out, words[i]);
        CHECK_HOLDS(found.out, "--exclude 9-16");
    }
    run_well(CHECK_SAVED "--aim 0.5,0.3,2 --exclude 9-16");
    CHECK_IN_PLACE(map(SAVED "--exclude 9-16"));
}

/* Channel 5 hears mostly its own noise, and the source with the other sign, and late. */
static void a_channel_that_fits_with_neither_sign_is_not_to_be_inverted(void **state)
{
    (void)state;
    field scene = field_spiral(16, 0.3);
    scene.snr_db = 10;
    const sound_file take = field_save(&scene);
    rng_state rng = {3};
    for (int at = 16 * take.n_frames - 16 + 4; at > 16; at -= 16)
        take.samples[at] = (float)(rng_uniform(&rng, -0.17, 0.17) - take.samples[at - 16]);
    field_write("take.wav", take);
    const outcome found = run(CHECK_SAVED);
    CHECK(found.status == 3 && strstr(found.out, "--exclude 5") && !strstr(found.out, "--invert"));
    assert_int_equal(run(CHECK_SAVED "--invert 5").status, 3);
}

static void a_tilted_array_is_mirrored_in_its_own_plane(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --tilt 90 --source 1,2,-0.5 --noise 50 --duration 0.5 "
             "-o take.wav");
    const char *command = "beamcam check take.wav --array uma16 --tilt 90 --aim 1,2,-0.5";
    run_well("%s", command);
    CHECK_HOLDS(run("%s --rotate 90", command).out, "mend it with --rotate 0\n");
}

static void late_channels_are_found_past_a_bad_channel_and_a_quiet_start(void **state)
{
    (void)state;
    const field scene = field_grid(4, 4, 0.042);
    const sound_file take = field_save(&scene);
    enum { QUIET_FRAMES = 34000, LAG = 160 };
    sound_file late = take;
    late.n_frames += QUIET_FRAMES;
    late.samples = rng_floats(&(rng_state){1}, (size_t)16 * late.n_frames, 0.02);
    for (int at = 16 * LAG; at < 16 * take.n_frames; at++)
        if (at % 16 > 0)
            late.samples[16 * QUIET_FRAMES + at] = take.samples[at - (at % 16 >= 8 ? 16 * LAG : 0)];
    field_write("take.wav", late);
    CHECK_HOLDS(run(CHECK_SAVED).out, "9-16 are late by 10 ms");
}

static void an_array_off_the_origin_is_not_to_be_mirrored_about_it(void **state)
{
    (void)state;
    field scene = field_spiral(16, 0.3);
    for (int m = 0; m < scene.n_mics; m++)
        scene.mics_m[m][0] += 0.15;
    field_write_array(&scene, "array.csv");
    run_well("beamcam simulate --array array.csv --centre --mirror --source 0.6,0.3,1 --noise 30 "
             "--duration 0.5 -o take.wav");
    const outcome found = run(CHECK_SAVED "--aim 0.75,0.3,1");
    CHECK(found.status == 3 && strstr(found.out, "--centre") && strstr(found.out, "no remedy"));
    CHECK_HOLDS(run(CHECK_SAVED "--centre --aim 0.6,0.3,1").out, "mend it with --mirror\n");
}

int test_cures(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shifted_channels_are_found_among_the_unused_ones),
        cmocka_unit_test(the_first_channels_are_not_suggested_blindly),
        cmocka_unit_test(late_channels_are_named_with_their_lag),
        cmocka_unit_test(a_channel_that_fits_with_neither_sign_is_not_to_be_inverted),
        cmocka_unit_test(a_tilted_array_is_mirrored_in_its_own_plane),
        cmocka_unit_test(late_channels_are_found_past_a_bad_channel_and_a_quiet_start),
        cmocka_unit_test(an_array_off_the_origin_is_not_to_be_mirrored_about_it),
    };
    return cmocka_run_group_tests_name("cures", tests, NULL, close_session);
}
