/* The real window, under Xvfb. Tests wait for what should appear, and time nothing. */
#include "tests/groups.h"
#include "tests/support/screen.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

#include <SDL.h>

enum { BLACK = 0x000004, VIRIDIS_BOTTOM = 0x440154, LIT = 0x2F6FB5 };
static const region caption = {0, 570, 700, 606};

static bool shows_the_tone(image shot, int left, int top)
{
    double x, y;
    find_hot_spot(shot, left + 640, &x, &y);
    return hypot(x - left - TONE_COL, y - top - TONE_ROW) <= 3;
}

/* A view with no screen says where the window's buttons are, and what it should show. */
static image open_window_and_twin(void)
{
    write_tone("tone.wav", 3500, 0.1, 48000);
    screen_open("tone.wav --array uma16 --loop -o last.png");
    open_view("tone.wav --array uma16", NULL);
    image shot;
    SCREEN_UNTIL(shot, shows_the_tone(shot, SCREEN_LEFT, SCREEN_TOP));
    return shot;
}

/* Waits until the window draws a control's row of buttons as its twin does. */
static image await_buttons(const char *control)
{
    if (!bc_view_locate(session, control, 1, (int[4]){0}, &failure)) {
        run_well("xdotool key Tab");
        view_use("page", 1);
    }
    const image wanted = view_draw();
    region row = view_locate(control, -1);
    row.right = view_locate(control, 1).right;
    image shot;
    SCREEN_UNTIL(shot, look_alike(shot, wanted, row));
    return shot;
}

/* SDL takes two quick presses of one key for a repeat, so each waits for the one before to show. */
static image press(const char *key, const char *control, int direction)
{
    run_well("xdotool key %s", key);
    view_use(control, direction);
    return await_buttons(control);
}

static void the_window_shows_the_source_and_obeys_its_keys(void **state)
{
    (void)state;
    const image playing = open_window_and_twin();
    const region map_area = view_locate("map", 1);
    image shot;
    SCREEN_UNTIL(shot, !look_alike(shot, playing, caption));

    press("space", "freeze", 1);
    press("p", "hold", 1);
    const image paused = press("p", "hold", 1);
    press("plus", "range", 1);
    SCREEN_UNTIL(shot, count_colour(shot, map_area, BLACK) < count_colour(paused, map_area, BLACK));
    press("KP_Subtract", "range", -1);
    SCREEN_UNTIL(shot, look_alike(shot, paused, map_area));
    CHECK(look_alike(shot, paused, caption));
    press("F1", "help", 1);
    press("h", "help", 1);
    press("Down", "distance", -1);
    press("k", "method", 1);
    press("j", "method", -1);

    run_well("xdotool key s");
    await_text("view.err", "saved the picture");
    CHECK(shows_the_tone(read_png(run_well("printf %%s beamcam-*.png")), MAP_LEFT, MAP_TOP));
    /* Q is text while a note is typed. */
    run_well("rm beamcam-*.png; xdotool key n; until ls beamcam-*.png; do sleep 0.05; done");
    run_well("xdotool type --delay 100 'quiets'; xdotool key BackSpace Return");
    await_text("view.err", "with its note");
    run_well("grep -q '\"note\":\"quiet\"' beamcam-*.png");
    run_well("xdotool key q");
    assert_int_equal(screen_await(), 0);
    CHECK_HOLDS(read_png_text("last.png", "Settings"), "--distance 1.78");
}

/* Keys are named by their X codes, which go by their places. */
static void keys_work_on_russian_and_french_keyboards(void **state)
{
    (void)state;
    require_program("setxkbmap");
    open_window_and_twin();
    press("space", "freeze", 1);
    run_well("setxkbmap ru");
    press("33", "hold", 1);
    press("45", "method", 1);
    press("60", "average", 1);
    run_well("setxkbmap fr");
    press("shift+59", "average", 1);
    press("58", "average", -1);
    press("15", "range", -1);
    press("shift+21", "range", 1);
    run_well("xdotool key 38");
    assert_int_equal(screen_await(), 0);
}

static void move_mouse(const char *name, double down, double scale)
{
    const region area = view_locate(name, 1);
    run_well("xdotool mousemove --window $WINDOW %.0f %.0f", scale * (area.left + area.right) / 2,
             scale * (area.top + down * (area.bottom - area.top)));
}

