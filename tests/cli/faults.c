/* Bad and awkward input: each message names what was found, and the remedy. */
#include "kernels/backends.h"
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/support/waves.h"

#include <sndfile.h>

#define MAP "beamcam map tone.wav --array uma16 "

static int record(void **state)
{
    (void)state;
    write_tone("tone.wav", 3000, 0.1, 48000);
    return run("beamcam simulate --array ring:4:0.1 --source 0.5,0,2 --duration 0.2 -o four.wav")
        .status;
}

static void millimetres_need_their_unit(void **state)
{
    (void)state;
    write_text("mm.csv", "50,0\n0,50\n-50,0\n0,-50\n");
    CHECK_REFUSED(1, "beamcam map four.wav --array mm.csv", "mm.csv", "100 m", "--unit mm");
    CHECK_NEAR(map("four.wav --array mm.csv --unit mm").peaks[0].x_m, 0.5, 0.01);
    write_text("mm.csv", "x_mm,y_mm\n50,0\n0,50\n-50,0\n0,-50\n");
    CHECK_NEAR(map("four.wav --array mm.csv").peaks[0].x_m, 0.5, 0.01);
}

static void channels_must_match_microphones(void **state)
{
    (void)state;
    run_well("beamcam simulate --array ring:6:0.1 --source 0,0,1 --duration 0.1 -o six.wav");
    CHECK_REFUSED(1, "beamcam map six.wav --array ring:4:0.1", "6 channels", "4 microphones",
                  "--channels");
    CHECK_REFUSED(1, "beamcam map four.wav --array uma16", "four.wav", "4 channels",
                  "16 microphones");
    CHECK_REFUSED(2, "beamcam map six.wav --array ring:4:0.1 --channels 1-5", "5 channels",
                  "4 microphones");
    CHECK_REFUSED(1, "beamcam map six.wav --array ring:4:0.1 --channels 4-7", "channel 7",
                  "1 to 6");
    CHECK_REFUSED(2, "beamcam map six.wav --array ring:4:0.1 --channels 1,2,2,3",
                  "channel 2 twice");
    write_text("listed.csv", "channel,x,y\n1,0.05,0\n2,0.025,0.0433\n4,-0.05,0\n");
    CHECK_HOLDS(map("six.wav --array listed.csv --channels 1-3").warnings, "lists channel 4");
    assert_string_equal(map("six.wav --array listed.csv --channels 1,2,4").warnings, "");
    CHECK_REFUSED(2, MAP "--exclude 17", "channel 17");
    CHECK_REFUSED(2, MAP "--exclude 2-16", "leaves 1 of 16");
}

static void an_impossible_array_is_refused_with_its_line(void **state)
{
    (void)state;
    write_text("bad.csv", "x,y\n0.1,0\n0,0.1\n# again\n0.1,0\n0,0\n");
    CHECK_REFUSED(1, "beamcam map four.wav --array bad.csv", "bad.csv", "lines 2 and 5",
                  "one place");
    write_text("bad.csv", "\n0.1,0,0\n");
    CHECK_REFUSED(1, "beamcam map four.wav --array bad.csv", "line 2", "at least 2");
    write_text("bad.csv", "Dear reader,\nthis is a letter.\n");
    CHECK_REFUSED(1, "beamcam map four.wav --array bad.csv", "line 1", "no positions");
    CHECK_REFUSED(1, "beamcam map four.wav --array uma61", "uma61", "uma16");
    CHECK_REFUSED(2, "beamcam map four.wav --array ring:4", "ring:COUNT:DIAMETER");
    CHECK_REFUSED(2, "beamcam map four.wav --array grid:40x40:0.1", "1600", "1024");
}

static void a_line_of_microphones_is_warned_of(void **state)
{
    (void)state;
    run_well("beamcam simulate --array grid:4x1:0.04 --source 0.5,0,2 --duration 0.2 -o line.wav");
    CHECK_HOLDS(map("line.wav --array grid:4x1:0.04").warnings, "up from down");
    CHECK_HOLDS(map("line.wav --array grid:1x4:0.04").warnings, "left from right");
    CHECK_HOLDS(map("tone.wav --array uma16 --sphere").warnings, "front from back");
}

static void a_ghost_of_a_source_outside_the_view_is_warned_of(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --duration 0.2 --source 3,0,2,tone=7k -o aside.wav");
    CHECK_HOLDS(map("aside.wav --array uma16").warnings, "outside the view");
    run_well("beamcam simulate --array uma16 --duration 0.2 --source 3,0,2 -o aside.wav");
    CHECK_HOLDS(map("aside.wav --array uma16").warnings, "azimuth 57");
    run_well("beamcam simulate --array uma16 --duration 0.2 --source 1,0,2 -o inside.wav");
    assert_string_equal(map("inside.wav --array uma16").warnings, "");
}

