/* Cross-spectral matrices as input and as output. */
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/support/waves.h"

#include <complex.h>

enum { N_MICS = 4, N_FREQUENCIES = 3, N_ENTRIES = N_FREQUENCIES * N_MICS * N_MICS };
#define GIVEN "given.npy --array square.csv --frequencies 0,1234.5,2.5k --gain 1 --size 81x61"

/* A source of 1 Pa at (0.3, -0.2, 2), made with none of the product's geometry. */
static double complex *make_matrices(void)
{
    static const double mics_m[N_MICS][2] = {
        {0.05, 0.04}, {-0.05, 0.04}, {-0.04, -0.05}, {0.06, -0.05}};
    static const double frequencies_hz[N_FREQUENCIES] = {0, 1234.5, 2500};
    write_text("square.csv", "0.05,0.04\n-0.05,0.04\n-0.04,-0.05\n0.06,-0.05\n");
    double complex *matrices = scratch(N_ENTRIES * sizeof *matrices);
    for (int i = 0; i < N_ENTRIES; i++) {
        const double *m = mics_m[i / N_MICS % N_MICS], *n = mics_m[i % N_MICS];
        const double r_m = hypot(hypot(m[0] - 0.3, m[1] + 0.2), 2),
                     r_n = hypot(hypot(n[0] - 0.3, n[1] + 0.2), 2);
        matrices[i] = (4 + 0.09 + 0.04) / (r_m * r_n) *
                      cexp(-2 * I * M_PI * frequencies_hz[i / N_MICS / N_MICS] / 343 * (r_m - r_n));
    }
    return matrices;
}

