/* Taking a steady sound away: --subtract and --new. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/mixing.h"
#include "tests/support/session.h"

#define SCENE "--array uma16 --rate 16k --noise 40 "
#define LOUD "--source -0.5,0,2 "
#define RIG "--array uma16 --gain 1 --block 256 --band 4k:7k --size 80x60 "

/* Of white noise at 16 kHz, in that band. */
static const double band_db = -4.26;

static int record(void **state)
{
    (void)state;
    return run("s='beamcam simulate " SCENE LOUD "--duration 3'; $s --seed 2 -o good.wav && "
               "$s --seed 3 --source 0.6,0.3,2,level=65 -o bad.wav && "
               "$s --seed 4 --source 0.6,0.3,2,level=52 -o faint.wav && $s --seed 5 -o again.wav")
        .status;
}

static void check_new_source(findings found, double limit_m, const char *what)
{
    REQUIRE(found.n_peaks > 0, "%s lists no peak", what);
    REQUIRE(hypot(found.peaks[0].x_m - 0.6, found.peaks[0].y_m - 0.3) <= limit_m,
            "%s has its peak at %g, %g", what, found.peaks[0].x_m, found.peaks[0].y_m);
}

static void the_map_is_the_difference_of_the_two(void **state)
{
    require_backend(*state);
    const char *options =
        scratch_text(RIG "--diagonal keep --exact --backend %s", (const char *)*state);
    map("bad.wav %s -o bad.npy", options);
    map("good.wav %s -o good.npy", options);
    map("bad.wav %s --subtract good.wav -o new.npy", options);
    const map_file bad = read_npy("bad.npy"), good = read_npy("good.npy"),
                   rest = read_npy("new.npy");
    for (int i = 0; i < rest.width * rest.height; i++)
        CHECK_NEAR(rest.values[i], fmaxf(bad.values[i] - good.values[i], 0), 1e-5 * 2e-3);
}

static void every_method_shows_what_is_new(void **state)
{
    require_backend(*state);
    static const char *const methods[] = {"das",        "capon",    "functional", "music",
                                          "orthogonal", "clean-sc", "damas",      "cmf"};
    for (int i = 0; i < COUNT(methods); i++) {
        const findings found =
            map("bad.wav " RIG
                "--band 5k:5.5k --size 40x30 --subtract good.wav --method %s --backend %s",
                methods[i], (const char *)*state);
        check_new_source(found, 0.1, methods[i]);
        for (int k = 1; k < found.n_peaks; k++)
            REQUIRE(hypot(found.peaks[k].x_m + 0.5, found.peaks[k].y_m) > 0.2,
                    "%s lists the steady source", methods[i]);
    }
}

static void a_faint_source_has_its_own_level(void **state)
{
    (void)state;
    CHECK_NEAR(map("faint.wav " RIG).peaks[0].x_m, -0.5, 0.05);
    const findings found = map("faint.wav " RIG "--subtract good.wav");
    check_new_source(found, 0.1, "das");
    CHECK_NEAR(found.peaks[0].level_db, 52 + band_db, 1);
    assert_string_equal(found.codes, "");
    CHECK_HOLDS(map("faint.wav " RIG "--subtract good.wav --method clean-sc").codes,
                "baseline-scatter");
    const char *csv =
        run_well("beamcam spectrum bad.wav " RIG
                 "--subtract good.wav --band third:5k --resolution third --at 0.6,0.3");
    CHECK_NEAR(read_cell(csv, 1, 1), 65 + 10 * log10(1155 / 8000.0), 0.7);
}

static void equal_sounds_show_nothing(void **state)
{
    (void)state;
    static const char *const inputs[] = {"good.wav",
                                         "again.wav",
                                         "again.wav --duration 0.1",
                                         "again.wav --method capon",
                                         "again.wav --method clean-sc",
                                         "again.wav --band line:5k",
                                         "again.wav --weighting a"};
    for (int i = 0; i < COUNT(inputs); i++) {
        const findings found = map(RIG "%s --subtract good.wav", inputs[i]);
        REQUIRE(found.n_peaks == 0 && strstr(found.codes, "nothing-new"), "%s shows something",
                inputs[i]);
    }
    CHECK_HOLDS(map("good.wav " RIG "--subtract bad.wav").codes, "other-baseline");
}

