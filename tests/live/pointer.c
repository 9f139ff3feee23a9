/* The pointer on the live instrument's panels and buttons, with no screen. */
#include "tests/groups.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

#define TWO "two.wav --array uma16 --gain 1 "

static int make_sound(void **state)
{
    (void)state;
    return run("beamcam simulate --array uma16 --source 0.6,0.4,2,tone=2500 --source "
               "-0.5,-0.3,2,tone=5k,level=55 --duration 2 -o two.wav")
        .status;
}

static void dragging_the_band_brings_the_other_source(void **state)
{
    (void)state;
    static const char *const panels[] = {"spectrum", "spectrogram"};
    for (int i = 0; i < COUNT(panels); i++) {
        CHECK(has_peak_at(open_view(TWO, NULL)->map, 0.6, 0.4));
        /* The panel spans 16,333 Hz. */
        view_point(BC_POINTER_PRESS, panels[i], 0.5, 95 / 127.0);
        const bc_frame *frame = view_point(BC_POINTER_RELEASE, panels[i], 0.4, 81 / 127.0);
        CHECK(has_peak_at(frame->map, -0.5, -0.3));
        CHECK_NEAR(frame->map->info->band_hz[0], 4147, 100);
        CHECK_NEAR(frame->map->info->band_hz[1], 5934, 100);
    }
    const bc_map *found = view_click("spectrum", 0.5, 108 / 127.0)->map;
    CHECK(has_peak_at(found, 0.6, 0.4));
    CHECK_NEAR(found->info->band_hz[1] / found->info->band_hz[0], exp2(1 / 3.0), 1e-3);
}

static void the_readout_says_what_lies_under_the_pointer(void **state)
{
    (void)state;
    CHECK(!*open_view(TWO, NULL)->readout);
    const char *text = view_point(BC_POINTER_MOVE, "map", TONE_COL / 639, TONE_ROW / 479)->readout;
    CHECK_HOLDS(text, "70.0 dB SPL at 16.7°");
    CHECK_HOLDS(text, "x = 0.60 m, y = 0.40 m");
    CHECK_HOLDS(view_point(BC_POINTER_MOVE, "meters", 1, 0.5)->readout, "channel 16: ");
    CHECK_HOLDS(view_point(BC_POINTER_MOVE, "spectrum", 0.5, 0)->readout, "162");
    CHECK(!*view_point(BC_POINTER_LEAVE, "map", 0, 0)->readout);
}

static void the_time_bar_seeks_and_holds_the_sound_while_it_is_dragged(void **state)
{
    (void)state;
    open_view(TWO, NULL);
    CHECK_NEAR(view_point(BC_POINTER_PRESS, "time-bar", 0.75, 0.5)->map->time_s, 1.5, 0.015);
    CHECK_NEAR(view_point(BC_POINTER_MOVE, "time-bar", 0.25, 0.5)->map->time_s, 0.5, 0.015);
    CHECK_NEAR(view_play(0.3)->map->time_s, 0.5, 0.015);
    view_point(BC_POINTER_RELEASE, "time-bar", 0.25, 0.5);
    CHECK_NEAR(view_play(0.3)->map->time_s, 0.8, 0.015);
}

/* All that a control can change. A saved file's name holds the time, so it is cut off. */
static char *describe_view(const bc_frame *frame)
{
    char *text = scratch_text("%.10s %g %d", frame->message, frame->map->time_s, frame->is_over);
    const bc_setting *setting;
    for (int i = 0; (setting = bc_setting_describe(i)); i++)
        if (bc_setting_applies(setting->name, "view"))
            text = scratch_text("%s,%s", text, get_setting(setting->name));
    for (int i = 0; bc_control_describe(i); i++)
        text = scratch_text("%s%d", text, bc_view_is_on(session, bc_control_describe(i)->name));
    return text;
}

/* So that each has something to do. */
static void open_large_view(void)
{
    open_view(TWO "--size 64x48 --method capon --band 4k:5k --new 2", NULL);
    SUCCEEDS(bc_view_resize(session, 1366, 768, &failure));
    view_play(0.6);
}

static void each_button_does_what_its_control_does(void **state)
{
    (void)state;
    open_large_view();
    const char *untouched = describe_view(view_play(0));
    int n_buttons = 0, place[4];
    const bc_control *control;
    for (int i = 0; (control = bc_control_describe(i)); i++)
        for (int direction = *control->down_key ? -1 : 1; direction <= 1; direction += 2) {
            open_large_view();
            if (!bc_view_locate(session, control->name, direction, place, &failure))
                continue;
            SUCCEEDS(bc_view_point(session, BC_POINTER_PRESS, place[0] + place[2] / 2,
                                   place[1] + place[3] / 2, &failure));
            const char *clicked = describe_view(view_play(0));
            open_large_view();
            assert_string_equal(clicked, describe_view(view_use(control->name, direction)));
            REQUIRE(strcmp(clicked, untouched) != 0, "%s does nothing", control->name);
            n_buttons++;
        }
    assert_int_equal(n_buttons, 37);
    FAILS(bc_view_use(session, "nonesuch", 1, &failure), BC_ERROR_SETTING, "'nonesuch'");
}

int test_pointer(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dragging_the_band_brings_the_other_source),
        cmocka_unit_test(the_readout_says_what_lies_under_the_pointer),
        cmocka_unit_test(the_time_bar_seeks_and_holds_the_sound_while_it_is_dragged),
        cmocka_unit_test(each_button_does_what_its_control_does),
    };
    return cmocka_run_group_tests_name("pointer", tests, make_sound, close_session);
}
