/* `beamcam record`, and the rig that a take holds. */
#include "src/io/export/wav_output.h"
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/waves.h"

#include <signal.h>
#include <sndfile.h>

/* Random bytes use every bit of every sample. */
static void write_noise(size_t size)
{
    rng_state rng = {size};
    FILE *file = fopen("card.raw", "wb");
    CHECK(file);
    for (size_t i = 0; i < size; i++)
        fputc(rng_pick(&rng, 256), file);
    CHECK(fclose(file) == 0);
}

static void every_format_and_channel_count_is_kept_bit_for_bit(void **state)
{
    (void)state;
    static const char *const formats[] = {"S16_LE", "S24_3LE", "S32_LE"};
    static const int counts[] = {4, 16, 128};
    for (int f = 0; f < COUNT(formats); f++)
        for (int c = 0; c < COUNT(counts); c++) {
            write_noise((size_t)12000 * counts[c] * (2 + f));
            card_plug_in(formats[f], counts[c], 48000);
            run_well("beamcam record alsa:test --array spiral:%d:0.3 --duration 0.2 -o take.wav",
                     counts[c]);
            assert_int_equal(card_check_take("take.wav", 2 + f), 9600);
        }
    run_well(
        "cat card.raw | beamcam record - --raw f32le:128:48k --array spiral:128:0.3 -o take.wav");
    assert_int_equal(card_check_take("take.wav", 4), 12000);
}

static void samples_in_the_low_bytes_of_a_word_keep_their_value(void **state)
{
    (void)state;
    run_well("for i in $(seq 4000); do printf '\\000\\000\\100\\177\\000\\000\\300\\000'; done "
             ">card.raw");
    card_plug_in("S24_LE", 2, 16000);
    run_well("beamcam record alsa:test --array ring:2:0.1 --duration 0.1 -o take.wav");
    const sound_file take = read_sound("take.wav");
    CHECK(take.samples[200] == 0.5F && take.samples[201] == -0.5F);
}

static void a_take_needs_no_options_and_yields_to_those_that_are_given(void **state)
{
    (void)state;
    write_tone("tone.wav", 3500, 1, 48000);
    run_well("beamcam record tone.wav --array uma16 --mirror --rotate 90 --gain 2 --exclude 3 -o "
             "take.wav");
    const findings stored = map("take.wav");
    assert_string_equal(stored.unit, "dB SPL");
    CHECK_NEAR(stored.peaks[0].level_db, 100, 0.03);
    CHECK_NEAR(stored.peaks[0].x_m, -0.4, 0.01);
    CHECK_NEAR(stored.peaks[0].y_m, -0.6, 0.01);
    CHECK_HOLDS(run_well("beamcam map take.wav"), "15 microphones");
    CHECK_HOLDS(run_well("beamcam map take.wav --exclude none"), "16 microphones");
    CHECK_NEAR(map("take.wav --rotate 0").peaks[0].x_m, -0.6, 0.01);
    CHECK_NEAR(map("take.wav --no-mirror --rotate 0").peaks[0].x_m, 0.6, 0.01);
    CHECK_NEAR(map("take.wav --array uma16").peaks[0].x_m, 0.6, 0.01);
    CHECK_NEAR(map("take.wav --gain 1").peaks[0].level_db, 93.98, 0.03);
    CHECK_REFUSED(2, "beamcam record take.wav -o take.wav", "would replace the input");
    CHECK_REFUSED(2, "beamcam record - --array uma16 -o take.wav <take.wav",
                  "would replace the input");
    CHECK_REFUSED(1, "beamcam record tone.wav --array ring:4:0.1 -o unfit.wav", "16 channels",
                  "--channels");
    CHECK(!exists("unfit.wav"));
}

static void the_largest_array_fits_in_a_take(void **state)
{
    (void)state;
    if (strcmp(sf_version_string(), "libsndfile-1.0.28") == 0)
        check_skip("this libsndfile reads at most 1023 channels");
    write_noise((size_t)1024 * 2 * 64);
    run_well("cat card.raw | beamcam record - --raw s16le:1024:8000 --array spiral:1024:3 --rotate "
             "10 -o take.wav");
    assert_int_equal(card_check_take("take.wav", 2), 64);
    CHECK_HOLDS(run_well("beamcam map take.wav --block 32 --band line:1k --size 2x2"),
                "1024 microphones");
}

