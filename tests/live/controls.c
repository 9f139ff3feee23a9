/* Each control of the live instrument, through the controller with no screen. The input is a file,
 * and the tests say how much time goes by, so nothing here waits. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/mixing.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

#include <sndfile.h>

#define TWO "two.wav --array uma16 --gain 1 "

enum { BLACK = 0x000004, VIRIDIS_BOTTOM = 0x440154, OF_REGION = 0x5CF2B0, LIT = 0x2F6FB5 };

/* The louder source's place, as shares of the map's width and height. */
#define LOUDER TONE_COL / 639, TONE_ROW / 479

static int make_sounds(void **state)
{
    (void)state;
    return run("beamcam simulate --array uma16 --source 0.6,0.4,2,tone=2500 --source "
               "-0.5,-0.3,2,tone=5k,level=55 --duration 2 -o two.wav && "
               "beamcam simulate --array uma16 --source -0.6,0,2,to=0.6:0:2 --duration 2 -o "
               "moving.wav")
        .status;
}

static int count_in(const char *panel, uint32_t colour)
{
    return count_colour(view_draw(), view_locate(panel, 1), colour);
}

static region map_above_message(void)
{
    region area = view_locate("map", 1);
    area.bottom -= 60;
    return area;
}

static void try_method(void)
{
    open_view(TWO "--max 80", NULL);
    view_play(0.3);
    view_use("method", -1);
    assert_string_equal(get_setting("method"), "das");
    const bc_method_facts *facts;
    for (bc_method next = BC_METHOD_CAPON; (facts = bc_method_describe(next)); next++) {
        const bc_map *found = view_use("method", 1)->map;
        assert_string_equal(get_setting("method"), facts->name);
        CHECK_HOLDS(found->summary, facts->title);
        assert_string_equal(found->unit, facts->gives_ratios ? "dB rel" : "dB SPL");
        /* A scale in dB SPL means nothing to MUSIC. */
        assert_string_equal(get_setting("max"), next < BC_METHOD_MUSIC ? "80" : "");
    }
    view_use("method", 1);
    assert_string_equal(get_setting("method"), "cmf");
    view_use("method", -1);
    CHECK(has_peak_at(view_use("method", -1)->map, 0.6, 0.4));
    CHECK(count_in("map", BLACK) > 300000);
}

static void try_band(void)
{
    CHECK(has_peak_at(open_view(TWO "--band 2k:4k", NULL)->map, 0.6, 0.4));
    view_use("band", 1);
    assert_string_equal(get_setting("band"), "2245:4490");
    view_use("band", 1);
    CHECK(has_peak_at(view_use("band", 1)->map, -0.5, -0.3));
    view_use("band", -1);
    view_use("band", -1);
    CHECK(has_peak_at(view_use("band", -1)->map, 0.6, 0.4));
}

static void try_useful_band(void)
{
    open_view(TWO "--band 4500:5500", NULL);
    const bc_map *found = view_use("useful-band", 1)->map;
    CHECK(has_peak_at(found, 0.6, 0.4));
    CHECK(found->info->band_hz[1] == found->info->useful_band_hz[1]);
}

static void try_distance(void)
{
    open_view(TWO, NULL);
    const bc_map *found = view_use("distance", -1)->map;
    CHECK(found->info->distance_m == 1.78 && has_peak_at(found, 0.6 * 0.89, 0.4 * 0.89));
    CHECK(view_use("distance", 1)->map->info->distance_m == 2);
}

static void try_focus(void)
{
    run_well(
        "beamcam simulate --array spiral:32:0.6 --source 0.1,0.1,0.8 --duration 1 -o near.wav");
    open_view("near.wav --array spiral:32:0.6 --size 160x120", NULL);
    view_play(0.3);
    CHECK_NEAR(view_use("focus", 1)->map->info->distance_m, 0.8, 0.04);
    CHECK(has_peak_at(view_play(0.1)->map, 0.1, 0.1));
}

static void try_range(void)
{
    open_view(TWO, NULL);
    const int n_dark = count_in("map", BLACK);
    view_use("range", 1);
    CHECK(!strcmp(get_setting("range"), "11") && count_in("map", BLACK) < n_dark);
    view_use("range", -1);
    assert_int_equal(count_in("map", BLACK), n_dark);
    for (int i = 0; i < 12; i++)
        view_use("range", -1);
    assert_string_equal(get_setting("range"), "1");
}

