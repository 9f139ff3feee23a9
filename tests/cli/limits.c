/* Input past each limit, and a machine that runs out of memory or of disk. */
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/support/waves.h"

#include <sndfile.h>

#ifdef __SANITIZE_ADDRESS__
#define CAP "" /* the sanitizer's own address space is far larger */
#else
/* OpenBLAS maps a buffer for each core as it loads, and tries for ever where that fails. */
#define CAP "ulimit -v 1000000; OPENBLAS_NUM_THREADS=1 "
#endif
#define TAKE                                                                                       \
    "take.wav --array ring:4:0.1 --backend cpu --threads 1 --size 24x18 --block 64 --band "        \
    "2k:2.5k "

static int record(void **state)
{
    (void)state;
    write_text("model.csv", "0,0\n0.5,0.5\n");
    return run("beamcam simulate --array ring:4:0.1 --rate 8k --source 0.3,0,2 --duration 0.1 -o "
               "take.wav && beamcam map " TAKE
               "--save-csm csm.npy && seq -f 1.0%%g 4 >cal.txt && mkdir out")
        .status;
}

static void input_past_a_limit_is_refused_within_a_gigabyte(void **state)
{
    (void)state;
    write_sound("fast.wav", (sound_file){4, 768001, 2048, scratch(sizeof(float[4][2048]))},
                SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    write_sound("wide.wav", (sound_file){1024, 48000, 1024, scratch(sizeof(float[1024][1024]))},
                SF_FORMAT_WAV | SF_FORMAT_PCM_U8);
    write_sound("long.wav", (sound_file){64, 48000, 65536, scratch(sizeof(float[64][65536]))},
                SF_FORMAT_WAV | SF_FORMAT_PCM_U8);
    run_well("seq -f '0.%%04g,0' 1025 >many.csv; yes '# long' | head -c 1048577 >large.txt; for i "
             "in 1 2 3 4 5 6 7 8 9; do echo @$((i + 1)).txt >$i.txt; done");
    static const struct {
        int status;
        const char *arguments, *value, *limit;
    } cases[] = {
        {1, TAKE "--array many.csv", "many.csv", "1024"},
        {2, TAKE "--array spiral:1025:1", "1025", "1024"},
        {2, TAKE "--array ring:1:1", "1 microphones", "2 to"},
        {1, "wide.wav take.wav --array ring:4:0.1", "take.wav", "one recording"},
        {1, "wide.wav long.wav --array ring:4:0.1", "channels", "1024"},
        {1, "fast.wav --array ring:4:0.1", "768001", "768000"},
        {2, TAKE "--block 31", "'31'", "32 to 65536"},
        {2, TAKE "--block 65537", "'65537'", "32 to 65536"},
        {2, TAKE "--size 4097x4096", "4097x4096", "1 to 4096"},
        {1, TAKE "--array large.txt", "large.txt", "1 MiB"},
        {1, TAKE "--calibration large.txt", "large.txt", "1 MiB"},
        {1, TAKE "@large.txt", "large.txt", "1 MiB"},
        {1, TAKE "--array /dev/zero", "/dev/zero", "text"},
        {2, TAKE "@1.txt", "9.txt", "8 deep"},
        {1, "wide.wav --array grid:32x32:0.01 --backend cpu --block 1024 --band 1k:20k", "GB",
         "--band"},
        {1,
         "long.wav --array grid:8x8:0.01 --backend cpu --block 65536 --band 0:24k --method capon",
         "GB", "--block"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        if (*CAP || strcmp(cases[i].value, "GB") != 0)
            CHECK_REFUSED(cases[i].status, scratch_text(CAP "beamcam map %s", cases[i].arguments),
                          cases[i].value, cases[i].limit);
}

static const char *const commands[] = {
    "map " TAKE "--calibration cal.txt --weighting a -o out/map.png",
    "map " TAKE "--method music --backend reference --clip bin --json",
    "map " TAKE "--method damas --iterations 2 -o out/map.csv",
    "map " TAKE "--method orthogonal --bands third -o out/sheet.png",
    "map " TAKE "--region 0:0.5,-0.2:0.2 --contours 3 --outline model.csv -o out/map.svg",
    "map " TAKE "--region 0:0.5,-0.2:0.2 --bands third --json -o out/sheet.pdf",
    "map " TAKE "--save-csm out/csm.npy",
    "map csm.npy --array ring:4:0.1 --backend cpu --threads 1 --size 24x18 --frequencies 2k:2375 "
    "--method clean-sc -o out/map.npy",
    "spectrum " TAKE "--region 0:0.5,-0.2:0.2 -o out/plot.png",
    "video " TAKE "--bare --max 0 -o out/film.mp4",
    "listen take.wav --array ring:4:0.1 --at 0,0 -o out/point.wav",
    "listen take.wav --array ring:4:0.1 --at 0,0 --band 2k:3k --shift -o out/shifted.wav",
    "map " TAKE "--subtract take.wav --echoes --method capon -o out/new.png",
    "report \"$RECORDINGS/../tests/released/watch-v1\" -o out/report.pdf",
    "simulate --array ring:4:0.1 --source 0,0,1 --duration 0.05 -o out/scene.wav",
    "array \"$RECORDINGS/../tests/fuzz/samples/array.csv\" -o out/array.png",
    "calibrate visits.wav -o out/cal.txt",
    /* These make no file, or a take, which is meant to outlive a failure. */
    "track " TAKE "--distance auto --fps 20 --average 0.01 --duration 0.05",
    "check take.wav --array ring:4:0.1 --backend cpu --threads 1 --invert 2",
    "watch " TAKE,
    "view " TAKE "--duration 0.02",
    "record take.wav --array ring:4:0.1 -o copy.wav",
};

static void each_allocation_fails_in_turn(void **state)
{
    (void)state;
    require_program("ffmpeg");
    write_sound("visits.wav", make_tone(1000, 0.1, 8000), SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    int total = 0;
    for (int i = 0; i < COUNT(commands); i++) {
        const int count =
            (int)read_cell(run_well("SDL_VIDEODRIVER=dummy beamcam-failing %s", commands[i]), 0, 0);
        CHECK(count > 2);
        total += count;
    }
    print_message("%d allocations failed in turn\n", total);
}

/* The limit on a file's size moves on by the C library's buffer, so each write meets it once. */
static void each_write_fails_in_turn(void **state)
{
    (void)state;
    require_program("prlimit");
    require_program("ffmpeg");
    int total = 0;
    for (int i = 0; i < COUNT(commands); i++) {
        for (int size = 0; strstr(commands[i], "out/");
             size = size < 4096 ? 4 * size + 64 : size + 4096, total++) {
            const outcome result = run("(prlimit --fsize=%d beamcam %s >/dev/null; echo status $?) "
                                       "2>&1 | cat; ls -A out; rm -f out/*",
                                       size, commands[i]);
            if (strstr(result.out, "status 0\n") && size > 0)
                break;
            REQUIRE(strstr(result.out, "cannot write out/") &&
                        strcmp(strstr(result.out, "status "), "status 1\n") == 0,
                    "%s, within %d bytes: %s", commands[i], size, result.out);
        }
        if (strstr("map|spe|arr|cal|tra|che", scratch_text("%.3s", commands[i])))
            CHECK_REFUSED(
                1, scratch_text("beamcam %s >/dev/full; s=$?; rm -f out/*; exit $s", commands[i]),
                "standard output");
    }
    print_message("%d writes failed in turn\n", total);
}

int test_limits(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_past_a_limit_is_refused_within_a_gigabyte),
        cmocka_unit_test(each_allocation_fails_in_turn),
        cmocka_unit_test(each_write_fails_in_turn),
    };
    return cmocka_run_group_tests_name("limits", tests, record, NULL);
}
