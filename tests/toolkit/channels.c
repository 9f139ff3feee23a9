/* Dead, noisy and clipped channels, and samples that are not finite, in every command. */
#include "src/toolkit/checks/health.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#include <sndfile.h>

#define RIG "--array uma16 --gain 1 --band 2k:5k --size 81x61"

static sound_file simulate(void)
{
    run_well("beamcam simulate --array uma16 --rate 16k --source 0.577,0.289,2 --noise 50 "
             "--duration 2 -o good.wav");
    return read_sound("good.wav");
}

/* From `first_s` to `last_s`, channel 5 is 0, or has its own noise 40 dB above the sound. */
static void write_spoilt(bool is_noisy, double first_s, double last_s)
{
    const sound_file take = simulate();
    rng_state rng = {1};
    for (size_t frame = (size_t)(16000 * first_s); frame < (size_t)(16000 * last_s); frame++)
        take.samples[16 * frame + 4] = is_noisy ? (float)rng_uniform(&rng, -11, 11) : 0;
    write_sound("bad.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

static void a_dead_or_noisy_channel_is_named_and_left_out(void **state)
{
    require_backend(*state);
    const char *options = scratch_text(RIG " --band 3k:4k --backend %s", (const char *)*state);
    for (int is_noisy = 0; is_noisy < 2; is_noisy++) {
        write_spoilt(is_noisy, 0, 2);
        const findings wanted = map("good.wav %s --exclude 5 -o wanted.npy", options),
                       found = map("- %s -o got.npy <bad.wav", options);
        CHECK_HOLDS(found.warnings,
                    is_noisy ? "channel 5 is noisy (louder than the median by 40 dB), and left out"
                             : "channel 5 is dead (silent or stuck), and left out");
        CHECK_NEAR(worst_error(read_npy("got.npy").values, read_npy("wanted.npy").values,
                               (size_t)81 * 61, 0),
                   0, 1e-5);
        CHECK(found.n_blocks == wanted.n_blocks);
        const findings kept = map("bad.wav %s --keep-bad-channels --diagonal keep", options);
        CHECK_HOLDS(kept.warnings, "--exclude 5 leaves it out");
        CHECK(!(fabs(kept.peaks[0].level_db - wanted.peaks[0].level_db) < 0.3));
        const outcome tracked = run("beamcam track bad.wav %s --csv --peaks 1", options);
        CHECK_HOLDS(tracked.err, "channel 5 is");
        CHECK_NEAR(read_cell(tracked.out, 30, 7), wanted.peaks[0].level_db, 0.3);
        CHECK_NEAR(read_cell(tracked.out, 1, 2), 0.577, 0.03);
    }
}

static void every_command_names_it(void **state)
{
    (void)state;
    write_spoilt(true, 0, 2);
    static const char *const commands[] = {
        "beamcam spectrum bad.wav " RIG " --at 0,0", "beamcam map bad.wav " RIG " --bands third",
        "beamcam record bad.wav --array uma16 -o copy.wav",
        "beamcam listen - --array uma16 --at 0,0 -o point.wav <bad.wav",
        "SDL_VIDEODRIVER=dummy beamcam view bad.wav " RIG " --duration 0.2"};
    for (int i = 0; i < COUNT(commands); i++)
        CHECK_HOLDS(run("%s", commands[i]).err, "channel 5 is noisy");
    run_well("beamcam listen bad.wav --array uma16 --at 0,0 -o got.wav; beamcam listen good.wav "
             "--array uma16 --exclude 5 --at 0,0 -o wanted.wav");
    CHECK(worst_error(read_sound("got.wav").samples, read_sound("wanted.wav").samples, 32000, 0) ==
          0);
    run_well("beamcam map good.wav " RIG " --exclude 3,9 --save-csm csm.npy");
    const findings given = map("csm.npy " RIG " --frequencies 2000:4984.375");
    CHECK_HOLDS(given.warnings, "channels 3,9 are dead");
    CHECK_NEAR(given.peaks[0].level_db, map("good.wav " RIG " --exclude 3,9").peaks[0].level_db,
               0.002);
}

static void video_names_it_too(void **state)
{
    (void)state;
    require_program("ffmpeg");
    write_spoilt(true, 0, 2);
    CHECK_HOLDS(run("beamcam video bad.wav " RIG " --duration 0.2 -o film.mp4").err,
                "channel 5 is noisy");
}

static void a_channel_that_recovers_is_used_again(void **state)
{
    (void)state;
    write_spoilt(true, 0.2, 0.4);
    static const char *const cases[][2] = {{"0.5", "15 microphones"}, {"2", "16 microphones"}};
    for (int i = 0; i < COUNT(cases); i++)
        CHECK_HOLDS(run_well("SDL_VIDEODRIVER=dummy beamcam view bad.wav " RIG
                             " -o last.png --duration %s && grep -ao '[0-9]* microphones' last.png",
                             cases[i][0]),
                    cases[i][1]);
}

static void a_channel_that_drops_out_is_named_whatever_else_is_wrong(void **state)
{
    (void)state;
    write_spoilt(false, 0.5, 2);
    const findings found = map("bad.wav " RIG " --exclude 9");
    CHECK_HOLDS(found.warnings, "channel 5 is dead (silent or stuck for 74 % of the time), and "
                                "left out as by --exclude 5,9");
    CHECK_NEAR(found.peaks[0].level_db, map("good.wav " RIG " --exclude 5,9").peaks[0].level_db,
               0.002);
    write_spoilt(false, 0, 2);
    const sound_file take = read_sound("bad.wav");
    take.samples[16 * 8000 + 4] = NAN;
    write_sound("bad.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    CHECK_HOLDS(map("bad.wav " RIG).warnings, "channel 5 is dead (silent or stuck), and left out");
    write_spoilt(true, 0.2, 0.4);
    const sound_file twice = read_sound("bad.wav");
    for (size_t frame = 0; frame < 3200; frame++)
        twice.samples[16 * (frame + 28000) + 8] = twice.samples[16 * (frame + 3200) + 4];
    write_sound("bad.wav", twice, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    CHECK_HOLDS(run("beamcam track bad.wav " RIG).err, "channel 9 is noisy");
}

/* Channel 9 drops out late. The numbers in the warnings drift from frame to frame. */
static void a_running_command_names_each_channel_once(void **state)
{
    (void)state;
    write_spoilt(true, 0, 2);
    const sound_file take = read_sound("bad.wav");
    for (size_t frame = 0; frame < 32000; frame++)
        take.samples[16 * frame + 2] = 0, take.samples[16 * frame + 8] *= frame < 20000 ? 1 : 0;
    write_sound("bad.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    static const char *const commands[] = {"track bad.wav " RIG,
                                           "record bad.wav --array uma16 -o copy.wav"};
    for (int i = 0; i < COUNT(commands); i++)
        assert_string_equal(
            run_well("beamcam %s 2>&1 >/dev/null | grep -o 'warning: channel[^(]*'", commands[i]),
            "warning: channel 3 is dead \nwarning: channel 5 is noisy \n"
            "warning: channels 3,9 are dead \n");
}

static void a_long_remedy_is_whole(void **state)
{
    (void)state;
    enum { N_MICS = 400 };
    const sound_file take = {N_MICS, 8000, 64,
                             rng_floats(&(rng_state){1}, (size_t)N_MICS * 64, 0.1)};
    const char *list = "";
    for (int channel = 0; channel < N_MICS; channel += 3) {
        for (int frame = 0; frame < take.n_frames; frame++)
            take.samples[frame * N_MICS + channel] = 0;
        list = scratch_text("%s%s%d", list, channel ? "," : "", channel + 1);
    }
    write_sound("many.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const char *options = "many.wav --array grid:20x20:0.02 --block 32 --band 900:1100 --size 2x2",
               *remedy = scratch_text("--exclude %s;", list);
    CHECK_HOLDS(map("%s", options).warnings, remedy);
    CHECK_HOLDS(
        run_well("beamcam map %s --bands octave --json | grep -o '\"warnings\": [^]]*' | tail -1",
                 options),
        remedy);
    CHECK(!strstr(map("%s --exclude %s", options, list).warnings, "dead"));
}

static void with_half_the_channels_bad_the_good_ones_stay_in(void **state)
{
    (void)state;
    const sound_file take = simulate();
    rng_state rng = {1};
    for (int i = 0; i < 16 * take.n_frames; i++)
        take.samples[i] = i % 16 < 9 ? (float)rng_uniform(&rng, -1e-4, 1e-4) : take.samples[i];
    write_sound("bad.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const findings found = map("bad.wav " RIG);
    CHECK_HOLDS(found.warnings, "channels 10-16 are the only healthy ones, or else noisy");
    CHECK(!strstr(found.warnings, "left out"));
    const outcome checked = run("beamcam check bad.wav --array uma16");
    CHECK(checked.status == 3 && !strstr(checked.out, "--exclude 10"));
}

static void a_clipped_channel_is_named_with_the_time(void **state)
{
    (void)state;
    static const int encodings[] = {SF_FORMAT_PCM_16, SF_FORMAT_PCM_24, SF_FORMAT_FLOAT};
    for (int i = 0; i < COUNT(encodings); i++) {
        const sound_file take = simulate();
        const float limit = encodings[i] == SF_FORMAT_FLOAT ? 0.4F : 0.9999F;
        for (size_t frame = 19200; frame < 20800; frame++)
            take.samples[16 * frame + 2] =
                fmaxf(-limit, fminf(20 * take.samples[16 * frame + 2], limit));
        take.samples[16 * 30000 + 2] = encodings[i] == SF_FORMAT_FLOAT ? 0.41F : 0;
        write_sound("bad.wav", take, SF_FORMAT_WAV | encodings[i]);
        const findings found = map("bad.wav " RIG " --start 0.5");
        CHECK_HOLDS(found.warnings, "channel 3 is clipped, first at 1.20");
        CHECK(!strstr(found.warnings, "left out"));
    }
}

/* Tones of any pitch and level, exact or rounded to 16 bits, have crests that recur. */
static void a_steady_or_a_quiet_sound_is_not_taken_for_clipped(void **state)
{
    (void)state;
    enum { N_FRAMES = 48000 };
    for (int draw = 0; draw < 10 * count_draws(); draw++) {
        rng_state rng = {draw + 1};
        const double tone_hz = round(rng_logarithmic(&rng, 20, 20000) / (draw % 2 ? 1 : 20)) *
                               (draw % 2 ? 1 : 20),
                     amplitude = rng_logarithmic(&rng, 1e-4, 0.99);
        const double noise = draw % 3 ? 0 : rng_logarithmic(&rng, 1e-6, 1e-3),
                     phase = rng_uniform(&rng, 0, 7), steps = draw % 5 ? 32768 : 1e12;
        float *samples = scratch(N_FRAMES * sizeof *samples);
        for (int i = 0; i < N_FRAMES; i++)
            samples[i] =
                (float)(round(steps * (amplitude * sin(phase + 2 * M_PI * tone_hz * i / 48000) +
                                       noise * rng_uniform(&rng, -1, 1))) /
                        steps);
        bc_error error;
        health *h = health_create(&(sound_facts){.kind = draw % 5 ? SAMPLES_16 : SAMPLES_FLOAT,
                                                 .n_channels = 1,
                                                 .rate_hz = 48000},
                                  0, &error);
        channel_health verdict = {0};
        CHECK(h);
        health_hear(h, 0, samples, N_FRAMES);
        health_judge(h, 1, (const int[]){0}, (const double[]){1}, &verdict);
        health_destroy(h);
        REQUIRE(!verdict.is_clipped, "draw %d, %g at %g Hz, is taken for clipped", draw, amplitude,
                tone_hz);
        scratch_release();
    }
}

static void a_sample_that_is_not_finite_is_named_and_passes(void **state)
{
    (void)state;
    const sound_file take = simulate();
    take.samples[16 * 8000 + 6] = INFINITY;
    write_sound("bad.wav", take, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const findings found = map("bad.wav " RIG);
    CHECK_HOLDS(found.warnings, "channel 7, 0.500 s");
    CHECK(!strstr(found.warnings, "noisy") && found.n_blocks == map("good.wav " RIG).n_blocks - 2);
    CHECK_HOLDS(run("beamcam listen bad.wav --array uma16 --at 0,0 -o point.wav").err,
                "channel 7 is not finite or too large in places, first at 0.500 s");
    CHECK_HOLDS(run("beamcam record bad.wav --array uma16 -o copy.wav").err,
                "channel 7 is not finite");
    CHECK_HOLDS(run("beamcam check bad.wav --array uma16").out, "channel 7 is not finite");
}

int test_channels(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(a_dead_or_noisy_channel_is_named_and_left_out),
        cmocka_unit_test(every_command_names_it),
        cmocka_unit_test(video_names_it_too),
        cmocka_unit_test(a_channel_that_recovers_is_used_again),
        cmocka_unit_test(a_channel_that_drops_out_is_named_whatever_else_is_wrong),
        cmocka_unit_test(a_running_command_names_each_channel_once),
        cmocka_unit_test(a_long_remedy_is_whole),
        cmocka_unit_test(with_half_the_channels_bad_the_good_ones_stay_in),
        cmocka_unit_test(a_clipped_channel_is_named_with_the_time),
        cmocka_unit_test(a_steady_or_a_quiet_sound_is_not_taken_for_clipped),
        cmocka_unit_test(a_sample_that_is_not_finite_is_named_and_passes),
    };
    return cmocka_run_group_tests_name("channels", tests, NULL, NULL);
}
