/* Sound, matrices and positions in .npy, .mat and benchmark HDF5 files, in JSON and HARK's XML, and
 * in memory. Each must give what the same numbers give as a WAV, a .npy of matrices or a table. */
#include "src/io/data/matrices.h"
#include "src/io/sound/take.h"
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/session.h"

#include <complex.h>
#include <unistd.h>
#if HAS_HDF5
#include <hdf5.h>
#endif
#if HAS_MATIO
#include <matio.h>
#endif

enum { N_MICS = 8, N_POSITION_VALUES = 3 * N_MICS };
#define RIG "--array array.csv --size 161x121 "

static field scene;
static sound_file take;

/* Samples that 16 bits hold exactly, so that every type gives the same map. */
static int save_take(void **state)
{
    (void)state;
    scene = field_ring(N_MICS, 0.1);
    take = field_save(&scene);
    for (int i = 0; i < take.n_frames * N_MICS; i++)
        take.samples[i] = roundf(take.samples[i] * 32768) / 32768;
    field_write("take.wav", take);
    map("take.wav " RIG "-o wanted.npy");
    return 0;
}

static void check_same_map(const char *input)
{
    CHECK_IN_PLACE(map("%s " RIG "-o got.npy", input));
    REQUIRE(have_same_bytes("got.npy", "wanted.npy"), "%s gives another map", input);
}

static void put_value(void *values, size_t index, const char *type, double value)
{
    const size_t size = type[2] - '0';
    const union {
        char bytes[8];
        int16_t int16;
        int32_t int32;
        float float32;
        double float64;
    } as_types[] = {{.int16 = (int16_t)(value * 0x1p15)},
                    {.int32 = (int32_t)(value * 0x1p31)},
                    {.float32 = (float)value},
                    {.float64 = value}};
    const char *bytes = as_types[type[1] == 'i' ? size / 4 : 1 + size / 4].bytes;
    for (size_t i = 0; i < size; i++)
        ((char *)values)[index * size + i] = bytes[type[0] == '>' ? size - 1 - i : i];
}

/* The take in a type such as ">i2", frame by frame or channel by channel. */
static void *pack_take(const char *type, bool by_channels)
{
    void *values = scratch(sizeof(double) * take.n_frames * N_MICS);
    for (int i = 0; i < take.n_frames * N_MICS; i++)
        put_value(values, by_channels ? i % N_MICS * take.n_frames + i / N_MICS : i, type,
                  take.samples[i]);
    return values;
}

static double *pack_positions(bool by_axes)
{
    double *values = scratch(N_POSITION_VALUES * sizeof *values);
    for (int i = 0; i < N_POSITION_VALUES; i++)
        values[by_axes ? i % 3 * N_MICS + i / 3 : i] = scene.mics_m[i / 3][i % 3];
    return values;
}

static void write_npy(const char *path, const char *type, bool is_fortran, const char *shape,
                      const void *values, size_t n_bytes)
{
    FILE *file = fopen(path, "wb");
    CHECK(file);
    const char *header = scratch_text("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type,
                                      is_fortran ? "True" : "False", shape);
    fprintf(file, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
    fwrite(values, 1, n_bytes, file);
    CHECK(fclose(file) == 0);
}

static void npy_sound_is_read_in_any_order_and_type(void **state)
{
    (void)state;
    static const char *const types[] = {"<f4", ">f4", "<f8", ">f8", "<i2", ">i2", "<i4", ">i4"};
    for (int i = 0; i < COUNT(types) + 4; i++) {
        const char *type = types[i % COUNT(types)];
        const bool is_fortran = i % 3 == 0, is_wide = i / 2 % 2;
        write_npy("take.npy", type, is_fortran, is_wide ? "(8, 16384)" : "(16384, 8)",
                  pack_take(type, is_fortran != is_wide),
                  (size_t)(type[2] - '0') * take.n_frames * N_MICS);
        check_same_map("take.npy --rate 16000");
    }
    map("take.wav " RIG "--start 0.3 --duration 0.5 -o stretch.npy");
    map("take.npy " RIG "--rate 16000 --start 0.3 --duration 0.5 -o got.npy");
    CHECK(have_same_bytes("got.npy", "stretch.npy"));
    run_well("beamcam record take.npy --rate 16000 --array array.csv -o copy.wav");
    check_same_map("copy.wav");
    const float *channels = pack_take("<f4", true);
    for (int m = 0; m < N_MICS; m++)
        write_npy(scratch_text("mic%d.npy", m), "<f4", false, "(16384,)",
                  channels + (size_t)m * take.n_frames, sizeof *channels * take.n_frames);
    check_same_map("mic?.npy --rate 16000");
}

static void npy_that_is_no_sound_is_refused_with_what_was_found(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"<f4", "(64, 64)", "either axis could be time"},
        {"<i8", "(512, 8)", "full scale"},
        {"<u2", "(512, 8)", "full scale"},
        {"<f2", "(512, 8)", "float32"},
        {"<U4", "(512, 8)", "float32"},
        {"<f4", "(0, 8)", "samples by channels"},
        {"<f4", "()", "samples by channels"},
        {"<f4", "(2, 512, 8)", "complex64"},
        {"<c8", "(512, 8)", "(frequencies, microphones, microphones)"},
        {"<f4", "(99999, 8)", "cut short"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        write_npy("bad.npy", cases[i][0], false, cases[i][1], take.samples, 1 << 16);
        CHECK_REFUSED(1, "beamcam map bad.npy --rate 16000 " RIG, "bad.npy", cases[i][0],
                      cases[i][1], cases[i][2]);
    }
    write_npy("bad.npy", "<f4", false, "(2048, 8)", take.samples, 1 << 16);
    CHECK_REFUSED(1, "beamcam map bad.npy " RIG, "states no sample rate", "--rate");
    CHECK_REFUSED(2, "beamcam map bad.npy --rate 16000 " RIG "-o bad.npy", "replace the input");
}

