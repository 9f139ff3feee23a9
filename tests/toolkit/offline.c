/* From recordings to a report: band sheets, the sound of a point, tracks, and many files. */
#include "tests/groups.h"
#include "tests/support/screen.h"
#include "tests/support/waves.h"

#include <complex.h>
#include <sndfile.h>

enum { WIDTH = 160, HEIGHT = 120, N_PIXELS = WIDTH * HEIGHT };
#define RIG "--array spiral:16:0.3 --band 2k:5k --block 256 --size 160x120"

static void each_band_equals_a_single_map(void **state)
{
    require_backend(*state);
    run_well("beamcam simulate --array spiral:16:0.3 --rate 16k --source 0.4,0,2 --source "
             "-0.5,0.3,2,tone=3100 --duration 0.5 -o take.wav");
    static const char *const ways[] = {"--bands third",
                                       "--bands octave --method clean-sc --weighting a"};
    for (int way = 0; way < COUNT(ways); way++) {
        const char *options =
            scratch_text("take.wav " RIG " %s --backend %s", ways[way], (const char *)*state);
        json_t *report = json_loads(
            run_well("beamcam map %s --json -o bands.npy -o bands.png -o bands.csv", options), 0,
            NULL);
        const int n_bands = way ? 2 : 5;
        const char *stack = read_bytes("bands.npy", NULL);
        CHECK_HOLDS(stack + 10, scratch_text("'shape': (%d, 120, 160)", n_bands));
        CHECK(json_number_value(json_array_get(json_object_get(report, "frequencies_hz"),
                                               n_bands - 1)) == (way ? 4000 : 5000));
        assert_int_equal(read_cell(run_well("wc -l <bands.csv"), 0, 0), 1 + n_bands * N_PIXELS);
        for (int i = 0; i < n_bands; i++) {
            double edges_hz[2], level_db;
            CHECK(json_unpack(json_array_get(json_object_get(report, "bands"), i),
                              "{s[FF] s[{sF}]}", "band_hz", &edges_hz[0], &edges_hz[1], "peaks",
                              "level_db", &level_db) == 0);
            CHECK_NEAR(map("%s --bands none --band %.9g:%.9g -o one.npy", options, edges_hz[0],
                           edges_hz[1])
                           .peaks[0]
                           .level_db,
                       level_db, 0);
            CHECK(worst_error((const float *)(const void *)(stack + 128) + (size_t)i * N_PIXELS,
                              read_npy("one.npy").values, N_PIXELS, 0) == 0);
        }
        json_decref(report);
    }
}

/* Between 2 and 8 kHz, in dB SPL, from the plain transform of a tenth of a second. */
static double measure_band_db(sound_file sound)
{
    enum { COUNT = 4800 };
    double power = 0;
    for (int k = 200; k < 800; k++) {
        double complex sum = 0, turn = 1;
        const double complex step = cexp(-2 * I * M_PI * k / COUNT);
        for (int n = 0; n < COUNT; n++, turn *= step)
            sum += sound.samples[(size_t)(n + 500) * sound.n_channels] *
                   (1 - cos(2 * M_PI * n / COUNT)) * turn;
        power += 2 / 1.5 * creal(sum * conj(sum)) / COUNT / COUNT;
    }
    return 10 * log10(power / 4e-10);
}

static void listening_keeps_the_level_and_drops_what_is_aside(void **state)
{
    (void)state;
    const char *source = "--source 0.4,0.2,2 --duration 0.25";
    run_well("beamcam simulate --array spiral:32:0.3 %s -o take.wav", source);
    write_text("origin.csv", "0,0\n0.1,0\n");
    run_well("beamcam simulate --array origin.csv %s -o origin.wav", source);
    run_well("beamcam listen take.wav --array spiral:32:0.3 --at 0.4,0.2 -o on.wav");
    run_well("beamcam listen take.wav --array spiral:32:0.3 --at -18.9,5.6deg -o off.wav");
    const sound_file on = read_sound("on.wav"), origin = read_sound("origin.wav");
    CHECK(on.n_channels == 1 && on.n_frames == origin.n_frames && on.rate_hz == 48000);
    double power = 0, miss = 0;
    for (size_t frame = 100; frame < (size_t)on.n_frames - 100; frame++)
        power += pow(on.samples[frame], 2),
            miss += pow(on.samples[frame] - origin.samples[2 * frame], 2);
    const double level_db = 10 * log10(power / (on.n_frames - 200) / 4e-10),
                 down_db = measure_band_db(on) - measure_band_db(read_sound("off.wav"));
    print_message("the source reads %.2f dB, and is %.1f dB down from 30 degrees away\n", level_db,
                  down_db);
    CHECK_NEAR(level_db, 70, 0.2);
    CHECK(down_db >= 18 && miss < 0.003 * power);
    CHECK_REFUSED(2, "beamcam listen take.wav --array spiral:32:0.3 -o on.wav", "--at");
    CHECK_REFUSED(2, "beamcam listen take.wav --array spiral:32:0.3 --at 120,0deg -o on.wav",
                  "--sphere");
}

static void sources_that_pass_each_other_keep_their_ids(void **state)
{
    (void)state;
    run_well(
        "beamcam simulate --array spiral:32:0.3 --rate 20k --source -0.8,0.4434,2,to=0.8:0.4434:2 "
        "--source 0.8,-0.4434,2,to=-0.8:-0.4434:2 --duration 2 -o pass.wav");
    const char *options =
        "pass.wav --array spiral:32:0.3 --block 256 --band 2k:8k --size 160x120 --csv";
    assert_string_equal(run_well("beamcam track %s | awk -F, 'NR > 1 { n[$2 \" \" ($4 > 0)]++ } "
                                 "END { for (k in n) print n[k] }'",
                                 options),
                        "60\n60\n");
    assert_string_equal(run_well("beamcam track %s --fps 1 --duration 1.2 --peaks 1 --average 9 "
                                 "--plane -1:1,0.2:0.8,2 --size 9x9 | cut -d, -f2 | sort -u",
                                 options),
                        "1\nid\n");
}

/* The command is the manual's own. */
static void gnu_parallel_maps_a_folder(void **state)
{
    (void)state;
    require_program("parallel");
    run_well("mkdir takes; printf -- '--array uma16\\n--size 64x48\\n' >rig.txt");
    write_tone("takes/first take.wav", 3500, 0.1, 16000);
    write_tone("takes/it's \"2\".wav", 4000, 0.1, 16000);
    write_text("takes/broken.wav", "no sound");
    const outcome result = run("HOME=$PWD; sed -n '/^mkdir -p report/,/^```/p' "
                               "\"$RECORDINGS/../docs/reports.md\" | sed '$d' | sh");
    assert_int_equal(result.status, 1);
    CHECK_HOLDS(result.err, "broken.wav");
    CHECK(read_png("report/first take.png").width > 0 &&
          read_png("report/it's \"2\".png").width > 0 && !exists("report/broken.png"));
    CHECK_HOLDS(read_bytes("report/first take.json", NULL), "\"frequencies_hz\"");
}

int test_offline(void)
{
    const struct CMUnitTest tests[] = {
        ON_TUNED_BACKENDS(each_band_equals_a_single_map),
        cmocka_unit_test(listening_keeps_the_level_and_drops_what_is_aside),
        cmocka_unit_test(sources_that_pass_each_other_keep_their_ids),
        cmocka_unit_test(gnu_parallel_maps_a_folder),
    };
    return cmocka_run_group_tests_name("offline", tests, NULL, NULL);
}
