/* make install and make deb, and what a user of the installed library gets. */
#include "src/beamcam_toolkit.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#include <sndfile.h>

#define MAKE "MAKEFLAGS= make -s -C \"$RECORDINGS/..\" BUILD=\"$BUILT\" "
#define STAGED "DESTDIR=\"$PWD/a stage\" PREFIX=/opt/sound"
#define PREFIX "\"a stage\"/opt/sound"

static int install(void **state)
{
    (void)state;
    return run(MAKE "install " STAGED " && " MAKE
                    "install PREFIX=\"$PWD/my home\" REFRESH_LOADER= && ln -s 'my home' home")
        .status;
}

static void the_installed_program_needs_no_checkout(void **state)
{
    (void)state;
    CHECK_HOLDS(run_well(PREFIX "/bin/beamcam --version"), "beamcam " BC_VERSION "\n");
    CHECK_HOLDS(run_well("ldd " PREFIX "/bin/beamcam"), "/opt/sound/bin/../lib/libbeamcam.so.1");
    CHECK_HOLDS(run_well(PREFIX "/bin/beamcam map " PREFIX
                                "/share/doc/beamcam/recordings/two-sources.wav "
                                "--array uma16 --size 64x48 --json"),
                "\"level_db\"");
}

static void the_libraries_export_only_their_own_names(void **state)
{
    (void)state;
    const char *names = "nm -D --defined-only home/lib/libbeamcam*.so | awk 'NF == 3 { print $3 }'";
    CHECK_HOLDS(run_well("%s", names), "bc_imager_create\n");
    const char *others = run("%s | grep -v ^bc_", names).out;
    REQUIRE(!*others, "also exported: %s", others);
    CHECK_HOLDS(run_well("readelf -d home/lib/libbeamcam.so." BC_VERSION), "[libbeamcam.so.1]");
}

static void the_example_builds_with_pkg_config_and_finds_its_source(void **state)
{
    (void)state;
    const char *flags = "$(PKG_CONFIG_PATH=home/lib/pkgconfig pkg-config --cflags --libs beamcam)";
    run_well(
        "eval cc -std=c99 -Wall -Wextra -Werror home/share/doc/beamcam/docs/example.c \"%s\" -lm",
        flags);
    CHECK_HOLDS(run_well("LD_LIBRARY_PATH=home/lib ./a.out"), "x = 0.50 m, y = 0.25 m: 94.0 dB");
    run_well(
        "echo '#include <beamcam_toolkit.h>' | c++ -Wall -Wextra -Werror -fsyntax-only -x c++ - "
        "-Ihome/include");
}

