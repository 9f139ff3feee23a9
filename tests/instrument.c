/* The window as an instrument: hunting a source, looking back, lining up, listening. */
#include "display/draw/lens.h"
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/screen.h"
#include "tests/support/waves.h"

#include <signal.h>
#include <unistd.h>

enum { GREEN = 0x00FF00, LIT = 0x2F6FB5, BAD = 0xFF5544, PANEL_BOTTOM = 766, BAR_Y = 775 };
static const region map_area = {MAP_LEFT, MAP_TOP, MAP_RIGHT, MAP_TOP + 480};
static const region caption = {0, 30, 700, 56};
static const region freeze_button = {836, 404, 846, 420}, meters = {834, 570, 1052, 612};

/* In the default view, at 2 m. */
static bool shows_source_at(image shot, double x_m, double y_m)
{
    const double pixels_per_m = 319.5 / (2 * tan(M_PI / 6));
    double x, y;
    find_colour(shot, map_area, 0xFCFFA4, &x, &y);
    return hypot(x - MAP_LEFT - 319.5 - pixels_per_m * x_m,
                 y - MAP_TOP - 239.5 + pixels_per_m * y_m) <= 12;
}

static void dragging_the_band_brings_the_other_source(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --source 0.6,0.4,2,tone=2500 --source "
             "-0.5,-0.3,2,tone=5k,level=55 --duration 0.5 -o two.wav");
    screen_open("two.wav --array uma16 --loop -o last.png");
    image shot;
    SCREEN_UNTIL(shot, shows_source_at(shot, 0.6, 0.4));
    /* The panel's 128 rows span 16,333 Hz, so this is from 4.2 to 5.9 kHz. */
    run_well("xdotool key space mousemove --window $WINDOW 800 %d mousedown 1 mousemove --window "
             "$WINDOW 790 %d mouseup 1",
             PANEL_BOTTOM - 33, PANEL_BOTTOM - 47);
    SCREEN_UNTIL(shot, shows_source_at(shot, -0.5, -0.3));
    run_well("xdotool mousemove --window $WINDOW 906 338 click 1 key period f w q");
    assert_int_equal(screen_await(), 0);
    const char *setup = run_well("cat beamcam-*.txt; rm beamcam-*.txt");
    CHECK_HOLDS(setup, "--average 0.25\n--band 4147:5934\n");
}

static void a_key_switches_the_method_and_a_region_shows_its_spectrum(void **state)
{
    (void)state;
    enum { OF_REGION = 0x5CF2B0, BLACK = 0x000004 };
    const region spectrum = {745, PANEL_BOTTOM - 128, 1050, PANEL_BOTTOM};
    write_tone("tone.wav", 3500, 0.1, 48000);
    screen_open("tone.wav --array uma16 --band 3200:3800 --loop -o last.png");
    image shot;
    SCREEN_UNTIL(shot, shows_source_at(shot, 0.6, 0.4));
    const int n_dark = count_colour(shot, map_area, BLACK);
    run_well("xdotool mousemove --window $WINDOW %d %d mousedown 1 mousemove --window $WINDOW %d "
             "%d mouseup 1",
             MAP_LEFT + 420, MAP_TOP + 70, MAP_LEFT + 550, MAP_TOP + 190);
    SCREEN_UNTIL(shot, count_colour(shot, spectrum, OF_REGION) > 200);
    run_well("xdotool key k k k k k");
    SCREEN_UNTIL(shot, count_colour(shot, map_area, BLACK) > 300000 &&
                           shows_source_at(shot, 0.6, 0.4) &&
                           count_colour(shot, spectrum, OF_REGION) > 200);
    CHECK(n_dark < 250000);
    run_well("xdotool click 1");
    SCREEN_UNTIL(
        shot,
        count_colour(shot, spectrum, OF_REGION) + count_colour(shot, map_area, OF_REGION) == 0);
    run_well("xdotool key j q");
    assert_int_equal(screen_await(), 0);
    CHECK_HOLDS(read_png_text("last.png", "Settings"), "--method orthogonal");
}

