/* Sound files of every kind: each is read right, or refused clearly. */
#include "src/io/sound/sound.h"
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/support/waves.h"

#include <glob.h>
#include <sndfile.h>
#include <unistd.h>

#define RIG "--array uma16 --size 64x48"

static void every_container_gives_the_same_map(void **state)
{
    (void)state;
    static const int containers[] = {SF_FORMAT_WAV, SF_FORMAT_RF64, SF_FORMAT_W64,
                                     SF_FORMAT_CAF, SF_FORMAT_AIFF, SF_FORMAT_FLAC};
    run_well("beamcam simulate --array ring:8:0.1 --source 0.5,0.2,2 --duration 0.2 -o eight.wav");
    write_sound("eight.wav", read_sound("eight.wav"), SF_FORMAT_WAV | SF_FORMAT_PCM_24);
    const char *wanted = run_well("beamcam map eight.wav --array ring:8:0.1 --start 0.05 --json");
    for (int i = 0; i < COUNT(containers); i++) {
        write_sound("eight.bin", read_sound("eight.wav"), containers[i] | SF_FORMAT_PCM_24);
        assert_string_equal(
            run_well("beamcam map eight.bin --array ring:8:0.1 --start 0.05 --json"), wanted);
    }
}

static void write_channel(sound_file whole, int channel, int n_frames, int rate_hz, int encoding)
{
    const sound_file mono = {1, rate_hz, n_frames, scratch(n_frames * sizeof(float))};
    for (int frame = 0; frame < n_frames; frame++)
        mono.samples[frame] = whole.samples[frame * whole.n_channels + channel];
    write_sound(scratch_text("mic%d.wav", channel + 1), mono, SF_FORMAT_WAV | encoding);
}

