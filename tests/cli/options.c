/* The command line and option files. */
#include "tests/groups.h"
#include "tests/support/program.h"

#define MAP "beamcam map take.wav --array uma16 "

static int record(void **state)
{
    (void)state;
    return run("beamcam simulate --array uma16 --source 0.5,0.25,2 --duration 0.2 -o take.wav")
        .status;
}

static void help_lists_commands_and_their_own_options(void **state)
{
    (void)state;
    CHECK_HOLDS(run_well("beamcam --help"), "simulate");
    CHECK_HOLDS(run_well("beamcam view --help"), "--average S");
    CHECK(!strstr(run_well("beamcam map -h"), "--average"));
    assert_int_equal(run("beamcam").status, 2);
    CHECK_REFUSED(2, "beamcam paint", "'paint'");
}

/* `devices` has no options. */
static void help_opens_with_an_example_and_lists_each_option_once(void **state)
{
    (void)state;
    CHECK_HOLDS(run_well("beamcam map --help | head -7"), "Common options\n  --array");
    run_well(
        "for name in $(beamcam --help | awk '/^  [a-z]/ && $1 != \"devices\" { print $1 }'); do "
        "  beamcam $name --help >help.txt && grep -q '^Common options' help.txt || exit; "
        "  example=$(sed -n '3s/^Example: beamcam //p' help.txt); "
        "  [ \"$example\" ] && beamcam $example --help | cmp - help.txt || exit; "
        "  [ -z \"$(grep -o '^  --[a-z-]*' help.txt | sort | uniq -d)\" ] || exit; "
        "done; [ $name = selftest ]");
}

static void unknown_short_and_misplaced_options_are_refused(void **state)
{
    (void)state;
    CHECK_REFUSED(2, MAP "--dist 1", "--dist", "--distance");
    CHECK_REFUSED(2, MAP "--loudness 1", "--loudness");
    CHECK_REFUSED(2, MAP "--method guess", "'guess'", "das");
    CHECK_REFUSED(2, MAP "--fps 30", "map has no option --fps");
    CHECK_REFUSED(2, MAP "--no-band", "--no-band");
    CHECK_REFUSED(2, MAP "--mirror=yes", "takes no value");
    CHECK_REFUSED(2, MAP "--band", "needs a value");
    CHECK_REFUSED(2, MAP "out.png", "-o");
    CHECK_REFUSED(2, "beamcam map take.wav", "--array");
    CHECK_REFUSED(2, "beamcam map --array uma16", "needs an input");
}

static void a_value_is_read_whole_or_refused(void **state)
{
    (void)state;
    static const char *const wrong[] = {
        "--distance 1,5", "--distance 2m",  "--distance nan", "--distance 1e999",
        "--distance ''",  "--block 1024.5", "--band 2k",      "--band 2k:5kHz",
        "--band 5k:2k",   "--band third:0", "--size 640",     "--plane -1:1,-1:1",
        "--flow 0.1,0",   "--exclude 0",    "--exclude 3,",   "--exclude 1-99999",
        "--range 0",      "--gain 0",       "--start -1",     "--overlap 50",
        "--unit km",
    };
    for (int i = 0; i < COUNT(wrong); i++)
        CHECK_REFUSED(2, scratch_text(MAP "%s", wrong[i]),
                      scratch_text("%.*s", (int)strcspn(wrong[i], " "), wrong[i]));
}

static void bands_have_their_defined_edges(void **state)
{
    (void)state;
    static const struct {
        const char *option;
        double low_hz, high_hz;
    } bands[] = {
        {"", 1924.9, 8166.7},
        {"--band 2k:4.5k", 2000, 4500},
        {"--band=third:4k", 3563.6, 4489.8},
        {"--band octave:4000", 2828.4, 5656.9},
        {"--band line:3010", 2976.6, 3023.4},
    };
    for (int i = 0; i < COUNT(bands); i++) {
        const findings found = map("take.wav --array uma16 %s", bands[i].option);
        CHECK_NEAR(found.band_hz[0], bands[i].low_hz, 0.06);
        CHECK_NEAR(found.band_hz[1], bands[i].high_hz, 0.06);
    }
    CHECK_HOLDS(run_well(MAP), "1925 to 8167 Hz (the array's useful band)");
}