/* Both ways of reading must give the take from its frame 1000 on, and nothing else. */
static void check_samples(sound_spec spec, const char *what)
{
    enum { FIRST = 1000 };
    spec.start_s = FIRST / 16000.0;
    spec.duration_s = INFINITY;
    spec.n_names = 1;
    spec.rate_hz = 16000;
    sound *input = sound_open(&spec, &failure);
    REQUIRE(input, "%s: %s", what, failure.message);
    const sound_facts facts = *sound_describe(input);
    const size_t n_bytes = sizeof(float) * (take.n_frames - FIRST) * N_MICS;
    float *at_once = scratch(n_bytes), *in_turn = scratch(n_bytes);
    CHECK(facts.reads_anywhere && facts.n_frames == take.n_frames - FIRST);
    SUCCEEDS(sound_read_at(input, 0, facts.n_frames, at_once, &failure));
    sound_piece piece = {0};
    for (float *to = in_turn; !piece.is_last; to += piece.n_frames * N_MICS) {
        SUCCEEDS(sound_read(input, 777, &piece, &failure));
        samples_to_float(facts.kind, piece.samples, piece.n_frames * N_MICS, to);
    }
    sound_close(input);
    for (int i = 0; i < facts.n_frames * N_MICS; i++)
        REQUIRE(at_once[i] == take.samples[FIRST * N_MICS + i] && in_turn[i] == at_once[i],
                "%s differs at sample %d", what, i);
}

static void samples_in_memory_may_have_any_stride(void **state)
{
    (void)state;
    static const struct {
        const char *code;
        number_type type;
    } types[] = {{"<i2", NUMBER_INT16},
                 {"<i4", NUMBER_INT32},
                 {"<f4", NUMBER_FLOAT32},
                 {"<f8", NUMBER_FLOAT64},
                 {">f8", NUMBER_FLOAT64}};
    const char *const names[] = {"the buffer"};
    const int64_t n_frames = take.n_frames;
    for (int i = 0; i < COUNT(types); i++) {
        const int64_t size = types[i].code[2] - '0';
        /* Packed, transposed, with gaps, and backwards along both axes. */
        const int64_t steps[][2] = {{N_MICS, 1}, {1, n_frames}, {2 * N_MICS + 1, 2}, {-N_MICS, -1}};
        for (int way = 0; way < COUNT(steps); way++) {
            char *room = (char *)scratch(1 + 3 * size * n_frames * N_MICS) + 1;
            const int64_t first = steps[way][0] < 0 ? n_frames * N_MICS - 1 : 0;
            for (int at = 0; at < n_frames * N_MICS; at++)
                put_value(room, first + at / N_MICS * steps[way][0] + at % N_MICS * steps[way][1],
                          types[i].code, take.samples[at]);
            const number_view samples = {room + first * size,
                                         types[i].type,
                                         2,
                                         {n_frames, N_MICS},
                                         {steps[way][0] * size, steps[way][1] * size},
                                         .is_swapped = types[i].code[0] == '>'};
            check_samples((sound_spec){names, .samples = samples}, types[i].code);
        }
    }
    const number_view wide = {take.samples, NUMBER_FLOAT32, 2, {8, 2000}, {8000, 4}};
    FAILS(sound_open(&(sound_spec){names, 1, .rate_hz = 16000, .samples = wide}, &failure),
          BC_ERROR_INPUT, "is it transposed?");
}

/* The file is several windows long, so a part that is fetched begins within it. */
static void check_long_file(const char *path, int n_repeats)
{
    sound *input = sound_open(
        &(sound_spec){&path, 1, 0, INFINITY, .rate_hz = 16000, .is_rate_given = true}, &failure);
    REQUIRE(input, "%s", failure.message);
    CHECK(sound_describe(input)->n_frames == (int64_t)n_repeats * take.n_frames);
    const int count = take.n_frames * N_MICS;
    sound_piece piece = {0};
    for (int at = 0; !piece.is_last;) {
        SUCCEEDS(sound_read(input, 999, &piece, &failure));
        for (int i = 0; i < piece.n_frames * N_MICS; i++, at++) {
            const int gain = 1 + at / count;
            REQUIRE(piece.samples[i].real == take.samples[at % count] * (float)gain,
                    "%s differs at sample %d", path, at);
        }
    }
    SUCCEEDS(sound_seek(input, 5, &failure) && sound_read(input, 1, &piece, &failure));
    CHECK(piece.samples[0].real == take.samples[5 * N_MICS]);
    sound_close(input);
}

/* Channel by channel, and louder each time. */
static double *repeat_take(int n_repeats)
{
    const int n_frames = n_repeats * take.n_frames;
    double *values = scratch(sizeof *values * n_frames * N_MICS);
    for (int frame = 0; frame < n_frames; frame++) {
        const int turn = frame / take.n_frames;
        for (int m = 0; m < N_MICS; m++)
            values[m * n_frames + frame] =
                take.samples[frame % take.n_frames * N_MICS + m] * (1.0 + turn);
    }
    return values;
}

