/* The files and the JSON that scripts depend on. */
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/support/waves.h"

#define TAKE "take.wav --array spiral:32:0.4 --gain 1 --band 2k:8k "

/* Sources of 64 and 58 dB in the band. */
static int record(void **state)
{
    (void)state;
    return run("beamcam simulate --array spiral:32:0.4 --source 0.5,0.25,2 --source "
               "-0.6,-0.3,2,level=64 "
               "--duration 0.3 -o take.wav")
        .status;
}

static uint32_t colour_at(const char *arguments, double x_m, double y_m)
{
    map(TAKE "--plane -1:1,-1:1,2 --size 201x201 --bare -o bare.png %s", arguments);
    const image shot = read_png("bare.png");
    CHECK(shot.width == 201 && shot.height == 201);
    return shot.pixels[lround(100 - 100 * y_m) * 201 + lround(100 + 100 * x_m)] & 0xFFFFFF;
}

static void the_colour_scale_follows_its_options(void **state)
{
    (void)state;
    const findings found = map(TAKE);
    const double loud_db = found.peaks[0].level_db, quiet_db = found.peaks[1].level_db;
    assert_int_equal(colour_at("", 0.5, 0.25), 0xFCFFA4);
    assert_int_equal(colour_at("--colormap viridis", 0.5, 0.25), 0xFDE725);
    CHECK_NEAR(colour_at("--colormap gray", -0.6, -0.3) & 0xFF,
               255 * (1 - (loud_db - quiet_db) / 10), 2);
    CHECK_NEAR(colour_at("--colormap gray --max 70 --range 20", 0.5, 0.25) & 0xFF,
               255 * (loud_db - 50) / 20, 2);
    assert_int_equal(colour_at("--colormap gray --floor 60", -0.6, -0.3), 0);
}

static void peaks_are_limited_by_range_floor_and_count(void **state)
{
    (void)state;
    const findings found = map(TAKE);
    assert_int_equal(found.n_peaks, 2);
    CHECK_NEAR(found.peaks[0].level_db, 64, 0.4);
    CHECK_NEAR(found.peaks[1].level_db, 58, 0.4);
    assert_int_equal(map(TAKE "--range 4").n_peaks, 1);
    assert_int_equal(map(TAKE "--floor 60").n_peaks, 1);
    assert_int_equal(map(TAKE "--floor 70").n_peaks, 0);
    assert_int_equal(map(TAKE "--peaks 1").n_peaks, 1);
    CHECK(map(TAKE "--fov 24").peaks[0].edge && !found.peaks[0].edge);
}

static void json_has_its_fields_in_order(void **state)
{
    (void)state;
    assert_string_equal(
        run_well("beamcam map " TAKE
                 "--plane -1:1,0:0.5,2 --size 5x3 --peaks 0 --band 2k:5k --backend cpu --json"),
        "{\"unit\": \"dB SPL\", \"band_hz\": [2000.0, 5000.0], \"method\": \"das\", \"weighting\": "
        "\"none\", \"n_blocks\": "
        "27, "
        "\"backend\": \"cpu\", \"sampling\": \"exact\", \"warnings\": [], \"notices\": [], "
        "\"grid\": {\"width\": 5, "
        "\"height\": 3, \"x_m\": [-1.0, 1.0], \"y_m\": [0.0, 0.5], \"z_m\": 2.0}, \"peaks\": "
        "[]}\n");
    CHECK_HOLDS(
        run_well("beamcam map " TAKE "--sphere --size 36x18 --json"),
        "\"azimuth_deg\": [-180.0, 180.0], \"elevation_deg\": [-90.0, 90.0], \"distance_m\": 2.0}");
    assert_string_equal(map(TAKE "--backend cpu").sampling, "lattice");
}

static void the_settings_in_a_png_make_it_again(void **state)
{
    (void)state;
    map(TAKE "--sphere --mirror --plane -1:1,-1:1,3 --distance 2 --size 300x200 --max 66 --exclude "
             "4 -o first.png");
    write_text("settings.txt", read_png_text("first.png", "Settings"));
    map("take.wav @settings.txt -o again.png");
    CHECK(have_same_bytes("first.png", "again.png"));
}

static void stored_settings_keep_regions_in_order_and_a_raw_format(void **state)
{
    (void)state;
    run_well("beamcam spectrum " TAKE
             "--region a=0:1,0:1 --at b=0,0 --region c=-1:0,0:1 -o s.png >s.csv");
    write_text("settings.txt", read_png_text("s.png", "Settings"));
    run_well("beamcam spectrum take.wav @settings.txt | cmp - s.csv");
    run_well("head -c 80000 take.wav | tail -c 64000 | beamcam map - --raw s16le:4:96000 --array "
             "ring:4:0.1 --size 32x24 -o raw.png");
    const char *stored = read_png_text("raw.png", "Settings");
    CHECK(strstr(stored, "--raw s16le:4:96000\n") && !strstr(stored, "48000"));
}

