/* Sound files whose format hides something: an order, a length, a rate or a compression. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/session.h"

#include <sndfile.h>
#if HAS_HDF5
#include <hdf5.h>
#endif

static sound_file save_ring(int n_mics, int encoding)
{
    const field scene = field_ring(n_mics, 0.1);
    const sound_file take = field_save(&scene);
    write_sound("take.wav", take, SF_FORMAT_WAV | encoding);
    return take;
}

static void an_ogg_file_names_the_order_that_its_encoder_made(void **state)
{
    (void)state;
    require_program("ffmpeg");
    for (int n_mics = 5; n_mics <= 8; n_mics++) {
        save_ring(n_mics, SF_FORMAT_PCM_16);
        run_well("ffmpeg -v error -y -i take.wav -c:a libvorbis -q:a 10 take.ogg");
        const findings found = map("take.ogg --array array.csv --size 161x121");
        CHECK_HOLDS(found.warnings, "order of surround sound");
        const findings mended = map("take.ogg --array array.csv --size 161x121 %s", found.remedy);
        CHECK_IN_PLACE(mended);
        CHECK(!strstr(mended.warnings, "surround"));
    }
}

/* The 16-bit take with another size in its header, and more bytes after its sound. */
static void write_variant(uint32_t claimed, const char *tail, size_t tail_size)
{
    size_t size;
    char *bytes = read_bytes("take.wav", &size), *data = memmem(bytes, size, "data", 4);
    CHECK(data);
    memcpy(data + 4, &claimed, sizeof claimed);
    FILE *file = fopen("variant.wav", "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size &&
          fwrite(tail, 1, tail_size, file) == tail_size);
    CHECK(fclose(file) == 0);
}

