/* The shapes of regions, source power integration, and the microphones' mean level. */
#include "tests/groups.h"
#include "tests/support/program.h"

#define ARRAY "--array spiral:32:1 "
#define VIEW ARRAY "--gain 1 --plane -0.5:0.5,-0.4:0.4,1 --size 21x17 --band third:2500 "

/* Of white noise at 70 dB, in the 13 bins of that third octave. */
static const double one_db = 70 - 15.95;

static int record(void **state)
{
    (void)state;
    run_well("beamcam simulate " ARRAY
             "--source 0.2,0.1,1 --source -0.2,-0.1,1 --noise 40 --duration 1 -o pair.wav");
    return 0;
}

static double measure(const char *options)
{
    return read_cell(run_well("beamcam spectrum %s", options), 1, 1);
}

static void circles_and_polygons_take_only_what_is_inside(void **state)
{
    require_backend(*state);
    static const char *const methods[] = {"das", "das --integration power", "functional",
                                          "clean-sc", "cmf"};
    for (int i = 0; i < COUNT(methods); i++) {
        /* The last two have both sources within their bounds. */
        const char *csv = run_well(
            "beamcam spectrum pair.wav " VIEW "--resolution third --method %s --backend %s "
            "--region 0.1:0.3,0:0.2 --region circle:0.2,0.1,0.1 "
            "--region circle:11.3,5.6,6deg --region poly:-0.3,0.3:0.35,0.3:0.35,-0.25:-0.3,0.3 "
            "--region poly:-0.4,0.3:-0.3,0.35:0.4,-0.3:0.3,-0.35",
            methods[i], (const char *)*state);
        CHECK_NEAR(read_cell(csv, 1, 1), one_db, 1.2);
        for (int column = 2; column <= 4; column++)
            CHECK_NEAR(read_cell(csv, 1, column), read_cell(csv, 1, 1), i == 1 ? 1 : 0.2);
        CHECK(!(read_cell(csv, 1, 5) > one_db - (i == 1 ? 0 : 5)));
    }
}

static void a_box_takes_the_source_at_its_own_depth(void **state)
{
    (void)state;
    run_well("beamcam simulate " ARRAY
             "--source 0,0,0.5 --source 0,0,1,level=64 --duration 1 -o behind.wav; "
             "beamcam map behind.wav " ARRAY
             "--volume -0.1:0.1,-0.1:0.1,0.4:1.2 --size 11x11x17 -o grid.csv");
    static const char *const focuses[] = {"--volume -0.1:0.1,-0.1:0.1,0.4:1.2 --size 11x11x17",
                                          "--points grid.csv"};
    for (int i = 0; i < 2 * COUNT(focuses); i++) {
        const char *csv = run_well("beamcam spectrum behind.wav " ARRAY
                                   "--gain 1 --band third:2500 --resolution third %s --method %s "
                                   "--region -0.1:0.1,-0.1:0.1,0.4:0.7 --region "
                                   "-0.1:0.1,-0.1:0.1,0.8:1.2 --at 0,0,1 --region circle:0,0,0.05",
                                   focuses[i / 2], i % 2 ? "cmf" : "das");
        CHECK_NEAR(read_cell(csv, 1, 1), one_db, 1);
        /* Under delay and sum, the nearer source's lobe reaches the other, and adds to it. */
        for (int column = 2; column <= 3; column++)
            CHECK_NEAR(read_cell(csv, 1, column), one_db - (i % 2 ? 6 : 4), 1);
        CHECK_NEAR(read_cell(csv, 1, 4), one_db + i % 2, 1);
    }
    CHECK_HOLDS(map("behind.wav " ARRAY "--band third:2500 %s --steering location --region "
                    "-0.1:0.1,-0.1:0.1,0.6:0.7",
                    focuses[0])
                    .codes,
                "side-lobes");
}

