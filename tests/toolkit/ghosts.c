/* Peaks and levels that the array's form makes: mirror images, lobes, and a wrong focus or origin.
 */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/session.h"

static void a_mirror_image_in_the_map_is_noticed_in_any_plane(void **state)
{
    (void)state;
    static const struct {
        int to_axis;
        double angle_deg;
        const char *focus, *words;
    } cases[] = {
        {1, 90, "", "up from down"},
        {0, 90, "", "left from right"},
        {1, 51, "--sphere", "one side"},
        {1, 0, "--sphere", "front from back"},
        {1, 51, "", NULL},
        {1, 90, "--plane -1:1,0.1:1,2", NULL},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        field scene = field_ring(8, 0.1);
        field_turn(&scene, 2, cases[i].to_axis, cases[i].angle_deg);
        field_save(&scene);
        const findings found = map(SAVED "%s", cases[i].focus);
        CHECK_HOLDS(found.warnings, cases[i].words ? cases[i].words : "");
        assert_string_equal(found.codes, cases[i].words ? "flat-array " : "");
        assert_int_equal(found.peaks[1].ghost_of == 1 &&
                             found.peaks[1].level_db > found.peaks[0].level_db - 1,
                         strcmp(cases[i].focus, "--sphere") == 0);
    }
}

static void an_array_with_depth_has_no_mirror_image(void **state)
{
    (void)state;
    field scene = field_spiral(32, 0.6);
    for (int m = 0; m < scene.n_mics; m++)
        scene.mics_m[m][2] = 0.04 * sin(m * m);
    field_save(&scene);
    assert_string_equal(map(SAVED "--sphere --band 3k:7k --distance 2.08").codes, "");
    assert_string_equal(map(SAVED "--sphere --band 600:700 --distance 2.08").codes, "flat-array ");
}

static void a_grating_lobe_is_noticed_and_marked_by_every_method(void **state)
{
    require_backend(*state);
    run_well("beamcam simulate --array uma16 --source 2,0,2 --noise 40 --rate 16k -o take.wav");
    const char *options =
        scratch_text("take.wav --array uma16 --band line:7k --size 121x61 --block 128 --backend %s",
                     (const char *)*state);
    const findings found = map("%s --fov 120", options);
    CHECK_HOLDS(found.warnings, "aliases");
    CHECK(found.n_peaks == 2 && found.peaks[0].ghost_of == 0 && found.peaks[1].ghost_of == 1);
    CHECK_NEAR(fmin(found.peaks[0].azimuth_deg, found.peaks[1].azimuth_deg), -27.6, 1);
    CHECK_HOLDS(run_well("beamcam map %s --fov 120", options), "may be a ghost of peak 1");
    static const char *const others[] = {"--peaks 1", "--method clean-sc", "--method music",
                                         "--method capon"};
    for (int i = 0; i < COUNT(others); i++)
        CHECK_HOLDS(map("%s --fov 120 %s", options, others[i]).codes, "aliasing");
    CHECK(!strstr(map("%s --plane 1:3,-1:1,2", options).codes, "aliasing"));
}

static void a_tone_beside_hiss_keeps_its_ghost_in_a_moving_map(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --source 2,0,2,tone=7k --source 0,1,2,level=78 "
             "--duration 0.5 -o take.wav");
    const outcome result = run("beamcam track take.wav --array uma16 --fov 120 --size 121x91");
    CHECK_HOLDS(result.err, "aliases");
    CHECK_HOLDS(result.out, "\"ghost_of\"");
}

static void a_large_array_is_blamed_only_for_a_wrong_focus(void **state)
{
    (void)state;
    run_well(
        "beamcam simulate --array spiral:64:1.5 --source 0.26,0.2,0.74 --duration 0.2 -o take.wav");
    const char *options = "take.wav --array spiral:64:1.5 --band third:8k --size 161x121";
    assert_string_equal(map("%s --distance 0.74", options).warnings, "");
    const findings blurred = map("%s", options);
    CHECK_HOLDS(blurred.codes, "out-of-focus");
    const findings sharp = map("%s %s", options, blurred.remedy);
    assert_string_equal(sharp.warnings, "");
    CHECK_NEAR(hypot(hypot(sharp.peaks[0].x_m - 0.26, sharp.peaks[0].y_m - 0.2),
                     sharp.peaks[0].z_m - 0.74),
               0, 0.02);
}

static void an_array_far_from_the_origin_is_noticed_and_centred(void **state)
{
    (void)state;
    field scene = field_ring(8, 0.1);
    field_save(&scene);
    for (int i = 0; i < 3 * scene.n_mics; i++)
        scene.mics_m[i / 3][i % 3] += (const double[]){3, 2, 1.2}[i % 3];
    field_write_array(&scene, "array.csv");
    const findings far = map(SAVED "--sphere");
    CHECK_HOLDS(far.warnings, "3.8 m from the origin");
    const findings centred = map(SAVED "%s", far.remedy);
    assert_string_equal(centred.warnings, "");
    CHECK_IN_PLACE(centred);
    const findings in_room = map(SAVED "--plane 2:4,1:3,3.2");
    assert_string_equal(in_room.codes, "far-from-origin ");
    assert_string_equal(in_room.remedy, "");
    CHECK_NEAR(in_room.peaks[0].x_m, 3.5, 0.15);
}