/* A hum at the top right, a click from the bottom left after 0.6 s, and channel 5 dead. */
static void play_click(double duration_s)
{
    run_well("beamcam simulate --array uma16 --rate 16k --source -0.5,-0.3,2,level=86 --duration "
             "0.02 -o click.wav");
    const sound_file click = read_sound("click.wav"), hum = make_tone(3500, 0.0003, 16000);
    sound_file sound = {16, 16000, (int)(16000 * duration_s)};
    sound.samples = scratch(sizeof(float) * 16 * sound.n_frames);
    for (int i = 0; i < 16 * sound.n_frames; i++) {
        const int in_click = i - 16 * 9600;
        sound.samples[i] =
            hum.samples[i % (16 * hum.n_frames)] +
            (in_click >= 0 && in_click < 16 * click.n_frames ? click.samples[in_click] : 0);
        sound.samples[i] = i % 16 == 4 ? 0 : fmaxf(-1, fminf(sound.samples[i], 1));
    }
    card_play(sound);
}

static void a_frozen_input_steps_back_to_a_click_and_is_saved(void **state)
{
    (void)state;
    play_click(100);
    screen_open("alsa:test --array uma16 --rate 16k");
    image shot;
    /* The spectrogram shows when 3 s have gone by. */
    SCREEN_UNTIL(shot, count_colour(shot, (region){MAP_RIGHT - 66, 700, MAP_RIGHT - 65, 701},
                                    0x15161A) == 0);
    run_well("xdotool key space");
    SCREEN_UNTIL(shot,
                 count_colour(shot, freeze_button, LIT) > 0 && shows_source_at(shot, 0.6, 0.4));
    CHECK(count_colour(shot, meters, BAD) > 0);
    /* One step by key, then steps of 0.33 s on the bar: a seek hears only the 0.63 s before it. */
    for (int x = MAP_RIGHT; !shows_source_at(shot, -0.5, -0.3); x -= 7) {
        const image before = shot;
        run_well("xdotool %s",
                 x == MAP_RIGHT
                     ? "key Left"
                     : scratch_text("mousemove --window $WINDOW %d %d click 1", x, BAR_Y));
        SCREEN_UNTIL(shot, !look_alike(shot, before, caption));
    }
    run_well("xdotool mousemove --window $WINDOW %d %d click 1 key r", MAP_RIGHT - 1, BAR_Y);
    SCREEN_UNTIL(shot, shows_source_at(shot, 0.6, 0.4));
    await_text("view.err", "s of sound as");
    CHECK(card_check_take(run_well("printf %%s beamcam-*.wav"), 2) > 30000);
    CHECK_NEAR(map("beamcam-*.wav --start 0.55 --duration 0.15").peaks[0].x_m, -0.5, 0.03);
    run_well("rm beamcam-*.wav; xdotool key space");
    SCREEN_UNTIL(shot,
                 count_colour(shot, freeze_button, LIT) == 0 && shows_source_at(shot, 0.6, 0.4));
    run_well("xdotool key q");
    assert_int_equal(screen_await(), 0);
}

static void peak_hold_keeps_a_click_and_the_window_outlives_its_card(void **state)
{
    (void)state;
    play_click(4);
    screen_open("alsa:test --array uma16 --rate 16k");
    run_well("xdotool key r");
    await_text("view.err", "unplugged");
    await_text("view.err", "s of sound as");
    CHECK_NEAR(map("beamcam-*.wav --band 3k:4k --start 1").peaks[0].x_m, 0.6, 0.03);
    image shot;
    SCREEN_UNTIL(shot,
                 count_colour(shot, freeze_button, LIT) > 0 && shows_source_at(shot, 0.6, 0.4));

    run_well("rm beamcam-*.wav; xdotool key p Return");
    SCREEN_UNTIL(shot, shows_source_at(shot, -0.5, -0.3));
    sleep(2);
    CHECK(shows_source_at(screen_shoot(), -0.5, -0.3));
    run_well("xdotool key p");
    SCREEN_UNTIL(shot, shows_source_at(shot, 0.6, 0.4));
    run_well("xdotool key q");
    assert_int_equal(screen_await(), 1);
}