static void a_long_npy_is_read_window_by_window(void **state)
{
    (void)state;
    write_npy("long.npy", "<f8", false, "(8, 49152)", repeat_take(3), sizeof(double) * 8 * 49152);
    check_long_file("long.npy", 3);
}

/* Entry (k, m, n) for 1 Pa from the scene's source at 2000, 2250, ... Hz, at its place in an array
 * whose axes have these steps. */
static double complex *make_matrices(int n_frequencies, double speed_m_s, int k_step, int m_step,
                                     int n_step)
{
    double complex *matrices = scratch(sizeof *matrices * n_frequencies * N_MICS * N_MICS);
    const double *at = scene.sources[0].at_m;
    double paths_m[N_MICS];
    for (int m = 0; m < N_MICS; m++)
        paths_m[m] = hypot(hypot(scene.mics_m[m][0] - at[0], scene.mics_m[m][1] - at[1]), at[2]);
    for (int k = 0; k < n_frequencies; k++)
        for (int m = 0; m < N_MICS; m++)
            for (int n = 0; n < N_MICS; n++)
                matrices[k * k_step + m * m_step + n * n_step] =
                    cexp(-2 * I * M_PI * (2000 + 250 * k) / speed_m_s * (paths_m[m] - paths_m[n]));
    return matrices;
}

#if HAS_HDF5 || HAS_MATIO
static void check_source(findings found, double power_pa2)
{
    CHECK_IN_PLACE(found);
    assert_string_equal(found.unit, "dB SPL");
    CHECK_NEAR(found.peaks[0].level_db, 10 * log10(power_pa2 / 4e-10), 0.05);
}
#endif

static void matrices_in_memory_reach_the_imager(void **state)
{
    (void)state;
    enum { N_FREQUENCIES = 8, N_ENTRIES = N_FREQUENCIES * N_MICS * N_MICS };
    const double complex *wide = make_matrices(N_FREQUENCIES, 343, N_MICS * N_MICS, N_MICS, 1);
    float complex narrow[N_ENTRIES], got[N_ENTRIES];
    for (int i = 0; i < N_ENTRIES; i++)
        narrow[i] = (float complex)wide[i];
    for (int is_wide = 0; is_wide < 2; is_wide++) {
        const number_view shape = {.type = is_wide ? NUMBER_FLOAT64 : NUMBER_FLOAT32,
                                   .n_axes = 3,
                                   .sizes = {N_FREQUENCIES, N_MICS, N_MICS},
                                   .is_complex = true};
        const matrix_spec spec = {
            "the matrices", "2000,2250,2500,2750,3000,3250,3500,3750.5",
            numbers_lay_out(shape, LAST_AXIS_FASTEST, is_wide ? (const void *)wide : narrow, NULL)};
        bool are_matrices;
        SUCCEEDS(matrices_detect(&spec, &are_matrices, &failure) && are_matrices);
        matrix_file *given = matrices_open(&spec, &failure);
        REQUIRE(given, "%s", failure.message);
        CHECK(given->n_channels == N_MICS && given->frequencies_hz[7] == 3750.5);
        bc_config config;
        bc_config_init(&config, sizeof config);
        config.n_mics = config.n_channels = N_MICS;
        config.positions_m = scene.mics_m[0];
        config.gains = (const double[N_MICS]){1, 1, 1, 1, 1, 1, 1, 1};
        config.frequencies_hz = given->frequencies_hz, config.n_frequencies = given->n_frequencies;
        config.band = BC_BAND_RANGE, config.band_hz[0] = 1000, config.band_hz[1] = 4000;
        config.backend = BC_BACKEND_REFERENCE;
        config.width = config.height = 4;
        bc_imager *imager = bc_imager_create(&config, &failure);
        SUCCEEDS(imager && matrices_give(given, &config, imager, &failure) &&
                 bc_imager_update(imager, NULL, &failure) &&
                 bc_imager_csm(imager, N_FREQUENCIES, (float *)got, &failure));
        CHECK_NEAR(given->powers[3], N_FREQUENCIES, 1e-6);
        for (int i = 0; i < N_ENTRIES; i++)
            CHECK_NEAR(cabs(got[i] - wide[i]), 0, 1e-6);
        bc_imager_destroy(imager);
        matrices_close(given);
    }
}

static const mic_array *load(array_spec spec)
{
    mic_array *array = scratch(sizeof *array);
    SUCCEEDS(array_load(&spec, array, &failure));
    return array;
}

static void check_ring(array_spec spec)
{
    const mic_array *array = load(spec);
    CHECK(array->n_mics == N_MICS && array->warnings.count == 0);
    for (int i = 0; i < N_POSITION_VALUES; i++)
        CHECK_NEAR(array->positions_m[i / 3][i % 3], scene.mics_m[i / 3][i % 3], 1e-7);
}

static void check_array_refused(array_spec spec, const char *part)
{
    FAILS(array_load(&spec, scratch(sizeof(mic_array)), &failure), BC_ERROR_INPUT, part);
    CHECK_HOLDS(failure.message, spec.name);
}

