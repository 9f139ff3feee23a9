/* Sound that would give a wrong map: offsets, copies, pick-up, and what the blocks or a method
 * miss. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/session.h"

#include <sndfile.h>

static sound_file save_ring(void)
{
    const field scene = field_ring(8, 0.1);
    return field_save(&scene);
}

static void an_offset_changes_nothing_in_any_band(void **state)
{
    require_backend(*state);
    static const char *const ways[] = {"--band 10:5k", "--band 10:5k --window blackman --block 64",
                                       "--band 100:300 --window hamming"};
    for (int i = 0; i < COUNT(ways); i++) {
        const char *options =
            scratch_text(SAVED "--size 20x15 %s --backend %s", ways[i], (const char *)*state);
        const sound_file take = save_ring();
        map("%s -o plain.npy", options);
        for (int at = 0; at < 8 * take.n_frames; at++)
            take.samples[at] += 1 + 0.1F * (float)(at % 8);
        field_write("take.wav", take);
        map("%s -o offset.npy", options);
        CHECK_NEAR(worst_error(read_npy("offset.npy").values, read_npy("plain.npy").values,
                               (size_t)20 * 15, 0),
                   0, 1e-3);
        for (int at = 0; at < 8 * take.n_frames; at++)
            take.samples[at] = 0.05F;
        field_write("take.wav", take);
        const findings constant = map("%s", options), by_default = map("%s --band useful", options);
        CHECK(constant.n_peaks == 0 && by_default.n_peaks == 0);
        CHECK(strstr(constant.warnings, "no signal") && strstr(by_default.warnings, "no signal"));
    }
}

static void copied_channels_are_named_unless_the_source_explains_them(void **state)
{
    (void)state;
    sound_file take = save_ring();
    for (int at = 0; at < 8 * take.n_frames; at += 8)
        take.samples[at + 4] = take.samples[at];
    field_write("take.wav", take);
    const findings pair = map(SAVED);
    CHECK_HOLDS(pair.warnings, "channels 1,5 hold copies");
    CHECK_IN_PLACE(map(SAVED "%s", pair.remedy));
    for (int at = 0; at < 8 * take.n_frames; at++)
        take.samples[at] = take.samples[at - at % 8];
    write_sound("take.wav", take, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    assert_string_equal(map(SAVED).codes, "copied-channels ");
    const outcome checked = run("beamcam check take.wav --array array.csv --json");
    CHECK(checked.status == 3 && strstr(checked.out, "\"code\": \"copied-channels\""));
    run_well("beamcam simulate --array array.csv --source 0,0,2 --duration 0.2 -o take.wav");
    assert_string_equal(map(SAVED).warnings, "");
    field mirrored = field_grid(4, 4, 0.04);
    mirrored.sources[0].at_m[1] = 0;
    mirrored.snr_db = INFINITY;
    field_save(&mirrored);
    assert_string_equal(map(SAVED).warnings, "");
}

static void pickup_is_named_and_a_true_source_ahead_is_not(void **state)
{
    (void)state;
    const field arrays[] = {field_ring(8, 0.1), field_grid(4, 4, 0.042), field_spiral(24, 0.5)};
    for (int i = 0; i < COUNT(arrays); i++) {
        field scene = arrays[i];
        const sound_file take = field_save(&scene);
        for (int frame = 0; frame < take.n_frames; frame++)
            for (int m = 0; m < scene.n_mics; m++)
                take.samples[frame * scene.n_mics + m] +=
                    (float)(0.2 * sin(2 * M_PI * 6800 / 16000 * frame));
        field_write("take.wav", take);
        CHECK_HOLDS(map(SAVED "--band 3k:7k").codes, "pickup");
        CHECK_HOLDS(run("beamcam check take.wav --array array.csv --json").out,
                    "\"code\": \"pickup\"");
        /* Only a ring hears a tone ahead just as it does an electrical one. */
        scene.n_sources = 2;
        scene.sources[0] = i == 0 ? (field_source){{0, 0, 2}} : scene.sources[0];
        scene.sources[1] = (field_source){{0, 0, 2}, 10, 6800};
        field_save(&scene);
        CHECK(!strstr(map(SAVED "--band 3k:7k").codes, "pickup"));
        CHECK(!strstr(run("beamcam check take.wav --array array.csv").out, "pick-up"));
    }
}

