/* A camera's video beside a take: made by record and the window, and found again. */
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/mixing.h"
#include "tests/support/session.h"

#include <signal.h>
#include <unistd.h>

#define CARD "alsa:test --array uma16 --rate 16k "
#define BARE "--size 64x48 --bare --floor 99 "

/* The camera sees red at the left and blue at the right, and after 3 s green all over. */
static int prepare(void **state)
{
    (void)state;
    card_play(simulate("--array uma16 --rate 16k --source 0.5,0,2 --noise 40 --duration 20"));
    run("ffmpeg -v error -f lavfi -i \"color=blue:160x120:d=60:r=10,drawbox=0:0:80:120:red:fill,"
        "drawbox=0:0:160:120:lime:fill:enable='gte(t,3)',format=rgb24\" -c:v png film.nut");
    return 0;
}

static char name_left_colour(const char *command)
{
    run_well("%s -o seen.png", command);
    const image shot = read_png("seen.png");
    const uint32_t pixel = shot.pixels[24 * shot.width + 8];
    const int index = (pixel >> 16 & 0xFF) > 200  ? 1
                      : (pixel >> 8 & 0xFF) > 200 ? 2
                      : (pixel & 0xFF) > 200      ? 3
                                                  : 0;
    return "-rgb"[index];
}

static void record_keeps_the_camera_and_the_others_find_it(void **state)
{
    (void)state;
    require_program("ffmpeg");
    run_well("beamcam record " CARD "--camera film.nut --camera-mirror --duration 4 -o take.wav");
    CHECK_NEAR(
        strtod(
            run_well("ffprobe -v error -show_entries format=duration -of csv=p=0 take.camera.mkv"),
            NULL),
        4, 0.1);
    assert_int_equal(name_left_colour("beamcam map take.wav " BARE), 'b');
    assert_int_equal(name_left_colour("beamcam map take.wav --no-camera-mirror " BARE), 'r');
    assert_int_equal(name_left_colour("beamcam map take.wav --start 3.7 " BARE), 'g');
    assert_int_equal(name_left_colour("beamcam map take.wav --background none " BARE), '-');
    write_text("rig.txt", "--camera film.nut\n--camera-offset 0,0\n");
    assert_int_equal(
        name_left_colour(
            "SDL_VIDEODRIVER=dummy beamcam view take.wav @rig.txt --duration 0.2 " BARE),
        'b');
    CHECK_HOLDS(
        run_well(
            "beamcam video take.wav --duration 0.2 --size 64x48 -o map.mp4; ffprobe map.mp4 2>&1"),
        "take.camera.mkv");
    CHECK_HOLDS(run_well("grep -ao '\"version\":[0-9]*' take.wav"), ":1\n");

    run_well("cp take.wav moved.wav");
    CHECK_HOLDS(map("moved.wav --size 64x48").codes, "video-missing");
    write_text("moved.camera.mkv", "");
    CHECK_HOLDS(map("moved.wav --size 64x48").codes, "video-missing");
    /* An old rig file starts no camera, and the video of an earlier take is not this one's. */
    run_well("beamcam record " CARD "@rig.txt --duration 0.2 -o take.wav");
    assert_int_equal(name_left_colour("beamcam map take.wav @rig.txt " BARE), '-');
    assert_int_equal(name_left_colour("beamcam map take.wav --camera film.nut " BARE), 'r');
    CHECK_REFUSED(1, "beamcam record " CARD "--camera rig.txt -o never.wav",
                  "no picture from rig.txt");
    CHECK(!exists("never.wav"));
}

static void the_video_outlives_a_crash(void **state)
{
    (void)state;
    require_program("ffmpeg");
    const pid_t recording =
        start("record", "exec beamcam record " CARD "--camera film.nut -o crash.wav");
    run_well("timeout 60 sh -c 'until [ -s crash.camera.mkv ] && [ $(wc -c <crash.wav) -gt 600000 "
             "]; do sleep 0.05; done'");
    kill(recording, SIGKILL);
    await(recording);
    CHECK(name_left_colour("beamcam map crash.wav " BARE) != '-');
}

static void the_window_records_its_camera_too(void **state)
{
    (void)state;
    require_program("ffmpeg");
    open_view(CARD "--camera film.nut " BARE, NULL);
    for (int n_tries = 0; view_play(0.02) && view_draw().pixels[24 * 64 + 8] == 0x101114;
         n_tries++, usleep(20000))
        REQUIRE(n_tries < 3000, "the camera gave no picture");
    const double first_s = view_use("record", 1)->map->time_s;
    for (int n_tries = 0; view_play(0.02)->map->time_s < first_s + 0.5; n_tries++, usleep(20000))
        REQUIRE(n_tries < 3000, "no sound came");
    CHECK_HOLDS(view_use("record", 1)->message, "s of sound as");
    CHECK(name_left_colour("beamcam map beamcam-*.wav " BARE) != '-');
}

int test_filming(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(record_keeps_the_camera_and_the_others_find_it),
        cmocka_unit_test(the_video_outlives_a_crash),
        cmocka_unit_test(the_window_records_its_camera_too),
    };
    return cmocka_run_group_tests_name("filming", tests, prepare, close_session);
}
