/* Slanted planes, volumes and lists of points. */
#include "src/common/aperture.h"
#include "src/toolkit/settings/settings.h"
#include "tests/groups.h"
#include "tests/support/session.h"

#define RIG "--array spiral:24:0.6 --gain 1 --block 256 --band 4k:5k "
#define TAKE "take.wav " RIG
#define BOX "--volume -0.3:0.3,-0.2:0.2,0.4:0.9 "

static const double sources_m[2][3] = {{0.15, 0.1, 0.5}, {-0.2, -0.05, 0.8}};

static int record(void **state)
{
    (void)state;
    run_well("beamcam simulate --array spiral:24:0.6 --source 0.15,0.1,0.5 --source "
             "-0.2,-0.05,0.8,level=67 --noise 40 --duration 0.7 -o take.wav");
    return 0;
}

/* Checks that the two loudest peaks are the sources. */
static void check_sources(findings found, double limit_m, const char *what)
{
    REQUIRE(found.n_peaks >= 2, "%s has %d peaks", what, found.n_peaks);
    const int first = found.peaks[0].x_m < 0;
    for (int i = 0; i < 2; i++) {
        const peak *at = &found.peaks[i];
        const double miss_m =
            aperture_distance((const double[]){at->x_m, at->y_m, at->z_m}, sources_m[i ^ first]);
        REQUIRE(miss_m <= limit_m, "%s misses a source by %.3f m", what, miss_m);
    }
}

static map_file map_npy(const char *options, const char *backend_name)
{
    run_well("beamcam map " TAKE "%s --backend %s -o got.npy", options, backend_name);
    return read_npy("got.npy");
}

/* The points of a map's .csv, in its order, are a table that --points takes. */
static void one_plane_is_the_same_however_it_is_given(void **state)
{
    require_backend(*state);
    const map_file plane =
        map_npy("--plane -0.3:0.3,-0.2:0.2,0.5 --size 61x41 -o plane.csv", *state);
    const size_t count = (size_t)61 * 41;
    const map_file corners =
        map_npy("--corners -0.3,0.2,0.5:0.3,0.2,0.5:-0.3,-0.2,0.5 --size 61x41", *state);
    CHECK(corners.width == 61 && corners.height == 41);
    CHECK(worst_error(corners.values, plane.values, count, 0) <= 1e-4);
    const map_file list = map_npy("--points plane.csv", *state);
    CHECK_HOLDS(read_bytes("got.npy", NULL) + 10, "'shape': (2501,)");
    CHECK(worst_error(list.values, plane.values, count, 0) <= 1e-4);
    const map_file volume = map_npy(BOX "--size 61x41x6", *state);
    CHECK_HOLDS(read_bytes("got.npy", NULL) + 10, "'shape': (6, 41, 61)");
    CHECK(worst_error(volume.values + count, plane.values, count, 0) <= 1e-4);
}

static void a_volume_gives_each_source_once_at_its_depth(void **state)
{
    require_backend(*state);
    const char *options =
        scratch_text(TAKE BOX "--size 25x17x11 --backend %s", (const char *)*state);
    const findings found = map("%s --steering location --range 5", options);
    assert_int_equal(found.n_peaks, 2);
    check_sources(found, 1e-6, "das");
    assert_string_equal(found.codes, "");
    CHECK_HOLDS(run_well("beamcam map %s --steering location --json", options),
                "\"col\": 18, \"row\": 4, \"edge\": false, \"slice\": 2");
    CHECK_HOLDS(map("%s", options).codes, "biased-depth");
    assert_string_equal(map("%s --steering level --range 5", options).codes, "");
}

/* Backwards, and with some of the points twice, as in a mesh. */
static void write_shuffled_grid(void)
{
    run_well("beamcam map " TAKE BOX
             "--size 13x9x6 -o grid.csv; (head -1 grid.csv; tail -n +2 grid.csv | tac; "
             "sed -n '2~3p' grid.csv) >list.csv");
}