static void matrices_serve_as_the_baseline(void **state)
{
    (void)state;
    const char *options = RIG "--gain 2 --exclude 3";
    const double wanted_db =
        map("bad.wav %s --subtract good.wav --save-csm bad.npy", options).peaks[0].level_db;
    map("good.wav %s --save-csm good.npy", options);
    CHECK_NEAR(map("bad.wav %s --subtract good.npy", options).peaks[0].level_db, wanted_db, 0.002);
    const char *given =
        "bad.npy --array uma16 --gain 1 --exclude 3 --size 80x60 --frequencies 4000:6937.5";
    CHECK_NEAR(map("%s --subtract good.npy", given).peaks[0].level_db, wanted_db, 0.002);
    CHECK_REFUSED(1, scratch_text("beamcam map %s --subtract good.wav", given), "--save-csm");
    CHECK_HOLDS(run("beamcam map bad.wav %s --band 2k:5k --subtract good.npy", options).err,
                "% of the baseline");
    CHECK(!strstr(run("beamcam map again.wav %s --subtract good.npy", options).err,
                  "% of the baseline"));
    run_well("beamcam simulate " SCENE "--source -0.5,0,2,level=70.8 --duration 3 -o louder.wav");
    CHECK_HOLDS(run("beamcam map faint.wav " RIG "--subtract louder.wav").err, "% of the baseline");
    CHECK_REFUSED(1, "beamcam map bad.wav " RIG "--band 4k:5k --subtract good.npy", "48 matrices",
                  "--band");
}

static void a_wrong_baseline_is_refused(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --noise 40 --duration 0.1 -o fast.wav; "
             "beamcam simulate " SCENE "--duration 0.01 -o short.wav");
    CHECK_REFUSED(1, "beamcam map bad.wav " RIG "--subtract fast.wav", "48000 Hz", "same array");
    CHECK_REFUSED(1, "beamcam map bad.wav " RIG "--subtract short.wav", "short.wav",
                  "no whole block");
    CHECK_REFUSED(1, "beamcam map bad.wav " RIG "--subtract nothing.wav", "nothing.wav");
    CHECK_REFUSED(1, "beamcam map bad.wav " RIG "--background good.wav", "--subtract");
    CHECK_REFUSED(2, "beamcam track bad.wav " RIG "--subtract good.wav --new 2", "--new",
                  "--subtract");
    CHECK_REFUSED(2, "beamcam track bad.wav " RIG "--new 0.2", "4 times");
    CHECK_REFUSED(
        2, "cp good.wav good.png; beamcam map bad.wav " RIG "--subtract good.png -o good.png",
        "would replace");
}

static void a_source_that_starts_leads_and_then_fades(void **state)
{
    require_backend(*state);
    const sound_file sound = simulate(SCENE LOUD "--duration 8");
    mix_in(sound,
           simulate("--array uma16 --rate 16k --source 0.6,0.3,2,level=60 --seed 2 --duration 5"),
           3);
    field_write("starts.wav", sound);
    open_session("track",
                 scratch_text("starts.wav --array uma16 --gain 1 --size 80x60 --new 2 --backend %s",
                              (const char *)*state));
    SUCCEEDS(bc_session_track(session, &failure));
    int n_false = 0, n_frames = 0;
    for (const bc_map *frame; (frame = bc_track_next(session, &failure)); n_frames++) {
        const bc_peak *top = frame->peaks[0];
        n_false += top && (frame->time_s < 3 || frame->time_s > 7);
        if (frame->time_s < 3.3 || frame->time_s > 3.8)
            continue;
        REQUIRE(top && hypot(top->x_m - 0.6, top->y_m - 0.3) < 0.2, "it does not lead at %g s",
                frame->time_s);
        CHECK_NEAR(top->level_db, 60 - 1.2 - 2, 2);
        /* The slow average outlives a change of the settings. */
        set_setting("distance", n_frames % 2 ? "2" : "2.01");
        set_setting("band", n_frames % 4 ? "useful" : "2k:7.9k");
    }
    CHECK(failure.status == BC_OK && n_frames > 230 && n_false <= 2);
}

static void a_running_track_takes_a_baseline_up_and_drops_it(void **state)
{
    require_backend(*state);
    open_session("track", scratch_text("bad.wav " RIG "--backend %s", (const char *)*state));
    SUCCEEDS(bc_session_track(session, &failure));
    for (int i = 0; i < 15; i++)
        SUCCEEDS(bc_track_next(session, &failure));
    FAILS(bc_session_set(session, "subtract", "nothing.wav", &failure), BC_ERROR_INPUT,
          "nothing.wav");
    set_setting("subtract", "good.wav");
    set_setting("band", "2k:6k");
    CHECK_NEAR(bc_track_next(session, &failure)->peaks[0]->x_m, 0.6, 0.15);
    set_setting("subtract", "none");
    CHECK_NEAR(bc_track_next(session, &failure)->peaks[0]->x_m, -0.5, 0.1);
}

int test_baselines(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(the_map_is_the_difference_of_the_two),
        ON_EACH_BACKEND(every_method_shows_what_is_new),
        cmocka_unit_test(a_faint_source_has_its_own_level),
        cmocka_unit_test(equal_sounds_show_nothing),
        cmocka_unit_test(matrices_serve_as_the_baseline),
        cmocka_unit_test(a_wrong_baseline_is_refused),
        ON_TUNED_BACKENDS(a_source_that_starts_leads_and_then_fades),
        ON_TUNED_BACKENDS(a_running_track_takes_a_baseline_up_and_drops_it),
    };
    return cmocka_run_group_tests_name("baselines", tests, record, close_session);
}