static void the_toolkit_example_runs_with_a_decimal_comma(void **state)
{
    (void)state;
    run_well(
        "eval cc -std=c99 -Wall -Wextra -Werror home/share/doc/beamcam/docs/toolkit-example.c "
        "\"$(PKG_CONFIG_PATH=home/lib/pkgconfig pkg-config --cflags --libs beamcam-toolkit)\"");
    const sound_file sound = read_sound(scratch_text("%s/two-sources.wav", getenv("RECORDINGS")));
    for (int i = 0; i < sound.n_frames; i++)
        sound.samples[16 * i + 2] = 0;
    write_sound("take.wav", sound, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    run_well("LC_ALL=C LD_LIBRARY_PATH=home/lib ./a.out && mv map.png plain.png");

    if (!exists("/usr/share/i18n/locales/de_DE"))
        check_skip("the package locales is not installed");
    run_well("mkdir locales && localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8");
    const char *printed =
        run_well("LOCPATH=$PWD/locales LC_ALL=de_DE.UTF-8 LD_LIBRARY_PATH=home/lib ./a.out");
    CHECK_HOLDS(printed, "x = 0,55 m, y = 0,30 m: 64,");
    CHECK_HOLDS(printed, "dead-channels: channel 3 ");
    CHECK(have_same_bytes("map.png", "plain.png"));
    CHECK_HOLDS(read_png_text("map.png", "Settings"), "--overlap 0.5\n");
}

static void the_man_page_has_every_option(void **state)
{
    (void)state;
    const char *page = run_well("sed 's/\\\\-/-/g' home/share/man/man1/beamcam.1");
    const bc_setting *row;
    for (int index = 0; (row = bc_setting_describe(index)); index++)
        CHECK_HOLDS(page, row->name ? scratch_text("\\fB--%s\\fR", row->name) : row->help);
    CHECK_HOLDS(page, "\\fBselftest\\fR");
    require_program("groff");
    const outcome typeset = run("groff -man -ww -z home/share/man/man1/beamcam.1");
    REQUIRE(typeset.status == 0 && !*typeset.err, "%s", typeset.err);
}

static void uninstall_removes_every_file_and_no_other(void **state)
{
    (void)state;
    run_well("touch " PREFIX "/lib/libother.so && " MAKE "uninstall " STAGED);
    assert_string_equal(run_well("find 'a stage' ! -type d"),
                        "a stage/opt/sound/lib/libother.so\n");
}

static void the_package_holds_the_program_and_names_its_needs(void **state)
{
    (void)state;
    require_program("dpkg-shlibdeps");
    run_well(MAKE "deb DEB_FOLDER=\"$PWD\" && dpkg -x beamcam_" BC_VERSION "_*.deb unpacked");
    const char *needs = run_well("dpkg -f beamcam_*.deb Depends");
    CHECK_HOLDS(needs, "libsndfile1");
    CHECK_HOLDS(needs, "libfftw3-single3");
    CHECK(!strstr(needs, "cufft"));
    CHECK_HOLDS(run_well("unpacked/usr/bin/beamcam --version"), BC_VERSION);
}

static void a_folder_that_is_not_absolute_is_refused(void **state)
{
    (void)state;
    const outcome result = run(MAKE "install DESTDIR=\"$PWD/none/\" LIBDIR=lib64");
    CHECK(result.status != 0 && !exists("none"));
    CHECK_HOLDS(result.err, "'lib64'");
}

static void the_build_asks_the_driver_for_the_architectures(void **state)
{
    (void)state;
    assert_string_equal(run_well("LD_LIBRARY_PATH=\"$BUILT/standin\" gpu-arch"), "87\n53\n");
    /* An nvcc that accepts anything. */
    const char *ask =
        "unset CUDA_ARCH; " MAKE "BUILD=\"$PWD/new\" NVCC=true \"$PWD/new/cuda-arch\"";
    assert_string_equal(
        run_well("export LD_LIBRARY_PATH=\"$BUILT/standin\"; %s && cat new/cuda-arch", ask),
        "53\n87\n");
    assert_string_equal(run_well("%s CUDA_ARCH='7.2 sm_62' && %s && cat new/cuda-arch", ask, ask),
                        "62\n72\n");
    const outcome refused = run("%s CUDA_ARCH=53 NVCC=false", ask);
    CHECK(refused.status != 0);
    CHECK_HOLDS(refused.err, "cannot build for sm_53");
}

int test_install(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_installed_program_needs_no_checkout),
        cmocka_unit_test(the_libraries_export_only_their_own_names),
        cmocka_unit_test(the_example_builds_with_pkg_config_and_finds_its_source),
        cmocka_unit_test(the_toolkit_example_runs_with_a_decimal_comma),
        cmocka_unit_test(the_man_page_has_every_option),
        cmocka_unit_test(uninstall_removes_every_file_and_no_other),
        cmocka_unit_test(the_package_holds_the_program_and_names_its_needs),
        cmocka_unit_test(a_folder_that_is_not_absolute_is_refused),
        cmocka_unit_test(the_build_asks_the_driver_for_the_architectures),
    };
    if (run("pkg-config --exists sndfile").status != 0) {
        print_message("skipped: the packages of `make deps` are not installed\n");
        return 0;
    }
    return cmocka_run_group_tests_name("install", tests, install, NULL);
}