static void every_method_finds_the_sources_in_a_volume_and_a_list(void **state)
{
    require_backend(*state);
    write_shuffled_grid();
    for (int method = 0; bc_method_describe(method); method++) {
        const bc_method_facts *facts = bc_method_describe(method);
        /* The methods that find points are right with the default steering, and give true levels.
         */
        const char *options = scratch_text(
            TAKE "--method %s --sources 2 --range 15 --backend %s %s", facts->name,
            (const char *)*state,
            method == BC_METHOD_DAMAS ? "--diagonal keep --iterations 300" : "--steering location");
        const findings in_volume = map("%s " BOX "--size 13x9x6", options),
                       in_list = map("%s --points list.csv", options);
        check_sources(in_volume, 1e-6, facts->name);
        check_sources(in_list, 1e-6, facts->name);
        /* 70 dB of white noise over 21.6 kHz, in five bins of 187.5 Hz */
        if (method == BC_METHOD_CMF || method == BC_METHOD_DAMAS) {
            CHECK_NEAR(in_volume.peaks[0].level_db, 70 + 10 * log10(5 * 187.5 / 24000), 0.7);
            CHECK_NEAR(in_list.peaks[0].level_db, in_volume.peaks[0].level_db, 0.1);
        }
    }
}

static void a_large_volume_is_solved_on_a_coarser_grid(void **state)
{
    (void)state;
    const findings found = map(TAKE BOX "--size 49x33x21 --method cmf");
    CHECK_HOLDS(found.codes, "coarser-grid");
    check_sources(found, 0.05, "cmf");
    CHECK_REFUSED(2,
                  "beamcam map " TAKE BOX
                  "--size 49x33x21 --band line:4500 --method cmf --region 0:0.1,0:0.1,0.5:0.5",
                  "could fall between CMF's points");
}

/* Rows of points lie ten times as far apart as the points along them. */
static void the_peaks_of_a_list_are_those_of_its_plane(void **state)
{
    (void)state;
    const findings plane =
        map(TAKE "--plane -0.3:0.3,-0.2:0.2,0.6 --size 241x17 --range 12 -o plane.csv");
    const findings list = map(TAKE "--points plane.csv --range 12");
    CHECK(plane.n_peaks > 2);
    assert_int_equal(list.n_peaks, plane.n_peaks);
    for (int i = 0; i < list.n_peaks; i++)
        assert_int_equal(list.peaks[i].col, plane.peaks[i].row * 241 + plane.peaks[i].col);
    CHECK_HOLDS(run_well("beamcam map " TAKE "--points plane.csv --json"),
                scratch_text("\"index\": %d", list.peaks[0].col));
}

static void turn(const double axis[3], double angle_rad, double point[3])
{
    const double along = aperture_dot(axis, point) * (1 - cos(angle_rad)),
                 was[3] = {point[0], point[1], point[2]};
    for (int i = 0; i < 3; i++)
        point[i] = was[i] * cos(angle_rad) + axis[i] * along +
                   (axis[(i + 1) % 3] * was[(i + 2) % 3] - axis[(i + 2) % 3] * was[(i + 1) % 3]) *
                       sin(angle_rad);
}

enum { N_MICS = 12, N_LISTED = 700, N_FRAMES = 2048 };

static float *map_config(const bc_config *config, const float *samples, size_t *count)
{
    bc_imager *imager = bc_imager_create(config, &failure);
    SUCCEEDS(imager);
    bc_imager_push(imager, samples, N_FRAMES);
    SUCCEEDS(bc_imager_update(imager, NULL, &failure));
    bc_info info = {.size = sizeof info};
    bc_imager_info(imager, &info);
    const float *map = bc_imager_map(imager, &failure);
    SUCCEEDS(map);
    *count = info.n_pixels;
    float *copy = memcpy(scratch(*count * sizeof *map), map, *count * sizeof *map);
    bc_imager_destroy(imager);
    return copy;
}

