/* A shear layer, given travel times, and levels at a reference distance. */
#include "kernels/host.h"
#include "kernels/path.h"
#include "src/io/export/npy.h"
#include "src/toolkit/settings/settings.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#define ARRAY "--array spiral:24:0.6 "
#define JET "--flow 0.25,0.05,0 --shear-layer 0.4 "
#define TAKE "jet.wav " ARRAY "--gain 1 --block 256 --band 4k:5k "
#define PLANE "--plane -0.4:0.4,-0.3:0.3,1 "

static int record(void **state)
{
    (void)state;
    run_well("beamcam simulate " ARRAY JET
             "--source 0.1,-0.1,1 --noise 40 --duration 0.5 -o jet.wav");
    return 0;
}

static double find_tuned_path_m(const double mach[3], shear_layer layer, const double from[3],
                                const double to[3])
{
    const shear bend = shear_prepare(layer, mach);
    return path_bent_m(&bend, (place){from[0], from[1], from[2]}, (place){to[0], to[1], to[2]});
}

/* The path to `to` over that to the origin, as the reference has it. */
static double find_reference_ratio(const double mach[3], shear_layer layer, const double from[3],
                                   const double to[3])
{
    const steer_spec spec = {1,
                             to,
                             1,
                             1,
                             &(focus_col){from[0], from[1], from[2]},
                             &(focus_row){.scale = 1},
                             {mach[0], mach[1]},
                             .layer = layer};
    double complex a;
    host_transfer(&spec, (bin_run){0, 1}, 0, 0, &a);
    return 1 / cabs(a);
}

static void paths_through_a_layer_are_the_shortest(void **state)
{
    (void)state;
    static const double known_m[][2] = {{1, 2.148379}, {-1, 2.349323}, {0, 2.010075}};
    const double mach[3] = {0.2}, source[3] = {0, 0, 2}, origin[3] = {0};
    const shear_layer layer = {1, 1};
    for (int i = 0; i < COUNT(known_m); i++) {
        const double mic[3] = {known_m[i][0]};
        CHECK_NEAR(find_tuned_path_m(mach, layer, source, mic), known_m[i][1], 1e-6);
        CHECK_NEAR(find_reference_ratio(mach, layer, source, mic) *
                       find_tuned_path_m(mach, layer, source, origin),
                   known_m[i][1], 1e-6);
    }
    /* Fast flows on either side, and ends that graze the layer. */
    rng_state rng = {16};
    for (int draw = 0; draw < 20000; draw++) {
        const double speed = rng_uniform(&rng, 0, 0.95), angle = rng_uniform(&rng, 0, 7);
        const double flow[3] = {speed * cos(angle), speed * sin(angle)};
        const shear_layer near = {draw % 2 ? 1 : -1,
                                  (draw % 2 ? 1 : -1) * rng_logarithmic(&rng, 1e-3, 3)};
        const double from[3] = {rng_uniform(&rng, -5, 5), rng_uniform(&rng, -5, 5),
                                near.z_m + near.side * rng_logarithmic(&rng, 2e-6, 10)};
        const double to[3] = {rng_uniform(&rng, -1, 1), rng_uniform(&rng, -1, 1)};
        CHECK_NEAR(find_tuned_path_m(flow, near, from, to) /
                       find_tuned_path_m(flow, near, from, origin) /
                       find_reference_ratio(flow, near, from, to),
                   1, 1e-7);
    }
}

static void a_source_in_a_jet_shows_in_its_place(void **state)
{
    require_backend(*state);
    const char *options =
        scratch_text(TAKE PLANE "--size 41x31 --backend %s", (const char *)*state);
    CHECK(map("%s", options).peaks[0].x_m > 0.2);
    CHECK(map("%s --flow 0.25,0.05,0", options).peaks[0].x_m < 0.05);
    for (int method = 0; bc_method_describe(method); method++) {
        const findings found =
            map("%s " JET "--method %s", options, bc_method_describe(method)->name);
        CHECK_NEAR(hypot(found.peaks[0].x_m - 0.1, found.peaks[0].y_m + 0.1), 0, 1e-6);
        if (method == BC_METHOD_DAS || method == BC_METHOD_CMF)
            CHECK_NEAR(found.peaks[0].level_db, 70 + 10 * log10(5 * 187.5 / 24000), 0.7);
    }
}