/* A longer average lags further behind a moving source, also in a still picture. */
static void try_average(void)
{
    open_view("moving.wav --array uma16", NULL);
    const double x_m = view_play(1.5)->map->peaks[0]->x_m;
    view_use("freeze", 1);
    CHECK(view_use("average", 1)->map->peaks[0]->x_m < x_m - 0.03);
    assert_string_equal(get_setting("average"), "0.25");
    view_use("average", -1);
    CHECK(view_use("average", -1)->map->peaks[0]->x_m > x_m + 0.015);
}

static void try_freeze(void)
{
    open_view(TWO, NULL);
    const double time_s = view_play(0.3)->map->time_s;
    CHECK_HOLDS(view_use("freeze", 1)->status, "paused");
    CHECK(bc_view_is_on(session, "freeze") && count_in("freeze", LIT) > 0);
    CHECK(view_play(0.3)->map->time_s == time_s);
    CHECK_HOLDS(view_use("freeze", 1)->status, "playing");
    CHECK_NEAR(view_play(0.3)->map->time_s, time_s + 0.3, 0.011);
}

static void try_play(void)
{
    open_view(TWO, NULL);
    view_use("play", 1);
    CHECK(!bc_view_is_on(session, "play") && view_play(0.3)->map->time_s < 0.03);
    /* From the end, it plays from the start. */
    view_click("time-bar", 1, 0.5);
    CHECK(view_use("play", 1)->map->time_s < 0.03);
    CHECK(!view_play(1.9)->is_over);
    CHECK(view_play(0.2)->is_over);
}

static void try_step(void)
{
    open_view("moving.wav --array uma16 --average 0.01", NULL);
    const double time_s = view_play(0.5)->map->time_s;
    CHECK_NEAR(view_use("step", 1)->map->time_s, time_s + 0.02, 0.011);
    CHECK(!bc_view_is_on(session, "play"));
    CHECK(has_peak_at(view_use("step", 2)->map, 0.3, 0));
    CHECK(has_peak_at(view_use("step", -2)->map, -0.3, 0));
    CHECK_NEAR(view_use("step", -1)->map->time_s, time_s, 0.011);
}

static void try_fixed_scale(void)
{
    open_view(TWO, NULL);
    const double level_db = view_play(0.3)->map->peaks[0]->level_db;
    view_use("fixed-scale", 1);
    CHECK(bc_view_is_on(session, "fixed-scale") &&
          strtod(get_setting("max"), NULL) == ceil(level_db));
    /* The other source is 15 dB quieter. */
    set_setting("band", "4500:5500");
    CHECK(count_in("map", BLACK) > 300000); /* all but the remark that says so */
    view_use("fixed-scale", 1);
    CHECK(!*get_setting("max") && count_in("map", BLACK) < 250000);
}

