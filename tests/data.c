/* Real recordings, and maps that Acoular made. They belong to others and are not in the project:
 * BEAMCAM_TEST_DATA names their folder. */
#include "src/io/text.h"
#include "tests/groups.h"
#include "tests/support/program.h"

static const char *const samplings[] = {"--exact", "--no-exact"};

static void das_maps_match_acoular(void **state)
{
    require_backend(*state);
    const char *folder = find_data("parity");
    char *rest = read_bytes(scratch_text("%s/cases.tsv", folder), NULL);
    int n_cases = 0;
    for (char *line; (line = text_next_line(&rest));) {
        const char *name = strsep(&line, "\t"), *method = strsep(&line, "\t");
        for (int i = 0; i < COUNT(samplings) && strcmp(method, "das") == 0; i++, n_cases++) {
            run_well("cd '%s'; beamcam map %s --backend %s %s -o \"$OLDPWD/got.npy\"", folder, line,
                     (const char *)*state, samplings[i]);
            const map_file got = read_npy("got.npy"),
                           wanted = read_npy(scratch_text("%s/maps/%s.npy", folder, name));
            CHECK(got.width == wanted.width && got.height == wanted.height);
            const double error =
                worst_error(got.values, wanted.values, (size_t)got.width * got.height, 0);
            REQUIRE(error <= 1e-4, "%s %s errs by %g", name, samplings[i], error);
        }
    }
    CHECK(n_cases > 0);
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

int test_data(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(das_maps_match_acoular),
        ON_BACKEND(real_sources_are_where_they_should_be, "cpu"),
        ON_BACKEND(real_sources_are_where_they_should_be, "cuda"),
    };
    return cmocka_run_group_tests_name("data", tests, NULL, NULL);
}