static void a_pipe_gets_what_its_file_gets(void **state)
{
    (void)state;
    enum { N_BYTES = 16384 * 8 * 2 };
    save_ring(8, SF_FORMAT_PCM_16);
    static const char xmp[4008] = "_PMX\xA0\x0F\0\0<x:xmpmeta/>", padding[4000];
    static const struct {
        uint32_t claimed;
        const char *tail;
        size_t tail_size;
        const char *words;
    } cases[] = {
        {N_BYTES / 8, "", 0, "unfinished"},
        {N_BYTES, xmp, sizeof xmp, NULL},
        {N_BYTES, "", 0, NULL},
        {N_BYTES, padding, sizeof padding, "padding"},
        {2 * N_BYTES, "", 0, "cut short"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        write_variant(cases[i].claimed, cases[i].tail, cases[i].tail_size);
        const outcome both[] = {
            run("beamcam map variant.wav --array array.csv --size 40x30 --backend cpu"),
            run("cat variant.wav | beamcam map - --array array.csv --size 40x30 --backend cpu"),
            run("cat variant.wav | beamcam record - --array array.csv -o copy.wav 2>&1 | grep "
                "warning >&2")};
        CHECK_HOLDS(both[0].out, "31 blocks");
        assert_string_equal(both[0].out, both[1].out);
        assert_int_equal(read_sound("copy.wav").n_frames, 16384);
        for (int way = 0; way < COUNT(both); way++)
            REQUIRE(cases[i].words ? strstr(both[way].err, cases[i].words) != NULL
                                   : !*both[way].err,
                    "case %d, way %d: %s", i, way, both[way].err);
    }
}

static void bare_samples_are_told_of_raw(void **state)
{
    (void)state;
    write_sound("bare.raw", save_ring(8, SF_FORMAT_PCM_16), SF_FORMAT_RAW | SF_FORMAT_PCM_16);
    CHECK_REFUSED(1, "beamcam map bare.raw --array array.csv", "--raw s16le");
}

static void a_take_has_no_speakers_and_says_when_it_rounds(void **state)
{
    (void)state;
    for (int n_mics = 4; n_mics <= 8; n_mics += 2) {
        save_ring(n_mics, n_mics == 8 ? SF_FORMAT_DOUBLE : SF_FORMAT_FLOAT);
        const outcome result = run("beamcam record take.wav --array array.csv -o copy.wav");
        CHECK(result.status == 0 && !strstr(result.err, "rounded") == (n_mics < 8));
        run_well("beamcam simulate --array array.csv --noise 60 --duration 0.01 -o made.wav");
        for (int i = 0; i < 2; i++) {
            const char *format =
                memmem(read_bytes(i ? "made.wav" : "copy.wav", NULL), 128, "fmt ", 4);
            CHECK(format && memcmp(format + 28, "\0\0\0\0", 4) == 0);
        }
        CHECK_IN_PLACE(map("copy.wav --size 161x121"));
    }
}

#if HAS_HDF5
enum { OWN_FILTER = 305 }; /* a number that HDF5 keeps for tests */

static size_t pass_through(unsigned flags, size_t n_values, const unsigned values[], size_t n_bytes,
                           size_t *size, void **bytes) // NOLINT(readability-non-const-parameter)
{
    (void)flags, (void)n_values, (void)values, (void)size, (void)bytes;
    return n_bytes;
}

/* As one chunk, with no sample_freq. */
static void write_hdf5(sound_file take, H5Z_filter_t filter)
{
    const hsize_t sizes[2] = {take.n_frames, take.n_channels};
    const hid_t file = H5Fcreate("take.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(2, sizes, NULL), layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Zregister(
        &(H5Z_class2_t){H5Z_CLASS_T_VERS, OWN_FILTER, 1, 1, "squeeze", NULL, NULL, pass_through});
    H5Pset_chunk(layout, 2, sizes);
    H5Pset_filter(layout, filter, H5Z_FLAG_MANDATORY, 1, (const unsigned[]){1});
    const hid_t samples =
        H5Dcreate2(file, "time_data", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    CHECK(H5Dwrite(samples, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, take.samples) >= 0);
    H5Dclose(samples);
    H5Pclose(layout);
    H5Sclose(space);
    H5Fclose(file);
}
#else
enum { OWN_FILTER, H5Z_FILTER_DEFLATE };

static void write_hdf5(sound_file take, int filter)
{
    (void)take, (void)filter;
    check_skip("this build has no HDF5");
}
#endif

static void hdf5_takes_a_rate_and_names_a_missing_compression(void **state)
{
    (void)state;
    const sound_file take = save_ring(8, SF_FORMAT_FLOAT);
    write_hdf5(take, H5Z_FILTER_DEFLATE);
    CHECK_REFUSED(1, "beamcam map take.h5 --array array.csv", "states no sample rate", "--rate");
    const findings found = map("take.h5 --array array.csv --size 161x121 --rate 16000");
    CHECK_IN_PLACE(found);
    assert_string_equal(found.warnings, "");
    write_hdf5(take, OWN_FILTER);
    CHECK_REFUSED(1, "beamcam map take.h5 --array array.csv --rate 16000", "compression squeeze",
                  "HDF5_PLUGIN_PATH");
}

/* The bytes that the program reads show how often the chunk is unpacked. */
static void one_large_chunk_is_read_once(void **state)
{
    (void)state;
    sound_file take = save_ring(8, SF_FORMAT_FLOAT);
    const size_t size = sizeof(float) * 8 * take.n_frames;
    sound_file longer = {8, 16000, 36 * take.n_frames, scratch(36 * size)};
    memcpy(longer.samples, take.samples, size);
    write_hdf5(longer, H5Z_FILTER_DEFLATE);
    static const char count[] = "beamcam map take.h5 --array array.csv --rate 16k --size 8x6 "
                                "--duration %d >/dev/null && sed -n 's/rchar: //p' /proc/$$/io";
    const double of_one = strtod(run_well(count, 1), NULL),
                 of_five = strtod(run_well(count, 5), NULL);
    CHECK(of_one > (double)size / 2);
    CHECK_NEAR(of_five, of_one, (double)size / 2);
}

static void joined_files_and_pipes_say_what_one_file_says(void **state)
{
    (void)state;
    const field scene = field_ring(4, 0.1);
    const sound_file take = field_save(&scene);
    write_sound("whole.wav", take, SF_FORMAT_WAV | SF_FORMAT_PCM_32);
    CHECK_HOLDS(run("beamcam record whole.wav take.wav --array ring:8:0.1 -o out.wav").err,
                "32-bit floats");
    CHECK_REFUSED(1, "cat take.wav | beamcam map - --array array.csv --start 5",
                  "an earlier --start");
    CHECK_HOLDS(run("beamcam simulate --array uma16 --noise 40 --speed 340 --temperature 10 "
                    "--duration 0.1 -o out.wav")
                    .err,
                "--speed has no effect beside a later --temperature");
}

int test_formats(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ogg_file_names_the_order_that_its_encoder_made),
        cmocka_unit_test(a_pipe_gets_what_its_file_gets),
        cmocka_unit_test(bare_samples_are_told_of_raw),
        cmocka_unit_test(a_take_has_no_speakers_and_says_when_it_rounds),
        cmocka_unit_test(hdf5_takes_a_rate_and_names_a_missing_compression),
        cmocka_unit_test(one_large_chunk_is_read_once),
        cmocka_unit_test(joined_files_and_pipes_say_what_one_file_says),
    };
    return cmocka_run_group_tests_name("formats", tests, NULL, close_session);
}
