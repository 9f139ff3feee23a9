/* Against physics: a source appears at its true place and level, on every back end. */
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/support/waves.h"

#include <sndfile.h>

static const char *use_backend(void **state)
{
    require_backend(*state);
    return scratch_text("--backend %s", (const char *)*state);
}

static void check_tone(findings found, double level_db)
{
    CHECK_NEAR(found.peaks[0].x_m, 0.6, 0.005);
    CHECK_NEAR(found.peaks[0].y_m, 0.4, 0.005);
    CHECK_NEAR(found.peaks[0].level_db, level_db, 0.03);
}

static void a_source_up_and_right_is_top_right_in_every_output(void **state)
{
    write_tone("tone.wav", 3500, 0.1, 48000);
    const findings found =
        map("tone.wav --array uma16 %s -o m.npy -o m.png -o m.csv", use_backend(state));
    assert_string_equal(found.backend, *state);
    check_tone(found, 10 * log10(2 * 0.01));
    CHECK_NEAR(found.peaks[0].col, TONE_COL, 1.5);
    CHECK_NEAR(found.peaks[0].row, TONE_ROW, 1.5);
    CHECK_NEAR(found.peaks[0].azimuth_deg, 16.70, 0.15);
    CHECK_NEAR(found.peaks[0].elevation_deg, 10.84, 0.15);

    const map_file values = read_npy("m.npy");
    CHECK(values.width == 640 && values.height == 480);
    CHECK_NEAR(values.values[lround(TONE_ROW) * 640 + lround(TONE_COL)], 0.01, 1e-4);
    double x, y;
    find_hot_spot(read_png("m.png"), MAP_RIGHT, &x, &y);
    CHECK_NEAR(x - MAP_LEFT, TONE_COL, 3);
    CHECK_NEAR(y - MAP_TOP, TONE_ROW, 3);
    const peak *top = &found.peaks[0];
    assert_string_equal(run_well("sed -n '1p; %dp' m.csv", 2 + top->row * 640 + top->col),
                        scratch_text("x_m,y_m,z_m,level_db\n%.6f,%.6f,2.000000,%.3f\n", top->x_m,
                                     top->y_m, top->level_db));
}

static void one_pascal_is_94_db_however_it_is_analysed(void **state)
{
    const char *base =
        scratch_text("--array uma16 --band 2500:4500 --plane 0.2:0.9,0.1:0.8,2 --size 201x201 %s",
                     use_backend(state));
    write_tone("pascal.wav", 3500, 1, 48000);
    const findings found = map("pascal.wav %s --gain 1", base);
    assert_string_equal(found.unit, "dB SPL");
    check_tone(found, 93.98);
    check_tone(map("pascal.wav %s --gain 2", base), 93.98 + 6.02);
    static const char *const ways[] = {
        "--block 256",
        "--block 4096",
        "--block 1000",
        "--window hamming",
        "--window blackman",
        "--window rect --block 960",
        "--overlap 0",
        "--overlap 0.9",
        "--steering inverse --plane 0.6:0.6,0.4:0.4,2 --size 1x1",
        "--diagonal keep",
        "--clip bin",
        "--exclude 3,9-10 --steering classic",
        "--start 0.1 --duration 0.1",
    };
    for (int i = 0; i < COUNT(ways); i++)
        check_tone(map("pascal.wav %s --gain 1 %s", base, ways[i]), 93.98);
    write_tone("pascal.wav", 3500, 2, 16000);
    check_tone(map("pascal.wav %s --gain 1", base), 93.98 + 6.02);
    write_tone("pascal.wav", 3500, M_SQRT1_2, 44100);
    check_tone(map("pascal.wav %s", base), 0);
}

