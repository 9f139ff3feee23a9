/* watch: its events, and its folder through restarts, crashes and a full disk. */
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/field.h"
#include "tests/support/mixing.h"

#include <signal.h>

#define WATCH "beamcam watch rattle.wav " RATTLE_RIG
#define SHORT "--before 0.1 --after 0.1 "

static const double times_s[] = {1, 1.5, 2.1, 2.4, 3.2, 3.9};
enum { N_CLICKS = COUNT(times_s) };
static sound_file rattle;

static int record(void **state)
{
    (void)state;
    rattle = make_rattle(4, times_s, N_CLICKS);
    field_write("rattle.wav", rattle);
    return 0;
}

/* Freed when the next lines are read. */
static json_t *read_events(const char *lines)
{
    static json_t *events;
    json_decref(events);
    events = lines ? json_array() : NULL;
    for (; lines && *lines; lines = strchr(lines, '\n') + 1)
        CHECK(json_array_append_new(events, json_loads(lines, JSON_DISABLE_EOF_CHECK, NULL)) == 0);
    return events;
}

static int forget_events(void **state)
{
    (void)state;
    read_events(NULL);
    return 0;
}

static double get(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *get_file(const json_t *event, int index)
{
    return json_string_value(json_array_get(json_object_get(event, "files"), index));
}

static void check_all_open(const json_t *events)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        CHECK(read_sound(get_file(json_array_get(events, i), 0)).n_frames > 1600);
        CHECK(read_png(get_file(json_array_get(events, i), 1)).width > 640);
    }
}

static void each_click_is_found_with_its_place_and_its_sound(void **state)
{
    require_backend(*state);
    const outcome watched =
        run("rm -rf night; " WATCH "--before 0.5 --after 0.25 -o night --backend %s",
            (const char *)*state);
    CHECK_HOLDS(watched.err, "6 events from 2 places");
    const json_t *events = read_events(watched.out);
    assert_int_equal(json_array_size(events), N_CLICKS);
    for (int i = 0; i < N_CLICKS; i++) {
        const json_t *event = json_array_get(events, i), *top = json_object_get(event, "peak");
        CHECK_NEAR(get(event, "time_s"), times_s[i], 0.01);
        CHECK(json_is_null(json_object_get(event, "clock")) && get(event, "place") == 1 + i % 2);
        CHECK(get(event, "rise_db") > 3 && get(event, "duration_s") < 0.03);
        CHECK_NEAR(hypot(get(top, "x_m") - rattle_places_m[i % 2][0],
                         get(top, "y_m") - rattle_places_m[i % 2][1]),
                   0, 0.14);
        const sound_file take = read_sound(get_file(event, 0));
        const long first = lround(get(event, "take_start_s") * 16000);
        CHECK_NEAR((double)first / 16000, times_s[i] - 0.5, 0.015);
        CHECK_NEAR((double)(first + take.n_frames) / 16000, fmin(times_s[i] + 0.25, 4), 0.03);
        CHECK(memcmp((const void *)take.samples, (const void *)(rattle.samples + 16 * first),
                     sizeof(float[16]) * take.n_frames) == 0);
    }
    assert_string_equal(map("night/event-000001.wav --size 40x30").unit, "dB SPL");
    CHECK_HOLDS(read_png_text("night/summary.png", "Description"), "summary of a watch");
}

/* Of so few samples, a place now and then scatters by more. */
static void of_clicks_below_the_fan_95_percent_lie_within_4_degrees(void **state)
{
    (void)state;
    enum { N_WEAK = 60 };
    const sound_file sound = make_rattle(1 + 0.25 * N_WEAK, NULL, 0);
    for (int i = 0; i < N_WEAK; i++)
        mix_in(
            sound,
            simulate(
                "--array uma16 --rate 16k --source 0.3,-0.5,2,level=68 --duration 0.005 --seed %d",
                i + 2),
            1 + 0.25 * i);
    field_write("weak.wav", sound);
    const json_t *events = read_events(run_well("beamcam watch weak.wav " RATTLE_RIG));
    assert_int_equal(json_array_size(events), N_WEAK);
    int n_near = 0;
    for (int i = 0; i < N_WEAK; i++) {
        const json_t *top = json_object_get(json_array_get(events, i), "peak");
        n_near += hypot(get(top, "x_m") - 0.3, get(top, "y_m") + 0.5) <= 0.14;
    }
    CHECK(n_near >= 0.95 * N_WEAK);
}