static void draw_photo(const char *name, const char *more)
{
    run_well("ffmpeg -v error -y -f lavfi -i "
             "color=gray:640x480:d=2,format=rgb24,drawbox=190:330:21:21:0x00FF00:21%s," PURE_GREEN
             " -f %s",
             more, name);
}

static void a_lined_up_overlay_is_the_same_after_a_restart(void **state)
{
    (void)state;
    require_program("ffmpeg");
    write_tone("tone.wav", 3500, 0.1, 48000);
    draw_photo("image2pipe -frames 1 -c:v png - >'-my: %d.png'", "");
    screen_open("tone.wav --array uma16 --loop --range 2 --background '-my: %d.png'");
    image shot;
    double x, y;
    SCREEN_UNTIL(shot, count_colour(shot, map_area, GREEN) > 0);
    find_colour(shot, map_area, GREEN, &x, &y);
    CHECK_NEAR(hypot(x - MAP_LEFT - 200, y - MAP_TOP - 340), 0, 1);
    run_well("xdotool key l mousemove --window $WINDOW %.0f %.0f click 1 key l w q", x, y);
    assert_int_equal(screen_await(), 0);
    run_well("SDL_VIDEODRIVER=dummy beamcam view tone.wav @$(ls beamcam-*.txt) --floor 0 -o "
             "again.png; rm beamcam-*.txt");
    find_colour(read_png("again.png"), map_area, GREEN, &x, &y);
    CHECK_NEAR(hypot(x - MAP_LEFT - TONE_COL, y - MAP_TOP - TONE_ROW), 0, 2);
}

static void three_clicks_find_a_turned_and_mirrored_lens(void **state)
{
    (void)state;
    const lens truth = {1.3, {0.02, 0.09}, {0.1, -0.15, 0.05}, true};
    const lens_view view = lens_prepare(&truth);
    lens_pair pairs[3] = {{{0.7, 0.4, 2}}, {{-0.8, 0.3, 2}}, {{0.1, -0.6, 2}}};
    for (int i = 0; i < 3; i++)
        CHECK(lens_project(&view, pairs[i].heard_m, &pairs[i].seen));
    lens found = {1, {0.02, 0.09}};
    for (int count = 1; count < 3; count++)
        lens_fit(&found, pairs, count);
    CHECK_NEAR(lens_fit(&found, pairs, 3), 0, 1e-4);
    CHECK(found.is_mirrored);
    CHECK_NEAR(found.fov_rad, truth.fov_rad, 1e-3);
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(found.turn_rad[i], truth.turn_rad[i], 1e-3);
}

static void a_video_follows_the_sound_and_a_lost_camera_is_named(void **state)
{
    (void)state;
    require_program("ffmpeg");
    run_well("beamcam simulate --array uma16 --source 0.6,0.4,2 --duration 4 -o take.wav");
    const char *view = "env SDL_VIDEODRIVER=dummy $BUILT/beamcam view take.wav --array uma16 "
                       "--floor 0 -o last.png";
    draw_photo("nut -c:v png film.nut", ":enable='gte(t\\,1)'");
    run_well("%s --background film.nut --duration 0.5", view);
    assert_int_equal(count_colour(read_png("last.png"), map_area, GREEN), 0);
    run_well("%s --background film.nut", view);
    CHECK(count_colour(read_png("last.png"), map_area, GREEN) > 0);

    const pid_t viewing = start(
        "view",
        scratch_text(
            "rm last.png; mkfifo camera; cat film.nut >camera & exec %s --camera camera --loop",
            view));
    await_text("view.err", "no picture from camera: the pictures have ended");
    kill(viewing, SIGTERM);
    assert_int_equal(await(viewing), 0);
    CHECK(count_colour(read_png("last.png"), map_area, GREEN) > 0);
    CHECK_HOLDS(run("%s --background take.wav --duration 0.1", view).err,
                "no picture from take.wav: ffmpeg stopped");
    CHECK_HOLDS(run("env PATH=/nowhere /usr/bin/%s --background film.nut --duration 0.1", view).err,
                "apt install ffmpeg");
    run_well("%s --camera nowhere --camera none --duration 0.1", view);
    CHECK_REFUSED(1, scratch_text("%s --camera nowhere", view), "nowhere", "beamcam devices");
}