static void mono_files_are_joined_in_order(void **state)
{
    (void)state;
    write_sound("tone.wav", make_tone(3500, 0.1, 48000), SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    const sound_file tone = read_sound("tone.wav");
    for (int channel = 0; channel < 16; channel++)
        write_channel(tone, channel, tone.n_frames, 48000, SF_FORMAT_FLOAT);
    const char *names = "$(seq -f mic%g.wav 16)",
               *wanted = run_well("beamcam map tone.wav " RIG " --start 0.1 --json");
    assert_string_equal(run_well("beamcam map %s " RIG " --start 0.1 --json", names), wanted);
    CHECK_HOLDS(map("mic*.wav " RIG).warnings, "mic{1..16}.wav");
    write_channel(tone, 4, tone.n_frames - 7, 48000, SF_FORMAT_PCM_24);
    const findings uneven = map("%s " RIG, names);
    CHECK_HOLDS(uneven.warnings, "mic5.wav has 23993 samples, but mic1.wav has 24000");
    CHECK_NEAR(uneven.peaks[0].level_db, -17, 0.05);
    write_channel(tone, 4, tone.n_frames, 44100, SF_FORMAT_FLOAT);
    CHECK_REFUSED(1, scratch_text("beamcam map %s " RIG, names), "mic5.wav has 44100",
                  "mic1.wav has 48000");
    CHECK_REFUSED(2, "beamcam map mic1.wav mic1.wav --array ring:2:0.1", "named twice");
    CHECK_REFUSED(2, "beamcam map mic1.wav - --array ring:2:0.1", "only files");
    CHECK_REFUSED(2, "beamcam listen mic1.wav mic2.wav --array ring:2:0.1 --at 0,0 -o mic2.wav",
                  "would replace");
    CHECK_REFUSED(1, "beamcam map mic1.wav mic2.wav " RIG, "mic1.wav and 1 more", "2 channels");
}

static void patch(const char *path, long offset, uint32_t value)
{
    FILE *file = fopen(path, "r+b");
    CHECK(file && fseek(file, offset, SEEK_SET) == 0 &&
          fwrite(&value, sizeof value, 1, file) == 1 && fclose(file) == 0);
}

/* Of 16 bits, so that its sizes lie at bytes 4 and 40. */
static void write_plain_tone(const char *path)
{
    write_sound(path, make_tone(3500, 0.1, 48000), SF_FORMAT_WAV | SF_FORMAT_PCM_16);
    CHECK(memcmp(read_bytes(path, NULL) + 36, "data", 4) == 0);
}

static void a_wrong_length_in_the_header_loses_no_sound(void **state)
{
    (void)state;
    static const struct {
        uint32_t n_bytes;
        const char *warning;
    } claims[] = {{0, "counts 0 s of sound, but it holds 0.5 s"},
                  {32000, "left unfinished"},
                  {1536000, "counts 1 s of sound, but it holds 0.5 s: it was cut short"},
                  {0xFFFFFFFF, ""},
                  {0x80000000, ""}};
    for (int i = 0; i < COUNT(claims); i++) {
        write_plain_tone("odd.wav");
        patch("odd.wav", 4,
              claims[i].n_bytes < 0x80000000 ? claims[i].n_bytes + 36 : claims[i].n_bytes);
        patch("odd.wav", 40, claims[i].n_bytes);
        const findings found = map("odd.wav " RIG);
        CHECK(found.n_blocks == 45 && !*found.warnings == !*claims[i].warning);
        CHECK_HOLDS(found.warnings, claims[i].warning);
        CHECK_NEAR(found.peaks[0].x_m, 0.6, 0.03);
    }
    write_plain_tone("odd.wav");
    run_well("(printf 'LIST\\000\\000\\002\\000'; head -c 131072 /dev/urandom) >>odd.wav");
    const findings tagged = map("odd.wav " RIG);
    CHECK(tagged.n_blocks == 45 && !*tagged.warnings);
}

static void a_flac_that_states_no_length_is_read_to_its_end(void **state)
{
    (void)state;
    enum { LENGTH_OFFSET = 22 };
    const char *command = "beamcam map two.flac --array ring:2:0.1 --size 8x8 --start 0.05 --json";
    run_well("beamcam simulate --array ring:2:0.1 --source 0.5,0.2,2 --duration 0.2 -o two.wav");
    write_sound("two.flac", read_sound("two.wav"), SF_FORMAT_FLAC | SF_FORMAT_PCM_24);
    const char *wanted = run_well("%s", command);
    patch("two.flac", LENGTH_OFFSET, 0);
    assert_string_equal(run_well("%s", command), wanted);
}

/* The file has a hole of 4 GiB, and then the tone. */
static void a_size_that_wrapped_at_4_gib_is_read_to_its_end(void **state)
{
    (void)state;
    write_plain_tone("tone.wav");
    run_well(
        "head -c 44 tone.wav >big.wav; truncate -s +4G big.wav; tail -c +45 tone.wav >>big.wav");
    const findings found = map("big.wav " RIG " --start %.9f", 4294967296.0 / 32 / 48000);
    unlink("big.wav");
    CHECK_HOLDS(found.warnings, "holds 2796.7 s: its size passed 4 GiB, and all are read");
    CHECK(found.n_blocks == 45);
    CHECK_NEAR(found.peaks[0].level_db, -17, 0.05);
}

static void samples_at_the_bottom_of_their_words_are_refused(void **state)
{
    (void)state;
    write_sound("words.wav", make_tone(3500, 0.1 / 256, 48000), SF_FORMAT_WAV | SF_FORMAT_PCM_32);
    patch("words.wav", 32, 64 | 24 << 16);
    CHECK_REFUSED(1, "beamcam map words.wav " RIG, "24-bit samples in words of 4 bytes",
                  "tail -c +45 FILE | beamcam map - --raw s24in32le:16:48000");
    CHECK_REFUSED(1, "cat words.wav | beamcam map - " RIG, "24-bit samples in words of 4 bytes",
                  "--raw s24in32le:16:48000");
    CHECK_NEAR(map("- --raw s24in32le:16:48000 " RIG
                   " <$(tail -c +45 words.wav >words.raw; echo words.raw)")
                   .peaks[0]
                   .level_db,
               -17, 0.05);
}

/* ffmpeg is the second opinion, wherever it has one. */
static void other_peoples_files_are_read_right_or_refused(void **state)
{
    (void)state;
    glob_t found;
    CHECK(glob(scratch_text("%s/*/*.[wW][aA][vV]", find_data("wav")), 0, NULL, &found) == 0);
    int n_refused = 0, n_compared = 0;
    for (char **path = found.gl_pathv; *path; path++) {
        bc_error error;
        sound *input = sound_open(&(sound_spec){(const char *const *)path, 1, 0, INFINITY}, &error);
        const bool is_odd = strstr(*path, "4byte-") || strstr(*path, "inconsistent") ||
                            strstr(*path, "no-data") || strstr(*path, "incomplete") ||
                            run("echo '%s' | grep -E '5S-(36|45|53|64)bit'", *path).status == 0;
        REQUIRE(!input == is_odd, "%s: %s", *path, input ? "it is taken" : error.message);
        n_refused += is_odd;
        if (!input) {
            CHECK_HOLDS(error.message, *path);
            continue;
        }
        const sound_facts *facts = sound_describe(input);
        REQUIRE(!facts->warnings.items[0].text[0] == !strstr(*path, "early-eof"), "%s: %s", *path,
                facts->warnings.items[0].text);
        float *got = scratch(sizeof *got * facts->n_frames * facts->n_channels), *to = got;
        for (sound_piece piece = {0}; !piece.is_last; to += piece.n_frames * facts->n_channels) {
            REQUIRE(sound_read(input, INT64_MAX, &piece, &error), "%s", error.message);
            samples_to_float(facts->kind, piece.samples, piece.n_frames * facts->n_channels, to);
        }
        sound_close(input);
        size_t size;
        if (strstr(*path, "-be") ||
            run("ffmpeg -v error -y -i '%s' -f f32le wanted.raw", *path).status != 0)
            continue;
        const float *wanted = (const void *)read_bytes("wanted.raw", &size);
        REQUIRE(size == (to - got) * sizeof *got && worst_error(got, wanted, to - got, 1) <= 1e-6,
                "%s is misread", *path);
        n_compared++;
    }
    print_message("%zu files: %d refused, and %d the same as ffmpeg reads them\n", found.gl_pathc,
                  n_refused, n_compared);
    globfree(&found);
    require_program("ffmpeg");
    CHECK(n_compared > 20);
}

static void acoulars_files_give_the_map_of_the_wav(void **state)
{
    (void)state;
    if (!HAS_HDF5)
        check_skip("this build has HDF5=0");
    CHECK_REFUSED(1, "echo words >words.h5; beamcam map words.h5 " RIG, "words.h5", "as HDF5");
    const char *folder = find_data("hdf5");
    const char *rig = scratch_text(
        "--array '%s/grid16.xml' --calibration '%s/grid16_calib.xml' --block 256 --start 0.005",
        folder, folder);
    const findings found = map("'%s/grid16_short.h5' %s -o of_h5.npy", folder, rig);
    map("'%s/grid16_short.wav' %s -o of_wav.npy", folder, rig);
    CHECK(found.n_peaks > 0 && have_same_bytes("of_h5.npy", "of_wav.npy"));
}

int test_inputs(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_container_gives_the_same_map),
        cmocka_unit_test(mono_files_are_joined_in_order),
        cmocka_unit_test(a_wrong_length_in_the_header_loses_no_sound),
        cmocka_unit_test(a_flac_that_states_no_length_is_read_to_its_end),
        cmocka_unit_test(a_size_that_wrapped_at_4_gib_is_read_to_its_end),
        cmocka_unit_test(samples_at_the_bottom_of_their_words_are_refused),
        cmocka_unit_test(other_peoples_files_are_read_right_or_refused),
        cmocka_unit_test(acoulars_files_give_the_map_of_the_wav),
    };
    return cmocka_run_group_tests_name("inputs", tests, NULL, NULL);
}