static void the_window_obeys_the_mouse_at_any_size(void **state)
{
    (void)state;
    /* SDL before 2.0.22 is always so: a drag that leaves the window is no longer the window's. */
    setenv("SDL_MOUSE_AUTO_CAPTURE", "0", 1);
    const image whole = open_window_and_twin();
    unsetenv("SDL_MOUSE_AUTO_CAPTURE");
    const region map_area = view_locate("map", 1), readout = {50, 488, 300, 502};
    image shot;
    move_mouse("map", 0.5, 1);
    SCREEN_UNTIL(shot, !look_alike(shot, whole, readout));
    run_well("xdotool click 4");
    view_use("distance", 1);
    await_buttons("distance");
    press("space", "freeze", 1);

    /* A window under the least size is drawn smaller, and the mouse goes with that. */
    SUCCEEDS(bc_view_resize(session, 800, 480, &failure));
    const region lit = view_locate("freeze", 1);
    const region small_lit = {lit.left / 2, lit.top / 2, lit.right / 2, lit.bottom / 2};
    run_well("xdotool windowsize $WINDOW 400 240");
    SCREEN_UNTIL(shot, shot.width == 400 && count_colour(shot, small_lit, LIT) > 0);
    move_mouse("spectrum", 104 / 128.0, 0.5);
    run_well("xdotool mousedown 1");
    move_mouse("spectrum", 94 / 128.0, 0.5);
    run_well("xdotool mousemove_relative 200 0 mouseup 1");
    move_mouse("page", 0.5, 0.5);
    run_well("xdotool click 1");
    view_use("page", 1);
    move_mouse("colormap", 0.5, 0.5);
    run_well("xdotool click 1");
    SCREEN_UNTIL(shot, count_colour(shot, (region){0, 0, 250, 200}, VIRIDIS_BOTTOM) > 1000);
    run_well("xdotool windowsize $WINDOW %d %d", whole.width, whole.height);
    SUCCEEDS(bc_view_resize(session, whole.width, whole.height, &failure));
    shot = press("p", "hold", 1);
    run_well("xdotool key q");
    assert_int_equal(screen_await(), 0);
    CHECK(look_alike(read_png("last.png"), shot, map_area));
    const char *settings = read_png_text("last.png", "Settings");
    CHECK_HOLDS(settings, "--colormap viridis");
    char *rest;
    CHECK_NEAR(strtod(strstr(settings, "--band ") + strlen("--band "), &rest), 3000, 250);
    CHECK_NEAR(strtod(rest + 1, NULL), 4275, 250);
}

static void the_window_plays_the_sound_through_sdl(void **state)
{
    (void)state;
    enum { COUNT_HEARD = 480 };
    setenv("SDL_AUDIODRIVER", "disk", 1);
    setenv("SDL_DISKAUDIOFILE", "heard.raw", 1);
    open_window_and_twin();
    run_well("xdotool key m");
    for (int n_tries = 0;; n_tries++) {
        REQUIRE(n_tries < 600, "the tone was never played");
        size_t size;
        run_well("sleep 0.05; tail -c 48000 heard.raw >newest.raw || true");
        const float *samples = (const void *)read_bytes("newest.raw", &size);
        for (size_t at = 0; at + COUNT_HEARD <= size / sizeof *samples; at += COUNT_HEARD)
            if (measure_tone(samples + at, COUNT_HEARD, 3500) > 0.1)
                return;
    }
}

static void each_key_is_known_to_sdl_and_serves_one_control(void **state)
{
    (void)state;
    SDL_Keycode taken[64];
    int n_taken = 0;
    const bc_control *control;
    for (int i = 0; (control = bc_control_describe(i / 2)); i++) {
        const char *name = i % 2 ? control->down_key : control->key;
        if (!*name)
            continue;
        const SDL_Keycode key = SDL_GetKeyFromName(name);
        REQUIRE(key != SDLK_UNKNOWN && n_taken < COUNT(taken), "SDL has no key '%s'", name);
        for (int other = 0; other < n_taken; other++)
            REQUIRE(taken[other] != key, "the key '%s' serves two controls", name);
        taken[n_taken++] = key;
    }
    CHECK(n_taken > 20);
}

static void the_window_ends_where_a_moving_source_does(void **state)
{
    require_backend(*state);
    run_well(
        "beamcam simulate --array uma16 --source -0.6,0,2,to=0.6:0.4:2 --duration 1 -o moving.wav");
    const outcome played =
        run("SDL_VIDEODRIVER=dummy beamcam view moving.wav --array uma16 --average 0.01 "
            "--backend %s --bare -o last.png",
            (const char *)*state);
    assert_int_equal(played.status, 0);
    CHECK_HOLDS(played.err, "played 0.98 s");
    double x, y;
    find_hot_spot(read_png("last.png"), 640, &x, &y);
    CHECK_NEAR(x, TONE_COL - 10, 6);
    CHECK_NEAR(y, TONE_ROW + 3, 6);
}

static void with_no_display_view_points_to_map(void **state)
{
    (void)state;
    write_tone("tone.wav", 3500, 0.1, 48000);
    /* SDL would find a Wayland desktop through the runtime folder, and a console through KMS. */
    if (exists("/dev/dri"))
        check_skip("this machine has a screen that SDL may find");
    /* SDL 2.0.14 says on standard output that it has found no /dev/dri. */
    CHECK_REFUSED(1,
                  "XDG_RUNTIME_DIR=$PWD beamcam view tone.wav --array uma16 >out.txt; status=$?; "
                  "grep -v /dev/dri out.txt; exit $status",
                  "no display", "beamcam map");
    CHECK_REFUSED(1, "SDL_VIDEODRIVER=nonesuch beamcam view tone.wav --array uma16",
                  "SDL_VIDEODRIVER=nonesuch");
}

int test_window(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_window_shows_the_source_and_obeys_its_keys, screen_close),
        cmocka_unit_test_teardown(the_window_obeys_the_mouse_at_any_size, screen_close),
        cmocka_unit_test_teardown(keys_work_on_russian_and_french_keyboards, screen_close),
        cmocka_unit_test_teardown(the_window_plays_the_sound_through_sdl, screen_close),
        cmocka_unit_test(each_key_is_known_to_sdl_and_serves_one_control),
        ON_TUNED_BACKENDS(the_window_ends_where_a_moving_source_does),
        cmocka_unit_test(with_no_display_view_points_to_map),
    };
    return cmocka_run_group_tests_name("window", tests, NULL, close_session);
}