/* The amplitude of a tone in the last 10 ms of a file. */
static double measure_tone(const char *path, double tone_hz)
{
    size_t size = 0;
    const float *samples = exists(path) ? (const void *)read_bytes(path, &size) : NULL;
    enum { WINDOW = 480 };
    const size_t count = size / sizeof *samples;
    double re = 0, im = 0;
    for (size_t i = count > WINDOW ? count - WINDOW : count; i < count; i++)
        re += samples[i] * cos(2 * M_PI * tone_hz * (double)i / 48000),
            im += samples[i] * sin(2 * M_PI * tone_hz * (double)i / 48000);
    return 2 * hypot(re, im) / WINDOW;
}

static void await_tone(double louder_hz, double quieter_hz)
{
    for (int n_tries = 0;; n_tries++) {
        REQUIRE(n_tries < 300, "%g Hz never stood out", louder_hz);
        run_well("sleep 0.05; tail -c 4000 heard.raw >newest.raw || true");
        const double louder = measure_tone("newest.raw", louder_hz);
        if (louder > 0.1 && louder > 4 * measure_tone("newest.raw", quieter_hz))
            return;
    }
}

static void listening_follows_the_cursor(void **state)
{
    (void)state;
    run_well("beamcam simulate --array spiral:32:0.3 --source 0.6,0.4,2,tone=4k --source "
             "-0.5,-0.3,2,tone=5k --duration 1 -o two.wav");
    setenv("SDL_AUDIODRIVER", "disk", 1), setenv("SDL_DISKAUDIOFILE", "heard.raw", 1);
    screen_open("two.wav --array spiral:32:0.3 --loop");
    run_well("xdotool key m mousemove --window $WINDOW %d %d", MAP_LEFT + (int)TONE_COL,
             MAP_TOP + (int)TONE_ROW);
    await_tone(4000, 5000);
    run_well("xdotool mousemove --window $WINDOW %d %d", MAP_LEFT + 181, MAP_TOP + 322);
    await_tone(5000, 4000);
    run_well("xdotool key q");
    assert_int_equal(screen_await(), 0);
}

int test_instrument(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(dragging_the_band_brings_the_other_source, screen_close),
        cmocka_unit_test_teardown(a_key_switches_the_method_and_a_region_shows_its_spectrum,
                                  screen_close),
        cmocka_unit_test_teardown(a_frozen_input_steps_back_to_a_click_and_is_saved, screen_close),
        cmocka_unit_test_teardown(peak_hold_keeps_a_click_and_the_window_outlives_its_card,
                                  screen_close),
        cmocka_unit_test_teardown(a_lined_up_overlay_is_the_same_after_a_restart, screen_close),
        cmocka_unit_test(three_clicks_find_a_turned_and_mirrored_lens),
        cmocka_unit_test(a_video_follows_the_sound_and_a_lost_camera_is_named),
        cmocka_unit_test_teardown(listening_follows_the_cursor, screen_close),
    };
    return cmocka_run_group_tests_name("instrument", tests, NULL, NULL);
}