static void write_npy(const char *type, const char *order, const char *shape, const void *values,
                      size_t n_bytes)
{
    FILE *file = fopen("given.npy", "wb");
    CHECK(file);
    const char *header =
        scratch_text("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type, order, shape);
    fprintf(file, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
    fwrite(values, 1, n_bytes, file);
    CHECK(fclose(file) == 0);
}

static void write_matrices(const double complex *matrices)
{
    write_npy("<c16", "False", "(3, 4, 4)", matrices, N_ENTRIES * sizeof *matrices);
}

static void check_source(findings found, double level_db)
{
    CHECK_NEAR(found.peaks[0].x_m, 0.3, 0.02);
    CHECK_NEAR(found.peaks[0].y_m, -0.2, 0.02);
    CHECK_NEAR(found.peaks[0].level_db, level_db, 0.02);
}

static void any_frequencies_are_steered_right(void **state)
{
    require_backend(*state);
    write_matrices(make_matrices());
    const char *options = scratch_text(GIVEN " --backend %s", (const char *)*state);
    const findings line = map("%s --band line:1200", options);
    check_source(line, 93.98);
    CHECK(line.band_hz[0] == 1234.5 && line.n_blocks == -1);
    static const char *const ways[] = {"",
                                       "--clip bin",
                                       "--method clean-sc",
                                       "--method orthogonal",
                                       "--method functional --gamma 1",
                                       "--exclude 2"};
    for (int i = 0; i < COUNT(ways); i++)
        check_source(map("%s --band 0:3k %s", options, ways[i]), 96.99);
    check_source(map("%s --band line:2500 --gain 10 --weighting a", options), 113.98 + 1.27);
    CHECK_HOLDS(map("%s --band line:2000", options).warnings, "nearest to line:2000 is 2500 Hz");
    CHECK_HOLDS(map("%s --band octave:2500", options).warnings, "cover only 2500 to 2500 Hz");
    CHECK_HOLDS(map("%s", options).warnings, "of the 3 matrices lie in the array's useful band");
    const char *csv = run_well("beamcam spectrum %s --band 0:3k --region 0:0.6,-0.5:0.1", options);
    CHECK(read_cell(csv, 1, 0) == 1234.5 && read_cell(csv, 2, 0) == 2500);
    CHECK_NEAR(read_cell(csv, 2, 1), 93.98, 0.05);
}

static void other_ways_of_saving_give_the_same_map(void **state)
{
    (void)state;
    double complex *matrices = make_matrices();
    float complex narrow[N_ENTRIES];
    for (int i = 0; i < N_ENTRIES; i++)
        narrow[(i % N_MICS * N_MICS + i / N_MICS % N_MICS) * N_FREQUENCIES + i / N_MICS / N_MICS] =
            (float complex)matrices[i];
    write_npy("<c8", "True", "(3,4,4)", narrow, sizeof narrow);
    check_source(map(GIVEN " --band line:2500"), 93.98);
    uint32_t swapped[2 * N_ENTRIES];
    memcpy(swapped, narrow, sizeof swapped);
    for (int i = 0; i < COUNT(swapped); i++)
        swapped[i] = __builtin_bswap32(swapped[i]);
    write_npy(">c8", "True", "(3,4,4)", swapped, sizeof swapped);
    check_source(map(GIVEN " --band line:2500"), 93.98);
    write_npy("<c16", "False", "(4L, 4L)", matrices + (size_t)2 * N_MICS * N_MICS,
              sizeof *matrices * N_MICS * N_MICS);
    check_source(map(GIVEN " --frequencies 2500"), 93.98);
    for (int i = 0; i < N_FREQUENCIES * N_MICS; i++)
        matrices[i * N_MICS + i % N_MICS] = 0;
    write_matrices(matrices);
    check_source(map(GIVEN " --band line:2500"), 93.98);
    CHECK_HOLDS(map(GIVEN " --band line:2500 --method capon").warnings, "diagonal is 0");
}

static void a_wrong_file_is_refused_with_what_was_found(void **state)
{
    (void)state;
    double complex *matrices = make_matrices();
    const char *command = "beamcam map " GIVEN " --band 1k:3k";
    static const char *const layouts[][4] = {
        {"<f8", "(3, 4, 4)", "<f8", "complex64"},
        {"<c32", "(3, 4, 4)", "<c32", "complex128"},
        {"<c16", "(4, 4, 3)", "(4, 4, 3)", "moveaxis"},
        {"<c16", "(48,)", "(48,)", "(frequencies, microphones, microphones)"},
        {"<c16", "(3, 5, 5)", "cut short", "1200 bytes"},
        {"<c16", "(3, 3, 3)", "3 microphones", "array has 4"},
        {"<c16", "(2, 4, 4)", "names 3", "2 matrices"},
        {"<c16", "(0, 4, 4)", "(0, 4, 4)", "1 to"},
        {"<c16", "[", "no .npy file", "numpy.save"},
    };
    for (int i = 0; i < COUNT(layouts); i++) {
        write_npy(layouts[i][0], "False", layouts[i][1], matrices, N_ENTRIES * sizeof *matrices);
        CHECK_REFUSED(1, command, "given.npy", layouts[i][2], layouts[i][3]);
    }
    write_matrices(matrices);
    CHECK_REFUSED(2, "beamcam map given.npy --array square.csv", "3 matrices", "--frequencies");
    CHECK_REFUSED(2, "beamcam map " GIVEN " --frequencies 1,3,2", "number 3", "rise");
    CHECK_REFUSED(2, "beamcam map " GIVEN " --frequencies 1,,2", "'1,,2'", "FIRST:LAST");
    CHECK_REFUSED(1, "beamcam map " GIVEN " --band 4k:5k", "0 to 2500 Hz", "line:2500");
    CHECK_REFUSED(2, "beamcam track given.npy --array square.csv", "needs sound",
                  "map and spectrum");
    matrices[N_ENTRIES - 2] = 0;
    write_matrices(matrices);
    CHECK_REFUSED(1, command, "not Hermitian", "2500 Hz", "row 4 and column 3 hold 0+0i");
    matrices[N_ENTRIES - 2] = NAN;
    write_matrices(matrices);
    CHECK_REFUSED(1, command, "not finite", "row 4 and column 3", "--exclude");
    check_source(map(GIVEN " --band line:2500 --exclude 4"), 93.98);
}

static void saved_matrices_give_the_map_again(void **state)
{
    require_backend(*state);
    write_tone("tone.wav", 3500, 0.1, 48000);
    const char *options = scratch_text(
        "--array uma16 --exclude 7 --weighting a --band 3k:4k --size 64x48 --backend %s",
        (const char *)*state);
    const outcome saved =
        run("beamcam map tone.wav %s --gain 3 --save-csm csm.npy -o first.npy --json", options);
    CHECK_HOLDS(saved.err, "--exclude 7 --band 3000:3985 --gain 1 --frequencies 3000:3984.375\n");
    CHECK_HOLDS(saved.out, "\"csm_frequencies_hz\": [3000.0, 3046.875, ");
    CHECK_HOLDS(read_bytes("csm.npy", NULL) + 10,
                "'<c8', 'fortran_order': False, 'shape': (22, 16, 16)");
    map("csm.npy %s --gain 1 --frequencies 3000:3984.375 -o again.npy", options);
    CHECK_NEAR(
        worst_error(read_npy("again.npy").values, read_npy("first.npy").values, (size_t)64 * 48, 0),
        0, 1e-5);
    CHECK_REFUSED(2, "beamcam map csm.npy --array uma16 --frequencies 1:22 --save-csm csm.npy",
                  "would replace the input");
    CHECK_REFUSED(2, "beamcam map tone.wav --array uma16 -o a.npy --save-csm a.npy", "both name");
    CHECK_REFUSED(2, "beamcam map tone.wav --array uma16 --frequencies 3500", "--band");
}

int test_matrices(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(any_frequencies_are_steered_right),
        cmocka_unit_test(other_ways_of_saving_give_the_same_map),
        cmocka_unit_test(a_wrong_file_is_refused_with_what_was_found),
        ON_EACH_BACKEND(saved_matrices_give_the_map_again),
    };
    return cmocka_run_group_tests_name("matrices", tests, NULL, NULL);
}
