/* Sound from a card and from a pipe, as `track` and `map` hear it. */
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/waves.h"

#include <signal.h>
#include <sndfile.h>
#include <unistd.h>

typedef struct {
    double time_s, dropped_s, x_m;
    int id;
} frame;

/* `line` counts from 1, or is $ for the last. */
static frame read_frame(const char *path, const char *line)
{
    json_t *value = json_loads(run_well("sed -n '%sp' %s", line, path), 0, NULL);
    frame got;
    CHECK(json_unpack(value, "{sF sF s[{sF si}]}", "time_s", &got.time_s, "dropped_s",
                      &got.dropped_s, "peaks", "x_m", &got.x_m, "id", &got.id) == 0);
    json_decref(value);
    return got;
}

static void play_tone(int n_repeats)
{
    card_play(make_tone(3500, 0.1, 16000));
    run_well("for i in $(seq %d); do cat card.raw; done >long.raw; mv long.raw card.raw",
             n_repeats);
}

static void a_card_is_mapped_at_the_rate_that_it_has(void **state)
{
    (void)state;
    play_tone(2);
    const findings found = map("alsa:test --array uma16 --start 0.1 --duration 0.3");
    CHECK_NEAR(found.peaks[0].x_m, 0.6, 0.01);
    CHECK_NEAR(found.peaks[0].level_db, -17, 0.05);
    CHECK_HOLDS(found.warnings, "runs at 16000 Hz, not 48000 Hz");
    CHECK_REFUSED(2, "beamcam map alsa:test --array uma16", "--duration");
}

static void a_card_that_will_not_do_says_what_it_offers(void **state)
{
    (void)state;
    play_tone(1);
    CHECK_REFUSED(1, "beamcam track alsa:test --array spiral:32:0.3", "32 channels",
                  "offers 16 channels, 16000 Hz, S16_LE");
    CHECK_REFUSED(1, "beamcam track alsa:test --array ring:4:0.1", "16 channels", "--channels");
    CHECK_REFUSED(1, "beamcam track alsa:other --array uma16", "alsa:other", "beamcam devices");
    card_plug_in("U8", 16, 16000);
    CHECK_REFUSED(1, "beamcam track alsa:test --array uma16", "S16_LE", "Hz, U8");
    CHECK_HOLDS(run_well("beamcam devices"), "--backend cpu");
}

static void an_unplugged_card_ends_with_a_message_after_its_last_sound(void **state)
{
    (void)state;
    play_tone(1);
    const outcome result = run("beamcam track alsa:test --array uma16 --size 64x48 >track.out");
    assert_int_equal(result.status, 1);
    CHECK_HOLDS(result.err, "unplugged");
    /* A machine that falls behind drops sound, and must then account for it. */
    const frame last = read_frame("track.out", "$");
    CHECK(last.time_s + last.dropped_s > 0.4);
}

/* The program's own clock shows that it is back at the edge: sound heard and sound dropped add up.
 */
static void an_overrun_is_counted_and_the_map_goes_on(void **state)
{
    (void)state;
    play_tone(120);
    const pid_t program =
        start("track", "exec beamcam track alsa:test --array uma16 --size 64x48 --duration 1.5");
    await_text("track.out", "time_s");
    kill(program, SIGSTOP);
    sleep(2);
    kill(program, SIGCONT);
    assert_int_equal(await(program), 0);
    const frame last = read_frame("track.out", "$");
    CHECK(last.dropped_s > 1.9 && last.time_s > 3.3);
    CHECK_NEAR(last.x_m, 0.6, 0.04);
}

static void capture_goes_on_while_nobody_reads_the_output(void **state)
{
    (void)state;
    play_tone(120);
    run_well("beamcam track alsa:test --array uma16 --size 64x48 --fps 1000 --duration 4 | (read "
             "-r line; sleep 2; cat >track.out)");
    const frame last = read_frame("track.out", "$");
    CHECK(last.dropped_s > 1);
    CHECK(last.time_s > 3.9);
}

