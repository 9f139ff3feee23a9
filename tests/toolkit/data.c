/* Real recordings, and maps that Acoular made. They belong to others and are not in the project:
 * BEAMCAM_TEST_DATA names their folder. */
#include "src/io/text.h"
#include "src/toolkit/bench/agreement.h"
#include "tests/groups.h"
#include "tests/support/program.h"

static const char *const samplings[] = {"--exact", "--no-exact"};

/* The reference back end is slow, so it has one of the two samplings for each case. */
static void match_cases(const char *folder, const char *backend_name)
{
    char *rest = read_bytes(scratch_text("%s/cases.tsv", folder), NULL);
    int n_cases = 0;
    text_next_line(&rest);
    for (char *line; (line = text_next_line(&rest)); n_cases++) {
        const char *name = strsep(&line, "\t");
        const int method = text_find_choice("das|capon|functional|music|orthogonal|clean-sc|damas",
                                            strsep(&line, "\t"));
        for (int i = strcmp(backend_name, "reference") == 0; i < COUNT(samplings); i++) {
            run_well("cd '%s'; beamcam map %s --backend %s %s %s -o \"$OLDPWD/got.npy\"", folder,
                     line, backend_name, samplings[i],
                     method == BC_METHOD_MUSIC ? "--music-weights eigenvalue" : "");
            const map_file got = read_npy("got.npy"),
                           wanted = read_npy(scratch_text("%s/maps/%s.npy", folder, name));
            CHECK(got.width == wanted.width && got.height == wanted.height);
            const double error =
                agreement_error(method, got.values, wanted.values, got.width, got.height);
            REQUIRE(error <= agreement_limit(method), "%s %s errs by %g", name, samplings[i],
                    error);
        }
    }
    CHECK(n_cases > 0);
}

static void maps_match_acoular(void **state)
{
    require_backend(*state);
    match_cases(find_data("parity"), *state);
    match_cases(find_data("real/airfoil54"), *state);
}

static void plain_music_matches_a_float64_program(void **state)
{
    require_backend(*state);
    const char *folder = find_data("parity");
    char *rest = run_well("grep -P '\\tmusic\\t' '%s/cases.tsv' | cut -f 1,3", folder);
    int n_cases = 0;
    double worst_db = 0;
    for (char *line; (line = text_next_line(&rest)); n_cases++) {
        const map_file wanted =
            read_npy(find_data(scratch_text("music/%s.npy", strsep(&line, "\t"))));
        for (int i = 0; i < COUNT(samplings); i++) {
            run_well("cd '%s'; beamcam map %s --backend %s %s -o \"$OLDPWD/got.npy\"", folder, line,
                     (const char *)*state, samplings[i]);
            const map_file got = read_npy("got.npy");
            const int count = got.width * got.height;
            CHECK(got.width == wanted.width && got.height == wanted.height);
            double top = 0;
            for (int pixel = 0; pixel < count; pixel++)
                top = got.values[pixel] > top ? got.values[pixel] : top;
            for (int pixel = 0; pixel < count; pixel++) {
                const double error_db =
                    fabs(10 * log10(got.values[pixel] / top / wanted.values[pixel]));
                CHECK(error_db <= 0.1);
                worst_db = error_db > worst_db ? error_db : worst_db;
            }
        }
    }
    print_message("the worst pixel is %.4f dB off\n", worst_db);
    assert_int_equal(n_cases, 3);
}

static void wind_tunnel_maps_are_not_said_to_alias(void **state)
{
    (void)state;
    const char *folder = find_data("real/airfoil54");
    const char *warnings = run_well(
        "cd '%s'; tail -n +2 cases.tsv | cut -f 3 | xargs -L 1 beamcam map 2>&1 >/dev/null",
        folder);
    CHECK(!strstr(warnings, "alias"));
}

static double correlate(map_file a, map_file b)
{
    const int count = a.width * a.height;
    double sums[2] = {0}, squares[2] = {0}, product = 0;
    for (int i = 0; i < count; i++) {
        const double x = a.values[i], y = b.values[i];
        sums[0] += x, sums[1] += y, squares[0] += x * x, squares[1] += y * y, product += x * y;
    }
    return (count * product - sums[0] * sums[1]) / sqrt((count * squares[0] - sums[0] * sums[0]) *
                                                        (count * squares[1] - sums[1] * sums[1]));
}