static void check_scaling(const char *arguments, double limit)
{
    const double quiet = 15 / 32768.0, loud = 30000;
    write_sound("quiet.wav", make_tone(3500, quiet, 48000), SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    sound_file same = read_sound("quiet.wav");
    for (int i = 0; i < 16 * same.n_frames; i++)
        same.samples[i] *= (float)(loud / quiet);
    write_sound("loud.wav", same, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const char *base = "--array uma16 --size 64x48 --band 3000:4000";
    map("quiet.wav %s --backend reference --exact -o truth.npy", base);
    const findings low = map("quiet.wav %s %s -o quiet.npy", base, arguments);
    const findings high = map("loud.wav %s %s -o loud.npy", base, arguments);
    CHECK(!*low.warnings && !*high.warnings);
    CHECK_NEAR(low.peaks[0].level_db, 20 * log10(quiet * M_SQRT2), 0.05);
    const map_file truth = read_npy("truth.npy"), scaled = read_npy("loud.npy");
    const int count = truth.width * truth.height;
    for (int i = 0; i < count; i++)
        scaled.values[i] *= (float)pow(quiet / loud, 2);
    CHECK_NEAR(worst_error(read_npy("quiet.npy").values, truth.values, count, 0), 0, limit);
    CHECK_NEAR(worst_error(scaled.values, truth.values, count, 0), 0, limit);
}

static void faint_and_huge_samples_give_the_same_map(void **state)
{
    const char *backend = use_backend(state);
    check_scaling(scratch_text("%s --exact", backend), 1e-5);
    check_scaling(scratch_text("%s --no-exact", backend), 1e-4);
}

static void faint_and_huge_samples_give_the_same_map_in_half_precision(void **state)
{
    const char *arguments = scratch_text("%s --exact --precision half", use_backend(state));
    write_tone("tone.wav", 3500, 0.1, 48000);
    if (strstr(map("tone.wav --array uma16 %s", arguments).warnings, "float is used"))
        check_skip("this GPU has no half-precision kernel");
    check_scaling(arguments, 1e-3);
}

/* Every microphone of a ring has the same weight on its axis, so their rounding errors add up. */
static void half_precision_holds_its_limit_where_errors_do_not_average(void **state)
{
    const char *backend = use_backend(state);
    const char *base = "ring.wav --array ring:24:0.2 --band 1k:8k --size 161x121 --fov 20 --exact";
    for (int tone_hz = 2400; tone_hz < 8000; tone_hz += 1100) {
        run_well("beamcam simulate --array ring:24:0.2 --source 0,0,2,tone=%d --duration 0.1 -o "
                 "ring.wav",
                 tone_hz);
        map("%s --backend cpu -o float.npy", base);
        if (strstr(map("%s %s --precision half -o half.npy", base, backend).warnings,
                   "float is used"))
            check_skip("this GPU has no half-precision kernel");
        CHECK_NEAR(
            worst_error(read_npy("half.npy").values, read_npy("float.npy").values, 161 * 121, 0), 0,
            1e-3);
    }
}

static void two_runs_give_the_same_bits(void **state)
{
    const char *backend = use_backend(state);
    write_tone("tone.wav", 3500, 0.1, 48000);
    map("tone.wav --array uma16 --band 3k:4k %s -o first.npy -o first.png", backend);
    map("tone.wav --array uma16 --band 3k:4k %s -o second.npy -o second.png --threads 1", backend);
    CHECK(have_same_bytes("first.npy", "second.npy") && have_same_bytes("first.png", "second.png"));
}

/* White noise of 70 dB up to 24 kHz has 64 dB between 2 and 8 kHz. */
static void flow_and_sources_behind_are_placed_right(void **state)
{
    const char *backend = use_backend(state);
    run_well("beamcam simulate --array spiral:24:0.4 --source 0.3,-0.2,1 --flow 0.2,0,0 --duration "
             "0.5 -o flow.wav");
    const char *base = scratch_text(
        "flow.wav --array spiral:24:0.4 --band 2k:8k --plane 0.1:0.7,-0.4:0,1 --size 241x161 %s",
        backend);
    const peak carried = map("%s", base).peaks[0],
               true_place = map("%s --flow 0.2,0,0", base).peaks[0];
    CHECK(carried.x_m > 0.5);
    CHECK_NEAR(true_place.x_m, 0.3, 0.005);
    CHECK_NEAR(true_place.y_m, -0.2, 0.005);
    CHECK_NEAR(true_place.level_db, 70 - 6.02 + 10 * log10(8e-10), 0.3);

    write_text(
        "cube.csv",
        "x_cm,y_cm,z_cm\n5,5,5\n-5,5,4\n4,-5,5\n-5,-4,5\n5,4,-5\n-4,5,-5\n5,-5,-4\n-5,-5,-5\n");
    run_well("beamcam simulate --array cube.csv --source -1,1,-1.732 --duration 0.3 -o behind.wav");
    const peak behind =
        map("behind.wav --array cube.csv --sphere --distance 2.236 %s", backend).peaks[0];
    CHECK_NEAR(behind.azimuth_deg, -150, 0.6);
    CHECK_NEAR(behind.elevation_deg, 26.57, 0.6);
    CHECK(!behind.edge);
}

static void channels_are_chosen_and_left_out(void **state)
{
    const char *backend = use_backend(state);
    run_well("beamcam simulate --array respeaker4 --channels 2-4,6 --source 0.5,0,2 --duration 0.3 "
             "-o six.wav");
    CHECK_NEAR(map("six.wav --array respeaker4 --channels 2-4,6 %s", backend).peaks[0].x_m, 0.5,
               0.02);
    sound_file six = read_sound("six.wav");
    for (int i = 0; i < six.n_frames; i++)
        six.samples[6 * i + 4] = six.samples[6 * i + 5], six.samples[6 * i + 5] = NAN;
    write_sound("six.wav", six, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const findings preset = map("six.wav --array respeaker4 %s", backend);
    CHECK_NEAR(preset.peaks[0].x_m, 0.5, 0.02);
    assert_string_equal(preset.warnings, "");
    const findings without =
        map("six.wav --array respeaker4 --channels 2-4,6 --exclude 6 %s", backend);
    CHECK_NEAR(without.peaks[0].x_m, 0.5, 0.02);
    CHECK_NEAR(without.peaks[0].level_db, preset.peaks[0].level_db, 0.05);
}

int test_maps(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(a_source_up_and_right_is_top_right_in_every_output),
        ON_EACH_BACKEND(one_pascal_is_94_db_however_it_is_analysed),
        ON_EACH_BACKEND(faint_and_huge_samples_give_the_same_map),
        ON_BACKEND(faint_and_huge_samples_give_the_same_map_in_half_precision, "cuda"),
        ON_BACKEND(half_precision_holds_its_limit_where_errors_do_not_average, "cuda"),
        ON_EACH_BACKEND(two_runs_give_the_same_bits),
        ON_EACH_BACKEND(flow_and_sources_behind_are_placed_right),
        ON_EACH_BACKEND(channels_are_chosen_and_left_out),
    };
    return cmocka_run_group_tests_name("maps", tests, NULL, NULL);
}