static void positions_in_memory_are_checked_like_a_file(void **state)
{
    (void)state;
    double *values = pack_positions(false);
    array_spec spec = {"the positions", .positions = values, .n_positions = N_MICS};
    check_ring(spec);
    for (int i = 0; i < N_POSITION_VALUES; i++)
        values[i] *= i % 3 ? 1000 : -1000;
    check_array_refused(spec, "--unit mm");
    spec.unit_m = 1e-3;
    spec.pose.is_mirrored = true;
    check_ring(spec);
    memcpy(values + 9, values, 3 * sizeof *values);
    check_array_refused(spec, "microphones 1 and 4 are at one place");
    values[4] = NAN;
    check_array_refused(spec, "microphone 2 has no finite number for y");
    spec.n_positions = 1;
    check_array_refused(spec, "(1, 3)");
    spec.n_positions = BC_MAX_MICS + 1;
    check_array_refused(spec, "2 to 1024");
    const mic_array *three = load((array_spec){
        "three", .positions = (double[]){6, 0, 1, 0, 1, 0, 0, 0, 2}, .n_positions = 3});
    assert_int_equal(three->warnings.count, 1);
    assert_string_equal(three->warnings.items[0].code, "array-unit");
}

static void npy_positions_lie_either_way(void **state)
{
    (void)state;
    const array_spec spec = {"mics.npy"};
    for (int i = 0; i < 4; i++) {
        const bool is_wide = i % 2, is_fortran = i / 2;
        write_npy("mics.npy", "<f8", is_fortran, is_wide ? "(3, 8)" : "(8, 3)",
                  pack_positions(is_wide != is_fortran), sizeof(double) * N_POSITION_VALUES);
        check_ring(spec);
    }
    const int64_t square[] = {1, 0, 0, -1, 2, 0, 0, 3, 0, 0, 0, 0};
    write_npy("mics.npy", "<i8", false, "(3, 3)", square, sizeof square);
    CHECK(load(spec)->warnings.count == 0 && load(spec)->positions_m[1][0] == -1);
    write_npy("mics.npy", "<i8", true, "(3, 3)", square, sizeof square);
    assert_string_equal(load(spec)->warnings.items[0].code, "ambiguous-table");
    write_npy("mics.npy", "<i4", false, "(4, 4)", square, sizeof square);
    check_array_refused(spec, "int32 in the shape (4, 4)");
    write_npy("mics.npy", "<c8", false, "(4, 3)", square, sizeof square);
    check_array_refused(spec, "complex64");
}

/* The ring, with each microphone in a format that takes its number and then x, y and z. */
static void write_ring(const char *path, const char *before, const char *const parts[5],
                       const char *after, double scale)
{
    const char *text = before;
    for (int m = 0; m < N_MICS; m++)
        text = scratch_text("%s%s%s%s%.9g%s%.9g%s%.9g%s", text, m && *after != '<' ? ",\n" : "\n",
                            *parts[0] ? scratch_text("%s%d", parts[0], m) : "", parts[1],
                            scale * scene.mics_m[m][0], parts[2], scale * scene.mics_m[m][1],
                            parts[3], scale * scene.mics_m[m][2], parts[4]);
    write_text(path, scratch_text("%s%s", text, after));
}

