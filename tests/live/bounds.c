/* Controls that are used where they can go no further. */
#include "tests/groups.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

static void a_key_at_its_end_does_not_turn_back(void **state)
{
    (void)state;
    write_tone("tone.wav", 3500, 0.1, 48000);
    open_view("tone.wav --array uma16 --size 64x48 --average 10 --range 0.5", NULL);
    view_use("average", 1);
    view_use("range", -1);
    CHECK(strcmp(get_setting("average"), "10") == 0 && strcmp(get_setting("range"), "0.5") == 0);
    set_setting("average", "0.001");
    view_use("average", -1);
    assert_string_equal(get_setting("average"), "0.001");
    view_use("average", 1);
    assert_string_equal(get_setting("average"), "0.002");
}

/* No bin of so short a block lies in this wide array's useful band. */
static void a_refused_key_leaves_the_settings_whole(void **state)
{
    (void)state;
    write_tone("tone.wav", 3500, 0.1, 48000);
    open_view("tone.wav --array grid:4x4:1 --size 64x48 --block 32 --band 2k:5k", NULL);
    CHECK_HOLDS(view_use("useful-band", 1)->message, "no bin");
    view_use("distance", 1);
    CHECK(strcmp(get_setting("band"), "2000:5000") == 0 &&
          strcmp(get_setting("distance"), "2.24") == 0);
}

int test_bounds(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_at_its_end_does_not_turn_back),
        cmocka_unit_test(a_refused_key_leaves_the_settings_whole),
    };
    return cmocka_run_group_tests_name("bounds", tests, NULL, close_session);
}
