/* What counts as a peak, on maps of one or two rows. */
#include "src/imager/focus/peaks.h"
#include "tests/groups.h"
#include "tests/support/check.h"

static const char *list_peaks(const float *map, int width, int height, bool wraps,
                              float least_power)
{
    peak_search *search = peaks_create(width, height, wraps);
    CHECK(search);
    peaks_start(search, map, least_power);
    const char *list = "";
    for (int pixel; (pixel = peaks_next(search)) >= 0;)
        list = scratch_text("%s%d ", list, pixel);
    peaks_destroy(search);
    return list;
}

static void a_dip_of_half_a_decibel_parts_two_peaks(void **state)
{
    (void)state;
    assert_string_equal(list_peaks((float[]){0, 1, 0.88F, 2, 0}, 5, 1, false, 0), "3 1 ");
    assert_string_equal(list_peaks((float[]){0, 1, 0.90F, 2, 0}, 5, 1, false, 0), "3 ");
}

static void a_ridge_round_the_dip_joins_them(void **state)
{
    (void)state;
    assert_string_equal(
        list_peaks((float[]){1, 0, 0, 0, 2, 0, 0.95F, 0.95F, 0.95F, 0}, 5, 2, false, 0), "4 ");
}

static void a_plateau_counts_once_and_silence_never(void **state)
{
    (void)state;
    assert_string_equal(list_peaks((float[]){0, 1, 1, 1, 0}, 5, 1, false, 0), "1 ");
    assert_string_equal(list_peaks((float[]){0, 0, 0}, 3, 1, false, 0), "");
}

static void a_sphere_wraps_round_and_the_range_cuts_off(void **state)
{
    (void)state;
    const float map[] = {2, 0, 0.5F, 0, 1.9F};
    assert_string_equal(list_peaks(map, 5, 1, false, 0), "0 4 2 ");
    assert_string_equal(list_peaks(map, 5, 1, true, 0), "0 2 ");
    assert_string_equal(list_peaks(map, 5, 1, true, 0.6F), "0 ");
}

int test_peaks(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dip_of_half_a_decibel_parts_two_peaks),
        cmocka_unit_test(a_ridge_round_the_dip_joins_them),
        cmocka_unit_test(a_plateau_counts_once_and_silence_never),
        cmocka_unit_test(a_sphere_wraps_round_and_the_range_cuts_off),
    };
    return cmocka_run_group_tests_name("peaks", tests, NULL, NULL);
}
