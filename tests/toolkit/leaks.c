/* Ultrasound: echoes, the option file for leaks, and hearing a band. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/mixing.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

#define ARRAY "--array spiral:24:0.1 "
#define SCENE ARRAY "--rate 96k "
#define LEAKS ARRAY "--gain 1 --size 160x120 --distance 3 "

/* The echo is the same noise from another place, 8 ms later. */
static int record(void **state)
{
    (void)state;
    const sound_file sound = simulate(SCENE "--source -1,0.5,3,level=60 --noise 40 --duration 0.6");
    mix_in(sound, simulate(SCENE "--source 0.2,0.2,3,level=55 --duration 0.6"), 0.008);
    mix_in(sound, simulate(SCENE "--source 1,-0.6,3,level=54 --seed 9 --duration 0.6"), 0);
    field_write("leaks.wav", sound);
    return run("cp \"$RECORDINGS/leaks.txt\" .").status;
}

static void check_marks(const bc_map *found)
{
    CHECK(found && found->peaks[2] && !found->peaks[3]);
    for (int i = 0; i < 3; i++)
        assert_int_equal(found->peaks[i]->echo_of, fabs(found->peaks[i]->x_m - 0.2) < 0.1);
}

static void an_echo_is_marked_and_a_second_leak_is_not(void **state)
{
    (void)state;
    open_session("map", "leaks.wav " LEAKS "@leaks.txt");
    const bc_map *found = bc_session_map(session, &failure);
    check_marks(found);
    /* A third of the noise lies in the band, and the leak is 3.2 m away. */
    CHECK_NEAR(found->peaks[0]->level_db, 60 - 4.77 + 10.1, 0.5);
    CHECK_HOLDS(run_well("beamcam map leaks.wav " LEAKS "@leaks.txt"), "an echo of peak 1");
    CHECK_HOLDS(run_well("beamcam map - " LEAKS "@leaks.txt --json <leaks.wav"), "\"echo_of\": 1");
    CHECK(!strstr(run_well("beamcam map leaks.wav " LEAKS "@leaks.txt --no-echoes --json"),
                  "echo_of"));
    open_view("leaks.wav " LEAKS "@leaks.txt", NULL);
    view_play(0.3);
    check_marks(view_play(0.2)->map);
}

static void two_tones_of_one_pitch_are_no_echo(void **state)
{
    (void)state;
    run_well("beamcam simulate " SCENE
             "--source -1,0.5,3,tone=30k --source 1,0,3,tone=30001,level=67 --noise 40 --duration "
             "1 -o tones.wav");
    const char *json =
        run_well("beamcam map tones.wav " LEAKS "--band 29k:31k --echoes --range 5 --json");
    CHECK(strstr(json, "\"x_m\": -") && strstr(strstr(json, "level_db") + 1, "level_db") &&
          !strstr(json, "echo_of"));
}

static void a_band_is_kept_and_shifted_at_its_true_level(void **state)
{
    (void)state;
    static const int rates_hz[] = {96000, 88200, 192000};
    const double amplitude = 2e-5 * pow(10, 70 / 20.0) * M_SQRT2;
    for (int i = 0; i < COUNT(rates_hz); i++) {
        run_well(
            "beamcam simulate " ARRAY
            "--rate %d --source 0,0,2,tone=30k --source 0,0,2,tone=27k --source "
            "0,0,2,tone=3k,level=100 --duration 0.25 -o tones.wav; beamcam listen tones.wav " ARRAY
            "--at 0,0 --band 28k:36k --shift -o heard.wav",
            rates_hz[i]);
        const sound_file heard = read_sound("heard.wav");
        CHECK(heard.rate_hz == 48000 && heard.n_frames == 12000);
        CHECK_NEAR(20 * log10(measure_tone(heard.samples + 2400, 4800, 2500) / amplitude), 0, 0.5);
        double power = 0;
        for (int k = 2400; k < 7200; k++)
            power += pow(heard.samples[k], 2) / 4800;
        CHECK_NEAR(2 * power / pow(measure_tone(heard.samples + 2400, 4800, 2500), 2), 1, 1e-3);
    }
}

static void a_band_alone_keeps_the_time_and_an_option_file_does_not_filter(void **state)
{
    (void)state;
    write_text("rig.txt", "--band 4k:5k\n");
    run_well("beamcam simulate " ARRAY "--source 0,0,2,tone=3k --duration 0.2 -o tone.wav; "
             "l='beamcam listen tone.wav " ARRAY
             "--at 0,0'; $l -o all.wav; $l @rig.txt -o rig.wav; "
             "$l --band 2k:3.5k -o in.wav; $l --band 4k:5k -o out.wav");
    CHECK(have_same_bytes("all.wav", "rig.wav"));
    const sound_file all = read_sound("all.wav"), in = read_sound("in.wav"),
                     out = read_sound("out.wav");
    assert_int_equal(in.n_frames, all.n_frames);
    for (int i = 1000; i < 8000; i++) {
        CHECK_NEAR(in.samples[i], all.samples[i], 1e-4);
        CHECK_NEAR(out.samples[i], 0, 1e-4);
    }
    CHECK_REFUSED(2, "beamcam listen tone.wav " ARRAY "--at 0,0 @rig.txt --shift -o x.wav",
                  "--band");
    CHECK_REFUSED(1, "beamcam listen tone.wav " ARRAY "--at 0,0 --band 28k:36k -o x.wav", "--rate");
}

enum { N_HEARD = 4800 };
static float heard[N_HEARD];

static bool keep_newest(void *context, const float *samples, size_t count, double rate_hz,
                        bc_error *error)
{
    (void)context, (void)error;
    CHECK(rate_hz == 48000 && count <= N_HEARD);
    memmove(heard, heard + count, (N_HEARD - count) * sizeof *heard);
    for (size_t i = 0; i < count; i++)
        heard[N_HEARD - count + i] = samples[i];
    return true;
}

static void the_window_shifts_by_itself_and_its_scale_holds_the_band(void **state)
{
    (void)state;
    enum { TRACE = 0x6FB7FF };
    run_well("beamcam simulate " SCENE "--source 0,0,2,tone=30k,level=40 --source "
             "1,0,2,tone=1k,level=110 --duration 1 -o press.wav");
    open_view("press.wav " ARRAY "--size 80x60 --band 28k:36k", keep_newest);
    view_play(0.2);
    CHECK_HOLDS(view_use("listen", 1)->message, "moved down");
    view_play(0.3);
    CHECK(measure_tone(heard, N_HEARD, 2500) > 0.1);
    const region whole = view_locate("spectrum", 1);
    const region upper = {whole.left, whole.top, whole.right, (whole.top + whole.bottom) / 2};
    CHECK(count_colour(view_draw(), upper, TRACE) > 10);
}

int test_leaks(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_echo_is_marked_and_a_second_leak_is_not),
        cmocka_unit_test(two_tones_of_one_pitch_are_no_echo),
        cmocka_unit_test(a_band_is_kept_and_shifted_at_its_true_level),
        cmocka_unit_test(a_band_alone_keeps_the_time_and_an_option_file_does_not_filter),
        cmocka_unit_test(the_window_shifts_by_itself_and_its_scale_holds_the_band),
    };
    return cmocka_run_group_tests_name("leaks", tests, record, close_session);
}