static void the_lattice_stays_unless_the_focus_crosses_the_layer(void **state)
{
    require_backend(*state);
    const char *options =
        scratch_text(TAKE JET "--size 200x150 --backend %s", (const char *)*state);
    assert_string_equal(map("%s " PLANE "--no-exact -o lattice.npy", options).sampling, "lattice");
    assert_string_equal(map("%s " PLANE "--exact -o exact.npy", options).sampling, "exact");
    CHECK(worst_error(read_npy("lattice.npy").values, read_npy("exact.npy").values,
                      (size_t)200 * 150, 0) <= 1e-4);
    assert_string_equal(
        map("%s --no-exact --corners -0.4,-0.1,1.2:0.4,-0.1,1.2:-0.4,-0.1,0.2", options).sampling,
        "exact");
    const char *last =
        strrchr(run_well("beamcam track %s " PLANE "--fps 4 --peaks 1", options), '{');
    CHECK_NEAR(strtod(strstr(last, "\"x_m\":") + 6, NULL), 0.1, 0.005);
}

static void the_mirror_image_of_a_jet_is_no_source_outside_the_view(void **state)
{
    (void)state;
    const char *rig = "--array spiral:32:0.6 --flow 0.2,0,0 --shear-layer 0.4";
    run_well("beamcam simulate %s --source 0.3,0,1.5 --duration 0.2 -o drift.wav", rig);
    const char *options = "--plane -0.4:0.4,-0.3:0.3,1.5 --size 41x31 --band 3k:6k";
    assert_string_equal(map("drift.wav %s %s", rig, options).codes, "");
    CHECK_HOLDS(run_well("beamcam map drift.wav %s %s", rig, options), "Mach 0.2 beyond z = 0.4 m");
}

static void a_source_that_moves_in_a_jet_is_followed(void **state)
{
    (void)state;
    run_well("beamcam simulate " ARRAY JET
             "--source -0.3,0,1,to=0.3:0:1 --duration 0.6 -o moving.wav");
    const findings found = map("moving.wav " ARRAY JET PLANE
                               "--size 161x61 --block 256 --start 0.43 --duration 0.046");
    CHECK_NEAR(found.peaks[0].x_m, 0.15, 0.006);
}

static void a_wrong_layer_is_refused_or_named(void **state)
{
    (void)state;
    CHECK_REFUSED(2, "beamcam map " TAKE "--flow 0.2,0,0.1 --shear-layer 0.4",
                  "through the shear layer", "0.2,0,0");
    CHECK_REFUSED(
        2, "beamcam simulate " ARRAY "--flow 0,0,0.1 --shear-layer 0.4 --source 0,0,1 -o a.wav",
        "through the shear layer");
    CHECK_REFUSED(2, "beamcam simulate " ARRAY JET "--source 0,0,1,to=0:0:0.2 -o a.wav",
                  "keep it to one side");
    CHECK_REFUSED(2, "beamcam map " TAKE "--flow 0.2,0,0 --shear-layer 0", "through the array");
    CHECK_HOLDS(map(TAKE PLANE "--size 41x31 --flow 0.2,0,0 --shear-layer 1.5").codes,
                "unused-flow");
    CHECK_HOLDS(map(TAKE PLANE "--size 41x31 --shear-layer 0.4").warnings,
                "no effect without --flow");
}

enum { WIDTH = 41, HEIGHT = 31, N_MICS = 24 };
typedef double time_table[HEIGHT][WIDTH][N_MICS];

static void save_times(const char *path, const void *times_s, int64_t n_rows, int64_t n_cols)
{
    FILE *file = fopen(path, "wb");
    CHECK(file);
    npy_write_header(file, &(npy_layout){"<f8", 2, {n_rows, n_cols}});
    fwrite(times_s, sizeof(double), n_rows * n_cols, file);
    fclose(file);
}

/* Those of the jet, with a delay of its own for each point. */
static time_table *find_times(bool is_upside_down)
{
    mic_array *array = scratch(sizeof *array);
    CHECK(array_load(&(array_spec){"spiral:24:0.6"}, array, &(bc_error){0}));
    time_table *times_s = scratch(sizeof *times_s);
    for (int row = 0; row < HEIGHT; row++)
        for (int col = 0; col < WIDTH; col++)
            for (int m = 0; m < N_MICS; m++)
                (*times_s)[is_upside_down ? HEIGHT - 1 - row : row][col][m] =
                    0.01 * col +
                    find_tuned_path_m((const double[]){0.25, 0.05, 0}, (shear_layer){1, 0.4},
                                      (const double[]){0.02 * col - 0.4, 0.3 - 0.02 * row, 1},
                                      array->positions_m[m]) /
                        343;
    return times_s;
}

