/* The limit on a GPU's launches, from the accounts that launches.cu keeps. */
#include "tests/groups.h"
#include "tests/support/program.h"

static void no_launch_passes_the_limit_at_the_largest_sizes(void **state)
{
    (void)state;
    if (!exists(scratch_text("%s/beamcam-launches", getenv("BUILT"))))
        check_skip("the build is without CUDA");
    char *rest = NULL;
    int n_rows = 0;
    for (char *line = strtok_r(run_well("beamcam-launches"), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest), n_rows++) {
        char *name;
        const double largest = strtod(line, &name), counted_share = strtod(name, &name),
                     launched_share = strtod(name, &name);
        REQUIRE(largest <= 2e10, "too long a launch: %s", line);
        REQUIRE(counted_share >= 1, "fewer operations are counted than the formula has: %s", line);
        REQUIRE(launched_share == 1, "the launches do not cover the work once: %s", line);
    }
    CHECK(n_rows > 100);
}

int test_launches(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_launch_passes_the_limit_at_the_largest_sizes),
    };
    return cmocka_run_group_tests_name("launches", tests, NULL, NULL);
}
