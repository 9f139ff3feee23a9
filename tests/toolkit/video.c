/* Videos, and the pictures behind them. */
#include "src/io/video/footage.h"
#include "tests/groups.h"
#include "tests/support/screen.h"

#include <signal.h>
#include <sndfile.h>

enum { WIDTH = 160, HEIGHT = 120, N_PIXELS = WIDTH * HEIGHT, GREEN = 0x00FF00 };
#define RIG "--array spiral:16:0.3 --band 2k:5k --block 256 --size 160x120"

typedef struct {
    int n_frames;
    const uint8_t *greys; /* [n_frames][HEIGHT][WIDTH] */
    int n_samples;
    const float *samples; /* 8000 a second */
} decoded;

static decoded decode(const char *path)
{
    run_well("ffmpeg -v error -y -i %s -map 0:v -vsync passthrough -f rawvideo -pix_fmt gray "
             "frames.raw -map 0:a -ar 8000 -f f32le sound.raw",
             path);
    size_t sizes[2];
    const char *frames = read_bytes("frames.raw", &sizes[0]),
               *sound = read_bytes("sound.raw", &sizes[1]);
    return (decoded){(int)(sizes[0] / N_PIXELS), (const uint8_t *)frames,
                     (int)(sizes[1] / sizeof(float)), (const void *)sound};
}

/* The azimuth of the middle of what is brighter than half the scale, or NaN. */
static double find_azimuth_deg(decoded film, int frame)
{
    double sum = 0, moment = 0;
    for (int pixel = 0; pixel < N_PIXELS; pixel++) {
        const int excess = film.greys[frame * N_PIXELS + pixel] - 128;
        sum += excess > 0 ? excess : 0, moment += excess > 0 ? excess * (pixel % WIDTH) : 0;
    }
    return sum > 0 ? atan((2 * moment / sum / (WIDTH - 1) - 1) * tan(M_PI / 6)) * 180 / M_PI : NAN;
}

static void a_video_follows_a_source_at_20_degrees_a_second(void **state)
{
    require_backend(*state);
    require_program("ffmpeg");
    run_well("beamcam simulate --array spiral:16:0.3 --rate 16k --source -0.3527,0,2,to=0.3527:0:2 "
             "--duration 1 -o moving.wav");
    static const char *const kinds[][2] = {{"film.mp4", "h264,yuv420p\naac\n"},
                                           {"film.webm", "vp9,yuv420p\nopus\n"}};
    for (int i = 0; i < COUNT(kinds); i++) {
        run_well("beamcam video moving.wav " RIG " --average 0.02 --bare --backend %s -o %s",
                 (const char *)*state, kinds[i][0]);
        assert_string_equal(
            run_well("ffprobe -v error -show_entries stream=codec_name,pix_fmt -of csv=p=0 %s",
                     kinds[i][0]),
            kinds[i][1]);
        const decoded film = decode(kinds[i][0]);
        assert_int_equal(film.n_frames, 30);
        CHECK_NEAR(film.n_samples, 8000, 8000 / 30.0);
        double worst_deg = 0;
        for (int frame = 0; frame < film.n_frames; frame++) {
            const double error_deg = find_azimuth_deg(film, frame) -
                                     atan(0.3527 * ((frame + 0.5) / 30 - 0.5)) * 180 / M_PI;
            CHECK_NEAR(error_deg, 0, 1);
            worst_deg = fmax(worst_deg, fabs(error_deg));
        }
        print_message("%s is %.2f degrees out at worst\n", kinds[i][0], worst_deg);
    }
}

