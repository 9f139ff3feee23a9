/* The toolkit library through its public header: inputs, settings, results and cancelling. */
#include "tests/groups.h"
#include "tests/support/session.h"

#define SCENE "--array uma16 --source 0.6,0.4,2,tone=2500 --source -0.5,-0.3,2,tone=5k,level=55 "
#define TWO "two.wav --array uma16 --gain 1 --size 160x120 "

static int make_sound(void **state)
{
    (void)state;
    return run("beamcam simulate " SCENE "--noise 30 --duration 1 -o two.wav").status;
}

static const bc_map *make_map(void)
{
    const bc_map *found = bc_session_map(session, &failure);
    SUCCEEDS(found);
    return found;
}

static void a_file_a_buffer_and_the_program_give_the_same_bits(void **state)
{
    (void)state;
    run_well("beamcam map " TWO "-o cli.npy -o cli.png --json >cli.json");
    const map_file wanted = read_npy("cli.npy");
    const sound_file sound = read_sound("two.wav");
    open_session(NULL, TWO);
    for (int is_buffer = 0; is_buffer < 2; is_buffer++) {
        if (is_buffer)
            SUCCEEDS(bc_session_set_samples(session, FRAMES(sound.samples, sound.n_frames, 16),
                                            48000, &failure));
        CHECK(has_peak_at(make_map(), 0.6, 0.4));
        const float *power = bc_session_power(session, &failure);
        SUCCEEDS(power);
        assert_memory_equal(power, wanted.values, sizeof(float[120][160]));
        SUCCEEDS(bc_session_save(session, "own.json", &failure));
        CHECK(have_same_bytes("own.json", "cli.json"));
        /* The title above the map names the input. */
        const image drawn = view_draw();
        CHECK(look_alike(drawn, read_png("cli.png"),
                         (region){0, is_buffer ? 60 : 0, drawn.width, drawn.height}));
    }
    FAILS(bc_session_set_samples(session, FRAMES(NULL, 10, 16), 48000, &failure), BC_ERROR_SETTING,
          "its values");
}

static void pushed_samples_are_mapped_and_their_last_map_outlives_the_imager(void **state)
{
    (void)state;
    const sound_file sound = read_sound("two.wav");
    open_session(NULL, "--array uma16 --gain 1 --size 160x120 --contours 3");
    const bc_array *array = bc_session_array(session, &failure);
    SUCCEEDS(array);
    const bc_numbers columns = {sizeof columns, array->positions_m, "<f8", 2, {3, 16}, {8, 24}};
    SUCCEEDS(bc_session_set_positions(session, &columns, &failure));
    FAILS(bc_session_imager(session, &failure), BC_ERROR_SETTING, "--rate");
    set_setting("rate", "48000");
    SUCCEEDS(bc_session_imager(session, &failure));
    FAILS(bc_session_draw(session, 1, &failure), BC_ERROR_SETTING, "update first");
    FAILS(bc_session_push(session, FRAMES(sound.samples, 2000, 17), &failure), BC_ERROR_INPUT,
          "17 channels");
    SUCCEEDS(bc_session_push(session, FRAMES(sound.samples, sound.n_frames, 16), &failure));
    const bc_map *found = bc_session_update(session, &failure);
    CHECK(found && has_peak_at(found, 0.6, 0.4) && found->peaks[0]->id == 1);
    SUCCEEDS(bc_session_save(session, "before.png", &failure));

    SUCCEEDS(bc_session_finish(session, &failure));
    FAILS(bc_session_update(session, &failure), BC_ERROR_SETTING, "finished");
    CHECK(found->info->frequencies_hz[0] >= found->info->band_hz[0] && *found->info->device);
    size_t size, wanted_size;
    const char *bytes = bc_session_bytes(session, ".png", &size, &failure),
               *wanted = read_bytes("before.png", &wanted_size);
    CHECK(bytes && size == wanted_size && memcmp(bytes, wanted, size) == 0);
    CHECK_HOLDS(read_png_text("before.png", "Settings"), "# Give --array yourself");
    FAILS(bc_session_draw(session, 0, &failure), BC_ERROR_SETTING, "scale is 0");
    const bc_picture *half = bc_session_draw(session, 0.5, &failure);
    CHECK(half && half->width == (read_png("before.png").width + 1) / 2);
    const uint32_t corner = half->pixels[0];
    SUCCEEDS(bc_session_save(session, "after.png", &failure));
    CHECK(half->pixels[0] == corner);
}