static void sound_that_no_block_holds_is_noticed(void **state)
{
    (void)state;
    sound_file take = save_ring();
    take.n_frames = 12192;
    field_write("take.wav", take);
    const outcome tail = run("beamcam map " SAVED "--block 8192");
    CHECK(strstr(tail.out, "0–0.512 s") && strstr(tail.err, "the last 0.25 s"));
    assert_string_equal(map(SAVED).warnings, "");
    for (int at = 8 * 40; at < 8 * take.n_frames; at++)
        take.samples[at] /= 100;
    field_write("take.wav", take);
    assert_string_equal(map(SAVED).codes, "unused-sound ");
    assert_string_equal(map(SAVED "--window rect").codes, "");
}

/* Sources that MUSIC is not told of lead the noise's eigenvalues. Acoular's form has false peaks
 * wherever the array's responses to them vanish. */
static void music_counts_the_noise_vectors_alike(void **state)
{
    require_backend(*state);
    field scene = field_spiral(12, 0.3);
    scene.n_sources = 3;
    scene.sources[1] = (field_source){{-0.6, 0.2, 2}, -8};
    scene.sources[2] = (field_source){{0.3, -0.6, 2}, -9};
    field_save(&scene);
    const char *options = scratch_text(
        SAVED "--method music --band 3k:3.2k --block 128 --backend %s", (const char *)*state);
    const findings plain = map("%s", options);
    CHECK_NEAR(hypot(plain.peaks[0].x_m - 0.5, plain.peaks[0].y_m - 0.3), 0, 0.02);
    assert_int_equal(plain.n_peaks, 1);
    const findings weighted = map("%s --music-weights eigenvalue ", options);
    CHECK(weighted.n_peaks > 1);
}

static void a_method_that_counts_empty_bins_names_a_narrow_band(void **state)
{
    (void)state;
    run_well(
        "beamcam simulate --array uma16 --source 0.5,0.2,2,tone=3k --duration 0.5 -o tone.wav");
    run_well(
        "beamcam simulate --array uma16 --source 0.5,0.2,2 --noise 50 --duration 0.5 -o hiss.wav");
    static const char *const ways[] = {"--method music", "--weighting phat"};
    for (int i = 0; i < COUNT(ways); i++) {
        const char *options = scratch_text("--array uma16 --size 161x121 %s", ways[i]);
        const findings wide = map("tone.wav %s", options);
        CHECK_HOLDS(wide.warnings, "empty bins");
        const findings narrow = map("tone.wav %s %s", options, wide.remedy);
        CHECK_NEAR(hypot(narrow.peaks[0].x_m - 0.5, narrow.peaks[0].y_m - 0.2), 0, 0.02);
        assert_string_equal(narrow.warnings, "");
        assert_string_equal(map("hiss.wav %s", options).warnings, "");
    }
}

static int count_clicks_seen(const char *options)
{
    return (int)strtol(
        run_well("beamcam track %s --csv --peaks 1 --floor -45 | awk -F, "
                 "'NR > 1 && $1 > last + 0.03 { n++ } NR > 1 { last = $1 } END { print n }'",
                 options),
        NULL, 10);
}

static void frames_that_miss_clicks_name_the_rate_that_does_not(void **state)
{
    (void)state;
    const sound_file take = save_ring();
    for (int at = 0; at < 8 * take.n_frames; at++)
        take.samples[at] *= at / 8 % 1400 >= 1000 && at / 8 % 1400 < 1064 ? 1 : 1e-3F;
    field_write("take.wav", take);
    const char *options = SAVED "--size 32x24 --average 0.004 --block 128";
    const char *warning = run("beamcam track %s", options).err, *remedy = strstr(warning, "--fps ");
    REQUIRE(remedy, "no rate in: %s", warning);
    const char *mended =
        scratch_text("%s --fps %ld", options, strtol(remedy + strlen("--fps "), NULL, 10));
    CHECK(count_clicks_seen(options) < 11);
    assert_int_equal(count_clicks_seen(mended), 11);
    assert_string_equal(run("beamcam track %s", mended).err, "");
}