static void a_rig_is_stored_whole_or_refused(void **state)
{
    (void)state;
    write_noise((size_t)1023 * 2 * 64);
    run_well("seq -f -10.%%04g11,-11.123456,-12.123456 1023 >far.csv; yes 0.00123456789012 | head "
             "-n 1023 >factors.txt");
    const char *command = "beamcam record card.raw --raw s16le:1023:8000 --array far.csv --unit m";
    CHECK_REFUSED(2, scratch_text("%s --calibration factors.txt -o unfit.wav", command),
                  "a take holds 50000", "--calibration");
    CHECK(!exists("unfit.wav"));
    run_well("yes 0.001234 | head -n 1023 >factors.txt; %s --calibration factors.txt -o take.wav",
             command);
    assert_int_equal(card_check_take("take.wav", 2), 64);
}

/* recordings/take-v1.wav was written by format version 1, and must never be made again. */
static void a_take_of_version_1_opens_whole(void **state)
{
    (void)state;
    const findings found = map("\"$RECORDINGS/take-v1.wav\"");
    assert_string_equal(found.unit, "dB SPL");
    CHECK_NEAR(found.peaks[0].x_m, 0.5, 0.02);
    CHECK_NEAR(found.peaks[0].y_m, 0.25, 0.02);
    CHECK_NEAR(found.peaks[0].level_db, 70 + 20, 0.05);
    CHECK_HOLDS(run_well("beamcam map \"$RECORDINGS/take-v1.wav\""), "4 microphones");
    run_well(
        "LC_ALL=C sed 's/\"version\":1/\"version\":9/' \"$RECORDINGS/take-v1.wav\" >newer.wav");
    CHECK_REFUSED(1, "beamcam map newer.wav", "version 9", "--array");
    run_well("LC_ALL=C sed 's/\"channels\"/\"xhannels\"/' \"$RECORDINGS/take-v1.wav\" >broken.wav");
    CHECK_REFUSED(1, "beamcam map broken.wav", "damaged", "--array");
    CHECK_NEAR(map("broken.wav --array ring:5:0.08 --channels 2-6").peaks[0].x_m, 0.5, 0.02);
}

static int stop_recording(int signal_number)
{
    write_noise((size_t)60 * 16000 * 4 * 2);
    card_plug_in("S16_LE", 4, 16000);
    remove("take.wav");
    const pid_t program =
        start("record", "exec beamcam record alsa:test --array ring:4:0.1 -o take.wav");
    run_well("timeout 60 sh -c 'until [ -e take.wav ] && [ $(wc -c <take.wav) -gt 180000 ]; do "
             "sleep 0.02; done'");
    kill(program, signal_number);
    return await(program);
}

static void a_take_outlives_whatever_stops_it(void **state)
{
    (void)state;
    size_t size;
    assert_int_equal(stop_recording(SIGINT), 0);
    read_bytes("take.wav", &size);
    CHECK(card_check_take("take.wav", 2) > (int)(size - 1000) / 8);

    assert_int_equal(stop_recording(SIGKILL), 128 + SIGKILL);
    read_bytes("take.wav", &size);
    CHECK(card_check_take("take.wav", 2) > (int)size / 8 - 16000);
    CHECK_HOLDS(run_well("beamcam map take.wav"), "4 microphones");

    /* The limit, of 101 blocks of 512 bytes, fails a write as a full disk does. */
    CHECK_REFUSED(1, "ulimit -f 101; beamcam record alsa:test --array ring:4:0.1 -o take.wav",
                  "cannot write take.wav", "holds the first 0.40 s");
    CHECK(card_check_take("take.wav", 2) > 6300);
    CHECK_HOLDS(run_well("beamcam map take.wav"), "4 microphones");

    write_noise((size_t)8000 * 4 * 2);
    CHECK_REFUSED(1, "beamcam record alsa:test --array ring:4:0.1 -o take.wav", "unplugged");
    assert_int_equal(card_check_take("take.wav", 2), 8000);
}