static bool count_frames(void *context, const float *samples, int64_t n_frames, int n_channels,
                         double rate_hz)
{
    int64_t *count = context;
    CHECK(samples && n_channels == 1 && rate_hz == 48000);
    *count += n_frames;
    return *count <= 48000;
}

static void a_monitor_takes_the_sound_in_place_of_a_file(void **state)
{
    (void)state;
    int64_t count = 0;
    open_session(NULL, TWO "--at 0.6,0.4");
    FAILS(bc_session_listen(session, &failure), BC_ERROR_SETTING, "-o FILE.wav");
    SUCCEEDS(bc_session_monitor(
        session, &(bc_monitor){sizeof(bc_monitor), &count, .sound = count_frames}, &failure));
    SUCCEEDS(bc_session_listen(session, &failure));
    assert_int_equal(count, 48000);
    FAILS(bc_session_listen(session, &failure), BC_ERROR_CANCELLED, "listening");
}

static void one_session_runs_one_job_after_another(void **state)
{
    (void)state;
    open_session(NULL, TWO "--at fan=0.6,0.4 --resolution third");
    FAILS(bc_session_draw(session, 1, &failure), BC_ERROR_SETTING, "no result");
    const bc_spectrum *levels = bc_session_spectrum(session, &failure);
    SUCCEEDS(levels);
    CHECK(levels->n_columns == 1 && strcmp(levels->names[0], "fan") == 0);
    int loudest = 0;
    for (int row = 0; row < levels->n_rows; row++)
        loudest = levels->levels_db[row] > levels->levels_db[loudest] ? row : loudest;
    CHECK(levels->frequencies_hz[loudest] == 2500);
    CHECK_NEAR(levels->levels_db[loudest], 70, 0.1);

    set_setting("bands", "octave");
    set_setting("band", "1800:5600");
    const bc_map *const *bands = make_map()->bands;
    CHECK(bands && bands[0] && bands[1] && !bands[2] && bands[1]->frequency_hz == 4000);
    CHECK(has_peak_at(bands[0], 0.6, 0.4) && has_peak_at(bands[1], -0.5, -0.3));

    const bc_array *array = bc_session_array(session, &failure);
    SUCCEEDS(array);
    CHECK(array->info->n_mics == 16 && array->n_rows > 0);
    FAILS(bc_session_power(session, &failure), BC_ERROR_SETTING, "array gives no map");
    FAILS(bc_session_save(session, "array.npy", &failure), BC_ERROR_SETTING, "array.npy");
    FAILS(bc_track_next(session, &failure), BC_ERROR_SETTING, "bc_session_track");
}

static void a_check_names_the_fault_and_its_remedy(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --source 0.6,0.3,1 --noise 40 -o hiss.wav");
    open_session(NULL, "hiss.wav --array uma16 --invert 5");
    const bc_check *verdict = bc_session_check(session, &failure);
    SUCCEEDS(verdict);
    const bc_notice *fault = verdict->faults[0];
    CHECK(verdict->is_judged && fault && !verdict->faults[1] && !strcmp(fault->code, "inverted"));
    CHECK(fault->n_channels == 1 && fault->channels[0] == 4);
    assert_string_equal(fault->remedy, "--invert none");
}

static void a_change_applies_whole_or_not_at_all(void **state)
{
    (void)state;
    open_session("map", TWO);
    const char *bad_value[] = {"band", "4k:6k", "distance", "far", NULL};
    FAILS(bc_session_set_all(session, bad_value, &failure), BC_ERROR_SETTING, "'far'");
    const char *bad_name[] = {"band", "4k:6k", "fps", "30", NULL};
    FAILS(bc_session_set_all(session, bad_name, &failure), BC_ERROR_SETTING, "--fps");
    assert_string_equal(get_setting("band"), "useful");
    set_setting("band", "4k:6k");
    CHECK(has_peak_at(make_map(), -0.5, -0.3));
    set_setting("band", NULL);
    CHECK(has_peak_at(make_map(), 0.6, 0.4));
    FAILS(bc_session_track(session, &failure), BC_ERROR_SETTING, "this session is for map");
    FAILS(bc_session_create("mop", &failure), BC_ERROR_SETTING, "'mop'");
}

static void each_method_is_set_by_its_name(void **state)
{
    (void)state;
    for (bc_method method = 0; bc_method_describe(method); method++) {
        open_session(NULL, TWO "--band 2400:2600 --duration 0.1");
        set_setting("method", bc_method_describe(method)->name);
        CHECK_HOLDS(make_map()->summary, bc_method_describe(method)->title);
    }
}