static void a_take_stores_a_pose_that_options_can_undo(void **state)
{
    (void)state;
    write_text("array.csv", "x,y,z\n1,2,3\n1.2,2,3\n1.1,2.3,3\n");
    run_well("beamcam simulate --array array.csv --noise 60 --duration 0.1 -o plain.wav");
    const char *pose = "--centre --mirror --rotate 90 --tilt 90";
    CHECK_HOLDS(run_well("beamcam array array.csv --centre --tilt 90 --json"),
                "[[-0.1, 0.0, 0.1], [0.1, 0.0, 0.1], [0.0, 0.0, -0.2]]");
    run_well("beamcam record plain.wav --array array.csv %s -o take.wav", pose);
    CHECK_HOLDS(run_well("grep -a -o '\"positions_m[^c]*' take.wav"),
                "[[0.1,0.0,-0.1],[0.1,0.0,0.1],[-0.2,0.0,0.0]]");
    run_well("beamcam record take.wav --no-centre --no-mirror --rotate 0 --tilt 0 -o again.wav");
    CHECK_HOLDS(run_well("grep -a -o '\"positions_m[^c]*' again.wav"),
                "[[1.0,2.0,3.0],[1.2,2.0,3.0],[1.1,2.3,3.0]]");
}

static void a_line_on_a_plane_that_holds_it_reads_range(void **state)
{
    (void)state;
    field scene = field_grid(1, 12, 0.05);
    scene.sources[0] = (field_source){{1, 0.2, 0}};
    field_save(&scene);
    assert_string_equal(map(SAVED "--plane 0.3:2,-1:1,0").warnings, "");
    CHECK_HOLDS(map(SAVED "--plane -2:2,0.5:1,0").warnings, "one side of it from the other");
    CHECK_HOLDS(map(SAVED).warnings, "left from right");
}

static void a_level_that_side_lobes_decide_is_noticed(void **state)
{
    (void)state;
    field scene = field_spiral(32, 0.3);
    scene.n_sources = 2;
    scene.sources[1] = (field_source){{-0.6, -0.2, 2}, -20};
    field_save(&scene);
    const char *command = "beamcam spectrum " SAVED "--resolution third --band 4k:5k";
    const outcome weak = run("%s --at weak=-0.6,-0.2", command);
    CHECK_HOLDS(weak.err, "side lobes of a louder source decide the level of 'weak'");
    CHECK_HOLDS(weak.err, "--method clean-sc");
    const outcome loud = run("%s --at 0.5,0.3 --region 0.3:0.7,0.1:0.5", command);
    const outcome cured = run("%s --region -0.8:-0.4,-0.4:0 --method clean-sc", command);
    CHECK(!strstr(loud.err, "warning") && !strstr(cured.err, "warning"));
    CHECK_NEAR(read_cell(cured.out, 1, 1) - read_cell(loud.out, 1, 1), -20, 2);
}

static void the_library_gives_the_response_of_float64(void **state)
{
    (void)state;
    field scene = field_spiral(17, 0.4);
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = config.n_channels = scene.n_mics;
    config.positions_m = (const double *)scene.mics_m;
    config.rate_hz = 16000;
    config.band = BC_BAND_RANGE;
    config.band_hz[0] = 1000;
    config.band_hz[1] = 7000;
    config.width = config.height = 4;
    bc_imager *imager = bc_imager_create(&config, &failure);
    SUCCEEDS(imager);
    double shares[384];
    const double *source_m = scene.sources[0].at_m, at_m[3] = {-0.2, 0.1, 0.7};
    SUCCEEDS(bc_imager_response(imager, source_m, at_m, COUNT(shares), shares, &failure));
    FAILS(bc_imager_response(imager, source_m, (const double[]){NAN, 0, 0}, COUNT(shares), shares,
                             &failure),
          BC_ERROR_SETTING, "nan");
    bc_imager_destroy(imager);
    for (int bin = 0; bin < COUNT(shares); bin++) {
        field_source *tone = &scene.sources[0];
        tone->tone_hz = 1000 + 15.625 * bin;
        CHECK_NEAR(shares[bin],
                   field_respond(&scene, tone, config.band_hz, at_m) /
                       field_respond(&scene, tone, config.band_hz, source_m),
                   1e-6);
    }
}

static void of_two_mirror_images_the_one_behind_is_marked(void **state)
{
    (void)state;
    for (int x_m = 1; x_m <= 3; x_m++) {
        run_well(
            "beamcam simulate --array uma16 --source %d,0,2 --noise 30 --duration 0.2 -o take.wav",
            x_m);
        const findings found = map("take.wav --array uma16 --sphere --size 160x120");
        const int behind = found.peaks[1].z_m < 0;
        CHECK(found.peaks[behind].z_m < 0 && found.peaks[behind].ghost_of == 2 - behind);
        CHECK(found.peaks[!behind].z_m > 0 && found.peaks[!behind].ghost_of == 0);
    }
}

int test_ghosts(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mirror_image_in_the_map_is_noticed_in_any_plane),
        cmocka_unit_test(an_array_with_depth_has_no_mirror_image),
        ON_EACH_BACKEND(a_grating_lobe_is_noticed_and_marked_by_every_method),
        cmocka_unit_test(a_tone_beside_hiss_keeps_its_ghost_in_a_moving_map),
        cmocka_unit_test(a_large_array_is_blamed_only_for_a_wrong_focus),
        cmocka_unit_test(an_array_far_from_the_origin_is_noticed_and_centred),
        cmocka_unit_test(a_take_stores_a_pose_that_options_can_undo),
        cmocka_unit_test(a_line_on_a_plane_that_holds_it_reads_range),
        cmocka_unit_test(a_level_that_side_lobes_decide_is_noticed),
        cmocka_unit_test(the_library_gives_the_response_of_float64),
        cmocka_unit_test(of_two_mirror_images_the_one_behind_is_marked),
    };
    return cmocka_run_group_tests_name("ghosts", tests, NULL, close_session);
}
