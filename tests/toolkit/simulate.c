/* The simulator's truth, and the scenes that come with the project. */
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/support/waves.h"

static double level_db(sound_file sound, int channel)
{
    double sum = 0;
    for (int i = 0; i < sound.n_frames; i++)
        sum += pow(sound.samples[i * sound.n_channels + channel], 2);
    return 10 * log10(sum / sound.n_frames / 4e-10);
}

static void a_tone_is_the_spherical_wave(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --source 0.6,0.4,2,tone=3.5k,level=93.9794 --duration "
             "0.5 -o tone.wav");
    const sound_file made = read_sound("tone.wav"), wanted = make_tone(3500, 1, 48000);
    CHECK(made.n_channels == 16 && made.rate_hz == 48000 && made.n_frames == wanted.n_frames);
    CHECK_NEAR(worst_error(made.samples, wanted.samples, (size_t)16 * made.n_frames, 0), 0, 1e-5);
    CHECK(memcmp(read_bytes("tone.wav", NULL), "RIFF", 4) == 0);
}

/* Reading between samples loses up to 0.2 dB, all of it above 0.45 of the rate. */
static void noise_has_its_level_and_its_seed(void **state)
{
    (void)state;
    write_text("pair.csv", "x,y,z\n0,0,0\n0,0,-1\n");
    run_well("beamcam simulate --array pair.csv --source 0,0,1 -o first.wav");
    const sound_file sound = read_sound("first.wav");
    assert_int_equal(sound.n_frames, 96000);
    CHECK_NEAR(level_db(sound, 0), 70, 0.25);
    CHECK_NEAR(level_db(sound, 1), 70 - 6.02, 0.25);
    run_well("sleep 1; beamcam simulate --array pair.csv --source 0,0,1 -o same.wav");
    run_well("beamcam simulate --array pair.csv --source 0,0,1 --seed 2 -o other.wav");
    CHECK(have_same_bytes("first.wav", "same.wav") && !have_same_bytes("first.wav", "other.wav"));
    run_well("beamcam simulate --array pair.csv --noise 40 -o noise.wav");
    CHECK_NEAR(level_db(read_sound("noise.wav"), 1), 40, 0.1);
}

static void a_moving_source_is_heard_where_it_was_with_its_doppler_shift(void **state)
{
    (void)state;
    run_well("beamcam simulate --array spiral:24:0.3 --source -0.8,0,2,to=0.8:0.4:2 --duration 1 "
             "-o moving.wav");
    const peak heard =
        map("moving.wav --array spiral:24:0.3 --start 0.72 --duration 0.064").peaks[0];
    const double sent_s = 0.752 - 2.06 / 343;
    CHECK_NEAR(heard.x_m, -0.8 + 1.6 * sent_s, 0.015);
    CHECK_NEAR(heard.y_m, 0.4 * sent_s, 0.015);

    run_well("beamcam simulate --array ring:2:0.1 --source 0,0,100,tone=900,to=0:0:65.7 --duration "
             "1 -o near.wav");
    const sound_file sound = read_sound("near.wav");
    int n_cycles = 0;
    for (size_t i = 1; i < (size_t)sound.n_frames; i++)
        n_cycles += sound.samples[2 * i - 2] < 0 && sound.samples[2 * i] >= 0;
    CHECK_NEAR(n_cycles, 900 / (1 - 0.1), 1);
}

static void an_impossible_scene_is_refused(void **state)
{
    (void)state;
    CHECK_REFUSED(2, "beamcam simulate --array uma16 -o no.wav", "--source");
    CHECK_REFUSED(2, "beamcam simulate --array uma16 --source 0,0,1", "-o FILE.wav");
    CHECK_REFUSED(2, "beamcam simulate --array uma16 --source 0,0 -o no.wav", "X,Y,Z");
    CHECK_REFUSED(2, "beamcam simulate --array uma16 --source 0,0,0 -o no.wav",
                  "0 m from the origin");
    CHECK_REFUSED(2, "beamcam simulate --array uma16 --source 0,0,1,tone=30k -o no.wav", "24000 Hz",
                  "--rate");
    CHECK_REFUSED(2, "beamcam simulate --array uma16 --noise 40 --rate 8000.5 -o no.wav", "whole");
    CHECK_REFUSED(2, "beamcam simulate --array uma16 --source 0,0,1,to=900:0:1 -o no.wav",
                  "Mach 1.31");
    CHECK(!exists("no.wav"));
}

static void the_sample_recording_shows_its_scene(void **state)
{
    (void)state;
    const findings found = map("\"$RECORDINGS/two-sources.wav\" \"@$RECORDINGS/two-sources.txt\"");
    assert_int_equal(found.n_peaks, 2);
    CHECK_NEAR(found.peaks[0].x_m, 0.55, 0.03);
    CHECK_NEAR(found.peaks[1].x_m, -0.6, 0.03);
    run_well("beamcam simulate \"@$RECORDINGS/two-sources.txt\" -o again.wav");
    const sound_file kept = read_sound(scratch_text("%s/two-sources.wav", getenv("RECORDINGS")));
    const sound_file again = read_sound("again.wav");
    assert_int_equal(again.n_frames, kept.n_frames);
    CHECK_NEAR(worst_error(again.samples, kept.samples, (size_t)16 * kept.n_frames, 0), 0, 1e-3);
}

int test_simulate(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tone_is_the_spherical_wave),
        cmocka_unit_test(noise_has_its_level_and_its_seed),
        cmocka_unit_test(a_moving_source_is_heard_where_it_was_with_its_doppler_shift),
        cmocka_unit_test(an_impossible_scene_is_refused),
        cmocka_unit_test(the_sample_recording_shows_its_scene),
    };
    return cmocka_run_group_tests_name("simulate", tests, NULL, NULL);
}
