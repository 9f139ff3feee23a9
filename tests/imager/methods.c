/* The seven methods against physics, through the program. */
#include "src/toolkit/bench/agreement.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#include <sndfile.h>

static const char *const methods[] = {"das",        "capon",    "functional", "music",
                                      "orthogonal", "clean-sc", "damas"};

/* Tones of 70 and 64 dB, which lie in the same three bins but are not coherent. */
#define SCENE                                                                                      \
    "--array spiral:16:0.4 --rate 16k --source 0.2,0.1,1,tone=5010 --source "                      \
    "-0.3,-0.15,1,tone=4975,level=64 --duration 0.8"
#define VIEW                                                                                       \
    "--array spiral:16:0.4 --gain 1 --block 128 --band 4800:5200 --sources 2 --plane "             \
    "-0.5:0.5,-0.375:0.375,1"

static const double beam_width_m = 343.0 / 5000 / 0.4;

static void simulate_pair(void)
{
    run_well("beamcam simulate " SCENE " --noise 55 -o pair.wav");
}

static void every_method_finds_both_sources_and_their_levels(void **state)
{
    require_backend(*state);
    simulate_pair();
    for (int i = 0; i < COUNT(methods); i++) {
        const findings found =
            map("pair.wav " VIEW " --size 21x16 --range 30 --method %s --backend %s", methods[i],
                (const char *)*state);
        const bool is_swapped = i == BC_METHOD_MUSIC && found.peaks[0].x_m < 0;
        const peak loud = found.peaks[is_swapped], quiet = found.peaks[!is_swapped];
        REQUIRE(hypot(loud.x_m - 0.2, loud.y_m - 0.1) < 0.03 &&
                    hypot(quiet.x_m + 0.3, quiet.y_m + 0.15) < 0.03,
                "%s misplaces a source", methods[i]);
        assert_string_equal(found.unit, i == BC_METHOD_MUSIC ? "dB rel" : "dB SPL");
        if (i == BC_METHOD_MUSIC)
            CHECK(found.peaks[0].level_db == 0);
    }
}

/* On a fine grid, each bin's find falls into another pixel. A peak must hold them all. */
static void peaks_and_regions_have_the_sources_levels(void **state)
{
    require_backend(*state);
    simulate_pair();
    static const char *const true_to_level[] = {"das", "functional", "orthogonal", "clean-sc",
                                                "damas"};
    for (int i = 0; i < COUNT(true_to_level); i++) {
        const char *options =
            scratch_text("pair.wav " VIEW " --size 321x241 --method %s --backend %s",
                         true_to_level[i], (const char *)*state);
        const findings found = map("%s", options);
        const char *csv = run_well("beamcam spectrum %s --region 0.1:0.3,0:0.2 --region "
                                   "-0.4:-0.2,-0.25:-0.05 --at 0.2,0.1",
                                   options);
        for (int col = 1; col <= 3; col++) {
            double power = 0;
            for (int row = 1; row <= 3; row++)
                power += pow(10, read_cell(csv, row, col) / 10);
            REQUIRE(fabs(10 * log10(power) - (col == 2 ? 64 : 70)) <= (col == 2 ? 1.3 : 0.5),
                    "%s gives %s", true_to_level[i], csv);
        }
        CHECK_NEAR(found.peaks[0].level_db, 70, 0.5);
        CHECK_NEAR(found.peaks[1].level_db, 64, 1.3);
    }
}

/* Little noise makes the minima deep that Capon and MUSIC invert. */
static void the_default_agrees_with_every_pixel_at_640x480(void **state)
{
    require_backend(*state);
    run_well("beamcam simulate " SCENE " --noise 35 -o clean.wav");
    for (int i = BC_METHOD_CAPON; i <= BC_METHOD_CLEAN_SC; i++) {
        const char *options =
            scratch_text("clean.wav " VIEW " --method %s --iterations 8 --backend %s", methods[i],
                         (const char *)*state);
        assert_string_equal(map("%s --no-exact -o lattice.npy", options).sampling, "lattice");
        assert_string_equal(map("%s --exact -o exact.npy", options).sampling, "exact");
        const double error = agreement_error(i, read_npy("lattice.npy").values,
                                             read_npy("exact.npy").values, 640, 480);
        REQUIRE(error <= agreement_limit(i), "%s errs by %g", methods[i], error);
    }
}