/* A burst from 0.5 s to 0.6 s. */
static void write_burst(void)
{
    run_well("beamcam simulate --array spiral:16:0.3 --rate 16k --source 0.4,0,2 --duration 1 -o "
             "burst.wav");
    const sound_file burst = read_sound("burst.wav");
    for (int i = 0; i < 16 * burst.n_frames; i++)
        burst.samples[i] = i / 16 >= 8000 && i / 16 < 9600 ? burst.samples[i] : 0;
    write_sound("burst.wav", burst, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

static void sound_and_picture_agree_within_a_frame(void **state)
{
    (void)state;
    require_program("ffmpeg");
    write_burst();
    static const struct {
        const char *command;
        int n_frames, onset;
    } cases[] = {
        {"beamcam video burst.wav --average 0.02", 30, 15},
        {"beamcam video burst.wav --start 0.4 --duration 0.3 --slow 4 --average 0.005", 36, 12},
        {"cat burst.wav | beamcam video - --average 0.02 --fps 20", 20, 10},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        run_well("%s " RIG " --bare -o film.mp4", cases[i].command);
        const decoded film = decode("film.mp4");
        const double fps = i == 2 ? 20 : 30;
        int seen = 0, heard = 0;
        while (seen < film.n_frames && isnan(find_azimuth_deg(film, seen)))
            seen++;
        while (heard < film.n_samples && fabsf(film.samples[heard]) < 0.1F)
            heard++;
        assert_int_equal(film.n_frames, cases[i].n_frames);
        CHECK_NEAR(seen, cases[i].onset, 1);
        CHECK_NEAR(heard / 8000.0 * fps, cases[i].onset, 0.2);
        /* On a scale that followed the peak, the average's tail would stay as bright. */
        CHECK(isnan(find_azimuth_deg(film, film.n_frames - 1)));
    }
}

static int count_green(const char *film, int frame)
{
    run_well("ffmpeg -v error -y -i %s -vf "
             "'select=eq(n\\,%d),lutrgb=r=255*gt(val\\,200):g=255*gt(val\\,200):b=255*gt(val\\,200)"
             "' -frames 1 frame.png",
             film, frame);
    return count_colour(read_png("frame.png"), (region){0, 0, WIDTH, HEIGHT}, GREEN);
}

static void a_background_keeps_its_time_and_any_name(void **state)
{
    (void)state;
    require_program("ffmpeg");
    write_burst();
    const char *odd = "'-a: \"b\" %d.nut'";
    run_well("ffmpeg -v error -y -f lavfi -i "
             "\"color=gray:160x120:d=2,format=rgb24,drawbox=10:10:20:20:0x00FF00:20:enable='gte("
             "t\\,1)'," PURE_GREEN "\" -c:v png -f nut - >./%s",
             odd);
    run_well("beamcam video burst.wav " RIG " --bare --background %s --background-start 0.8 -o "
             "'-c: %%d.mp4'; mv -- '-c: %%d.mp4' film.mp4",
             odd);
    CHECK(count_green("film.mp4", 5) == 0 && count_green("film.mp4", 6) > 200);
    for (int start = 0; start < 2; start++) {
        map("burst.wav " RIG " --bare --background %s --background-start %d.1 -o map.png", odd,
            start);
        CHECK((count_colour(read_png("map.png"), (region){0, 0, WIDTH, HEIGHT}, GREEN) > 200) ==
              start);
    }
    run_well("beamcam video burst.wav " RIG " --bare --background map.png --start 0.3 -o film.mp4");
    CHECK(count_green("film.mp4", 20) > 200);
    CHECK_HOLDS(run("beamcam video burst.wav " RIG
                    " --background %s --background-start 1.5 -o film.mp4",
                    odd)
                    .err,
                "ends after 2.0 s");
    CHECK_REFUSED(
        1, scratch_text("beamcam map burst.wav " RIG " --background %s --background-start 5", odd),
        "ends before 5 s");
    CHECK_REFUSED(1, "echo text >text.txt; beamcam map burst.wav " RIG " --background text.txt",
                  "no picture from text.txt");
}

static void a_camera_gives_each_picture_once_and_in_its_true_shape(void **state)
{
    (void)state;
    require_program("ffmpeg");
    run_well("ffmpeg -v error -y -f lavfi -i 'testsrc=48x48:r=100:d=0.2,setsar=4/3,"
             "select=lt(n\\,5)+eq(n\\,12)+eq(n\\,19)' -c:v ffv1 uneven.mkv");
    ffmpeg decoder;
    bc_error error;
    footage_picture shot = {0};
    int count = 0;
    CHECK(footage_start(&decoder, &(footage_spec){"uneven.mkv", .is_live = true}, &error));
    while (footage_read(&decoder, &shot))
        count++;
    free(shot.pixels);
    REQUIRE(footage_finish(&decoder, &error), "%s", error.message);
    assert_int_equal(count, 7);
    CHECK(shot.width == 640 && shot.height == 480);
}

static void a_video_that_is_stopped_leaves_nothing(void **state)
{
    (void)state;
    require_program("ffmpeg");
    write_burst();
    run_well("mkdir -p out fake");
    write_text("fake/ffmpeg", "#!/bin/sh\nprintf '[out @ 0x1] no encoder\\nwhere\\nit failed\\n    "
                              "again\\n\\n' >&2; exit 1");
    run_well("chmod +x fake/ffmpeg");
    CHECK_REFUSED(1, "PATH=$PWD/fake:$PATH beamcam video burst.wav " RIG " -o out/film.mp4",
                  "out/film.mp4", "stopped: no encoder; it failed\n");
    CHECK_REFUSED(1, "PATH=/nowhere $BUILT/beamcam video burst.wav " RIG " -o out/film.mp4",
                  "apt install ffmpeg");
    CHECK_REFUSED(2, "beamcam video burst.wav " RIG " -o out/film.avi", ".mp4|.webm");
    static const char *const commands[] = {
        "video - -o out/film.mp4 " RIG, "listen - --at 0,0 -o out/point.wav --array spiral:16:0.3"};
    for (int i = 0; i < COUNT(commands); i++) {
        run_well("rm -f fed feed; mkfifo feed; (head -c 900000 /dev/zero; echo done >fed; sleep 5) "
                 ">feed 2>/dev/null </dev/null &");
        const pid_t program =
            start("long", scratch_text("exec beamcam %s --raw s16le:16:16k <feed", commands[i]));
        await_text("fed", "done");
        kill(program, SIGINT);
        CHECK(await(program) != 0);
        assert_string_equal(run_well("ls -A out"), "");
    }
}

static void progress_shows_on_a_terminal_only(void **state)
{
    (void)state;
    require_program("script");
    write_burst();
    const char *command =
        "(head -c 500000 burst.wav; sleep 1; tail -c +500001 burst.wav) | beamcam map - " RIG;
    CHECK_HOLDS(run_well("script -qec '%s' /dev/null </dev/null", command), " left");
    CHECK(!strstr(run("%s", command).err, "left"));
}

int test_video(void)
{
    const struct CMUnitTest tests[] = {
        ON_TUNED_BACKENDS(a_video_follows_a_source_at_20_degrees_a_second),
        cmocka_unit_test(sound_and_picture_agree_within_a_frame),
        cmocka_unit_test(a_background_keeps_its_time_and_any_name),
        cmocka_unit_test(a_camera_gives_each_picture_once_and_in_its_true_shape),
        cmocka_unit_test(a_video_that_is_stopped_leaves_nothing),
        cmocka_unit_test(progress_shows_on_a_terminal_only),
    };
    return cmocka_run_group_tests_name("video", tests, NULL, NULL);
}
