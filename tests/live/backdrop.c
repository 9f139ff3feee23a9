/* The photograph, video or camera behind the live map, and lining it up. */
#include "display/draw/lens.h"
#include "tests/groups.h"
#include "tests/support/screen.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

#include <signal.h>

enum { GREEN = 0x00FF00 };
static const region map_area = {SCREEN_LEFT, SCREEN_TOP, SCREEN_RIGHT, SCREEN_TOP + 480};

static void draw_photo(const char *name, const char *more)
{
    run_well("ffmpeg -v error -y -f lavfi -i "
             "color=gray:640x480:d=2,format=rgb24,drawbox=190:330:21:21:0x00FF00:21%s," PURE_GREEN
             " -f %s",
             more, name);
}

static double measure_miss(image shot, double col, double row)
{
    double x, y;
    find_colour(shot, map_area, GREEN, &x, &y);
    return hypot(x - SCREEN_LEFT - col, y - SCREEN_TOP - row);
}

static void a_lined_up_overlay_is_the_same_after_a_restart(void **state)
{
    (void)state;
    require_program("ffmpeg");
    write_tone("tone.wav", 3500, 0.1, 48000);
    draw_photo("image2pipe -frames 1 -c:v png - >'-my: %d.png'", "");
    open_session("view", "tone.wav --array uma16 --range 2");
    set_setting("background", "-my: %d.png");
    SUCCEEDS(bc_session_view(session, NULL, NULL, &failure));
    CHECK_NEAR(measure_miss(view_draw(), 200, 340), 0, 1);

    view_use("line-up", 1);
    CHECK_HOLDS(view_click("map", 200 / 639.0, 340 / 479.0)->message, "Click 1 is noted");
    CHECK_HOLDS(view_use("back", 1)->message, "as it was");
    CHECK_NEAR(measure_miss(view_draw(), 200, 340), 0, 1);

    view_use("line-up", 1);
    view_click("map", 200 / 639.0, 340 / 479.0);
    CHECK_HOLDS(view_use("line-up", 1)->message, "Lined up");
    view_use("save-setup", 1);
    run_well("SDL_VIDEODRIVER=dummy beamcam view tone.wav @$(ls beamcam-*.txt) --floor 0 -o "
             "again.png");
    CHECK_NEAR(measure_miss(read_png("again.png"), TONE_COL, TONE_ROW), 0, 2);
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
    CHECK_HOLDS(run("echo text >text.txt; %s --background text.txt --duration 0.1", view).err,
                "no picture from text.txt: ffmpeg stopped");
    CHECK_HOLDS(run("env PATH=/nowhere /usr/bin/%s --background film.nut --duration 0.1", view).err,
                "apt install ffmpeg");
    run_well("%s --camera nowhere --camera none --duration 0.1", view);
    CHECK_REFUSED(1, scratch_text("%s --camera nowhere", view), "nowhere", "beamcam devices");
}

int test_backdrop(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_lined_up_overlay_is_the_same_after_a_restart, close_session),
        cmocka_unit_test(three_clicks_find_a_turned_and_mirrored_lens),
        cmocka_unit_test(a_video_follows_the_sound_and_a_lost_camera_is_named),
    };
    return cmocka_run_group_tests_name("backdrop", tests, NULL, NULL);
}
