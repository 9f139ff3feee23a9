/* Finding a sound card, and living with a small one. */
#include "tests/groups.h"
#include "tests/support/card.h"
#include "tests/support/waves.h"

#include <signal.h>

static void add_card(const char *name, int n_channels, const char *more)
{
    run_well("echo 'pcm.%s { type paced; file \"card.raw\"; format S16_LE; channels %d; rate "
             "48000; loops 1; %s }' >>alsa.conf",
             name, n_channels, more);
}

static const char *with_cards(const char *cards, const char *command)
{
    return scratch_text("STANDIN_CARDS='%s' LD_PRELOAD=$BUILT/paced-card.so "
                        "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 beamcam %s",
                        cards, command);
}

static void the_one_card_with_the_arrays_channels_is_taken(void **state)
{
    (void)state;
    card_play(make_tone(3500, 0.1, 48000));
    run_well("echo 'pcm.hw { @args [ CARD DEV ]; @args.CARD.type string; @args.DEV.type integer; "
             "type empty; slave.pcm $CARD }' >>alsa.conf");
    add_card("PCH", 2, "");
    add_card("UMA16v2", 16, "");
    add_card("Twin", 16, "");
    add_card("Desk", 32, "");
    const char *command = "map alsa:auto --array uma16 --duration 0.2 --size 161x121";
    CHECK_HOLDS(run_well("%s", with_cards("PCH Desk UMA16v2", command)), " 0.606    0.404 ");
    CHECK_REFUSED(1, with_cards("PCH Twin UMA16v2", command), "2 cards", "alsa:hw:CARD=Twin,DEV=0",
                  "CARD=UMA16v2");
    CHECK_REFUSED(1, with_cards("PCH", command), "no free card with 16 channels",
                  "CARD=PCH,DEV=0 (2 channels)");
    CHECK_REFUSED(1, with_cards("", command), "no sound card");
    CHECK_HOLDS(run_well("%s", with_cards("UMA16v2", "devices")),
                "UMA16v2: 16 channels, 48000 Hz, S16_LE");
}

static void a_small_buffer_gets_short_periods_and_a_notice(void **state)
{
    (void)state;
    card_play(make_tone(3500, 0.1, 48000));
    add_card("small", 16, "buffer 32768");
    const outcome result = run("beamcam map alsa:small --array uma16 --duration 0.2 --size 8x6");
    CHECK_HOLDS(result.err, "holds only 21 ms");
    CHECK_HOLDS(result.err, "card: 8 periods");
    CHECK(!strstr(run("beamcam map alsa:test --array uma16 --duration 0.2 --size 8x6").err,
                  "holds only"));
}

static void a_card_is_read_at_a_raised_priority(void **state)
{
    (void)state;
    if (run("chrt -f 1 true").status != 0)
        check_skip("this user may not raise a priority");
    card_play(make_tone(3500, 0.1, 48000));
    add_card("long", 16, "");
    const pid_t program = start("long", "exec beamcam map alsa:long --array uma16 --duration 100");
    const outcome raised =
        run("timeout 20 sh -c 'until chrt -a -p %d | grep -q SCHED_FIFO; do sleep 0.05; done'",
            (int)program);
    const outcome own = run("chrt -p %d", (int)program);
    kill(program, SIGKILL);
    await(program);
    CHECK(raised.status == 0 && !strstr(own.out, "SCHED_FIFO"));
}

int test_choosing(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_one_card_with_the_arrays_channels_is_taken),
        cmocka_unit_test(a_small_buffer_gets_short_periods_and_a_notice),
        cmocka_unit_test(a_card_is_read_at_a_raised_priority),
    };
    return cmocka_run_group_tests_name("choosing", tests, NULL, NULL);
}