static void a_channel_that_dominates_an_eigenvector_is_named(void **state)
{
    require_backend(*state);
    const field scene = field_grid(4, 4, 0.042);
    const sound_file take = field_save(&scene);
    rng_state rng = {5};
    for (int at = 3; at < 16 * take.n_frames; at += 16)
        take.samples[at] += (float)rng_uniform(&rng, -0.85, 0.85);
    field_write("take.wav", take);
    const char *options =
        scratch_text(SAVED "--method orthogonal --block 128 --backend %s", (const char *)*state);
    CHECK_HOLDS(map("%s", options).warnings, "channel 4 dominates");
    const findings mended = map("%s --exclude 4", options);
    CHECK(mended.n_peaks == 1 && !*mended.warnings);
}

static void no_pixel_is_listed_twice(void **state)
{
    (void)state;
    field scene = field_grid(4, 4, 0.042);
    scene.snr_db = -5;
    field_write_array(&scene, "array.csv");
    for (int seed = 1; seed <= 6; seed++) {
        field_write("take.wav", field_record(&scene, seed));
        const findings found =
            map(SAVED "--size 640x480 --method orthogonal --peaks 16 --range 30");
        CHECK(found.n_peaks > 1);
        for (int i = 0; i < found.n_peaks; i++)
            for (int k = i + 1; k < found.n_peaks; k++)
                CHECK(found.peaks[i].col != found.peaks[k].col ||
                      found.peaks[i].row != found.peaks[k].row);
    }
}

/* Its pitch wanders from 200 to 260 Hz, as a voice's does. */
static void a_voice_is_no_tone(void **state)
{
    (void)state;
    const sound_file take = save_ring();
    double phase = 0;
    for (int frame = 0; frame < take.n_frames; frame++) {
        phase += 2 * M_PI / 16000 * (230 + 30 * sin(2 * M_PI * frame / 8192));
        for (int m = 0; m < 8; m++)
            take.samples[8 * frame + m] += (float)(0.5 * sin(phase + 0.05 * m));
    }
    field_write("take.wav", take);
    assert_string_equal(map(SAVED).warnings, "");
}

static void a_dead_channel_does_not_make_the_default_band_too_high(void **state)
{
    (void)state;
    const field both[] = {field_ring(4, 0.12), field_spiral(7, 0.3)};
    for (int i = 0; i < COUNT(both); i++) {
        const sound_file take = field_save(&both[i]);
        for (int at = 0; at < take.n_channels * take.n_frames; at += take.n_channels)
            take.samples[at] = 0;
        field_write("take.wav", take);
        const findings found = map(SAVED);
        CHECK_HOLDS(found.warnings, "dead");
        CHECK(!strstr(found.warnings, "alias"));
    }
}

static void a_sample_too_large_to_use_is_not_heard(void **state)
{
    (void)state;
    const sound_file take = save_ring();
    take.samples[8 * 5000 + 2] = 1e30F;
    field_write("take.wav", take);
    run_well("beamcam listen take.wav --array array.csv --at 0.5,0.3 -o point.wav");
    const sound_file heard = read_sound("point.wav");
    for (int frame = 0; frame < heard.n_frames; frame++)
        CHECK(fabsf(heard.samples[frame]) < 1);
}