#define RAW "--raw s16le:4:8000 --array ring:4:0.1 "

static void an_older_take_stays_until_there_is_sound(void **state)
{
    (void)state;
    run_well("mkdir kept; echo old >kept/old.wav");
    CHECK_REFUSED(1, "false | beamcam record - " RAW "-o kept/old.wav", "no sound", "as it was");
    CHECK_REFUSED(1, "printf 12 | beamcam record - " RAW "-o kept/new.wav", "no sound", "not made");
    CHECK_REFUSED(1,
                  "ulimit -f 1; head -c 80000 /dev/zero | beamcam record - " RAW "-o kept/old.wav",
                  "cannot write kept/old.wav");
    assert_string_equal(run_well("ls -A kept; cat kept/old.wav"), "old.wav\nold\n");
}

static void a_take_that_is_being_read_stays_whole(void **state)
{
    (void)state;
    write_noise(4000000);
    run_well("beamcam record - " RAW "-o own.wav <card.raw && cp own.wav before.wav && "
             "cat own.wav | beamcam record - --array ring:4:0.1 -o own.wav");
    CHECK(have_same_bytes("own.wav", "before.wav"));
}

static void nothing_replaces_a_take_while_it_is_recorded(void **state)
{
    (void)state;
    write_noise(16000);
    const pid_t first = start("first", "sh -c 'until [ -e go ]; do sleep 0.02; done; cat card.raw; "
                                       "until [ -e end ]; do sleep 0.02; done' | "
                                       "beamcam record - " RAW "-o one.wav");
    static const char *const waits[] = {"until [ -e one.wav ] && ! flock -n -s one.wav true",
                                        "touch go; until [ -s one.wav ]"};
    for (int i = 0; i < COUNT(waits); i++) {
        run_well("timeout 100 sh -c '%s; do sleep 0.02; done'", waits[i]);
        CHECK_REFUSED(1, "beamcam record - " RAW "-o ./one.wav <card.raw", "is being recorded");
        CHECK_REFUSED(1, "beamcam simulate --array uma16 --noise 0 -o one.wav",
                      "is being recorded");
    }
    run_well("touch end");
    assert_int_equal(await(first), 0);
    assert_int_equal(card_check_take("one.wav", 2), 2000);
}

static void an_old_libsndfile_writes_rf64_where_a_file_may_pass_4_gib(void **state)
{
    (void)state;
    CHECK(!wav_may_stay_plain("libsndfile-1.0.28", INT64_MAX, 1));
    CHECK(!wav_may_stay_plain("libsndfile-1.0.28", 1 << 26, 16));
    CHECK(wav_may_stay_plain("libsndfile-1.0.28", 1 << 25, 16));
    CHECK(wav_may_stay_plain("libsndfile-1.0.29", INT64_MAX, 16));
    CHECK(wav_may_stay_plain("libsndfile-1.2.0", INT64_MAX, 16));
}

int test_takes(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_and_channel_count_is_kept_bit_for_bit),
        cmocka_unit_test(samples_in_the_low_bytes_of_a_word_keep_their_value),
        cmocka_unit_test(a_take_needs_no_options_and_yields_to_those_that_are_given),
        cmocka_unit_test(the_largest_array_fits_in_a_take),
        cmocka_unit_test(a_rig_is_stored_whole_or_refused),
        cmocka_unit_test(a_take_of_version_1_opens_whole),
        cmocka_unit_test(a_take_outlives_whatever_stops_it),
        cmocka_unit_test(an_older_take_stays_until_there_is_sound),
        cmocka_unit_test(a_take_that_is_being_read_stays_whole),
        cmocka_unit_test(nothing_replaces_a_take_while_it_is_recorded),
        cmocka_unit_test(an_old_libsndfile_writes_rf64_where_a_file_may_pass_4_gib),
    };
    return cmocka_run_group_tests_name("takes", tests, NULL, NULL);
}