static void text_formats_give_the_array(void **state)
{
    (void)state;
    static const char *const triple[] = {"", "[", ", ", ", ", "]"};
    static const char *const object[] = {"{\"id\": ", ", \"X\": ", ", \"y\": \"",
                                         "\", \"z\": ", "}"};
    static const char *const hark[] = {"<position id='", "' x='", "' y='", "' z='", "'/>"};
    write_ring("mics.json", "[", triple, "]", 1);
    check_ring((array_spec){"mics.json"});
    write_ring("mics.txt", "{\"gains\": [1, 2], \"units\": \"cm\", \"rig\": {\"mics\": [", object,
               "]}}", 100);
    check_ring((array_spec){"mics.txt"});
    check_array_refused((array_spec){"mics.txt", 1e-3}, "another unit than --unit");
    write_ring("hark.xml", "<hark_xml><positions type='microphone' coordinate='cartesian'>", hark,
               "</positions></hark_xml>", 1);
    check_ring((array_spec){"hark.xml"});
    field_write_array(&scene, "ascii.mat");
    check_ring((array_spec){"ascii.mat"});
    write_text("rows.txt", "z,0,0,0,0.5\nx,0.1,0.2,0.3,0.4\ny,0,0.1,0,0.1\n");
    const double *last_m = load((array_spec){"rows.txt"})->positions_m[3];
    CHECK(last_m[0] == 0.4 && last_m[1] == 0.1 && last_m[2] == 0.5);
    static const char *const cases[][2] = {
        {"{\"mics\": [[0,0,0],[1,0,0]], \"sources\": [[0,0,2],[1,0,2]]}", "\"mics\", \"sources\""},
        {"{\"mics\": []}", "no list of positions"},
        {"[[0,0,0],[1,0],[0,1,0],[1,1,0]]", "item 2 of the list has 2 numbers"},
        {"[[0,0,0],[1,null,0]]", "microphone 2 has no finite number for y"},
        {"[{\"x\":0,\"y\":0,\"z\":1},{\"x\":1,\"y\":0}]",
         "item 2 of the list has no number for \"z\""},
        {"[{\"id\":2,\"x\":0,\"y\":0},{\"id\":1,\"x\":1,\"y\":0}]", "the id 1 after 2"},
        {"{\"meta\": {\"unit\": \"cm\"}, \"mics\": [[0,0,0],[1,0,0]]}", "not beside"},
        {"[{\"x\":0,\"y\":0,\"unit\":\"cm\"}, {\"x\":0,\"y\":20,\"unit\":\"mm\"}]", "one unit"},
        {"{\"unit\": \"yards\", \"mics\": [[0,0,0],[1,0,0]]}", "'yards'"},
        {"[[0,0,0],\n[1,0,0],]", "line 2: the JSON is damaged"},
        {"<hark_xml><positions type='tsp'/></hark_xml>", "type 'tsp'"},
        {"<hark_xml><positions coordinate='polar'/></hark_xml>", "'polar' coordinates"},
        {"<hark_xml><positions/><positions/></hark_xml>", "second list"},
        {"<hark_xml><position id='1' x='0' y='0' z='0'/><position id='0' x='1' y='0' z='0'/>"
         "</hark_xml>",
         "microphone 0 after 1"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("bad.txt", cases[i][0]);
        check_array_refused((array_spec){"bad.txt"}, cases[i][1]);
    }
}

static void a_mat_of_libsndfile_keeps_its_full_scale(void **state)
{
    (void)state;
    static const int encodings[] = {SF_FORMAT_PCM_16, SF_FORMAT_PCM_32, SF_FORMAT_DOUBLE};
    for (int i = 0; i < 2 * COUNT(encodings); i++) {
        write_sound("data.mat", take, (i % 2 ? SF_FORMAT_MAT4 : SF_FORMAT_MAT5) | encodings[i / 2]);
        write_sound("same.wav", take, SF_FORMAT_WAV | encodings[i / 2]);
        CHECK_NEAR(map("data.mat " RIG).peaks[0].level_db, map("same.wav " RIG).peaks[0].level_db,
                   1e-3);
    }
}

static void other_formats_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const arrays[][2] = {
        {"mics.yaml", "YAML"}, {"mics.m", "MATLAB source"}, {"mics.xlsx", "spreadsheet"}};
    static const char *const sounds[][2] = {
        {"take.tdms", "TDMS"}, {"take.uff", "UFF"}, {"take.csv", "CSV"}, {"take.npz", "NumPy"}};
    for (int i = 0; i < COUNT(arrays); i++) {
        write_text(arrays[i][0], "mics:\n  - [0.05, 0, 0]\n  - [0, 0.05, 0]\n");
        CHECK_REFUSED(1, scratch_text("beamcam map take.wav --array %s", arrays[i][0]),
                      arrays[i][0], arrays[i][1], "docs/python.md");
    }
    for (int i = 0; i < COUNT(sounds); i++) {
        write_text(sounds[i][0], "0.1,0.2\n0.3,0.4\n");
        CHECK_REFUSED(1, scratch_text("beamcam map %s " RIG, sounds[i][0]), sounds[i][0],
                      sounds[i][1], "docs/python.md");
    }
}

#if HAS_MATIO

typedef struct {
    enum mat_ft version;
    enum matio_compression compression;
} mat_kind;

static const mat_kind mat_kinds[] = {
    {MAT_FT_MAT5, MAT_COMPRESSION_NONE},
    {MAT_FT_MAT5, MAT_COMPRESSION_ZLIB},

#if HAS_HDF5
    {MAT_FT_MAT73, MAT_COMPRESSION_ZLIB},
#endif
};

/* A third size of 0 leaves that axis out. */
typedef struct {
    const char *name;
    size_t sizes[3];
    void *values;
    enum { REAL, SHORT, COMPLEX } type;
} mat_variable;

/* The variables end with one that has no name. */
static void write_mat(mat_kind kind, const mat_variable *variables)
{
    mat_t *file = Mat_CreateVer("data.mat", NULL, kind.version);
    CHECK(file);
    for (const mat_variable *v = variables; v->name; v++) {
        size_t sizes[3] = {v->sizes[0], v->sizes[1], v->sizes[2]};
        const size_t n_complex = v->type == COMPLEX ? sizes[0] * sizes[1] * sizes[2] : 0;
        double *parts = scratch((2 * n_complex + 1) * sizeof *parts);
        for (size_t i = 0; i < 2 * n_complex; i++)
            parts[i % 2 * n_complex + i / 2] = ((const double *)v->values)[i];
        mat_complex_split_t split = {parts, parts + n_complex};
        matvar_t *written =
            Mat_VarCreate(v->name, v->type == SHORT ? MAT_C_INT16 : MAT_C_DOUBLE,
                          v->type == SHORT ? MAT_T_INT16 : MAT_T_DOUBLE, sizes[2] ? 3 : 2, sizes,
                          n_complex ? &split : v->values, n_complex ? MAT_F_COMPLEX : 0);
        CHECK(written && Mat_VarWrite(file, written, kind.compression) == 0);
        Mat_VarFree(written);
    }
    Mat_Close(file);
}