static void options_with_no_effect_are_named_if_they_were_typed(void **state)
{
    (void)state;
    save_ring();
    static const char *const cases[][2] = {
        {"--gamma 4", "--gamma has no effect"},
        {"--rate 8000", "its own rate of 16000 Hz"},
        {"--sphere --fov 90", "--sphere has no effect"},
        {"--fov 90 --plane -1:1,-1:1,2", "--fov has no effect"},
        {"--distance 1 --plane -1:1,-1:1,2", "--distance has no effect"},
        {"--speed 340 --temperature 20", "--speed has no effect"},
        {"--sources 2 --camera-fov 50", "; --camera-fov has no effect"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        CHECK_HOLDS(map(SAVED "%s", cases[i][0]).warnings, cases[i][1]);
    write_text("rig.txt", "--gamma 4\n--rate 8000\n--sphere\n");
    assert_string_equal(map(SAVED "@rig.txt --fov 90").warnings, "");
    assert_string_equal(map(SAVED "--rate 16k --no-sphere --method functional --gamma 4").warnings,
                        "");
    CHECK(!strstr(run_well("beamcam map " SAVED "--peaks 0"), "no peak"));
}

static void a_loud_tone_stays_out_of_the_lowest_bins(void **state)
{
    (void)state;
    const char *command = "beamcam simulate --array ring:8:2 --duration 3 -o take.wav --source "
                          "1,0.5,4,tone=50,level=50";
    const char *options = "take.wav --array ring:8:2 --distance 4 --band 30:70 --size 81x61";
    run_well("%s", command);
    const peak alone = map("%s", options).peaks[0];
    run_well("%s --source -1,0,4,tone=400,level=90", command);
    const peak beside = map("%s", options).peaks[0];
    CHECK_NEAR(beside.level_db, alone.level_db, 0.1);
    CHECK_NEAR(beside.azimuth_deg, alone.azimuth_deg, 1);
}

static void one_source_far_aside_is_one_source_to_music(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --source 2,0,2 --noise 30 --duration 0.5 -o take.wav");
    const char *options = "take.wav --array uma16 --fov 120 --method music --size 81x61";
    CHECK(!strstr(map("%s", options).codes, "more-sources"));
    run_well("beamcam simulate --array uma16 --source 2,0,2 --source -1,0,2,level=58 --noise 30 "
             "--duration 0.5 -o take.wav");
    CHECK_HOLDS(map("%s", options).codes, "more-sources");
}

static void a_repeated_group_of_channels_is_named_whole(void **state)
{
    (void)state;
    const field scene = field_grid(4, 4, 0.042);
    const sound_file take = field_save(&scene);
    for (int at = 0; at < 16 * take.n_frames; at++)
        take.samples[at] = take.samples[at & ~8];
    field_write("take.wav", take);
    CHECK_HOLDS(map(SAVED).warnings,
                "channels 1-16 hold copies of each other (channels 9-16 repeat");
}

int test_signals(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(an_offset_changes_nothing_in_any_band),
        cmocka_unit_test(copied_channels_are_named_unless_the_source_explains_them),
        cmocka_unit_test(pickup_is_named_and_a_true_source_ahead_is_not),
        cmocka_unit_test(sound_that_no_block_holds_is_noticed),
        ON_EACH_BACKEND(music_counts_the_noise_vectors_alike),
        cmocka_unit_test(a_method_that_counts_empty_bins_names_a_narrow_band),
        cmocka_unit_test(frames_that_miss_clicks_name_the_rate_that_does_not),
        ON_EACH_BACKEND(a_channel_that_dominates_an_eigenvector_is_named),
        cmocka_unit_test(no_pixel_is_listed_twice),
        cmocka_unit_test(a_voice_is_no_tone),
        cmocka_unit_test(a_dead_channel_does_not_make_the_default_band_too_high),
        cmocka_unit_test(a_sample_too_large_to_use_is_not_heard),
        cmocka_unit_test(options_with_no_effect_are_named_if_they_were_typed),
        cmocka_unit_test(a_loud_tone_stays_out_of_the_lowest_bins),
        cmocka_unit_test(one_source_far_aside_is_one_source_to_music),
        cmocka_unit_test(a_repeated_group_of_channels_is_named_whole),
    };
    return cmocka_run_group_tests_name("signals", tests, NULL, close_session);
}