static void an_impossible_focus_is_refused(void **state)
{
    (void)state;
    CHECK_REFUSED(2, MAP "--distance 0", "--distance is 0");
    CHECK_REFUSED(2, MAP "--distance -1", "--distance is -1");
    CHECK_REFUSED(2, MAP "--fov 180", "--fov is 180", "--sphere");
    CHECK_REFUSED(2, MAP "--size 0x480", "0x480", "1 to 4096");
    CHECK_REFUSED(2, MAP "--size 4097x1", "4097x1", "1 to 4096");
    CHECK_REFUSED(2, MAP "--flow 0.6,0.8,0", "Mach 1", "below 1");
    CHECK_REFUSED(2, MAP "--plane 1:-1,-1:1,2", "lower bound first");
}

static void a_focus_point_on_a_microphone_gives_a_finite_map(void **state)
{
    require_backend(*state);
    static const char *const forms[] = {"level", "location", "classic", "inverse"};
    for (int i = 0; i < COUNT(forms); i++) {
        const findings found =
            map("tone.wav --array uma16 --plane -0.063:0.063,-0.063:0.063,0 --size 7x7 "
                "--backend %s --steering %s -o on.npy",
                (const char *)*state, forms[i]);
        CHECK_HOLDS(found.warnings, "touches the origin or a microphone");
        const map_file on = read_npy("on.npy");
        for (int p = 0; p < 49; p++)
            CHECK(isfinite(on.values[p]) && on.values[p] >= 0);
    }
}

static void a_band_with_no_bin_is_refused(void **state)
{
    (void)state;
    CHECK_REFUSED(1, MAP "--band 1000:1010 --block 256", "187.5 Hz", "--block 2048");
    assert_int_equal(run(MAP "--band 1000:1010 --block 2048").status, 0);
    write_tone("slow.wav", 3000, 0.1, 16000);
    CHECK_REFUSED(1, "beamcam map slow.wav --array uma16 --band 10k:12k", "16000 Hz", "8000 Hz");
}

static void a_doubtful_band_or_block_is_warned_of(void **state)
{
    (void)state;
    CHECK_HOLDS(map("tone.wav --array uma16 --band 2k:30k").warnings,
                "24000 Hz; this array's useful band is 1925 to 8167");
    CHECK_HOLDS(map("tone.wav --array uma16 --band 200:900").warnings, "little resolution");
    CHECK_HOLDS(map("four.wav --array ring:4:3 --block 64 --band 700:1600 --size 64x48").warnings,
                "420 samples, against a block of 64");
}

static void a_tone_is_found_or_named_with_the_band_that_holds_it(void **state)
{
    (void)state;
    const findings within = map("tone.wav --array uma16");
    CHECK_NEAR(within.peaks[0].x_m, 0.6, 0.01);
    assert_string_equal(within.warnings, "");
    write_tone("low.wav", 700, 0.1, 48000);
    const char *warnings = map("low.wav --array uma16").warnings;
    CHECK_HOLDS(warnings, "a tone at 700 Hz");
    CHECK_HOLDS(warnings, "--band ");
    const char *band = strstr(warnings, "--band ");
    const findings holding = map("low.wav --array uma16 --steering location %.*s",
                                 7 + (int)strcspn(band + 7, " "), band);
    CHECK_NEAR(holding.peaks[0].x_m, 0.6, 0.02);
    CHECK_NEAR(holding.peaks[0].level_db, -17, 0.1);
}

static void check_no_hot_spot(const char *arguments, const char *warning)
{
    const findings found = map("%s --array uma16 -o none.png --bare", arguments);
    assert_int_equal(found.n_peaks, 0);
    CHECK_HOLDS(found.warnings, warning);
    const image shot = read_png("none.png");
    for (int p = 0; p < shot.width * shot.height; p++)
        CHECK(shot.pixels[p] == shot.pixels[0]);
}

static void silence_and_independent_noise_show_no_source(void **state)
{
    (void)state;
    write_tone("silence.wav", 3000, 0, 48000);
    check_no_hot_spot("silence.wav -o none.csv --size 8x6", "no signal");
    CHECK_HOLDS(run_well("sed -n 2p none.csv"), "2.000000,\n");
    static const char *const ways[] = {"", "--diagonal keep", "--clip bin", "--band line:3000",
                                       "--duration 0.03"};
    for (int i = 0; i < COUNT(ways); i++) {
        run_well("beamcam simulate --array uma16 --noise 60 --seed %d --duration 0.5 -o noise.wav",
                 i);
        check_no_hot_spot(scratch_text("noise.wav %s", ways[i]), "no source stands out");
    }
    run_well("beamcam simulate --array uma16 --noise 60 --source 0.5,0,2,level=40 -o noise.wav");
    CHECK_NEAR(map("noise.wav --array uma16").peaks[0].x_m, 0.5, 0.08);
    run_well("beamcam simulate --array respeaker4 --duration 0.2 --source -0.9,0,2,tone=4k "
             "--source 0.9,0,2,tone=6k -o two.wav");
    CHECK(map("two.wav --array respeaker4 --band 3k:7k").n_peaks > 0);
}