static void mat_sound_is_found_among_other_variables(void **state)
{
    (void)state;
    const size_t n_frames = take.n_frames;
    for (int i = 0; i < COUNT(mat_kinds); i++) {
        const mat_variable rate = {i ? "fs" : "Fs", {1, 1}, &(double){16000}},
                           tall = {"p", {n_frames, N_MICS}, pack_take("<f8", true)},
                           wide = {"counts", {N_MICS, n_frames}, pack_take("<i2", false), SHORT},
                           times = {"t", {n_frames, 1}, tall.values},
                           mics = {"mics", {3, N_MICS}, pack_positions(false)};
        write_mat(mat_kinds[i], (mat_variable[]){times, mics, tall, rate, {NULL}});
        check_same_map("data.mat");
        check_ring((array_spec){"data.mat"});
        write_mat(mat_kinds[i], (mat_variable[]){tall, wide, {NULL}});
        check_same_map("data.mat:counts --rate 16000");
        CHECK_REFUSED(1, "beamcam map data.mat " RIG, "p (16384, 8) float64",
                      "counts (8, 16384) int16", "data.mat:");
        CHECK_REFUSED(1, "beamcam map data.mat:q " RIG, "no variable 'q'", "p (16384, 8)");
        CHECK_REFUSED(1, "beamcam map data.mat:p " RIG, "fs or Fs", "--rate");
        check_array_refused((array_spec){"data.mat"}, "no variable that could be positions");
        check_array_refused((array_spec){"data.mat:p"}, "(16384, 8)");
        CHECK_REFUSED(2, "ln -sf data.mat link.npy; beamcam map data.mat:p " RIG "-o link.npy",
                      "would replace the input");
        CHECK(truncate("data.mat", 100000) == 0);
        const outcome cut = run("beamcam map data.mat:p --rate 16000 " RIG);
        CHECK(cut.status == 1 && strchr(cut.err, '\n')[1] == '\0');
        CHECK_HOLDS(cut.err, i < 2 ? "cut short" : "damaged");
    }
    write_mat(mat_kinds[0], (mat_variable[]){{"p", {n_frames, N_MICS}, pack_take("<f8", true)},
                                             {"fs", {1, 1}, &(double){16000}},
                                             {"Fs", {1, 1}, &(double){48000}},
                                             {NULL}});
    CHECK_REFUSED(1, "beamcam map data.mat " RIG, "differ", "--rate");
}

static void a_long_mat_is_read_window_by_window(void **state)
{
    (void)state;
    enum { N_REPEATS = 5 };
    const mat_variable variables[] = {
        {"p", {(size_t)N_REPEATS * take.n_frames, N_MICS}, repeat_take(N_REPEATS)}, {NULL}};
    for (int i = 0; i < COUNT(mat_kinds); i++) {
        write_mat(mat_kinds[i], variables);
        check_long_file("data.mat", N_REPEATS);
    }
}

/* MATLAB's first axis runs fastest. A mistaken order would put the source on the other side. */
static void mat_matrices_keep_their_rows_and_columns(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * COUNT(mat_kinds); i++) {
        const int n = i % 2 ? N_MICS : 5;
        const char *options = scratch_text(RIG "--gain 1 --band 2100:9000 --frequencies 2000:%d",
                                           2000 + 250 * (n - 1));
        write_mat(
            mat_kinds[i / 2],
            (mat_variable[]){{"last", {8, 8, n}, make_matrices(n, 343, 64, 1, 8), COMPLEX},
                             {"first", {n, 8, 8}, make_matrices(n, 343, 1, n, 8 * n), COMPLEX},
                             {NULL}});
        check_source(map("data.mat:last %s", options), n - 1);
        check_source(map("data.mat:first %s", options), n - 1);
    }
    write_mat(mat_kinds[0],
              (mat_variable[]){{"csm", {8, 8, 8}, make_matrices(8, INFINITY, 64, 1, 8), COMPLEX},
                               {"mics", {3, N_MICS}, pack_positions(false)},
                               {NULL}});
    CHECK_REFUSED(1, "beamcam map data.mat --frequencies 1k:8k " RIG, "first axis or the last");
    CHECK_REFUSED(2, "beamcam track data.mat " RIG, "needs sound", "(8, 8, 8)");
}

#else

static void mat_files_are_refused_by_this_build(void **state)
{
    (void)state;
    CHECK_REFUSED(1, "echo >data.mat; beamcam map data.mat:p " RIG, "MATIO=0");
    check_skip("this build has MATIO=0, so no .mat is read");
}

#endif

#if HAS_HDF5

