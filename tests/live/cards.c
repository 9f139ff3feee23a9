/* The live instrument on a sound card, with no screen: looking back, recording, and unplugging. */
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

#include <unistd.h>

#define CARD "alsa:test --array uma16 --rate 16k"

/* Makes frames until one passes, and fails the test if none does for a long time. */
#define FRAMES_UNTIL(frame, condition)                                                             \
    for (int n_tries = 0; (frame) = view_play(0.02), !(condition); n_tries++, usleep(20000))       \
    REQUIRE(n_tries < 3000, "no frame had %s", #condition)

/* A hum at the top right, a click from the bottom left after 0.6 s, and channel 5 dead. */
static void play_click(double duration_s)
{
    run_well("beamcam simulate --array uma16 --rate 16k --source -0.5,-0.3,2,level=86 --duration "
             "0.02 -o click.wav");
    const sound_file click = read_sound("click.wav"), hum = make_tone(3500, 0.0003, 16000);
    sound_file sound = {16, 16000, (int)(16000 * duration_s)};
    sound.samples = scratch(sizeof(float) * 16 * sound.n_frames);
    for (int i = 0; i < 16 * sound.n_frames; i++) {
        const int in_click = i - 16 * 9600;
        sound.samples[i] =
            hum.samples[i % (16 * hum.n_frames)] +
            (in_click >= 0 && in_click < 16 * click.n_frames ? click.samples[in_click] : 0);
        sound.samples[i] = i % 16 == 4 ? 0 : fmaxf(-1, fminf(sound.samples[i], 1));
    }
    card_play(sound);
}

static void a_frozen_input_steps_back_to_a_click_and_is_saved(void **state)
{
    (void)state;
    enum { BAD = 0xFF5544 };
    play_click(100);
    open_view(CARD, NULL);
    CHECK_HOLDS(view_use("play", 1)->message, "This is live");
    const bc_frame *frame;
    FRAMES_UNTIL(frame, frame->map->time_s > 3);
    frame = view_use("freeze", 1);
    CHECK(strstr(frame->status, "frozen") && has_peak_at(frame->map, 0.6, 0.4));
    const bc_notice *dead = find_notice(frame->map->notices, "dead-channels");
    CHECK(dead && dead->n_channels == 1 && dead->channels[0] == 4);
    CHECK(count_colour(view_draw(), view_locate("meters", 1), BAD) > 0);

    while (frame->map->time_s > 1.8)
        frame = view_use("step", -2);
    while (frame->map->time_s > 0.8)
        frame = view_use("step", -1);
    CHECK(has_peak_at(frame->map, -0.5, -0.3));
    CHECK(has_peak_at(view_click("time-bar", 1, 0.5)->map, 0.6, 0.4));

    view_use("record", 1);
    FRAMES_UNTIL(frame, strstr(frame->message, "s of sound as"));
    CHECK(card_check_take(run_well("printf %%s beamcam-*.wav"), 2) > 48000);
    CHECK_NEAR(map("beamcam-*.wav --start 0.55 --duration 0.15").peaks[0].x_m, -0.5, 0.03);
    run_well("rm beamcam-*.wav");

    const double frozen_s = frame->map->time_s;
    frame = view_use("freeze", 1);
    CHECK(strstr(frame->status, "live") && frame->map->time_s > frozen_s);
    CHECK(has_peak_at(frame->map, 0.6, 0.4));
    SUCCEEDS(bc_view_finish(session, &failure));
}

static void a_view_outlives_its_card_and_keeps_what_it_recorded(void **state)
{
    (void)state;
    play_click(3);
    open_view(CARD, NULL);
    SUCCEEDS(bc_view_use(session, "record", 1, &failure));
    CHECK(bc_view_is_on(session, "record"));
    const bc_frame *frame;
    FRAMES_UNTIL(frame, bc_view_is_on(session, "freeze") && !bc_view_is_on(session, "record") &&
                            find_notice(frame->map->notices, "input-failed"));
    CHECK(!frame->is_over && has_peak_at(frame->map, 0.6, 0.4));
    CHECK_NEAR(map("beamcam-*.wav --band 3k:4k --start 1").peaks[0].x_m, 0.6, 0.03);
    CHECK_HOLDS(view_use("freeze", 1)->message, "The input has stopped");

    view_use("play", 1);
    CHECK(has_peak_at(view_play(0.7)->map, -0.5, -0.3));
    FAILS(bc_view_finish(session, &failure), BC_ERROR_INPUT, "unplugged");
    CHECK_REFUSED(1,
                  "(SDL_VIDEODRIVER=dummy beamcam view " CARD " 2>view.log & until grep -q "
                  "unplugged view.log; do sleep 0.1; done; kill $!; wait $!); status=$?; cat "
                  "view.log >&2; exit $status",
                  "unplugged");
}

int test_cards(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_frozen_input_steps_back_to_a_click_and_is_saved, close_session),
        cmocka_unit_test_teardown(a_view_outlives_its_card_and_keeps_what_it_recorded,
                                  close_session),
    };
    return cmocka_run_group_tests_name("cards", tests, NULL, NULL);
}