/* Only a turn about z leaves a shear layer where it is. */
static void turning_everything_together_changes_nothing(void **state)
{
    require_backend(*state);
    for (int draw = 0; draw < count_draws(); draw++) {
        rng_state rng = {1600 + draw};
        double mics_m[N_MICS][3], points_m[N_LISTED][3], way[3], axis[3];
        bc_config c;
        bc_config_init(&c, sizeof c);
        c.n_mics = c.n_channels = N_MICS, c.positions_m = (const double *)mics_m;
        c.rate_hz = 16000, c.block = 128, c.width = 60, c.height = 45, c.remove_diagonal = false;
        c.focus = draw % 2 ? BC_FOCUS_POINTS : BC_FOCUS_CORNERS;
        c.points_m = (const double *)points_m, c.n_points = N_LISTED;
        c.steering = (bc_steering)rng_pick(&rng, 4);
        c.backend = (bc_backend)text_find_choice(BACKEND_NAMES, *state);
        c.has_shear_layer = draw % 3 == 2, c.shear_layer_m = rng_uniform(&rng, 0.3, 1.3);
        for (int i = 0; i < 3; i++) {
            for (int m = 0; m < N_MICS; m++)
                mics_m[m][i] = rng_uniform(&rng, -0.2, 0.2);
            for (int k = 0; k < N_LISTED; k++)
                points_m[k][i] = rng_uniform(&rng, -0.5, 0.5) + 1.3 * (i == 2);
            for (int k = 0; k < 3; k++)
                c.corners_m[k][i] = points_m[k][i];
            c.mach[i] = c.has_shear_layer && i == 2 ? 0 : rng_uniform(&rng, -0.25, 0.25);
            way[i] = c.has_shear_layer ? i == 2 : rng_uniform(&rng, -1, 1);
        }
        const float *samples = rng_floats(&rng, (size_t)N_FRAMES * N_MICS, 1);
        size_t count;
        const float *before = map_config(&c, samples, &count);
        const double angle_rad = rng_uniform(&rng, 0.1, 6);
        aperture_find_direction((const double[3]){0}, way, axis);
        for (int m = 0; m < N_MICS; m++)
            turn(axis, angle_rad, mics_m[m]);
        for (int k = 0; k < N_LISTED; k++)
            turn(axis, angle_rad, points_m[k]);
        for (int k = 0; k < 3; k++)
            turn(axis, angle_rad, c.corners_m[k]);
        turn(axis, angle_rad, c.mach);
        const double error = worst_error(map_config(&c, samples, &count), before, count, 0);
        REQUIRE(error <= 1e-4, "draw %d changes by %g", draw, error);
    }
}

#define FLOOR "--corners -0.3,0.1,0.9:0.3,0.1,0.9:-0.3,0.1,0.3 --size 61x61 --steering location "

static void a_floor_is_measured_along_its_own_edges(void **state)
{
    (void)state;
    const peak top = map(TAKE FLOOR).peaks[0];
    CHECK_NEAR(aperture_distance((const double[]){top.x_m, top.y_m, top.z_m}, sources_m[0]), 0,
               0.011);
    CHECK_NEAR(
        read_cell(run_well("beamcam spectrum " TAKE FLOOR "--band line:4500 --at 0.15,0.5"), 1, 1),
        map(TAKE FLOOR "--band line:4500").peaks[0].level_db, 0.1);
    CHECK_NEAR(read_cell(run_well("beamcam track " TAKE FLOOR "--csv --fps 2"), 1, 4), 0.5, 0.021);
    run_well("beamcam listen take.wav --array spiral:24:0.6 --corners "
             "-0.3,0.1,0.9:0.3,0.1,0.9:-0.3,0.1,0.3 --at 0.15,0.5 -o a.wav 2>a.txt; "
             "beamcam listen take.wav --array spiral:24:0.6 --at 0.15,0.1,0.5 -o b.wav");
    CHECK_HOLDS(read_bytes("a.txt", NULL), "0.15,0.1,0.5 m");
    const sound_file a = read_sound("a.wav"), b = read_sound("b.wav");
    CHECK(worst_error(a.samples, b.samples, b.n_frames, 0) <= 1e-5);
}

static void the_window_shows_a_floor_and_keeps_it_in_place(void **state)
{
    (void)state;
    open_view(TAKE FLOOR "--peaks 1", NULL);
    CHECK(has_peak_at(view_play(0.4)->map, 0.15, 0.1));
    CHECK_HOLDS(view_use("distance", 1)->message, "--corners fixes where the map lies");
    CHECK(view_draw().width > 640);
    FAILS(bc_session_set(session, "distance", "auto", &failure), BC_ERROR_SETTING, "--corners");
}

static void two_sources_in_one_direction_keep_their_ids(void **state)
{
    (void)state;
    run_well("beamcam simulate --array spiral:32:1 --source 0,0,0.5 --source 0,0,1.2,level=69.3 "
             "--duration 1 -o ray.wav");
    const char *csv = run_well("beamcam track ray.wav --array spiral:32:1 --band 5k:7k --csv "
                               "--volume -0.02:0.02,-0.02:0.02,0.4:1.4 --size 3x3x41 --steering "
                               "location --peaks 2 --average 0.02 | tail -n 41");
    const double near_id = read_cell(csv, read_cell(csv, 1, 4) < 0.8 ? 1 : 2, 1);
    int n_led_by_near = 0;
    for (int row = 1; row <= 40; row++) {
        CHECK((read_cell(csv, row, 1) == near_id) == (read_cell(csv, row, 4) < 0.8));
        n_led_by_near += row % 2 && read_cell(csv, row, 4) < 0.8;
    }
    CHECK(n_led_by_near > 0 && n_led_by_near < 20);
}

