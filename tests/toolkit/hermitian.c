/* The rows of small matrices, against their formulas in double precision. */
#include "src/toolkit/hermitian.h"

#include "tests/groups.h"
#include "tests/support/check.h"

#include <complex.h>

enum { N_VECTORS = 40, MAX_MICS = 16 };
static const float loading = 0.01F;

static double complex read_row(const float *row, size_t n_bins, size_t bin)
{
    return row[bin] + I * (double)row[n_bins + bin];
}

/* C times the solution must give x back. The loading keeps C's condition below 100 times the
 * microphones, so float's error stays below 1e-4. */
static void check_bin(hermitian_shape shape, size_t bin, const float *vectors, const float *weights,
                      const float *solved, double form)
{
    const size_t n_bins = shape.n_bins, n_mics = shape.n_mics, n_values = 2 * n_mics * n_bins;
    double complex matrix[MAX_MICS][MAX_MICS] = {{0}}, wanted_form = 0;
    double trace = 0;
    for (size_t v = 0; v < N_VECTORS; v++)
        for (size_t m = 0; m < n_mics; m++)
            for (size_t n = 0; n < n_mics; n++)
                matrix[m][n] +=
                    weights[v * n_bins + bin] *
                    read_row(vectors + v * n_values + 2 * m * n_bins, n_bins, bin) *
                    conj(read_row(vectors + v * n_values + 2 * n * n_bins, n_bins, bin));
    for (size_t m = 0; m < n_mics; m++)
        trace += creal(matrix[m][m]);
    for (size_t m = 0; m < n_mics; m++) {
        const double complex x = read_row(vectors + 2 * m * n_bins, n_bins, bin);
        const double complex y = read_row(solved + 2 * m * n_bins, n_bins, bin);
        double complex back = loading * trace / (double)n_mics * y;
        for (size_t n = 0; n < n_mics; n++)
            back += matrix[m][n] * read_row(solved + 2 * n * n_bins, n_bins, bin);
        CHECK_NEAR(cabs(back - x), 0, 1e-4);
        wanted_form += conj(x) * y;
    }
    CHECK_NEAR(form, creal(wanted_form), 1e-4 * form);
}

static void a_solution_gives_the_vector_back(void **state)
{
    (void)state;
    static const hermitian_shape shapes[] = {{1, 1}, {3, 7}, {6, 33}, {16, 65}};
    rng_state rng = {1};
    for (int i = 0; i < COUNT(shapes); i++) {
        const hermitian_shape shape = shapes[i];
        const size_t n_values = 2 * shape.n_mics * shape.n_bins;
        const float *vectors = rng_floats(&rng, N_VECTORS * n_values, 1);
        float *weights = rng_floats(&rng, N_VECTORS * shape.n_bins, 1);
        float *matrices = scratch(hermitian_count_values(shape) * sizeof *matrices);
        float *solved =
            memcpy(scratch(n_values * sizeof *solved), vectors, n_values * sizeof *solved);
        float *forms = scratch(shape.n_bins * sizeof *forms);
        for (size_t k = 0; k < N_VECTORS * shape.n_bins; k++)
            weights[k] = fabsf(weights[k]);
        for (size_t v = 0; v < N_VECTORS; v++)
            hermitian_add(shape, matrices, vectors + v * n_values, weights + v * shape.n_bins);
        hermitian_factorise(shape, matrices, loading, 0);
        hermitian_whiten(shape, matrices, solved, forms);
        hermitian_finish_solving(shape, matrices, solved);
        for (size_t bin = 0; bin < shape.n_bins; bin++)
            check_bin(shape, bin, vectors, weights, solved, forms[bin]);
    }
}

int test_hermitian(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_solution_gives_the_vector_back)};
    return cmocka_run_group_tests_name("hermitian", tests, NULL, NULL);
}
