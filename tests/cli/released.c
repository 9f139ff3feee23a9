/* What each release gave programs, scripts and stored files stays. tests/released is never edited.
 * Release 1.0's files lie at its top, and each later one has a folder. */
#include "src/beamcam.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#define RELEASED "\"$RECORDINGS/../tests/released\""

static void the_header_keeps_each_layout_value_and_function(void **state)
{
    (void)state;
    run_well("cc -std=c11 -Werror -fsyntax-only -I\"$RECORDINGS/..\" " RELEASED
             "/library.c " RELEASED "/*/library.c");
    char *end;
    const long major = strtol(bc_version(), &end, 10), minor = strtol(end + 1, &end, 10);
    CHECK(major * 10000 + minor * 100 + strtol(end + 1, NULL, 10) == BC_VERSION_NUMBER);
}

static void each_command_keeps_its_options(void **state)
{
    (void)state;
    run_well("cat " RELEASED "/options.txt " RELEASED "/*/options.txt >all.txt && "
             "while read -r command options; do beamcam $command --help >help.txt || exit; "
             "for option in $options; do grep -q \"^  --$option \" help.txt || "
             "{ echo $command lacks $option >&2; exit 1; }; done; done <all.txt");
}

static void a_stored_option_file_gives_the_same_source(void **state)
{
    (void)state;
    const findings found = map("\"$RECORDINGS/two-sources.wav\" @" RELEASED "/settings.txt");
    CHECK(!strcmp(found.unit, "dB SPL") && found.band_hz[0] == 4000 && found.band_hz[1] == 8000);
    CHECK_NEAR(found.peaks[0].x_m, 0.55, 0.02);
    CHECK_NEAR(found.peaks[0].y_m, 0.3, 0.02);
    CHECK_NEAR(found.peaks[0].level_db, 65.1, 0.1);
}

int test_released(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_keeps_each_layout_value_and_function),
        cmocka_unit_test(each_command_keeps_its_options),
        cmocka_unit_test(a_stored_option_file_gives_the_same_source),
    };
    return cmocka_run_group_tests_name("released", tests, NULL, NULL);
}