static void too_little_sound_is_refused_with_both_lengths(void **state)
{
    (void)state;
    sound_file brief = make_tone(3000, 0.1, 48000);
    brief.n_frames = 480;
    write_sound("brief.wav", brief, SF_FORMAT_WAV | SF_FORMAT_PCM_24);
    CHECK_REFUSED(1, "beamcam map brief.wav --array uma16", "480 samples", "1024", "--block");
    CHECK_REFUSED(1, MAP "--start 7", "--start is 7 s", "0.5 s long");
    CHECK_REFUSED(1, MAP "--start 0.49", "480 samples", "--start", "1024");
    CHECK_REFUSED(1, "beamcam view tone.wav --array uma16 --duration 0.01", "480 samples", "1024");
}

static void what_is_no_whole_recording_is_named(void **state)
{
    (void)state;
    CHECK_REFUSED(1, "beamcam map none.wav --array uma16", "none.wav", "No such file");
    CHECK_REFUSED(1, "echo words >words.wav; beamcam map words.wav --array uma16", "words.wav",
                  "as sound");
    CHECK_REFUSED(1, "beamcam map . --array uma16", "a folder");
    CHECK_HOLDS(run_well("head -c 1536000 /dev/zero | cat tone.wav - >twice.wav; beamcam map "
                         "twice.wav --array uma16 --json"),
                "but it holds 1 s");
    sound_file four = read_sound("four.wav");
    write_sound("four.flac", four, SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
    CHECK_REFUSED(1, "head -c 40000 four.flac >cut.flac; beamcam map cut.flac --array ring:4:0.1",
                  "cut short");
    for (int i = 0; i < four.n_frames; i++)
        four.samples[4 * i + 2] = NAN;
    write_sound("nan.wav", four, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    CHECK_REFUSED(1, "beamcam map nan.wav --array ring:4:0.1", "channel 3", "--exclude");
}

static void a_plan_too_large_for_memory_is_refused_at_once(void **state)
{
    (void)state;
    const sound_file silence = {1024, 8000, 65536, scratch(sizeof(float) << 26)};
    write_sound("many.wav", silence, SF_FORMAT_WAV | SF_FORMAT_PCM_U8);
    CHECK_REFUSED(1,
                  "beamcam map many.wav --array grid:32x32:0.01 --block 65536 --band 0:4k "
                  "--backend reference",
                  "GB", "--band", "--block");
}

static void a_missing_back_end_is_an_error(void **state)
{
    (void)state;
    if (backend_cuda_has_driver()) {
        CHECK_REFUSED(1, "CUDA_VISIBLE_DEVICES= " MAP "--backend cuda", "--backend cpu");
        CHECK_HOLDS(run_well("CUDA_VISIBLE_DEVICES= beamcam map - --array uma16 --json <tone.wav"),
                    "the GPU is not used");
    } else {
        CHECK_REFUSED(1, MAP "--backend cuda", "no NVIDIA driver", "--backend cpu");
    }
    CHECK_HOLDS(map("tone.wav --array uma16 --backend cpu --precision half").warnings,
                "float is used");
}

int test_faults(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(millimetres_need_their_unit),
        cmocka_unit_test(channels_must_match_microphones),
        cmocka_unit_test(an_impossible_array_is_refused_with_its_line),
        cmocka_unit_test(a_line_of_microphones_is_warned_of),
        cmocka_unit_test(a_ghost_of_a_source_outside_the_view_is_warned_of),
        cmocka_unit_test(an_impossible_focus_is_refused),
        ON_EACH_BACKEND(a_focus_point_on_a_microphone_gives_a_finite_map),
        cmocka_unit_test(a_band_with_no_bin_is_refused),
        cmocka_unit_test(a_doubtful_band_or_block_is_warned_of),
        cmocka_unit_test(a_tone_is_found_or_named_with_the_band_that_holds_it),
        cmocka_unit_test(silence_and_independent_noise_show_no_source),
        cmocka_unit_test(too_little_sound_is_refused_with_both_lengths),
        cmocka_unit_test(what_is_no_whole_recording_is_named),
        cmocka_unit_test(a_plan_too_large_for_memory_is_refused_at_once),
        cmocka_unit_test(a_missing_back_end_is_an_error),
    };
    return cmocka_run_group_tests_name("faults", tests, record, NULL);
}