static void a_picture_stores_its_focus(void **state)
{
    (void)state;
    write_shuffled_grid();
    static const char *const choices[] = {
        FLOOR "--region circle:0.15,0.5,0.1", BOX "--band line:4500 --region 0:0.2,0:0.2,0.4:0.6",
        "--points list.csv --region 0:0.2,0:0.2", BOX "--size 13x9x6 --bands third"};
    for (int i = 0; i < COUNT(choices); i++) {
        run_well("beamcam map " TAKE "%s -o first.png -o first.npy -o first.svg", choices[i]);
        write_text("again.txt", read_png_text("first.png", "Settings"));
        run_well("beamcam map take.wav @again.txt -o again.npy");
        CHECK(have_same_bytes("first.npy", "again.npy"));
    }
}

/* Each has the hot spot at the share of its sides where the source lies. */
static void a_volume_and_a_list_are_drawn_as_seen_from_the_array(void **state)
{
    (void)state;
    double x, y;
    run_well("beamcam map " TAKE BOX
             "--size 25x17x11 --steering location --bare -o bare.png -o grid.csv");
    find_hot_spot(read_png("bare.png"), 25, &x, &y);
    CHECK_NEAR(x, 18, 0.51);
    CHECK_NEAR(y, 4, 0.51);
    run_well("beamcam map " TAKE
             "--plane -0.3:0.3,-0.2:0.2,0.5 --size 25x17 -o plane.csv; beamcam map " TAKE
             "--points plane.csv --bare -o bare.png");
    const image dots = read_png("bare.png");
    find_hot_spot(dots, dots.width, &x, &y);
    const double pitch_rad = 2 * atan(0.3 / 0.5) / (dots.width - 41);
    CHECK_NEAR(x, (dots.width - 1) / 2.0 + atan(0.15 / 0.5) / pitch_rad, 3);
    CHECK_NEAR(y, (dots.height - 1) / 2.0 - atan(0.1 / hypot(0.15, 0.5)) / pitch_rad, 3);
}

static void a_vti_has_its_rows_upwards(void **state)
{
    (void)state;
    run_well("beamcam map " TAKE BOX "--size 4x3x2 -o a.vti -o a.npy");
    const char *text = read_bytes("a.vti", NULL);
    CHECK_HOLDS(text,
                "WholeExtent=\"0 3 0 2 0 1\" Origin=\"-0.3 -0.2 0.4\" Spacing=\"0.2 0.2 0.5\"");
    CHECK_HOLDS(text, "Name=\"power\">");
    char *at = strchr(strstr(text, "Name=\"power\">"), '\n');
    const float *powers = read_npy("a.npy").values;
    for (int i = 0; i < 24; i++)
        CHECK(strtof(at, &at) == powers[i / 12 * 12 + (2 - i / 4 % 3) * 4 + i % 4]);
    CHECK_REFUSED(2, "beamcam map " TAKE "--sphere -o b.vti", ".vti", ".csv");
}

static void tables_of_points_are_read_as_users_save_them(void **state)
{
    (void)state;
    static const char *const alike[] = {"0.15,0.1,0.5\n-0.2,-0.05,0.8\n",
                                        "\xEF\xBB\xBFx;y;z\r\n0,15;0,1;0,5\r\n\r\n-0,2;-0,05;0,8",
                                        "# x y z\n1.5e-1 0.1 0.5\n-0.2 -0.05 0.8\n",
                                        "node,z_mm,x_mm,y_mm\n1,500,150,100\n2,800,-200,-50\n"};
    for (int i = 0; i < COUNT(alike); i++) {
        write_text("two.csv", alike[i]);
        const char *csv =
            run_well("beamcam map " TAKE "--points two.csv -o out.csv >/dev/null; cat out.csv");
        for (int k = 0; k < 6; k++)
            CHECK_NEAR(read_cell(csv, 1 + k / 3, k % 3), sources_m[k / 3][k % 3], 1e-9);
    }
    write_text("far.csv", "150,100,500\n");
    CHECK_HOLDS(map(TAKE "--points far.csv").codes, "distant-points");
    CHECK_HOLDS(map(TAKE "--plane -400:400,-300:300,800 --size 9x7").codes, "distant-points");
    CHECK_HOLDS(map(TAKE "--volume -300:300,-200:200,400:900 --size 9x7x5").codes,
                "distant-points");
    CHECK_HOLDS(map(TAKE "--corners -1,-1,3:1,-1,3:1,-1,1 --size 9x7").codes, "skewed-corners");
    CHECK(!strstr(map(TAKE "--corners -1,-1,3:1,-1,3:-1,-1,1 --size 9x7").codes, "skewed"));
    CHECK_HOLDS(map(TAKE "--reference-distance 1 --humidity 0.5 --size 9x7").codes, "odd-humidity");
}