static void no_output_replaces_an_input(void **state)
{
    (void)state;
    run_well("cp take.wav take.png; ln -sf take.png link.png; printf '0,0\\n0.1,0\\n' >two.csv");
    CHECK_REFUSED(2, "beamcam map take.png --array spiral:32:0.4 -o ./link.png",
                  "would replace the input");
    CHECK_REFUSED(2, "beamcam map take.wav --array two.csv --channels 1-2 -o two.csv",
                  "would replace the input");
    CHECK(have_same_bytes("take.png", "take.wav"));
    CHECK_REFUSED(2, "beamcam map " TAKE "-o map.jpg", ".png|.svg|.pdf|.npy|.csv");
    CHECK_REFUSED(1, "beamcam map " TAKE "-o one.npy -o nowhere/map.png", "nowhere/map.png",
                  "No such file");
    CHECK(!exists("one.npy"));
    CHECK_REFUSED(1, "beamcam map " TAKE ">/dev/full", "standard output");
}

static void one_file_under_two_names_is_known(void **state)
{
    (void)state;
    run_well("mkdir real; ln -s real alias; echo old >p.png; ln p.png hard.csv");
    CHECK_REFUSED(2, "beamcam map " TAKE "-o b.npy --save-csm ./b.npy", "both name");
    CHECK_REFUSED(2, "beamcam map " TAKE "-o real/b.npy --save-csm alias/b.npy", "both name");
    CHECK_REFUSED(2, "beamcam map " TAKE "-o p.png -o hard.csv", "are one file");
    CHECK_REFUSED(2, "SDL_VIDEODRIVER=dummy beamcam view " TAKE "--camera p.png -o ./p.png",
                  "would replace the input");
    assert_string_equal(run_well("cat p.png; ls real"), "old\n");
    map(TAKE "--band 2k:2.1k -o b.npy --save-csm real/b.npy");
}

static void a_failed_or_interrupted_write_leaves_what_was_there(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "beamcam map " TAKE "-o kept/old.png",
        "beamcam map " TAKE "-o kept/old.npy",
        "beamcam map " TAKE "-o kept/old.csv",
        "beamcam simulate --array uma16 --noise 0 -o kept/old.wav",
    };
    run_well("mkdir kept; for kind in png npy csv wav; do echo old >kept/old.$kind; done");
    for (int i = 0; i < COUNT(commands); i++)
        CHECK_REFUSED(1, scratch_text("ulimit -f 16; %s", commands[i]), "cannot write kept/old",
                      "too large");
    const outcome stopped =
        run("beamcam simulate --array uma16 --noise 0 --duration 600 -o kept/old.wav & "
            "until [ -e kept/.beamcam-* ]; do sleep 0.01; done; kill $!; wait $!");
    assert_int_equal(stopped.status, 128 + 15);
    assert_string_equal(run_well("cat kept/*; ls -A kept | wc -l"), "old\nold\nold\nold\n4\n");
}

static void bench_reports_each_row_with_its_error(void **state)
{
    (void)state;
    json_t *rows = json_loads(
        run_well(
            "beamcam bench --workload uma16 --size 160x120 --stage frame --backend cpu --json"),
        0, NULL);
    assert_int_equal(json_array_size(rows), 2);
    for (int i = 0; i < 2; i++) {
        const char *workload, *stage, *backend, *variant;
        double median_ms, p99_ms, error;
        CHECK(json_unpack(json_array_get(rows, i), "{ss ss ss ss sF sF sF}", "workload", &workload,
                          "stage", &stage, "backend", &backend, "variant", &variant, "median_ms",
                          &median_ms, "p99_ms", &p99_ms, "error", &error) == 0);
        assert_string_equal(scratch_text("%s %s %s %s", workload, stage, backend, variant),
                            i ? "custom frame cpu exact" : "custom frame cpu lattice");
        CHECK(median_ms > 0 && p99_ms >= median_ms && error > 0 && error <= (i ? 1e-5 : 1e-4));
    }
    json_decref(rows);
    CHECK_REFUSED(1, "beamcam bench --workload uma16 --variant exact-half --backend cpu",
                  "half precision needs");
}

int test_outputs(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_colour_scale_follows_its_options),
        cmocka_unit_test(peaks_are_limited_by_range_floor_and_count),
        cmocka_unit_test(json_has_its_fields_in_order),
        cmocka_unit_test(the_settings_in_a_png_make_it_again),
        cmocka_unit_test(stored_settings_keep_regions_in_order_and_a_raw_format),
        cmocka_unit_test(no_output_replaces_an_input),
        cmocka_unit_test(one_file_under_two_names_is_known),
        cmocka_unit_test(a_failed_or_interrupted_write_leaves_what_was_there),
        cmocka_unit_test(bench_reports_each_row_with_its_error),
    };
    return cmocka_run_group_tests_name("outputs", tests, record, NULL);
}