static const bc_map *next_frame(void)
{
    const bc_map *frame = bc_track_next(session, &failure);
    SUCCEEDS(frame);
    return frame;
}

static void a_running_track_follows_a_setting_or_refuses_it(void **state)
{
    (void)state;
    open_session(NULL, TWO "--fps 10");
    SUCCEEDS(bc_session_track(session, &failure));
    const bc_map *frame = next_frame();
    CHECK(has_peak_at(frame, 0.6, 0.4) && frame->peaks[0]->id == 1);
    SUCCEEDS(bc_session_power(session, &failure));
    set_setting("band", "4k:6k");
    FAILS(bc_session_power(session, &failure), BC_ERROR_SETTING, "call bc_track_next");
    frame = next_frame();
    /* Neither a value that stays nor another command's setting is a change to the track. */
    set_setting("block", scratch_text("%s", get_setting("block")));
    set_setting("resolution", "third");
    assert_string_equal(get_setting("resolution"), "third");
    FAILS(bc_session_set_input(session, "other.wav", &failure), BC_ERROR_SETTING, "cannot change");
    CHECK(has_peak_at(frame, -0.5, -0.3) && frame->peaks[0]->id > 1);
    FAILS(bc_session_set(session, "block", "512", &failure), BC_ERROR_SETTING, "cannot change");
    const char *impossible[] = {"distance", "3", "band", "30k:40k", NULL};
    CHECK(!bc_session_set_all(session, impossible, &failure));
    assert_string_equal(get_setting("distance"), "2");
    CHECK(has_peak_at(next_frame(), -0.5, -0.3));
    int n_frames = 3;
    while (bc_track_next(session, &failure))
        n_frames++;
    CHECK(failure.status == BC_OK && n_frames == 10);
    /* Once the track has ended, any setting may change for the next job. */
    set_setting("block", "512");
    CHECK(make_map()->info->bin_hz == 48000 / 512.0);
}

typedef struct {
    int n_calls, n_allowed;
    double share;
} patience;

static bool count_progress(void *context, const bc_progress *now)
{
    patience *user = context;
    user->share = now->share;
    return ++user->n_calls <= user->n_allowed;
}

static void a_track_ends_when_it_is_stopped_or_cancelled(void **state)
{
    (void)state;
    open_session(NULL, TWO "--fps 10");
    SUCCEEDS(bc_session_track(session, &failure));
    FAILS(bc_session_power(session, &failure), BC_ERROR_SETTING, "call bc_track_next");
    next_frame();
    bc_session_stop(session);
    set_setting("block", "512");

    patience user = {0};
    bc_monitor monitor = {0, &user, count_progress};
    FAILS(bc_session_monitor(session, &monitor, &failure), BC_ERROR_SETTING, "bc_monitor");
    monitor.size = sizeof monitor;
    SUCCEEDS(bc_session_track(session, &failure));
    SUCCEEDS(bc_session_monitor(session, &monitor, &failure));
    FAILS(bc_track_next(session, &failure), BC_ERROR_CANCELLED, "tracking");
    set_setting("block", "256");
    SUCCEEDS(bc_session_monitor(session, NULL, &failure));
    CHECK(make_map()->info->bin_hz == 48000 / 256.0);
}

static void a_setting_that_repeats_is_replaced_whole_and_alone(void **state)
{
    (void)state;
    open_session(NULL, TWO "--at 0,0 --region 0:1,0:1 -o old.npy");
    const char *pairs[] = {"output", "a.npy", "at", "0.6,0.4", "output", "b.csv", NULL};
    SUCCEEDS(bc_session_set_all(session, pairs, &failure));
    make_map();
    assert_string_equal(run_well("ls a.npy b.csv; ls | grep old.npy || true"), "a.npy\nb.csv\n");
    assert_string_equal(bc_session_get(session, "output", 1, &failure), "b.csv");
    assert_string_equal(bc_session_get(session, "at", 1, &failure), "");
    set_setting("output", "point.wav");
    SUCCEEDS(bc_session_listen(session, &failure));
    set_setting("at", NULL);
    assert_string_equal(get_setting("region"), "0:1,0:1");
}

