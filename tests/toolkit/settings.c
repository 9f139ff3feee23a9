/* Settings as text: read back one by one, and saved and loaded as an option file. */
#include "src/toolkit/session.h"
#include "src/toolkit/settings/table.h"
#include "tests/groups.h"
#include "tests/support/session.h"
#include "tests/support/waves.h"

/* One value for each kind. The defaults cover the rest. */
static const char *const samples[][2] = {{"output", "a b.png"},
                                         {"json", "on"},
                                         {"peaks", "3"},
                                         {"region", "fan=0.1:0.4,-0.2:0.1"},
                                         {"at", "10,5deg"},
                                         {"aim", "0.6,0.3,1"},
                                         {"raw", "s32le:16:48000"},
                                         {"unit", "cm"},
                                         {"rotate", "12.5"},
                                         {"channels", "4,3,5-7"},
                                         {"exclude", "3,7"},
                                         {"gain", "0.1"},
                                         {"band", "third:4000"},
                                         {"band", "2000.5:5000"},
                                         {"size", "64x48"},
                                         {"plane", "-1:1,-0.5:0.5,3"},
                                         {"distance", "auto"},
                                         {"temperature", "-5.5"},
                                         {"flow", "0.1,0,-0.05"},
                                         {"exact", "off"},
                                         {"title", "=<a> & \"b\" # c"},
                                         {"contours", "2.5"},
                                         {"background", "none"},
                                         {"source", "1,0,2,level=60,tone=3000,to=0:0:2"},
                                         {"seed", "123456789012345"}};

static void each_setting_reads_back_as_it_was_set(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT(samples); i++) {
        open_session(NULL, "");
        set_setting(samples[i][0], samples[i][1]);
        assert_string_equal(get_setting(samples[i][0]), samples[i][1]);
        set_setting(samples[i][0], NULL);
        assert_string_not_equal(get_setting(samples[i][0]), samples[i][1]);
    }
    open_session(NULL, "");
    const bc_setting *setting;
    for (int i = 0; (setting = bc_setting_describe(i)); i++)
        if (setting->fallback)
            assert_string_equal(get_setting(setting->name), setting->fallback);
}

static void set_at_random(rng_state *rng)
{
    static const char *const texts[] = {"a #b.csv", " it's ", "say \"x\" # y",
                                        "--x",      "é=1",    "a' #\"b"};
    const setting_row *row = &setting_table[rng_pick(rng, n_setting_rows)];
    const char *name = row->facts.name, *const *pair = samples[rng_pick(rng, COUNT(samples))];
    char choice[TEXT_CHOICE_SIZE];
    if (name && !row->facts.form)
        set_setting(name, rng_pick(rng, 2) ? "on" : "off");
    else if (row->kind == &as_choice)
        set_setting(name, text_choice(row->facts.form, rng_pick(rng, 2), choice));
    else if (row->is_path)
        set_setting(name, texts[rng_pick(rng, COUNT(texts))]);
    else if (row->kind == &as_number && row->least < row->most)
        set_setting(name, scratch_text("%.17g", row->least + fmin(row->most - row->least, 100) *
                                                                 rng_pick(rng, 998) / 998));
    else if (row->kind == &as_integer && row->least < row->most)
        set_setting(name, scratch_text("%d", (int)row->least + rng_pick(rng, 3)));
    else
        set_setting(pair[0], pair[1]);
}

static void any_settings_survive_a_save_and_a_load(void **state)
{
    (void)state;
    settings *saved = scratch(sizeof *saved);
    for (uint64_t seed = 1; seed <= 200; seed++) {
        rng_state rng = {seed};
        open_session(NULL, "");
        for (int i = 0; i < 30; i++)
            set_at_random(&rng);
        *saved = session->wanted;
        char *text = options_write(saved, true, &failure);
        SUCCEEDS(text);
        write_text("saved.txt", text);
        free(text);
        /* The session keeps the texts that the saved settings point to. */
        table_fill_defaults(&session->wanted);
        SUCCEEDS(bc_session_read_option(session, 1, (const char *[]){"@saved.txt"}, &failure) == 1);
        for (const setting_row *row = setting_table; row < setting_table + n_setting_rows; row++)
            REQUIRE(!row->facts.name || row->is_unstored ||
                        table_is_same(saved, &session->wanted, row),
                    "seed %d changes --%s", (int)seed, row->facts.name);
    }
}

static void a_line_end_in_a_value_does_not_become_an_option(void **state)
{
    (void)state;
    open_session(NULL, "");
    set_setting("calibration", "a\n--mirror");
    char *text = options_write(&session->wanted, true, &failure);
    CHECK(text && strstr(text, "# Give --calibration") && !strstr(text, "--mirror"));
    free(text);
}

int test_settings(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_setting_reads_back_as_it_was_set),
        cmocka_unit_test(any_settings_survive_a_save_and_a_load),
        cmocka_unit_test(a_line_end_in_a_value_does_not_become_an_option),
    };
    return cmocka_run_group_tests_name("settings", tests, NULL, close_session);
}
