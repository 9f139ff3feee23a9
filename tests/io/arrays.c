/* Presets, shapes, and array files as people save them. */
#include "src/common/aperture.h"
#include "src/io/arrays/array.h"
#include "tests/groups.h"
#include "tests/support/files.h"

static const mic_array *load(array_spec spec)
{
    mic_array *array = scratch(sizeof *array);
    bc_error error;
    REQUIRE(array_load(&spec, array, &error), "%s", error.message);
    return array;
}

static void check_at(const mic_array *array, int m, double x_m, double y_m, double z_m)
{
    CHECK_NEAR(aperture_distance(array->positions_m[m], (double[]){x_m, y_m, z_m}), 0, 1e-9);
}

static void every_way_of_saving_gives_the_same_array(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "0.021,-0.063,0\n0.063,0.021,0\n-0.5,0,0\n",
        "0.021 -0.063\n0.063 0.021\n-0.5 0",
        "  0.021\t\t-0.063\t0\n  0.063\t0.021\t0\n  -0.5\t0\t0\n",
        "0.021, -0.063, 0,\n0.063, 0.021, 0,\n-0.5, 0, 0,\n,,,\n",
        "\xEF\xBB\xBFx,y,z\r\n0.021,-0.063,0\r\n\r\n0.063,0.021,0\r\n-0.5,0,0\r\n",
        "0.021,-0.063\r0.063,0.021\r-0.5,0\r",
        "0,021;-0,063;0\n0,063;0,021;0\n-0,5;0;0\n",
        "0,021 -0,063\n0,063 0,021\n-0,5 0\n",
        "\"0,021\",\"-0,063\"\n\"0,063\",\"0,021\"\n\"-0,5\",\"0\"\n",
        "2.1e-2,−6.3E-2\n+.063,.021\n−0.5,0.\n",
        "# my rig\n0.021,-0.063 # first\n// second\n0.063,0.021\n% third\n-0.5,0\n",
        "# x_mm y_mm z_mm\n21 -63 0\n63 21 0\n-500 0 0\n",
        "Rig 3 of 2024\n\n0.021,-0.063,0\n0.063,0.021,0\n-0.5,0,0\n",
        "Rig 3;;\nMic;X [mm];Y [mm]\n1;21;-63\n2;63;21\n3;-500;0\n",
        "x (cm) y (cm)\n2.1 -6.3\n6.3 2.1\n-50 0\n",
        "posY,Xmm\n-63,21\n21,63\n0,-500\n",
        "x,y\nmm,mm\n21,-63\n63,21\n-500,0\n",
        "y in mm\tname\tx in mm\n-63\tMic 1\t21\n21\tMic 2\t63\n0\tMic 3\t-500\n",
        ",x,y,z\n0,0.021,-0.063,0\n1,0.063,0.021,0\n2,-0.5,0,0\n",
        "Mic #,X (mm),Y (mm)\n1,21,-63\n2,63,21\n3,-500,0\n",
        "#,x_mm,y_mm\n1,21,-63\n2,63,21\n3,-500,0\n",
        "1 0.021 -0.063 0\n2 0.063 0.021 0\n3 -0.5 0 0\n",
        "Mic 1,0.021,-0.063\nMic 2,0.063,0.021\nMic 3,-0.5,0\n",
        "z_mm,y_mm,x_mm\n0,-63,21\n0 # spare,21,63\n0,0,-500 # was 1,2\n",
        "\"x\",\"y\"\n\"0.021 # new\",\"-0.063\"\n\"0.063\",\"0.021 # spare\"\n\"-0.5\",\"0\"\n",
        "x,y\n0.021,-0.063 # new, and loud\n0.063,0.021\n-0.5,0\n",
        "x,y,gain,note\n0.021,-0.063,1.5,new\n0.063,0.021,0.5\n-0.5,0,1,\"a, b\"\n",
    };
    for (int i = 0; i < COUNT(texts); i++) {
        write_text("array.csv", texts[i]);
        const mic_array *array = load((array_spec){.name = "array.csv"});
        REQUIRE(array->n_mics == 3, "%d microphones in: %s", array->n_mics, texts[i]);
        check_at(array, 0, 0.021, -0.063, 0);
        check_at(array, 1, 0.063, 0.021, 0);
        check_at(array, 2, -0.5, 0, 0);
    }
}