static void a_mistaken_call_is_refused_with_its_cause(void **state)
{
    (void)state;
    open_session(NULL, TWO);
    FAILS(bc_session_set(session, "--band", "2k:5k", &failure), BC_ERROR_SETTING, "its dashes");
    FAILS(bc_session_set(session, NULL, "1", &failure), BC_ERROR_SETTING, "no setting");
    make_map();
    FAILS(bc_session_save(session, NULL, &failure), BC_ERROR_SETTING, ".png");
    FAILS(bc_session_write(session, "json", stdout, &failure), BC_ERROR_SETTING, "no extension");
    FAILS(bc_session_write(session, ".json", NULL, &failure), BC_ERROR_SETTING, "stream is NULL");
    FAILS(bc_view_use(session, "band", 0, &failure), BC_ERROR_SETTING, "direction is 0");
    FAILS(bc_session_add_input(session, NULL, &failure), BC_ERROR_SETTING, "only a file");
    SUCCEEDS(bc_session_set_samples(session, FRAMES((const float[16]){0}, 1, 16), 48000, &failure));
    FAILS(bc_session_add_input(session, "two.wav", &failure), BC_ERROR_SETTING, "only to files");
    SUCCEEDS(bc_session_set_input(session, NULL, &failure));
    FAILS(bc_session_map(session, &failure), BC_ERROR_SETTING, "input");
}

static bool run_job(const char *command)
{
    if (strcmp(command, "map") == 0)
        return bc_session_map(session, &failure);
    if (strcmp(command, "spectrum") == 0)
        return bc_session_spectrum(session, &failure);
    if (strcmp(command, "check") == 0)
        return bc_session_check(session, &failure);
    if (strcmp(command, "listen") == 0)
        return bc_session_listen(session, &failure);
    return bc_session_simulate(session, &failure);
}

static void a_job_can_be_cancelled_at_any_report_and_leaves_nothing(void **state)
{
    (void)state;
    static const char *const jobs[][2] = {{"map", TWO "--distance auto --bands octave -o made.npy"},
                                          {"spectrum", TWO "--at 0,0 -o made.csv"},
                                          {"check", "two.wav --array uma16"},
                                          {"listen", "two.wav --array uma16 --at 0,0 -o made.wav"},
                                          {"simulate", SCENE "--duration 1 -o made.wav"}};
    for (int i = 0; i < COUNT(jobs); i++) {
        patience user = {0};
        open_session(jobs[i][0], jobs[i][1]);
        const bc_monitor monitor = {sizeof monitor, &user, count_progress};
        SUCCEEDS(bc_session_monitor(session, &monitor, &failure));
        for (; !run_job(jobs[i][0]); user = (patience){0, 2 * user.n_allowed + 1}) {
            REQUIRE(failure.status == BC_ERROR_CANCELLED, "%s", failure.message);
            CHECK(user.n_calls == user.n_allowed + 1 && !(user.share < 0 || user.share > 1));
            assert_string_equal(run_well("ls -A | grep made || true"), "");
        }
        CHECK(user.n_allowed > 0);
        run_well("rm -f made.*");
    }
}

static void the_library_neither_prints_nor_handles_signals(void **state)
{
    (void)state;
    const char *calls = run("nm -Du $BUILT/libbeamcam.so $BUILT/libbeamcam-toolkit.so | grep -wE "
                            "'stdout|stderr|puts|(__)?printf(_chk)?|perror|_?exit|signal|sigaction|"
                            "setlocale'")
                            .out;
    REQUIRE(!*calls, "the libraries use %s", calls);
    CHECK_HOLDS(run_well("nm -Du $BUILT/beamcam"), "sigaction");
}

int test_sessions(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_a_buffer_and_the_program_give_the_same_bits),
        cmocka_unit_test(pushed_samples_are_mapped_and_their_last_map_outlives_the_imager),
        cmocka_unit_test(a_monitor_takes_the_sound_in_place_of_a_file),
        cmocka_unit_test(one_session_runs_one_job_after_another),
        cmocka_unit_test(a_check_names_the_fault_and_its_remedy),
        cmocka_unit_test(a_change_applies_whole_or_not_at_all),
        cmocka_unit_test(each_method_is_set_by_its_name),
        cmocka_unit_test(a_running_track_follows_a_setting_or_refuses_it),
        cmocka_unit_test(a_track_ends_when_it_is_stopped_or_cancelled),
        cmocka_unit_test(a_setting_that_repeats_is_replaced_whole_and_alone),
        cmocka_unit_test(a_mistaken_call_is_refused_with_its_cause),
        cmocka_unit_test(a_job_can_be_cancelled_at_any_report_and_leaves_nothing),
        cmocka_unit_test(the_library_neither_prints_nor_handles_signals),
    };
    return cmocka_run_group_tests_name("sessions", tests, make_sound, close_session);
}