/* Classic steering has no gains, so only the phases count. */
static void travel_times_give_the_map_of_their_air(void **state)
{
    require_backend(*state);
    save_times("times.npy", find_times(false), (int64_t)WIDTH * HEIGHT, N_MICS);
    const char *options =
        scratch_text(TAKE PLANE "--size 41x31 --exclude 3 --backend %s", (const char *)*state);
    map("%s --steering classic " JET "-o layer.npy", options);
    assert_string_equal(
        map("%s --steering classic --travel-times times.npy -o timed.npy", options).codes, "");
    CHECK(worst_error(read_npy("timed.npy").values, read_npy("layer.npy").values,
                      (size_t)WIDTH * HEIGHT, 0) <= 1e-4);
    for (int method = 0; bc_method_describe(method); method++) {
        const peak top = map("%s --travel-times times.npy --method %s", options,
                             bc_method_describe(method)->name)
                             .peaks[0];
        CHECK_NEAR(hypot(top.x_m - 0.1, top.y_m + 0.1), 0, 1e-6);
    }
    const char *part = "--region 0:0.2,-0.2:0 --integration power";
    CHECK_NEAR(
        read_cell(run_well("beamcam spectrum %s %s --travel-times times.npy", options, part), 1, 1),
        read_cell(run_well("beamcam spectrum %s %s " JET, options, part), 1, 1), 0.2);
}

static void wrong_travel_times_are_refused_or_named(void **state)
{
    (void)state;
    time_table *times_s = find_times(true);
    save_times("times.npy", times_s, (int64_t)WIDTH * HEIGHT, N_MICS);
    CHECK_HOLDS(map(TAKE PLANE "--size 41x31 --travel-times times.npy").codes, "odd-travel-times");
    CHECK_REFUSED(1, "beamcam map " TAKE PLANE "--size 40x31 --travel-times times.npy",
                  "(1271, 24)", "(1240, 24)");
    CHECK_REFUSED(2, "beamcam map " TAKE PLANE JET "--size 41x31 --travel-times times.npy",
                  "give one of them");
    CHECK_REFUSED(2, "beamcam map " TAKE "--size 41x31 --travel-times times.npy --distance auto",
                  "--travel-times fixes");
    save_times("times.npy", times_s, N_MICS, (int64_t)WIDTH * HEIGHT);
    CHECK_REFUSED(1, "beamcam map " TAKE PLANE "--size 41x31 --travel-times times.npy",
                  "transposed");
    (*times_s)[1][2][3] = NAN;
    save_times("times.npy", times_s, (int64_t)WIDTH * HEIGHT, N_MICS);
    CHECK_REFUSED(2, "beamcam map " TAKE PLANE "--size 41x31 --travel-times times.npy", "nan",
                  "(43, 3)");
    CHECK(map(TAKE PLANE "--size 41x31 --travel-times times.npy --exclude 4").n_peaks > 0);
}

#define ULTRA                                                                                      \
    "ultra.wav --array spiral:16:0.1 --gain 1 --block 192 --plane -0.2:0.2,-0.2:0.2,3 --size "     \
    "21x21 "

/* The figures are ISO 9613-1's. A source 3 m away has 2 m of air more than one at 1 m. */
static void the_air_absorbs_as_the_standard_says(void **state)
{
    require_backend(*state);
    static const double known[][2] = {{8000, 0.105}, {20000, 0.524}, {40000, 1.318}};
    run_well("beamcam simulate --array spiral:16:0.1 --rate 96k --source 0,0,3 --noise 30 "
             "--duration 0.2 -o ultra.wav");
    for (int method = 0; bc_method_describe(method); method++) {
        if (bc_method_describe(method)->gives_ratios)
            continue;
        const char *command = scratch_text("beamcam spectrum " ULTRA
                                           "--region -0.2:0.2,-0.2:0.2 --method %s --backend %s",
                                           bc_method_describe(method)->name, (const char *)*state);
        for (int i = method == BC_METHOD_DAS ? 0 : COUNT(known) - 1; i < COUNT(known); i++) {
            const double at_origin =
                read_cell(run_well("%s --band line:%g", command, known[i][0]), 1, 1);
            const double dry = read_cell(
                run_well("%s --band line:%g --reference-distance 1", command, known[i][0]), 1, 1);
            const double damp =
                read_cell(run_well("%s --band line:%g --reference-distance 1 --humidity 50",
                                   command, known[i][0]),
                          1, 1);
            CHECK_NEAR(dry - at_origin, 20 * log10(3), 0.02);
            /* Cells have two decimals. */
            CHECK_NEAR((damp - dry) / 2, known[i][1], fmax(0.02 * known[i][1], 0.005));
        }
    }
    const double dry = map(ULTRA "--band line:8k --reference-distance 1").peaks[0].level_db;
    CHECK_NEAR(
        (map(ULTRA "--band line:8k --reference-distance 1 --humidity 50").peaks[0].level_db - dry) /
            2,
        0.105, 0.02 * 0.105);
}