/* The truth is what a microphone at the origin hears of the same scene. */
static void power_integration_reads_lines_and_pairs_at_any_size(void **state)
{
    require_backend(*state);
    static const char *const sizes[] = {"11x9", "51x41", "640x480"};
    static const struct {
        int count;
        double step_m[2];
    } scenes[] = {{1}, {2, {0.05}}, {2, {0.12, 0.1}}, {15, {0, 0.02}}, {21, {0.01, 0.01}}};
    write_text("middle.csv", "0,0,0\n0.0001,0,0\n");
    double worst_db = 0;
    for (int i = 0; i < COUNT(scenes); i++) {
        const char *sources = "";
        for (int k = 0; k < scenes[i].count; k++)
            sources = scratch_text("%s --source %g,%g,1", sources,
                                   (k - (scenes[i].count - 1) / 2.0) * scenes[i].step_m[0],
                                   (k - (scenes[i].count - 1) / 2.0) * scenes[i].step_m[1]);
        run_well("s='%s --duration 0.4 --rate 16k'; beamcam simulate " ARRAY
                 "$s -o scene.wav; beamcam simulate --array middle.csv $s -o truth.wav",
                 sources);
        for (int centre_hz = 2000; centre_hz <= 4000; centre_hz *= 2) {
            const char *band =
                scratch_text("--gain 1 --block 512 --band third:%d --resolution third", centre_hz);
            const double truth_db = measure(
                scratch_text("truth.wav --array middle.csv --size 2x2 --microphones %s", band));
            double first_db = NAN;
            for (int k = 0; k < COUNT(sizes); k++) {
                const double level_db = measure(
                    scratch_text("scene.wav " ARRAY "%s --plane -0.5:0.5,-0.4:0.4,1 --size %s "
                                 "--region -0.17:0.17,-0.22:0.22 --integration power --backend %s",
                                 band, sizes[k], (const char *)*state));
                first_db = k == 0 ? level_db : first_db;
                CHECK_NEAR(level_db, truth_db, 1);
                CHECK_NEAR(level_db, first_db, 0.011);
                worst_db = fmax(worst_db, fabs(level_db - truth_db));
            }
        }
    }
    print_message("the worst is %.2f dB off\n", worst_db);
}

static void a_region_that_misleads_is_named(void **state)
{
    (void)state;
    const char *options = "pair.wav " VIEW "--band third:3150";
    const findings both = map("%s --region -0.3:0.3,-0.2:0.2", options);
    assert_string_equal(both.codes, "extended-source ");
    assert_string_equal(both.remedy, "--integration power");
    assert_string_equal(map("%s --region -0.3:0.3,-0.2:0.2 --integration power", options).codes,
                        "");
    assert_string_equal(map("%s --region 0.1:0.3,0:0.2", options).codes, "");
    assert_string_equal(map("%s --region 0.1:0.3,0:0.2 --integration power", options).codes, "");
    /* It is empty, and a source lies just outside. */
    CHECK_HOLDS(map("%s --region 0.22:0.4,0:0.2 --integration power", options).codes, "side-lobes");
}

static void a_mesh_may_be_finer_in_places_or_stretched(void **state)
{
    (void)state;
    run_well("awk 'BEGIN { for (y = -20; y <= 20; y++) for (x = -25; x <= 25; x++) "
             "print x / 50, y / 50, 1 }' > even.csv; cp even.csv refined.csv; "
             "awk 'BEGIN { for (y = 0; y < 40; y++) for (x = 0; x < 40; x++) "
             "print 0.101 + x / 200, 0.001 + y / 200, 1 }' >> refined.csv; "
             "awk 'BEGIN { for (y = -300; y <= 300; y++) for (x = -12; x <= 12; x++) "
             "print x / 40, y / 1600, 1 }' > stretched.csv");
    const char *options = "pair.wav " ARRAY "--gain 1 --band third:5k";
    const char *power = "--resolution third --region -0.35:0.35,-0.25:0.25 --integration power";
    const double of_plane_db =
        measure(scratch_text("%s --plane -0.5:0.5,-0.4:0.4,1 %s", options, power));
    CHECK_NEAR(measure(scratch_text("%s --points even.csv %s", options, power)), of_plane_db, 0.2);
    CHECK_NEAR(measure(scratch_text("%s --points refined.csv %s", options, power)), of_plane_db,
               0.5);
    const findings found = map("%s --points stretched.csv --range 6", options);
    assert_int_equal(found.n_peaks, 2);
    assert_string_equal(found.codes, "");
}

