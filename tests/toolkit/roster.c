/* The roster of talkers, on votes that are made by hand. tests/talkers has whole rooms. */
#include "src/toolkit/talkers/roster.h"

#include "src/common/level.h"
#include "tests/groups.h"
#include "tests/support/check.h"

static const double step_s = 0.016;

/* Returns the azimuth at which the voice ends. */
static double hear(roster *all, double length_s, double azimuth_deg, double speed_deg_s,
                   float weight)
{
    for (int i = 0; i < lround(length_s / step_s); i++) {
        azimuth_deg += speed_deg_s * step_s;
        const vote one = {(float)to_radians(azimuth_deg), 0, weight, 1};
        roster_update(all, (const vote[]){one, one, one}, 3, step_s);
    }
    return azimuth_deg;
}

static void after_a_pause_a_walker_is_expected_further_on(void **state)
{
    (void)state;
    roster all = {0};
    const talker *walker = &all.slots[0];
    const double reached_deg = hear(&all, 1.8, hear(&all, 3, 0, 15, 1), 15, 0);
    CHECK(walker->id == 1 && !walker->is_speaking);

    /* These votes are too few for a new talker. */
    roster echoed = all;
    hear(&echoed, 0.3, to_degrees(walker->azimuth_rad), 0, 0.2F);
    CHECK(!echoed.slots[0].is_speaking);
    const double end_deg = hear(&all, 0.3, reached_deg, 15, 0.2F);
    CHECK(walker->is_speaking && all.last_id == 1);
    CHECK_NEAR(to_degrees(walker->azimuth_rad), end_deg, 3);
}

static void a_walker_who_stops_in_a_pause_keeps_the_id(void **state)
{
    (void)state;
    roster all = {0};
    const double stopped_deg = hear(&all, 1.8, hear(&all, 3, 0, 15, 1), 0, 0);
    hear(&all, 1, stopped_deg, 0, 1);
    CHECK(all.slots[0].is_speaking && all.last_id == 1);
    CHECK_NEAR(to_degrees(all.slots[0].azimuth_rad), stopped_deg, 3);
}

int test_roster(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_a_pause_a_walker_is_expected_further_on),
        cmocka_unit_test(a_walker_who_stops_in_a_pause_keeps_the_id),
    };
    return cmocka_run_group_tests_name("roster", tests, NULL, NULL);
}