/* A third size of 0 leaves that axis out. With `is_packed` it lies in compressed chunks. */
static void put_dataset(hid_t file, const char *path, const hsize_t sizes[3], const double *values,
                        bool is_packed)
{
    const int n_axes = sizes[2] ? 3 : 2;
    const hid_t links = H5Pcreate(H5P_LINK_CREATE), layout = H5Pcreate(H5P_DATASET_CREATE),
                space = H5Screate_simple(n_axes, sizes, NULL);
    H5Pset_create_intermediate_group(links, 1);
    if (is_packed) {
        H5Pset_chunk(layout, n_axes, (const hsize_t[]){sizes[0] / 2, 1, 1});
        H5Pset_deflate(layout, 1);
    }
    const hid_t dataset = H5Dcreate2(file, path, H5T_IEEE_F64BE, space, links, layout, H5P_DEFAULT);
    CHECK(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Dclose(dataset);
    H5Sclose(space);
    H5Pclose(layout);
    H5Pclose(links);
}

static void put_attribute(hid_t file, const char *owner, const char *name, hid_t type,
                          const void *value)
{
    const hid_t space = H5Screate(H5S_SCALAR),
                attribute = H5Acreate_by_name(file, owner, name, type, space, H5P_DEFAULT,
                                              H5P_DEFAULT, H5P_DEFAULT);
    CHECK(H5Awrite(attribute, type, value) >= 0);
    H5Aclose(attribute);
    H5Sclose(space);
}

typedef struct {
    bool is_reversed, has_layout;   /* of all axes, as a column-major program leaves them */
    double speed_m_s, mach_x, sign; /* each is left out where it is 0 */
    const char *units;
    int n_frequencies;
} benchmark_form;

static hid_t begin_benchmark(benchmark_form form)
{
    const hid_t file = H5Fcreate("bench.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    put_dataset(file, "MetaData/ArrayAttributes/microphonePositionsM",
                form.is_reversed ? (hsize_t[3]){3, N_MICS} : (hsize_t[3]){N_MICS, 3},
                pack_positions(form.is_reversed), false);
    double layout[24];
    for (int i = 0; i < 24; i++)
        layout[form.is_reversed ? i : i % 2 * 12 + i / 2 % 3 * 4 + i / 6] = i + 1;
    if (form.has_layout)
        put_dataset(file, "MetaData/dataLayout",
                    form.is_reversed ? (hsize_t[]){4, 3, 2} : (hsize_t[]){2, 3, 4}, layout, false);
    put_dataset(file, "MeasurementData/machNumber", (hsize_t[3]){1, 3}, (double[3]){form.mach_x},
                false);
    if (form.speed_m_s > 0)
        put_attribute(file, "MeasurementData", "speedOfSoundMPerS\t", H5T_NATIVE_DOUBLE,
                      &form.speed_m_s);
    return file;
}

static void write_benchmark_sound(benchmark_form form, int n_frames, const double *samples)
{
    static const char path[] = "MicrophoneData/microphoneDataPa";
    const hid_t file = begin_benchmark(form);
    put_dataset(file, path,
                form.is_reversed ? (hsize_t[3]){N_MICS, n_frames} : (hsize_t[3]){n_frames, N_MICS},
                samples, !form.is_reversed);
    put_attribute(file, path, "sampleRateHz", H5T_NATIVE_INT, &(int){16000});
    H5Fclose(file);
}

static void write_benchmark_matrices(benchmark_form form, bool has_frequency_first)
{
    const int n = form.n_frequencies;
    const double speed_m_s = form.speed_m_s > 0 ? form.speed_m_s : 343;
    const double complex *matrices = has_frequency_first ? make_matrices(n, speed_m_s, 64, 1, 8)
                                                         : make_matrices(n, speed_m_s, 1, 8 * n, n);
    double real[N_MICS * 64], imaginary[N_MICS * 64], frequencies_hz[N_MICS];
    for (int i = 0; i < n * 64; i++) {
        real[i] = creal(matrices[i]);
        imaginary[i] = form.sign < 0 ? -cimag(matrices[i]) : cimag(matrices[i]);
        frequencies_hz[i % n] = 2000 + 250 * (i % n);
    }
    const hid_t file = begin_benchmark(form), text = H5Tcopy(H5T_C_S1);
    const hsize_t *sizes = has_frequency_first ? (hsize_t[]){n, 8, 8} : (hsize_t[]){8, 8, n};
    put_dataset(file, form.sign < 0 ? "CsmData/CsmReal" : "CsmData/csmReal", sizes, real, true);
    put_dataset(file, "CsmData/csmImaginary", sizes, imaginary, false);
    put_dataset(file, "CsmData/binCenterFrequenciesHz", (hsize_t[3]){1, n}, frequencies_hz, false);
    if (form.sign != 0)
        put_attribute(file, "CsmData", "fftSign", H5T_NATIVE_DOUBLE, &form.sign);
    H5Tset_size(text, form.sign < 0 ? H5T_VARIABLE : strlen(form.units));
    put_attribute(file, "CsmData", "csmUnits", text,
                  form.sign < 0 ? (const void *)&form.units : form.units);
    H5Tclose(text);
    H5Fclose(file);
}

static void benchmark_sound_brings_its_array_and_its_air(void **state)
{
    (void)state;
    const double level_db = map("take.wav " RIG "--gain 1").peaks[0].level_db;
    for (int i = 0; i < 4; i++) {
        const benchmark_form form = {i % 2, i / 2};
        write_benchmark_sound(form, take.n_frames, pack_take("<f8", form.is_reversed));
        const findings found = map("bench.h5 --size 161x121");
        check_source(found, 4e-10 * pow(10, level_db / 10));
        assert_string_equal(found.codes, "");
        check_ring((array_spec){"bench.h5"});
    }
    CHECK_NEAR(map("bench.h5 --mirror").peaks[0].azimuth_deg, -14, 0.5);
    CHECK_NEAR(map("bench.h5 --array ring:8:0.2").peaks[0].azimuth_deg, 7, 0.5);
    CHECK_NEAR(map("bench.h5 --gain 10").peaks[0].level_db, level_db + 20, 0.05);
    run_well("beamcam record bench.h5 -o copy.wav");
    check_source(map("copy.wav"), 4e-10 * pow(10, level_db / 10));

    write_benchmark_sound((benchmark_form){.speed_m_s = 171.5, .mach_x = 0.125}, take.n_frames,
                          pack_take("<f8", false));
    const findings slow = map("bench.h5 --band 1k:2k");
    CHECK_NEAR(slow.peaks[0].azimuth_deg, 7, 0.5);
    assert_string_equal(slow.codes, "unused-flow ");
    assert_string_equal(slow.remedy, "--flow 0.125,0,0");
    CHECK_IN_PLACE(map("bench.h5 --temperature 20"));
    const findings told = map("bench.h5 --speed 343 --flow 0,0,0");
    CHECK_IN_PLACE(told);
    assert_string_equal(told.codes, "");
    write_benchmark_sound((benchmark_form){true, .speed_m_s = 0.343}, 5 * take.n_frames,
                          repeat_take(5));
    check_long_file("bench.h5", 5);
    CHECK_REFUSED(1, "beamcam map bench.h5", "0.343 m/s", "--speed");
}

/* As h5py writes it: an HDF5 file behind MATLAB's header, with names that are padded with zeros. */
static void a_mat_that_python_wrote_is_read(void **state)
{
    (void)state;
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE), text = H5Tcopy(H5T_C_S1);
    H5Pset_userblock(creation, 512);
    H5Tset_size(text, strlen("double"));
    H5Tset_strpad(text, H5T_STR_NULLPAD);
    const hid_t file = H5Fcreate("python.mat", H5F_ACC_TRUNC, creation, H5P_DEFAULT);
    put_dataset(file, "p", (hsize_t[3]){N_MICS, take.n_frames}, pack_take("<f8", true), false);
    put_dataset(file, "fs", (hsize_t[3]){1, 1}, &(double){16000}, false);
    put_dataset(file, "meta/a", (hsize_t[3]){1, 1}, &(double){1}, false);
    put_attribute(file, "meta", "MATLAB_class", text, "struct");
    put_attribute(file, "p", "MATLAB_class", text, "double");
    put_attribute(file, "fs", "MATLAB_class", text, "double");
    H5Fclose(file);
    H5Tclose(text);
    H5Pclose(creation);
    FILE *bytes = fopen("python.mat", "r+b");
    CHECK(bytes && fprintf(bytes, "%-124s%c%cIM", "MATLAB 7.3 MAT-file", 0, 2) == 128);
    CHECK(fclose(bytes) == 0);
    check_same_map("python.mat");
}

