/* Notices: their codes, channels and remedies, in the library, in JSON and in the manual. */
#include "tests/groups.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

#include <sndfile.h>

#define FAULTY "dead.wav --array uma16 --band 3k:30k "

static int make_sound(void **state)
{
    (void)state;
    const sound_file sound = make_tone(3500, 0.1, 48000);
    for (int i = 0; i < sound.n_frames; i++)
        sound.samples[16 * i + 2] = sound.samples[16 * i + 6] = 0;
    write_sound("dead.wav", sound, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    return 0;
}

static void count_dead(void *context, const bc_notice *item)
{
    *(int *)context += strcmp(item->code, "dead-channels") == 0;
}

static void a_notice_has_its_channels_and_a_remedy_that_ends_it(void **state)
{
    (void)state;
    int n_told = 0;
    open_session(NULL, FAULTY);
    const bc_monitor monitor = {sizeof monitor, &n_told, NULL, count_dead};
    SUCCEEDS(bc_session_monitor(session, &monitor, &failure));
    SUCCEEDS(bc_session_track(session, &failure));
    while (bc_track_next(session, &failure))
        continue;
    assert_int_equal(n_told, 1);
    CHECK(find_notice(bc_session_notices(session), "band-cut"));
    const bc_notice *dead = find_notice(bc_session_notices(session), "dead-channels");
    CHECK(dead && dead->n_channels == 2 && dead->channels[0] == 2 && dead->channels[1] == 6);

    open_session(NULL, scratch_text(FAULTY "%s", dead->remedy));
    const bc_map *found = bc_session_map(session, &failure);
    SUCCEEDS(found);
    CHECK(has_peak_at(found, 0.6, 0.4) && !find_notice(found->notices, "dead-channels"));
}

/* Returns how many notices an object has. */
static size_t check_notices(json_t *value)
{
    const json_t *warnings = json_object_get(value, "warnings");
    const json_t *notices = json_object_get(value, "notices");
    CHECK(!warnings == !notices && json_array_size(warnings) == json_array_size(notices));
    const size_t count = json_array_size(notices);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(notices, i);
        CHECK(json_equal(json_object_get(item, "text"), json_array_get(warnings, i)));
        CHECK(json_string_length(json_object_get(item, "code")) > 0);
    }
    return count;
}

static void json_has_a_notice_for_each_warning(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "map " FAULTY "--bands octave --json", "map " FAULTY "--json",
        "check dead.wav --array uma16 --json", "array grid:8x1:0.04 --json"};
    for (int i = 0; i < COUNT(commands); i++) {
        json_t *report = json_loads(run("beamcam %s", commands[i]).out, 0, NULL);
        size_t count = check_notices(report);
        const json_t *bands = json_object_get(report, "bands");
        for (size_t k = 0; k < json_array_size(bands); k++)
            count += check_notices(json_array_get(bands, k));
        REQUIRE(count > 0, "%s gave no notice", commands[i]);
        json_decref(report);
    }
    CHECK_HOLDS(run_well("beamcam map " FAULTY "--json | tr -d ' \\n'"),
                "\"channels\":[3,7],\"remedy\":\"--exclude3,7\"");
}

static void the_manual_lists_each_code_and_no_other(void **state)
{
    (void)state;
    const char *codes = run_well("sed -n 's/^#define NOTICE.*\"\\(.*\\)\"/\\1/p' "
                                 "\"$RECORDINGS/../src/common/notice_codes.h\" | sort");
    CHECK_HOLDS(codes, "aliasing\n");
    assert_string_equal(codes, run_well("sed -n 's/^| `\\([a-z-]*\\)` | [^|]* | [^|]* |$/\\1/p' "
                                        "\"$RECORDINGS/../docs/notices.md\" | sort"));
}

int test_notices(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_notice_has_its_channels_and_a_remedy_that_ends_it),
        cmocka_unit_test(json_has_a_notice_for_each_warning),
        cmocka_unit_test(the_manual_lists_each_code_and_no_other),
    };
    return cmocka_run_group_tests_name("notices", tests, make_sound, close_session);
}