/* Two tones, each with its own absorption. */
static void a_map_at_a_reference_distance_is_scaled_bin_by_bin(void **state)
{
    require_backend(*state);
    static const char *const methods[] = {"das", "das --clip bin", "capon", "functional",
                                          "clean-sc"};
    run_well("beamcam simulate --array spiral:16:0.1 --rate 96k --source 0,0,3,tone=20k --source "
             "0,0,3,tone=40k --noise 30 --duration 0.2 -o ultra.wav");
    const double gain_db =
        20 * log10(3) + 10 * log10((pow(10, 0.2 * 0.524) + pow(10, 0.2 * 1.318)) / 2);
    for (int i = 0; i < COUNT(methods); i++) {
        const char *options =
            scratch_text(ULTRA "--window rect --band 19k:41k --method %s --backend %s", methods[i],
                         (const char *)*state);
        const double at_origin_db = map("%s -o origin.npy", options).peaks[0].level_db;
        CHECK_NEAR(map("%s --reference-distance 1 --humidity 50", options).peaks[0].level_db -
                       at_origin_db,
                   gain_db, 0.05);
        map("%s --reference-distance 2 -o referred.npy", options);
        float *wanted = read_npy("origin.npy").values;
        for (int row = 0; row < 21; row++)
            for (int col = 0; col < 21; col++)
                wanted[row * 21 + col] *=
                    (float)((9 + pow(0.02 * (col - 10), 2) + pow(0.02 * (row - 10), 2)) / 4);
        CHECK(worst_error(read_npy("referred.npy").values, wanted, (size_t)21 * 21, 0) <= 1e-5);
    }
}

/* A small array's wide lobes would be pulled outwards, were the scaled map searched. */
static void peaks_keep_their_places_and_are_ranked_at_the_reference(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --source 0,0,1 --source 1.2,0,1,level=69 --duration "
             "0.3 -o two.wav");
    const char *options = "two.wav --array uma16 --gain 1 --band 3k:4k --distance 1 --fov 130 "
                          "--size 161x61 --range 5";
    const findings before = map("%s", options), after = map("%s --reference-distance 1", options);
    CHECK(before.n_peaks == 2 && after.n_peaks == 2 && before.peaks[0].x_m < 0.5);
    for (int i = 0; i < 2; i++) {
        const peak was = before.peaks[1 - i];
        assert_int_equal(after.peaks[i].col, was.col);
        CHECK_NEAR(after.peaks[i].level_db - was.level_db,
                   10 * log10(1 + was.x_m * was.x_m + was.y_m * was.y_m), 0.002);
    }
    CHECK_HOLDS(map("%s --humidity 50", options).warnings,
                "no effect without --reference-distance");
}

int test_air(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_through_a_layer_are_the_shortest),
        ON_EACH_BACKEND(a_source_in_a_jet_shows_in_its_place),
        ON_TUNED_BACKENDS(the_lattice_stays_unless_the_focus_crosses_the_layer),
        cmocka_unit_test(the_mirror_image_of_a_jet_is_no_source_outside_the_view),
        cmocka_unit_test(a_source_that_moves_in_a_jet_is_followed),
        cmocka_unit_test(a_wrong_layer_is_refused_or_named),
        ON_EACH_BACKEND(travel_times_give_the_map_of_their_air),
        cmocka_unit_test(wrong_travel_times_are_refused_or_named),
        ON_TUNED_BACKENDS(the_air_absorbs_as_the_standard_says),
        ON_EACH_BACKEND(a_map_at_a_reference_distance_is_scaled_bin_by_bin),
        cmocka_unit_test(peaks_keep_their_places_and_are_ranked_at_the_reference),
    };
    return cmocka_run_group_tests_name("air", tests, record, NULL);
}