static void a_pipe_gives_what_the_file_does(void **state)
{
    require_backend(*state);
    const char *rig =
        scratch_text("--array uma16 --size 160x120 --backend %s", (const char *)*state);
    write_sound("tone.wav", make_tone(3500, 0.1, 48000), SF_FORMAT_WAV | SF_FORMAT_PCM_24);
    run_well("tail -c %d tone.wav >tone.raw", 24000 * 16 * 3);
    const char *of_file = run_well("beamcam map tone.wav %s --start 0.1 --json", rig);
    assert_string_equal(
        run_well("(cat tone.wav; head -c 99999 tone.wav) | beamcam map - %s --start 0.1 --json",
                 rig),
        of_file);
    assert_string_equal(
        run_well("dd bs=1001 <tone.raw | beamcam map - --raw s24le:16:48k %s --start 0.1 --json",
                 rig),
        of_file);
    assert_string_equal(
        run_well("beamcam map tone.raw --raw s24le:16:48k %s --start 0.1 --json", rig), of_file);
    CHECK_REFUSED(1, "beamcam map tone.wav --raw s24le:16:48k --array uma16", "leave --raw out");
    CHECK_REFUSED(1, "cat tone.wav | beamcam map - --raw s24le:16:48k --array uma16",
                  "leave --raw out");
    run_well("beamcam track tone.wav %s >file.out; cat tone.wav | beamcam track - %s >pipe.out",
             rig, rig);
    const frame last = read_frame("pipe.out", "$");
    CHECK_NEAR(last.time_s, (44 * 512 + 1024) / 48000.0, 1e-6);
    CHECK_NEAR(last.x_m, read_frame("file.out", "$").x_m, 0);
    CHECK_HOLDS(run("cat tone.wav | SDL_VIDEODRIVER=dummy beamcam view - %s", rig).err,
                "played 0.50 s");
}

static void a_pipe_that_would_be_misread_is_refused(void **state)
{
    (void)state;
    static const int containers[] = {SF_FORMAT_RF64, SF_FORMAT_CAF, SF_FORMAT_RAW};
    for (int i = 0; i < COUNT(containers); i++) {
        write_sound("odd.bin", make_tone(3500, 0.1, 16000), containers[i] | SF_FORMAT_PCM_16);
        CHECK_REFUSED(1, "cat odd.bin | beamcam map - --array uma16", "standard input", "--raw");
    }
    CHECK_REFUSED(1, "head -c 3200 odd.bin | beamcam track - --raw s16le:16:16k --array uma16",
                  "100 samples", "1024");
    CHECK_REFUSED(2, "beamcam track - --raw s8:16:16k --array uma16", "s32le");
}

static void a_moving_source_keeps_its_id_in_json_and_csv(void **state)
{
    (void)state;
    run_well(
        "beamcam simulate --array uma16 --source -0.5,0,2,to=0.5:0:2 --duration 1 -o moving.wav");
    run_well("beamcam track moving.wav --array uma16 --average 0.02 --range 3 >track.out");
    assert_string_equal(run_well("wc -l <track.out"), "30\n");
    const frame middle = read_frame("track.out", "15"), last = read_frame("track.out", "$");
    CHECK_NEAR(middle.x_m, middle.time_s - 0.5 - 0.03, 0.02);
    CHECK(middle.id == 1 && last.id == 1 && last.dropped_s == 0);
    CHECK_HOLDS(run_well("beamcam track moving.wav --array uma16 --average 0.02 --range 3 --csv | "
                         "sed -n '1p;16p'"),
                scratch_text("time_s,id,x_m,y_m,z_m,azimuth_deg,elevation_deg,level_db,col,row,"
                             "edge,dropped_s\n%.6f,1,%.6f,",
                             middle.time_s, middle.x_m));
}

int test_capture(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_is_mapped_at_the_rate_that_it_has),
        cmocka_unit_test(a_card_that_will_not_do_says_what_it_offers),
        cmocka_unit_test(an_unplugged_card_ends_with_a_message_after_its_last_sound),
        cmocka_unit_test(an_overrun_is_counted_and_the_map_goes_on),
        cmocka_unit_test(capture_goes_on_while_nobody_reads_the_output),
        ON_TUNED_BACKENDS(a_pipe_gives_what_the_file_does),
        cmocka_unit_test(a_pipe_that_would_be_misread_is_refused),
        cmocka_unit_test(a_moving_source_keeps_its_id_in_json_and_csv),
    };
    return cmocka_run_group_tests_name("capture", tests, NULL, NULL);
}