static void benchmark_matrices_follow_their_layout_sign_and_units(void **state)
{
    (void)state;
    for (int i = 0; i < 16; i++) {
        const bool is_density = i % 3 == 0;
        const benchmark_form form = {i & 1,
                                     i & 2,
                                     300,
                                     0,
                                     i & 4 ? -1 : 1,
                                     is_density ? "Pa^2/Hz" : "Pa^2",
                                     i & 8 ? N_MICS : 3};
        write_benchmark_matrices(form, form.is_reversed);
        const findings found =
            map("bench.h5 --size 161x121 --band 2200:%d", 1800 + 250 * form.n_frequencies);
        check_source(found, (form.n_frequencies - 1) * (is_density ? 250 : 1));
        assert_string_equal(found.codes, "");
    }
    write_benchmark_matrices((benchmark_form){.units = "Pa^2", .n_frequencies = 3}, false);
    CHECK_HOLDS(map("bench.h5").warnings, "states no fftSign");
    write_benchmark_matrices((benchmark_form){.sign = 1, "Pa^2/Hz", 1}, false);
    CHECK_HOLDS(map("bench.h5").warnings, "each counts for 1 Hz");
    write_benchmark_matrices((benchmark_form){.sign = 1, "dB", 3}, false);
    CHECK_REFUSED(1, "beamcam map bench.h5", "'dB'", "Pa^2/Hz");
    write_benchmark_matrices((benchmark_form){.sign = 1, "Pa^2", 3}, true);
    CHECK_REFUSED(1, "beamcam map bench.h5", "(3, 8, 8)", "rows cannot be told from columns");
    H5Fclose(begin_benchmark((benchmark_form){0}));
    CHECK_REFUSED(1, "beamcam map bench.h5", "/time_data", "csmReal", "docs/python.md");
}

#else

static void hdf5_files_are_refused_by_this_build(void **state)
{
    (void)state;
    CHECK_REFUSED(1, "echo >bench.h5; beamcam map bench.h5", "HDF5=0");
    check_skip("this build has HDF5=0, so no benchmark file is read");
}

#endif

int test_datafiles(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(npy_sound_is_read_in_any_order_and_type),
        cmocka_unit_test(npy_that_is_no_sound_is_refused_with_what_was_found),
        cmocka_unit_test(a_long_npy_is_read_window_by_window),
        cmocka_unit_test(samples_in_memory_may_have_any_stride),
        cmocka_unit_test(matrices_in_memory_reach_the_imager),
        cmocka_unit_test(positions_in_memory_are_checked_like_a_file),
        cmocka_unit_test(npy_positions_lie_either_way),
        cmocka_unit_test(text_formats_give_the_array),
        cmocka_unit_test(a_mat_of_libsndfile_keeps_its_full_scale),
        cmocka_unit_test(other_formats_are_refused_by_name),
#if HAS_MATIO
        cmocka_unit_test(mat_sound_is_found_among_other_variables),
        cmocka_unit_test(a_long_mat_is_read_window_by_window),
        cmocka_unit_test(mat_matrices_keep_their_rows_and_columns),
#else
        cmocka_unit_test(mat_files_are_refused_by_this_build),
#endif
#if HAS_HDF5
        cmocka_unit_test(benchmark_sound_brings_its_array_and_its_air),
        cmocka_unit_test(a_mat_that_python_wrote_is_read),
        cmocka_unit_test(benchmark_matrices_follow_their_layout_sign_and_units),
#else
        cmocka_unit_test(hdf5_files_are_refused_by_this_build),
#endif
    };
    return cmocka_run_group_tests_name("datafiles", tests, save_take, NULL);
}