static void later_options_win(void **state)
{
    (void)state;
    CHECK_NEAR(map("take.wav --array uma16 --mirror").peaks[0].x_m, -0.5, 0.01);
    CHECK_NEAR(map("take.wav --array uma16 --mirror --no-mirror").peaks[0].x_m, 0.5, 0.01);
    CHECK_NEAR(map("take.wav --array uma16 --sphere --plane -1:1,-1:1,3").peaks[0].z_m, 3, 0);
    CHECK_NEAR(map("take.wav --array uma16 --plane -1:1,-1:1,3 --sphere --no-sphere").peaks[0].z_m,
               3, 0);
    CHECK_NEAR(map("take.wav --array uma16 --plane -1:1,-1:1,3 --distance 1").peaks[0].z_m, 1, 0);
}

static void option_files_nest_and_hold_paths_relative_to_themselves(void **state)
{
    (void)state;
    run_well("mkdir -p 'my rig/parts'");
    write_text("my rig/parts/mics #1.csv", "x_mm,y_mm\n21,-63\n63,-63\n21,-21\n63,-21\n");
    write_text("my rig/parts/array.txt", "--array \"mics #1.csv\"  # the corner\n--channels=1-4\n");
    write_text("my rig/rig.txt",
               "\xEF\xBB\xBF# rig\r\n\r\n@parts/array.txt\r\n  --distance\t3 # far\r\n"
               "--fps 10\r\n--band 2k:4k\r\n-o out put.npy\r\n");
    const findings found = map("take.wav '@my rig/rig.txt' --band 3k:4k");
    CHECK_NEAR(found.peaks[0].z_m, 3, 0);
    CHECK_NEAR(found.peaks[0].azimuth_deg, 14, 1.5);
    CHECK_NEAR(found.band_hz[0], 3000, 0);
    CHECK(exists("my rig/out put.npy"));
}

static void faults_in_option_files_name_their_line(void **state)
{
    (void)state;
    write_text("rig.txt", "# rig\n--fov wide\n");
    CHECK_REFUSED(2, MAP "@rig.txt", "rig.txt, line 2", "'wide'");
    write_text("rig.txt", "--fov 50 --distance 1\n");
    CHECK_REFUSED(2, MAP "@rig.txt", "line 1", "a line of its own");
    write_text("rig.txt", "--array uma16 --mirror\n");
    CHECK_REFUSED(2, MAP "@rig.txt", "line 1", "a line of its own");
    write_text("rig.txt", "fov 50\n");
    CHECK_REFUSED(2, MAP "@rig.txt", "line 1", "begin the line with --");
    write_text("rig.txt", "@rig.txt\n");
    CHECK_REFUSED(2, MAP "@rig.txt", "nested 8 deep");
    CHECK_REFUSED(1, MAP "@none.txt", "none.txt", "No such file");
    CHECK_REFUSED(1, MAP "@take.wav", "not UTF-8 text");
    CHECK_REFUSED(1, "yes '# remark' | head -c 1048577 >rig.txt; " MAP "@rig.txt", "over 1 MiB");
}

static void odd_file_names_stay_text(void **state)
{
    (void)state;
    run_well("cp take.wav './-my \"take\" %%d:1.wav'");
    CHECK_HOLDS(run_well("beamcam map --array uma16 -o '-ü %%s.png' -- '-my \"take\" %%d:1.wav'"),
                "17 blocks");
    CHECK(read_png("-ü %s.png").width > 640);
}

int test_options(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_lists_commands_and_their_own_options),
        cmocka_unit_test(help_opens_with_an_example_and_lists_each_option_once),
        cmocka_unit_test(unknown_short_and_misplaced_options_are_refused),
        cmocka_unit_test(a_value_is_read_whole_or_refused),
        cmocka_unit_test(bands_have_their_defined_edges),
        cmocka_unit_test(later_options_win),
        cmocka_unit_test(option_files_nest_and_hold_paths_relative_to_themselves),
        cmocka_unit_test(faults_in_option_files_name_their_line),
        cmocka_unit_test(odd_file_names_stay_text),
    };
    return cmocka_run_group_tests_name("options", tests, record, NULL);
}