static void try_hold(void)
{
    run_well("beamcam simulate --array uma16 --source 0.6,0.4,2,level=80 --duration 0.2 -o a.wav");
    const sound_file loud = read_sound("a.wav"), sound = read_sound("moving.wav");
    memcpy(sound.samples, loud.samples, sizeof(float) * 16 * loud.n_frames);
    write_sound("bang.wav", sound, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    open_view("bang.wav --array uma16 --average 0.02", NULL);
    view_use("hold", 1);
    CHECK(has_peak_at(view_play(1)->map, 0, 0));
    double x, y;
    find_hot_spot(view_draw(), SCREEN_RIGHT, &x, &y);
    CHECK_NEAR(hypot(x - SCREEN_LEFT - TONE_COL, y - SCREEN_TOP - TONE_ROW), 0, 5);
    view_use("hold", 1);
    find_hot_spot(view_draw(), SCREEN_RIGHT, &x, &y);
    CHECK_NEAR(x - SCREEN_LEFT, 319.5, 12);
}

static void try_colormap(void)
{
    open_view(TWO, NULL);
    const int n_dark = count_in("map", BLACK);
    view_use("colormap", 1);
    CHECK(n_dark > 0 && count_in("map", VIRIDIS_BOTTOM) >= n_dark);
    assert_string_equal(get_setting("colormap"), "viridis");
}

enum { N_HEARD = 480 };
static float heard[N_HEARD];

static bool keep_newest(void *context, const float *samples, size_t count, double rate_hz,
                        bc_error *error)
{
    (void)context, (void)error;
    for (size_t i = 0; i < count; i++) {
        memmove(heard, heard + 1, sizeof heard - sizeof *heard);
        heard[N_HEARD - 1] = samples[i];
    }
    return rate_hz == 48000;
}

static void try_listen(void)
{
    run_well("beamcam simulate --array spiral:32:0.3 --source 0.6,0.4,2,tone=4k --source "
             "-0.5,-0.3,2,tone=5k --duration 1 -o pair.wav");
    open_view("pair.wav --array spiral:32:0.3", keep_newest);
    view_use("listen", 1);
    view_point(BC_POINTER_MOVE, "map", LOUDER);
    view_play(0.2);
    CHECK(measure_tone(heard, N_HEARD, 4000) > fmax(0.1, 4 * measure_tone(heard, N_HEARD, 5000)));
    view_point(BC_POINTER_MOVE, "map", 181 / 639.0, 322 / 479.0);
    view_play(0.2);
    CHECK(measure_tone(heard, N_HEARD, 5000) > fmax(0.1, 4 * measure_tone(heard, N_HEARD, 4000)));
    view_use("listen", 1);
    memset(heard, 0, sizeof heard);
    view_play(0.2);
    CHECK(!bc_view_is_on(session, "listen") && measure_tone(heard, N_HEARD, 5000) == 0);

    open_view(TWO, NULL);
    CHECK_HOLDS(view_use("listen", 1)->message, "no speaker");
}

/* Two sources of hiss take turns in bursts, in front of a level ring. */
static void write_talk(void)
{
    run_well("for x in 1 -1; do beamcam simulate --array ring:6:0.1 --tilt 90 --source $x,0.3,1 "
             "--duration 2.4 --seed 1$(echo $x | wc -c) -o talk$x.wav || exit; done");
    const sound_file talk = read_sound("talk1.wav"), other = read_sound("talk-1.wav");
    for (int i = 0; i < talk.n_frames * talk.n_channels; i++) {
        const double time_s = (double)i / talk.n_channels / talk.rate_hz;
        const double burst = pow(fmax(0, sin(2 * M_PI * (time_s - 0.3) / 0.3)), 4) + 1e-3;
        talk.samples[i] = (float)burst * (time_s < 0.9 || time_s > 1.8 ? talk : other).samples[i];
        talk.samples[i] *= time_s < 0.3 && burst > 1e-3 ? (float)(1e-3 / burst) : 1;
    }
    write_sound("talk.wav", talk, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

static double measure_heard(double duration_s)
{
    double most = 0;
    for (int step = 0; step < 20 * duration_s; step++) {
        view_play(0.05);
        for (int i = 0; i < N_HEARD; i++)
            most = fmax(most, fabsf(heard[i]));
    }
    return most;
}

static void try_talker(void)
{
    enum { SPEAKING = 0xFFD24A };
    open_view(TWO, NULL);
    CHECK_HOLDS(view_use("talker", 1)->message, "needs --talkers");
    write_talk();
    open_view("talk.wav --array ring:6:0.1 --tilt 90 --size 160x80 --talkers", keep_newest);
    view_use("listen", 1);
    const bc_frame *frame = view_play(0.8);
    CHECK(frame->map->peaks[0] && frame->map->peaks[0]->id == 1 && !frame->map->peaks[1]);
    CHECK_NEAR(frame->map->peaks[0]->azimuth_deg, 45, 3);
    CHECK_HOLDS(frame->status, "hearing talker 1");
    const region map = view_locate("map", 1);
    double x, y;
    find_colour(view_draw(), (region){map.left, (map.top + map.bottom) / 2, map.right, map.bottom},
                SPEAKING, &x, &y);
    CHECK(x > (map.left + map.right) / 2.0 + 20 && y < 0.25 * map.top + 0.75 * map.bottom - 20);

    view_play(0.6);
    CHECK(measure_heard(0.35) < 0.03);
    CHECK(measure_heard(0.3) > 0.1);
    CHECK_HOLDS(view_use("talker", 1)->status, "hearing talker 2");
    CHECK_HOLDS(view_click("map", 0.55, 0.65)->status, "hearing talker 1");
    CHECK_HOLDS(view_click("map", 0.3, 0.3)->status, "hearing talker 2");
    FAILS(bc_view_choose_talker(session, 3, &failure), BC_ERROR_SETTING, "no talker 3");
}

static void try_snapshot(void)
{
    open_view(TWO "--range 6", NULL);
    CHECK_HOLDS(view_use("snapshot", 1)->message, "Saved the picture as beamcam-");
    const char *path = run_well("printf %%s beamcam-*.png");
    const image saved = read_png(path), shown = view_draw();
    /* The peak's label may lie elsewhere, so a row above it is compared. */
    for (int col = 0; col < 640; col++)
        CHECK(((saved.pixels[(MAP_TOP + 100) * saved.width + MAP_LEFT + col] ^
                shown.pixels[(SCREEN_TOP + 100) * shown.width + SCREEN_LEFT + col]) &
               0xFFFFFF) == 0);
    CHECK(count_colour(saved, (region){MAP_LEFT, MAP_TOP + 100, MAP_RIGHT, MAP_TOP + 101}, BLACK) <
          600);
    CHECK_HOLDS(read_png_text(path, "Settings"), "--range 6\n");
    view_use("snapshot", 1);
    assert_string_equal(run_well("ls beamcam-*.png | wc -l; rm beamcam-*.png"), "2\n");
}

static void try_save_setup(void)
{
    open_view(TWO, NULL);
    view_use("distance", -1);
    view_use("average", 1);
    view_use("fixed-scale", 1);
    const char *top_db = get_setting("max");
    view_use("save-setup", 1);
    const char *text = run_well("mv beamcam-*.txt saved.txt; cat saved.txt");
    CHECK_HOLDS(text, "--distance 1.78\n");
    CHECK_HOLDS(text, scratch_text("--max %s\n", top_db));
    const image before = view_draw();
    open_view("two.wav @saved.txt", NULL);
    assert_string_equal(get_setting("average"), "0.25");
    CHECK(look_alike(before, view_draw(), map_above_message()));
}

/* The groups `cards` and `backdrop` try these two with a live input and with a photograph. */
static void try_record(void)
{
    open_view(TWO, NULL);
    CHECK_HOLDS(view_use("record", 1)->message, "a recording already");
    CHECK(!bc_view_is_on(session, "record"));
}

static void try_line_up(void)
{
    open_view(TWO, NULL);
    CHECK_HOLDS(view_use("line-up", 1)->message, "needs --camera or --background");
    CHECK(!bc_view_is_on(session, "line-up"));
}

static void try_full_screen(void)
{
    open_view(TWO, NULL);
    view_use("full-screen", 1);
    CHECK(bc_view_is_on(session, "full-screen"));
    view_use("full-screen", 1);
    CHECK(!bc_view_is_on(session, "full-screen"));
}

static void try_help(void)
{
    open_view(TWO, NULL);
    const int n_dark = count_in("map", BLACK);
    view_use("help", 1);
    CHECK(count_in("map", BLACK) < n_dark && count_in("map", 0xFFB050) > 0); /* the keys */
    view_use("help", 1);
    assert_int_equal(count_in("map", BLACK), n_dark);
}

static void try_region(void)
{
    open_view(TWO, NULL);
    view_play(0.5);
    view_point(BC_POINTER_PRESS, "map", 0.6, 0.1);
    const char *label = view_point(BC_POINTER_RELEASE, "map", 0.9, 0.45)->region;
    CHECK_NEAR(strtod(label, NULL), 70, 0.3);
    CHECK(count_in("spectrum", OF_REGION) > 200 && count_in("map", OF_REGION) > 200);
    CHECK(!*view_use("region", 1)->region);
    assert_int_equal(count_in("spectrum", OF_REGION) + count_in("map", OF_REGION), 0);

    view_point(BC_POINTER_PRESS, "map", 0.6, 0.1);
    CHECK(*view_point(BC_POINTER_RELEASE, "map", 0.9, 0.45)->region);
    CHECK(!*view_click("map", 0.5, 0.5)->region);
}

static void try_back(void)
{
    open_view(TWO, NULL);
    view_use("help", 1);
    view_use("full-screen", 1);
    view_use("back", 1);
    CHECK(!bc_view_is_on(session, "help") && bc_view_is_on(session, "full-screen"));
    view_use("back", 1);
    CHECK(!bc_view_is_on(session, "full-screen"));
    const bc_frame *frame = view_use("back", 1);
    CHECK(!frame->is_over && strstr(frame->message, "Q closes"));
}

static void try_quit(void)
{
    CHECK(!open_view(TWO "--loop -o last.png", NULL)->is_over);
    CHECK(!view_play(2.5)->is_over && view_use("quit", 1)->is_over);
    SUCCEEDS(bc_view_finish(session, &failure));
    CHECK_HOLDS(read_png_text("last.png", "Settings"), "--array uma16");
    FAILS(bc_view_step(session, 0, &failure), BC_ERROR_SETTING, "bc_session_view");
}

static void try_new(void)
{
    open_view(TWO "--size 64x48", NULL);
    CHECK(view_play(1)->map->peaks[0]);
    CHECK(!view_use("new", 1)->map->peaks[0] && bc_view_is_on(session, "new"));
    view_use("new", 1);
    assert_string_equal(get_setting("new"), "2");
    view_use("new", -1);
    CHECK(view_use("new", -1)->map->peaks[0]);
    assert_string_equal(get_setting("new"), "");
}

static void try_learn(void)
{
    enum { BADGE = 0x7FD8FF };
    const sound_file sound = make_rattle(2, NULL, 0);
    mix_in(sound,
           simulate("--array uma16 --rate 16k --source 0.6,0.4,2,level=62 --duration 1 --seed 2"),
           1);
    field_write("starts.wav", sound);
    open_view("starts.wav " RATTLE_RIG, NULL);
    CHECK_HOLDS(view_use("learn", 1)->message, "needs 0.5 s");
    view_play(0.9);
    CHECK(count_in("map", BADGE) == 0 && !view_use("learn", 1)->map->peaks[0]);
    CHECK(count_in("map", BADGE) > 0 && bc_view_is_on(session, "learn"));
    view_use("band", -1);
    CHECK_NEAR(view_play(0.8)->map->peaks[0]->x_m, 0.6, 0.2);
}

static void try_forget(void)
{
    open_view(TWO "--size 64x48 --subtract two.wav", NULL);
    CHECK(!view_play(0.5)->map->peaks[0]);
    CHECK(has_peak_at(view_use("forget", 1)->map, 0.6, 0.4));
    assert_string_equal(get_setting("subtract"), "");
    CHECK_HOLDS(view_use("forget", 1)->message, "No baseline");
}

static void try_note(void)
{
    open_view(TWO "--size 64x48 --note 'Pum", NULL);
    run_well("rm -f beamcam-*.png");
    view_use("note", 1);
    SUCCEEDS(bc_view_type(session, "p ü\b\"7\"", &failure));
    view_use("note", 1);
    const char *path = run_well("printf %%s beamcam-*.png");
    CHECK_HOLDS(read_png_text(path, "Finding"), "\"note\":\"'Pump \\\"7\\\"\"");
    CHECK_HOLDS(read_png_text(path, "Settings"), "--size 64x48");
    run_well("rm beamcam-*.png");
    view_use("note", 1);
    for (int i = 0; i < 400; i++)
        SUCCEEDS(bc_view_type(session, "€", &failure));
    view_point(BC_POINTER_PRESS, "back", 0.5, 0.5);
    CHECK_HOLDS(read_png_text(run_well("printf %%s beamcam-*.png"), "Finding"),
                "\"note\":\"'Pum\"");
    run_well("rm beamcam-*.png");
}

static void try_region_scale(void)
{
    open_view(TWO "--band 2k:6k --method functional", NULL);
    view_play(0.3);
    const int n_dark = count_in("map", BLACK);
    CHECK_HOLDS(view_use("region-scale", 1)->message, "Drag a region");
    view_point(BC_POINTER_PRESS, "map", 0.2, 0.6);
    const bc_map *found = view_point(BC_POINTER_RELEASE, "map", 0.35, 0.75)->map;
    CHECK(found->peaks[1] && count_in("map", BLACK) < n_dark);
    CHECK_NEAR(found->peaks[1]->x_m, -0.5, 0.05);
    CHECK(!view_use("region-scale", 1)->map->peaks[1]);
}

static void try_event(void)
{
    enum { MARK = 0xFFD23F };
    field_write("rattle.wav", make_rattle(3, (const double[]){1, 2}, 2));
    open_view("rattle.wav " RATTLE_RIG, NULL);
    CHECK(count_in("time-bar", MARK) > 0);
    CHECK_NEAR(view_use("event", 1)->map->time_s, 1.064, 0.01);
    CHECK_NEAR(view_use("event", 1)->map->time_s, 2.064, 0.01);
    CHECK_HOLDS(view_use("event", 1)->message, "No later event");
    CHECK_NEAR(view_use("event", -1)->map->time_s, 1.064, 0.01);
}

static bool is_shown(const char *name)
{
    return bc_view_locate(session, name, 1, (int[4]){0}, &failure);
}

static void try_page(void)
{
    open_view(TWO "--size 64x48", NULL);
    CHECK(is_shown("snapshot") && !is_shown("help"));
    view_use("page", 1);
    CHECK(!is_shown("snapshot") && is_shown("help"));
    view_click("page", 0.5, 0.5);
    CHECK(is_shown("snapshot"));
}

static void try_hide_panels(void)
{
    open_view(TWO "--size 64x48", NULL);
    const region before = view_locate("map", 1);
    view_use("hide-panels", 1);
    CHECK(!is_shown("spectrum") && view_locate("map", 1).bottom > before.bottom);
    view_point(BC_POINTER_PRESS, "hide-panels", 0.5, 0.5);
    CHECK(is_shown("spectrum"));
}

static void try_warnings(void)
{
    enum { ALARM = 0xFFB050 };
    open_view(TWO "--size 64x48 --band 12k:20k", NULL);
    CHECK(count_in("warnings", ALARM) > 0 && count_in("map", ALARM) == 0);
    view_click("warnings", 0.5, 0.5);
    CHECK(count_in("map", ALARM) > 0);
    view_click("map", 0.5, 0.5);
    CHECK(!bc_view_is_on(session, "warnings"));
}

static const struct {
    const char *name;
    void (*run)(void);
} trials[] = {
    {"method", try_method},
    {"band", try_band},
    {"distance", try_distance},
    {"range", try_range},
    {"average", try_average},
    {"freeze", try_freeze},
    {"play", try_play},
    {"fixed-scale", try_fixed_scale},
    {"hold", try_hold},
    {"colormap", try_colormap},
    {"listen", try_listen},
    {"snapshot", try_snapshot},
    {"record", try_record},
    {"line-up", try_line_up},
    {"save-setup", try_save_setup},
    {"full-screen", try_full_screen},
    {"help", try_help},
    {"step", try_step},
    {"useful-band", try_useful_band},
    {"focus", try_focus},
    {"region", try_region},
    {"back", try_back},
    {"quit", try_quit},
    {"new", try_new},
    {"learn", try_learn},
    {"forget", try_forget},
    {"note", try_note},
    {"region-scale", try_region_scale},
    {"event", try_event},
    {"page", try_page},
    {"hide-panels", try_hide_panels},
    {"warnings", try_warnings},
    {"talker", try_talker},
};

static void try_control(void **state)
{
    for (int i = 0; i < COUNT(trials); i++)
        if (strcmp(trials[i].name, *state) == 0) {
            trials[i].run();
            return;
        }
    fail_msg("the control '%s' has no test", (const char *)*state);
}

int test_controls(void)
{
    struct CMUnitTest tests[COUNT(trials)];
    /* The library's own list names the tests, so that a new control cannot go without one. */
    if (bc_control_describe(COUNT(tests)) || !bc_control_describe(COUNT(tests) - 1))
        return puts("the controls and their tests differ in number");
    for (int i = 0; i < COUNT(tests); i++) {
        const char *name = bc_control_describe(i)->name;
        tests[i] = (struct CMUnitTest){name, try_control, NULL, close_session, (void *)name};
    }
    return cmocka_run_group_tests_name("controls", tests, make_sounds, NULL);
}