static void a_wind_tunnel_map_has_the_published_shape(void **state)
{
    require_backend(*state);
    const char *folder = find_data("real/airfoil84");
    for (int frequency_hz = 500; frequency_hz <= 1000; frequency_hz += 500) {
        map("'%s/csm.npy' --array '%s/array.csv' --frequencies 500,1000 --band line:%d --speed "
            "338.21 --plane -2:2,-1:1,2.3 --size 81x41 --backend %s -o got.npy",
            folder, folder, frequency_hz, (const char *)*state);
        const double correlation =
            correlate(read_npy("got.npy"),
                      read_npy(scratch_text("%s/published_%dhz.npy", folder, frequency_hz)));
        CHECK_NEAR(correlation, frequency_hz == 500 ? 0.998 : 0.994, 0.0005);
    }
}

static void a_shear_layer_gives_the_published_corrected_map(void **state)
{
    require_backend(*state);
    const char *folder = find_data("real/airfoil84");
    for (int frequency_hz = 500; frequency_hz <= 1000; frequency_hz += 500) {
        map("'%s/csm.npy' --array '%s/array.csv' --frequencies 500,1000 --band line:%d --speed "
            "338.21 "
            "--plane -2:2,-1:1,2.3 --size 81x41 --flow 0.1478,0,0 --shear-layer 0.8 --backend %s "
            "-o got.npy",
            folder, folder, frequency_hz, (const char *)*state);
        const double correlation =
            correlate(read_npy("got.npy"),
                      read_npy(scratch_text("%s/published_shear_%dhz.npy", folder, frequency_hz)));
        print_message("the correlation at %d Hz is %.4f\n", frequency_hz, correlation);
        CHECK(correlation >= (frequency_hz == 500 ? 0.995 : 0.985));
    }
}

static char *measure_trailing_edge(const char *options, const char *backend_name)
{
    return run_well(
        "cd '%s'; beamcam spectrum csm.npy --array array54.csv --frequencies 800,1600,3200,6400 "
        "--gain 1 "
        "--speed 346.04 --plane -0.6:0,-0.3:0.3,0.68 --region -0.3:-0.2,-0.15:0.15 %s --backend %s",
        find_data("real/airfoil54"), options, backend_name);
}

/* The figures of this test and the next come from independent float64 programs. */
static void cmf_gives_the_sums_of_the_best_fit(void **state)
{
    require_backend(*state);
    static const double edge_db[] = {54.31, 51.02, 45.03};
    const char *csv = measure_trailing_edge("--size 25x25 --band 1k:7k --method cmf", *state);
    for (int i = 0; i < COUNT(edge_db); i++)
        CHECK_NEAR(read_cell(csv, 1 + i, 1), edge_db[i], 0.1);
    csv = run_well("cd '%s'; beamcam spectrum spiral32.wav --array spiral32.csv --gain 1 --band "
                   "line:7500 --plane "
                   "-0.6:0.6,-0.45:0.45,1 --size 41x31 --method cmf --region 0.12:0.32,0:0.2 "
                   "--region -0.4:-0.2,-0.26:-0.06 --backend %s",
                   find_data("parity"), (const char *)*state);
    CHECK_NEAR(read_cell(csv, 1, 1), 46.12, 0.1);
    CHECK_NEAR(read_cell(csv, 1, 2), 41.67, 0.1);
}

/* Acoular's CLEAN-SC has 43.60 dB there. */
static void power_integration_reads_a_trailing_edge(void **state)
{
    require_backend(*state);
    for (int side = 13; side < 400; side *= 5)
        CHECK_NEAR(read_cell(measure_trailing_edge(
                                 scratch_text("--size %dx%d --band line:6400 --integration power",
                                              side, side),
                                 *state),
                             1, 1),
                   43.95, 0.05);
}

/* Under delay and sum, the louder source's side lobes lower the other by 0.8 to 1.3 dB. */
static void regions_have_the_true_levels_at_any_size(void **state)
{
    require_backend(*state);
    const char *folder = find_data("parity");
    for (int i = 0; i < 4; i++) {
        const char *csv = run_well(
            "cd '%s'; beamcam spectrum spiral32.wav --array spiral32.csv --gain 1 --band third:5k "
            "--distance 1 --resolution third --region 0.12:0.32,0:0.2 --region "
            "-0.4:-0.2,-0.26:-0.06 --size %s --method %s --backend %s",
            folder, i % 2 ? "640x480" : "100x75", i < 2 ? "clean-sc" : "das", (const char *)*state);
        CHECK_NEAR(read_cell(csv, 1, 1), i < 2 ? 60.7 : 60.9, i < 2 ? 0.6 : 0.1);
        CHECK_NEAR(read_cell(csv, 1, 2), i < 2 ? 54.7 : 53.65, i < 2 ? 0.6 : 0.25);
    }
}