/* Float32 cannot hold a form that is a million times below its largest. */
static void deep_minima_are_mended(void **state)
{
    require_backend(*state);
    run_well("beamcam simulate " SCENE " --noise 45 -o clean.wav");
    for (int i = BC_METHOD_CAPON; i <= BC_METHOD_MUSIC; i += 2) {
        const char *options =
            scratch_text("clean.wav " VIEW
                         " --plane 0.197:0.203,0.097:0.103,1 --size 41x41 --loading 0 --method %s",
                         methods[i]);
        map("%s --backend %s -o got.npy", options, (const char *)*state);
        map("%s --backend reference --exact -o wanted.npy", options);
        const double error_db =
            agreement_error(i, read_npy("got.npy").values, read_npy("wanted.npy").values, 41, 41);
        REQUIRE(error_db <= 0.1, "%s errs by %g dB", methods[i], error_db);
    }
}

static void matrices_of_low_rank_give_the_peak_in_place(void **state)
{
    require_backend(*state);

    run_well("beamcam simulate --array spiral:16:0.4 --rate 16k --source 0.2,0.1,1 --noise 55 "
             "--duration 0.8 -o one.wav");
    const sound_file one = read_sound("one.wav");
    for (int frame = 0; frame < one.n_frames; frame++)
        one.samples[16 * frame + 1] = one.samples[(size_t)16 * frame];
    write_sound("twins.wav", one, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    /* 1, 2, 3 and 9 blocks. */
    static const char *const inputs[] = {"one.wav --duration 0.008", "one.wav --duration 0.012",
                                         "one.wav --duration 0.016", "one.wav --duration 0.04",
                                         "twins.wav"};
    for (int i = 0; i < 4 * COUNT(inputs); i++) {
        const char *method = i % 4 ? methods[i % 4] : "capon --loading 0";
        const findings found =
            map(VIEW " --sources 1 %s --size 81x61 --method %s --backend %s -o got.npy",
                inputs[i / 4], method, (const char *)*state);
        const map_file got = read_npy("got.npy");
        CHECK(worst_error(got.values, got.values, (size_t)got.width * got.height, 0) == 0);
        /* With two blocks, MUSIC has one mode of noise, and its peak is that mode's nearest null.
         */
        const double limit_m = i == 4 + BC_METHOD_MUSIC ? beam_width_m / 2 : beam_width_m / 6;
        REQUIRE(hypot(found.peaks[0].x_m - 0.2, found.peaks[0].y_m - 0.1) < limit_m,
                "%s of %s is at %g, %g", method, inputs[i / 4], found.peaks[0].x_m,
                found.peaks[0].y_m);
        CHECK((strstr(found.warnings, "levels read low") != NULL) == (i % 4 < 2 && i / 4 < 4));
        CHECK((strstr(found.warnings, "may stray") != NULL) ==
              (i % 4 == BC_METHOD_MUSIC && i / 4 < 4));
    }
}

static void no_method_draws_a_source_from_silence_or_noise(void **state)
{
    require_backend(*state);
    run_well(
        "beamcam simulate --array spiral:16:0.4 --rate 16k --noise 50 --duration 0.5 -o noise.wav");
    write_sound("silence.wav", (sound_file){16, 16000, 4000, scratch(sizeof(float[16][4000]))},
                SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    for (int i = 0; i <= COUNT(methods); i++) {
        const char *options = scratch_text(
            VIEW " --size 21x16 --backend %s --%s %s", (const char *)*state,
            i < COUNT(methods) ? "method" : "weighting", i < COUNT(methods) ? methods[i] : "phat");
        const findings of_noise = map("noise.wav %s", options),
                       of_silence = map("silence.wav %s -o got.npy", options);
        REQUIRE(of_noise.n_peaks == 0 && of_silence.n_peaks == 0, "there is a peak with %s",
                options);
        CHECK_HOLDS(of_noise.warnings, "no source stands out");
        CHECK_HOLDS(of_silence.warnings, "no signal");
        const map_file got = read_npy("got.npy");
        for (int pixel = 0; pixel < got.width * got.height; pixel++)
            CHECK(got.values[pixel] == 0);
    }
}

static void the_gain_only_shifts_the_level(void **state)
{
    require_backend(*state);
    simulate_pair();
    for (int i = 1; i < COUNT(methods); i++)
        for (int exponent = -6; exponent <= 6; exponent += 12) {
            const char *options =
                scratch_text("pair.wav " VIEW " --size 21x16 --method %s --backend %s", methods[i],
                             (const char *)*state);
            const peak plain = map("%s", options).peaks[0],
                       scaled = map("%s --gain 1e%d", options, exponent).peaks[0];
            CHECK(scaled.col == plain.col && scaled.row == plain.row);
            CHECK_NEAR(scaled.level_db - plain.level_db, i == BC_METHOD_MUSIC ? 0 : 20 * exponent,
                       0.02);
        }
}

static void every_method_follows_a_moving_source(void **state)
{
    require_backend(*state);
    run_well("beamcam simulate --array spiral:16:0.4 --rate 16k --noise 50 --source "
             "-0.3,0,1,to=0.3:0:1 --duration 1 -o moving.wav");
    for (int i = 1; i < COUNT(methods); i++) {
        const char *csv = run_well("beamcam track moving.wav " VIEW
                                   " --sources 1 --size 21x15 --average 0.02 --fps 4 --peaks 1 "
                                   "--csv --method %s --backend %s",
                                   methods[i], (const char *)*state);
        for (int row = 1; row <= 4; row++)
            REQUIRE(fabs(read_cell(csv, row, 2) - (0.15 * row - 0.315)) < 0.04, "%s gives %s",
                    methods[i], csv);
    }
}

static void damas_says_which_grid_it_ran_on(void **state)
{
    (void)state;
    simulate_pair();
    const char *options = "pair.wav " VIEW " --band line:5000 --method damas --iterations 3";
    const findings fine = map("%s --size 40x30", options), large = map("%s", options);
    assert_string_equal(fine.sampling, "exact");
    CHECK(!strstr(fine.warnings, "DAMAS"));
    CHECK_HOLDS(large.warnings, "coarser grid of 50x40 points, 0.10 beam widths apart");
    CHECK_HOLDS(map("%s --size 7x5", options).warnings, "a source between them reads low");
}

static void a_method_that_does_not_fit_the_sound_says_so(void **state)
{
    (void)state;
    simulate_pair();
    const char *options = "pair.wav " VIEW " --size 81x61";
    CHECK_HOLDS(map("%s --method music --sources 1", options).warnings, "try --sources 2");
    CHECK(!strstr(map("%s --method music", options).warnings, "MUSIC"));
    CHECK_HOLDS(map("%s --method capon --distance 1.5", options).warnings,
                "below that of delay and sum");
    CHECK(!strstr(map("%s --method capon", options).warnings, "delay and sum"));
    CHECK_REFUSED(2,
                  "beamcam spectrum pair.wav " VIEW
                  " --method damas --iterations 1 --region 0.19:0.21,0.09:0.11",
                  "between DAMAS's points", "--at");
}

static void ratios_have_their_peak_at_0_db(void **state)
{
    (void)state;
    simulate_pair();
    const findings found =
        map("pair.wav " VIEW " --size 81x61 --weighting phat --range 30 --floor -0.5 -o got.csv");
    assert_string_equal(found.unit, "dB rel");
    CHECK(found.n_peaks == 1 && found.peaks[0].level_db == 0);
    CHECK_NEAR(found.peaks[0].x_m, 0.2, 0.02);
    assert_string_equal(run_well("cut -d, -f4 got.csv | sed 1d | sort -g | tail -1"), "0.000\n");
}

static void wrong_settings_are_refused(void **state)
{
    (void)state;
    simulate_pair();
    static const char *const cases[][3] = {
        {"--method mvdr", "mvdr", "clean-sc"},
        {"--loading -1", "--loading is -1", "0.01"},
        {"--gamma 0.5", "--gamma is 0.5", "1 to 100"},
        {"--damping 1.5", "--damping is 1.5", "up to 1"},
        {"--method music --sources 16", "--sources is 16", "1 to 15"},
        {"--iterations 0", "--iterations", "1 to 10000"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        CHECK_REFUSED(2, scratch_text("beamcam map pair.wav " VIEW " %s", cases[i][0]), cases[i][1],
                      cases[i][2]);
}

static void the_distance_of_a_source_is_found(void **state)
{
    require_backend(*state);
    static const double distances_m[] = {0.5, 1, 2};
    for (int i = 0; i < COUNT(distances_m); i++) {
        run_well("beamcam simulate --array spiral:64:1 --rate 8k --source 0.1,0.05,%g --noise 60 "
                 "--duration 0.3 -o deep.wav",
                 distances_m[i]);
        const findings found = map("deep.wav --array spiral:64:1 --block 128 --band 2k:2.4k --size "
                                   "80x60 --distance auto --backend %s",
                                   (const char *)*state);
        CHECK_NEAR(found.peaks[0].z_m, distances_m[i], 0.05 * distances_m[i]);
        assert_string_equal(found.warnings, "");
    }
}

static void a_distance_that_cannot_be_told_is_not_made_up(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --rate 16k --source 0.5,0.2,5 --noise 60 --duration "
             "0.5 -o far.wav");
    const findings found = map("far.wav --array uma16 --block 64 --size 80x60 --distance auto");
    CHECK_HOLDS(found.warnings, "too small to tell");
    CHECK(found.peaks[0].z_m == 2);
    CHECK(map("far.wav --array uma16 --size 80x60 --distance auto --distance 3").peaks[0].z_m == 3);
    run_well("beamcam simulate --array uma16 --rate 16k --source 0.02,0.01,0.2 --duration 0.5 -o "
             "near.wav");
    CHECK_NEAR(read_cell(run_well("beamcam track near.wav --array uma16 --block 64 --size 80x60 "
                                  "--distance auto --csv | tail -1"),
                         0, 4),
               0.2, 0.01);
}

int test_methods(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(every_method_finds_both_sources_and_their_levels),
        ON_TUNED_BACKENDS(peaks_and_regions_have_the_sources_levels),
        ON_TUNED_BACKENDS(the_default_agrees_with_every_pixel_at_640x480),
        ON_TUNED_BACKENDS(deep_minima_are_mended),
        ON_EACH_BACKEND(matrices_of_low_rank_give_the_peak_in_place),
        ON_EACH_BACKEND(no_method_draws_a_source_from_silence_or_noise),
        ON_TUNED_BACKENDS(the_gain_only_shifts_the_level),
        ON_TUNED_BACKENDS(every_method_follows_a_moving_source),
        cmocka_unit_test(damas_says_which_grid_it_ran_on),
        cmocka_unit_test(a_method_that_does_not_fit_the_sound_says_so),
        cmocka_unit_test(ratios_have_their_peak_at_0_db),
        cmocka_unit_test(wrong_settings_are_refused),
        ON_TUNED_BACKENDS(the_distance_of_a_source_is_found),
        cmocka_unit_test(a_distance_that_cannot_be_told_is_not_made_up),
    };
    return cmocka_run_group_tests_name("methods", tests, NULL, NULL);
}