static void what_could_be_misread_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1,0.1,0.2\n2,0.3,0.1\n3,0,0\n", "could be x or the microphone's number"},
        {"0,021,-0,063\n0,063,0,021\n", "line 1 has 4 numbers"},
        {"x,y\n0,021,-0,063\n0,063,0,021\n", "decimal commas need semicolons"},
        {"1,234;0\n1.5;2\n", "line 1 has a decimal comma and line 2 a decimal point"},
        {"0.02l,0.06,0\n0.1,0,0\n0.2,0.1,0\n", "line 1 has '0.02l'"},
        {"O.02,0.06,0\n0.1,0,0\n0.2,0.1,0\n", "line 1 has 'O.02'"},
        {"0.1,0.1,0\n0.2,,0\n0.3,0.2,0\n", "line 2 has ''"},
        {"0.1,0.1,0\n0.2,nan,0\n", "line 2 has 'nan'"},
        {"0.1,0.1\n0.2,0.1,0.3\n0,0\n", "line 2 has 3 columns"},
        {"0.1,0.2,0.3,0.4,0.5\n0,0.1,0,0.1,0\n0,0,0,0,0\n0,0,0.1,0,0\n",
         "one microphone on each line"},
        {"ch,x,y\n2,0.1,0\n1,0.2,0\n3,0,0.1\n", "line 3 has microphone 1 after 2"},
        {"x_mm,y_mm,x_m\n1,2,3\n4,5,6\n", "line 1 names a coordinate twice"},
        {"0.1,0.2\nx,y\n0.3,0.1\n0,0\n", "line 2 is a header"},
        {"north,east\n0.1,0.2\n0.3,0.1\n", "line 1 looks like a header"},
        {"name,x,y\nch2,0.1,0\nch1,0.2,0\nch3,0,0.1\n", "line 3 has microphone 1 after 2"},
        {"x,y\n0.1,0\n#REF!,0.1\n0,0.2\n", "line 3 has '#REF!'"},
        {"x,y\n0.1,0\n0,0.2\n#N/A,0.1\n", "line 4 has '#N/A'"},
        {"x,y,z\n0.1,0,0\n0,0.2 # was 0.3,0.4\n", "line 3 has '' where the number for z"},
        {"", "no positions"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("array.csv", cases[i][0]);
        bc_error error;
        REQUIRE(!array_load(&(array_spec){.name = "array.csv"}, scratch(sizeof(mic_array)), &error),
                "taken: %s", cases[i][0]);
        CHECK_HOLDS(error.message, cases[i][1]);
    }
}

static void a_unit_is_stated_once(void **state)
{
    (void)state;
    bc_error error;
    write_text("array.csv", "x_mm,y_mm\n21,-63\n63,21\n");
    check_at(load((array_spec){"array.csv", 1e-3}), 0, 0.021, -0.063, 0);
    CHECK(!array_load(&(array_spec){"array.csv", 1e-2}, scratch(sizeof(mic_array)), &error));
    CHECK_HOLDS(error.message, "leave --unit out");
    write_text("array.csv", "# positions in cm\n-2,0\n2,0\n0,2\n");
    CHECK_HOLDS(load((array_spec){"array.csv"})->warnings.items[0].text,
                "line 1 of the array's file mentions a unit");
    write_text("array.csv", "-3.2,0\n3.2,0\n0,3.2\n");
    CHECK_HOLDS(load((array_spec){"array.csv"})->warnings.items[0].text, "6.4 m across");
    assert_string_equal(load((array_spec){"array.csv", 1})->warnings.items[0].text, "");
}

static void shapes_follow_their_formulas(void **state)
{
    (void)state;
    const double radius_m = 0.15 * sqrt(5.5 / 32);
    check_at(load((array_spec){"spiral:32:0.3"}), 5, radius_m * cos(5 * 2.39996),
             radius_m * sin(5 * 2.39996), 0);
    check_at(load((array_spec){"ring:8:100", 1e-3}), 2, 0, 0.05, 0);
    check_at(load((array_spec){"grid:4x2:0.1"}), 0, -0.15, -0.05, 0);
    check_at(load((array_spec){"grid:4x2:0.1"}), 6, 0.05, 0.05, 0);
}

static void mirroring_comes_before_turning_from_x_towards_y(void **state)
{
    (void)state;
    check_at(load((array_spec){"uma16", .pose.is_mirrored = true}), 0, -0.021, -0.063, 0);
    check_at(load((array_spec){"uma16", .pose.rotate_rad = M_PI / 2}), 0, 0.063, 0.021, 0);
    check_at(load((array_spec){"uma16", .pose.is_mirrored = true, .pose.rotate_rad = M_PI / 2}), 0,
             0.063, -0.021, 0);
}

static void check_aperture(array_spec spec, int n_mics, double aperture_m)
{
    const mic_array *array = load(spec);
    mic_pair closest, widest;
    aperture_find_pairs((const double *)array->positions_m, array->n_mics, &closest, &widest);
    assert_int_equal(array->n_mics, n_mics);
    CHECK_NEAR(widest.distance, aperture_m, 1e-4);
}

static void presets_have_their_makers_sizes(void **state)
{
    (void)state;
    check_aperture((array_spec){"uma16"}, 16, 0.1782);
    check_aperture((array_spec){"uma8"}, 7, 0.086);
    check_aperture((array_spec){"respeaker4"}, 4, 0.064);
    check_aperture((array_spec){"matrix-creator"}, 8, 0.105);
}

static void real_users_tables_are_read(void **state)
{
    (void)state;
    check_aperture((array_spec){find_data("arrays/spiral96_mm.csv")}, 96, 0.3);
    check_aperture((array_spec){find_data("arrays/tumbler16_mm.txt"), 1e-3}, 16, 0.0808);
    const mic_array *measured = load((array_spec){find_data("real/uma16_room/array.csv")});
    for (int m = 0; m < 16; m++)
        check_at(load((array_spec){"uma16"}), m, measured->positions_m[m][0],
                 measured->positions_m[m][1], 0);
}

int test_arrays(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_array),
        cmocka_unit_test(what_could_be_misread_is_refused),
        cmocka_unit_test(a_unit_is_stated_once),
        cmocka_unit_test(shapes_follow_their_formulas),
        cmocka_unit_test(mirroring_comes_before_turning_from_x_towards_y),
        cmocka_unit_test(presets_have_their_makers_sizes),
        cmocka_unit_test(real_users_tables_are_read),
    };
    return cmocka_run_group_tests_name("arrays", tests, NULL, NULL);
}