static void cmf_says_when_it_has_fitted_noise(void **state)
{
    (void)state;
    run_well("beamcam simulate --array spiral:12:1 --source 0,0,1 --noise 65 --duration 0.2 -o "
             "noisy.wav");
    const char *options = "noisy.wav --array spiral:12:1 --plane -0.5:0.5,-0.4:0.4,1 --size 41x33 "
                          "--band 4k:4.3k --method cmf";
    assert_string_equal(map("%s", options).remedy, "--diagonal keep");
    CHECK(!strstr(map("%s --diagonal keep", options).codes, "overfit"));
    CHECK(!strstr(map("pair.wav " VIEW "--method cmf").codes, "overfit"));
}

static void the_microphones_column_is_their_mean_level(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --source 0,0,20,tone=1k,level=80 --duration 0.3 -o "
             "far.wav");
    const char *options = "--array uma16 --gain 1 --distance 20 --size 41x31 --band third:1k "
                          "--resolution third --microphones";
    const char *csv =
        run_well("beamcam spectrum far.wav %s --at 0,0 --reference-distance 2", options);
    CHECK_HOLDS(csv, "frequency_hz,point_1,microphones\n");
    CHECK_NEAR(read_cell(csv, 1, 1), 100, 0.05);
    CHECK_NEAR(read_cell(csv, 1, 2), 80, 0.05);
    CHECK_REFUSED(2, scratch_text("beamcam spectrum far.wav %s --at microphones=0,0", options),
                  "another name");
}

static void bad_shapes_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"poly:0,0:0.1,0.1", "is empty"},
                                           {"poly:0,0:0.1,0.1:0.2,0.2", "is empty"},
                                           {"poly:0,0:0,0:0,0", "is empty"},
                                           {"poly:0,0:0.1,0.1:0.1,0:0,0.1", "crosses itself"},
                                           {"poly:0,0:0.2,0:0.1,0:0.1,0.1", "crosses itself"},
                                           {"poly:", "poly:X,Y"},
                                           {"poly:0,0:0.1,nan:0,1", "poly:X,Y"},
                                           {"circle:0,0,0", "R above 0"},
                                           {"circle:3,3,0.1", "outside the view"},
                                           {"0:1,0:1,0:1", "needs --volume"}};
    for (int i = 0; i < COUNT(cases); i++)
        CHECK_REFUSED(2, scratch_text("beamcam map pair.wav " VIEW "--region %s", cases[i][0]),
                      cases[i][1]);
    CHECK_REFUSED(2, "beamcam spectrum pair.wav " ARRAY "--volume 0:1,0:1,1:2 --at 0,0", "X,Y,Z");
    CHECK_REFUSED(2, "beamcam spectrum pair.wav " ARRAY "--volume 0:1,0:1,1:2 --region 0:9,0:9deg",
                  "take metres");
    write_text("two.csv", "0,0,1\n0.2,0.2,1\n");
    CHECK_REFUSED(
        2, "beamcam spectrum pair.wav " ARRAY "--points two.csv --region circle:0.1,0.1,0.05",
        "none of the map's points");
    CHECK_REFUSED(2, "beamcam spectrum pair.wav " ARRAY "--points two.csv --at 0,0,2",
                  "none of the map's points");
}

int test_regions(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(circles_and_polygons_take_only_what_is_inside),
        cmocka_unit_test(a_box_takes_the_source_at_its_own_depth),
        ON_TUNED_BACKENDS(power_integration_reads_lines_and_pairs_at_any_size),
        cmocka_unit_test(a_region_that_misleads_is_named),
        cmocka_unit_test(a_mesh_may_be_finer_in_places_or_stretched),
        cmocka_unit_test(cmf_says_when_it_has_fitted_noise),
        cmocka_unit_test(the_microphones_column_is_their_mean_level),
        cmocka_unit_test(bad_shapes_are_refused),
    };
    return cmocka_run_group_tests_name("regions", tests, record, NULL);
}