static void an_earlier_bang_is_not_taken_away(void **state)
{
    (void)state;
    const sound_file sound = make_rattle(3, (const double[]){2.5}, 1);
    field_write("alone.wav", sound);
    mix_in(sound, simulate("--array uma16 --rate 16k --source 0.9,0.4,2,level=85 --duration 0.3"),
           1.2);
    field_write("after.wav", sound);
    const json_t *events = read_events(
        run_well("for f in alone after; do beamcam watch $f.wav " RATTLE_RIG "| tail -1; done"));
    const json_t *alone = json_object_get(json_array_get(events, 0), "peak"),
                 *after = json_object_get(json_array_get(events, 1), "peak");
    CHECK_NEAR(get(after, "x_m"), get(alone, "x_m"), 0.03);
    CHECK_NEAR(get(after, "level_db"), get(alone, "level_db"), 0.2);
}

static void an_edge_and_a_short_video_are_named(void **state)
{
    (void)state;
    CHECK_HOLDS(run(WATCH "--fov 20").err, "on the edge");
    require_program("ffmpeg");
    run_well("ffmpeg -v error -f lavfi -i testsrc=s=64x48:d=1.5 short.mkv");
    const outcome watched = run(WATCH "--background short.mkv -o short");
    CHECK(watched.status == 0 && json_array_size(read_events(watched.out)) == N_CLICKS);
    CHECK_HOLDS(watched.err, "drawn alone");
}

static void steady_sound_is_no_event_and_a_lasting_one_is_one(void **state)
{
    (void)state;
    const sound_file sound = make_rattle(9, NULL, 0);
    field_write("fan.wav", sound);
    assert_string_equal(run_well("b='beamcam watch fan.wav " RATTLE_RIG "'; $b; $b --band line:3k"),
                        "");
    assert_string_equal(run_well(WATCH "--trigger 40"), "");
    mix_in(sound, simulate("--array uma16 --rate 16k --source 0.6,0.4,2 --seed 2 --duration 8"), 1);
    sound.samples[100] = NAN;
    field_write("starts.wav", sound);
    const json_t *events = read_events(run_well("cat starts.wav | beamcam watch - " RATTLE_RIG));
    assert_int_equal(json_array_size(events), 1);
    CHECK_NEAR(get(json_array_get(events, 0), "duration_s"), 5, 0.02);
    assert_int_equal(strlen(json_string_value(json_object_get(json_array_get(events, 0), "clock"))),
                     strlen("2027-01-31T02:15:03.250+01:00"));
}

static void a_restart_carries_on_and_only_its_own_oldest_takes_go(void **state)
{
    (void)state;
    const char *command = WATCH "--before 0.5 --after 0.5 --keep 5M -o kept";
    run_well("%s --duration 1.8; cd kept; echo mine >event-000003.png; echo mine >summary.png; "
             "printf X | dd of=event-000001.wav bs=1 seek=500000 conv=notrunc; cp event-000001.wav "
             "../changed.wav; "
             "printf '{\"number\": 9, \"ti' >>events.jsonl",
             command);
    const outcome again = run("%s --start 0.9", command);
    CHECK_HOLDS(again.err, "7 events from 2 places");
    CHECK_HOLDS(again.err, "summary.png is another file");
    const json_t *first = json_array_get(read_events(again.out), 0);
    CHECK(get(first, "number") == 4 && get(first, "place") == 2);
    CHECK(have_same_bytes("kept/event-000001.wav", "changed.wav"));
    assert_string_equal(run_well("cat kept/event-000003.png kept/summary.png"), "mine\nmine\n");
    CHECK(!exists("kept/event-000002.wav") && exists("kept/event-000002.png") &&
          exists("kept/event-000008.wav"));
    CHECK(strtod(run_well("rm kept/event-000001.wav; cat kept/* | wc -c"), NULL) < 5e6);

    CHECK_REFUSED(2, "beamcam watch rattle.wav --array uma16 -o kept", "dB SPL", "dB FS");
    CHECK_REFUSED(2, WATCH "--reference-distance 1 -o kept", "--reference-distance");

    const outcome tight = run(WATCH "--keep 1M --duration 1.3 -o tight");
    CHECK_HOLDS(tight.out, "\"files\": []");
    CHECK_HOLDS(tight.err, "raise --keep");
}