static findings map_real(const char *name, const char *arguments, const char *engine)
{
    const char *folder = find_data(scratch_text("real/%s", name));
    return map("'%s'/*.wav --array '%s/array.csv' %s %s", folder, folder, arguments, engine);
}

static void check_peak(peak found, double azimuth_deg, double elevation_deg, double level_db)
{
    CHECK_NEAR(found.azimuth_deg, azimuth_deg, 1);
    CHECK_NEAR(found.elevation_deg, elevation_deg, 1);
    CHECK_NEAR(found.level_db, level_db, 0.2);
}

/* The figures come from an independent float64 program, on a coarser grid. */
static void real_sources_are_where_they_should_be(void **state)
{
    require_backend(*state);
    for (int i = 0; i < COUNT(samplings); i++) {
        const char *engine = scratch_text("--backend %s %s", (const char *)*state, samplings[i]);
        check_peak(
            map_real("uma16_room", "--band 2000:5000 --fov 110 --duration 1.5", engine).peaks[0],
            -27.9, 20.5, -71.7);
        check_peak(
            map_real("uma16_room", "--band 2000:5000 --fov 110 --start 1.5", engine).peaks[0], 36.7,
            27.7, -75.0);

        const findings four = map_real(
            "sphere110",
            "--band 4000:8000 --block 512 --speed 346 --fov 120 --distance 2.5 --range 15", engine);
        static const double speakers[4][2] = {
            {-46.6, -46.0}, {-18.7, -50.6}, {12.9, -52.5}, {46.0, -56.5}};
        for (int s = 0; s < 4; s++) {
            CHECK_NEAR(four.peaks[s].azimuth_deg, speakers[s][0], 1);
            CHECK_NEAR(four.peaks[s].level_db, speakers[s][1], 0.2);
        }
        const findings behind =
            map_real("sphere86", "--band 500:2000 --speed 345 --sphere --distance 4", engine);
        CHECK_NEAR(fabs(behind.peaks[0].azimuth_deg), 180, 1);
        CHECK_NEAR(behind.peaks[0].elevation_deg, 3.5, 1);
        CHECK_NEAR(map_real("kinect4",
                            "--band 500:4000 --block 512 --plane -2:2,0:0,2 --size 401x1", engine)
                       .peaks[0]
                       .azimuth_deg,
                   14.8, 1);
    }
}

/* Six short blocks are too few for a peak to stand out from noise, so it is read from the map. */
static void benchmark_files_bring_their_array_and_their_unit(void **state)
{
    if (!HAS_HDF5)
        check_skip("this build has HDF5=0");
    require_backend(*state);
    const char *folder = find_data("benchmark");
    static const struct {
        const char *input;
        double level_db;
    } cases[] = {{"b11aCsmEss.h5", 81.8}, {"b11aTimeSeries.h5 --block 128", 82.1}};
    for (int i = 0; i < COUNT(cases); i++) {
        const findings found = map("'%s'/%s --band 2000:8000 --plane -0.5:0.5,-0.5:0.5,0.75 --size "
                                   "101x101 --backend %s -o got.npy",
                                   folder, cases[i].input, (const char *)*state);
        assert_string_equal(found.unit, "dB SPL");
        const map_file got = read_npy("got.npy");
        int top = 0;
        for (int pixel = 0; pixel < got.width * got.height; pixel++)
            top = got.values[pixel] > got.values[top] ? pixel : top;
        const int col = top % got.width, row = top / got.width;
        CHECK_NEAR(-0.5 + 0.01 * col, 0.01, 0.005);
        CHECK_NEAR(0.5 - 0.01 * row, 0.32, 0.005);
        CHECK_NEAR(10 * log10(got.values[top] / 4e-10), cases[i].level_db, 0.05);
    }
}

int test_data(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(maps_match_acoular),
        ON_EACH_BACKEND(plain_music_matches_a_float64_program),
        cmocka_unit_test(wind_tunnel_maps_are_not_said_to_alias),
        ON_EACH_BACKEND(a_wind_tunnel_map_has_the_published_shape),
        ON_EACH_BACKEND(a_shear_layer_gives_the_published_corrected_map),
        ON_EACH_BACKEND(cmf_gives_the_sums_of_the_best_fit),
        ON_TUNED_BACKENDS(power_integration_reads_a_trailing_edge),
        ON_TUNED_BACKENDS(regions_have_the_true_levels_at_any_size),
        ON_TUNED_BACKENDS(real_sources_are_where_they_should_be),
        ON_EACH_BACKEND(benchmark_files_bring_their_array_and_their_unit),
    };
    return cmocka_run_group_tests_name("data", tests, NULL, NULL);
}