static void a_bad_focus_is_refused(void **state)
{
    (void)state;
    CHECK_REFUSED(2, "beamcam map " TAKE "--corners 0,0,1:1,1,2:2,2,3", "lie in a line");
    CHECK_REFUSED(2, "beamcam map " TAKE "--corners 0,0,1:0,0,1:2,2,3", "lie in a line");
    CHECK_REFUSED(2, "beamcam map " TAKE FLOOR "--distance auto", "--distance auto", "--corners");
    CHECK_REFUSED(2, "beamcam map " TAKE BOX "--size 257x256x256", "16777216");
    CHECK_REFUSED(2, "beamcam map " TAKE BOX "--size 64x48", "depth");
    CHECK_REFUSED(2, "beamcam map " TAKE "--volume 0:1,0:1,1:1", "no extent in z", "64x48x1");
    CHECK_REFUSED(2, "beamcam map " TAKE "--volume 0:1,0:1,2:1", "lower bound first");
    CHECK_REFUSED(2, "beamcam map " TAKE BOX "--background take.wav", "--background");
    CHECK_REFUSED(2, "beamcam view " TAKE BOX, "has no option --volume");
    static const char *const tables[][2] = {{"0,0,1\nnan,nan,nan\n", "line 2 has 'nan' for x"},
                                            {"nan,nan,nan\n0,0,1\n", "line 1"},
                                            {"0,0,1\n0,1\n", "line 2 has no z"},
                                            {"1,0,0,1\n", "4 columns"},
                                            {"x,y,z\n", "no points"}};
    for (int i = 0; i < COUNT(tables); i++) {
        write_text("bad.csv", tables[i][0]);
        CHECK_REFUSED(1, "beamcam map " TAKE "--points bad.csv", "bad.csv", tables[i][1]);
    }
    run_well("beamcam map " TAKE "--size 80x70 -o many.csv -o many.npy");
    CHECK_REFUSED(1, "beamcam map " TAKE "--points many.npy", "(70, 80)", "(points, 3)");
    CHECK_REFUSED(2, "beamcam map " TAKE "--points many.csv --method damas", "5000", "5600", "cmf");
    CHECK_REFUSED(2, "beamcam map " TAKE "--points many.csv -o many.csv", "many.csv");
}

int test_focus(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(one_plane_is_the_same_however_it_is_given),
        ON_EACH_BACKEND(a_volume_gives_each_source_once_at_its_depth),
        ON_EACH_BACKEND(every_method_finds_the_sources_in_a_volume_and_a_list),
        ON_TUNED_BACKENDS(turning_everything_together_changes_nothing),
        cmocka_unit_test(a_large_volume_is_solved_on_a_coarser_grid),
        cmocka_unit_test(the_peaks_of_a_list_are_those_of_its_plane),
        cmocka_unit_test(a_floor_is_measured_along_its_own_edges),
        cmocka_unit_test_teardown(the_window_shows_a_floor_and_keeps_it_in_place, close_session),
        cmocka_unit_test(two_sources_in_one_direction_keep_their_ids),
        cmocka_unit_test(a_picture_stores_its_focus),
        cmocka_unit_test(a_volume_and_a_list_are_drawn_as_seen_from_the_array),
        cmocka_unit_test(a_vti_has_its_rows_upwards),
        cmocka_unit_test(tables_of_points_are_read_as_users_save_them),
        cmocka_unit_test(a_bad_focus_is_refused),
    };
    return cmocka_run_group_tests_name("focus", tests, record, NULL);
}