static void what_was_printed_outlives_a_crash_and_a_full_disk(void **state)
{
    (void)state;
    require_program("prlimit");
    card_play(rattle);
    const pid_t watching =
        start("live", "exec beamcam watch alsa:test --rate 16k " RATTLE_RIG SHORT "-o crash");
    await_text("live.out", "\"number\": 2");
    CHECK_REFUSED(1, WATCH "-o crash", "another watch");
    kill(watching, SIGKILL);
    await(watching);
    check_all_open(read_events(read_bytes("live.out", NULL)));
    run_well("beamcam report crash -o crash.pdf");

    /* Each take is longer than the one before. */
    const outcome full = run("prlimit --fsize=2000000 " WATCH "--before 9 --after 0.1 -o full");
    CHECK(full.status == 1 && strstr(full.err, "cannot write full/event-000003.wav"));
    assert_int_equal(json_array_size(read_events(full.out)), 2);
    check_all_open(read_events(full.out));
    assert_string_equal(run_well("ls -A full | grep -cv summary"), "5\n");
}

static void an_unplugged_card_is_waited_for(void **state)
{
    (void)state;
    card_play((sound_file){16, 16000, 20000, rattle.samples});
    const pid_t watching =
        start("live", "exec beamcam watch alsa:test --rate 16k " RATTLE_RIG "-o plugs");
    await_text("live.out", "\"number\": 2");
    kill(watching, SIGINT);
    assert_int_equal(await(watching), 0);
    CHECK_HOLDS(read_bytes("live.err", NULL), "waiting for the card");
    const json_t *events = read_events(read_bytes("live.out", NULL));
    CHECK(get(json_array_get(events, 1), "time_s") > 3 &&
          get(json_array_get(events, 1), "place") == 1);
    check_all_open(events);
    CHECK(exists("plugs/summary.png"));
}

static void an_event_is_drawn_over_the_camera(void **state)
{
    (void)state;
    require_program("ffmpeg");
    run_well("ffmpeg -v error -f lavfi -i color=0x204060:160x120:d=60:r=5,format=rgb24 -c:v png "
             "film.nut");
    for (int i = 0; i < 2; i++) {
        run_well(WATCH "--duration 1.3 --%s film.nut -o seen%d", i ? "camera" : "background", i);
        for (int k = 0; k < 2; k++) {
            const image shot =
                read_png(scratch_text("seen%d/%s.png", i, k ? "summary" : "event-000001"));
            CHECK_NEAR(shot.pixels[560 * shot.width + 100] >> 8 & 0xFF, 0x40, 3);
        }
    }
}

static void the_folder_of_format_1_opens_and_another_is_refused(void **state)
{
    (void)state;
    run_well("cp -r \"$RECORDINGS/../tests/released/watch-v1\" old; beamcam report old -o old.pdf");
    CHECK_NEAR(map("old/event-000001.wav --block 128 --size 41x31").peaks[0].x_m, 0.6, 0.2);
    CHECK_HOLDS(run_well(WATCH "--duration 1.3 -o old"),
                "\"place\": 1, \"files\": [\"old/event-000002.wav\"");
    run_well("mkdir newer other; echo '{\"format\": \"beamcam watch\", \"version\": 2}' "
             ">newer/events.jsonl; "
             "echo mine >other/events.jsonl");
    CHECK_REFUSED(1, WATCH "-o newer", "version 2", "update");
    CHECK_REFUSED(1, WATCH "-o other", "another folder");
    assert_string_equal(read_bytes("other/events.jsonl", NULL), "mine\n");
    CHECK_REFUSED(2, WATCH "-o map.png", "folder");
    CHECK_REFUSED(2, WATCH "--keep 2", "such as 500M");
}

int test_watching(void)
{
    const struct CMUnitTest tests[] = {
        ON_TUNED_BACKENDS(each_click_is_found_with_its_place_and_its_sound),
        cmocka_unit_test(of_clicks_below_the_fan_95_percent_lie_within_4_degrees),
        cmocka_unit_test(an_earlier_bang_is_not_taken_away),
        cmocka_unit_test(an_edge_and_a_short_video_are_named),
        cmocka_unit_test(steady_sound_is_no_event_and_a_lasting_one_is_one),
        cmocka_unit_test(a_restart_carries_on_and_only_its_own_oldest_takes_go),
        cmocka_unit_test(what_was_printed_outlives_a_crash_and_a_full_disk),
        cmocka_unit_test(an_unplugged_card_is_waited_for),
        cmocka_unit_test(an_event_is_drawn_over_the_camera),
        cmocka_unit_test(the_folder_of_format_1_opens_and_another_is_refused),
    };
    return cmocka_run_group_tests_name("watching", tests, record, forget_events);
}
