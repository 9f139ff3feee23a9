/* CMF's active set, against the conditions that only the best fit meets. */
#include "src/imager/methods/fit.h"
#include "tests/groups.h"
#include "tests/support/check.h"

#include <complex.h>

enum { MAX_MICS = 9, N_POINTS = 150 };

typedef struct {
    int n_mics;
    bool removes_diagonal;
    double complex transfers[N_POINTS][MAX_MICS];
    float complex matrix[MAX_MICS * MAX_MICS];
} problem;

/* Some points are the same as others, and some nearly so. */
static problem *draw_problem(rng_state *rng)
{
    problem *p = scratch(sizeof *p);
    const int n_mics = p->n_mics = 2 + rng_pick(rng, MAX_MICS - 1);
    p->removes_diagonal = rng_pick(rng, 2);
    for (int i = 0; i < N_POINTS; i++)
        for (int m = 0; m < n_mics; m++)
            p->transfers[i][m] =
                i % 3 == 2 ? p->transfers[i - 1][m] * cexp(I * (i % 2) * rng_uniform(rng, 0, 1e-3))
                           : rng_uniform(rng, 0.5, 2) * cexp(I * rng_uniform(rng, 0, 7));
    for (int n_left = 1 + rng_pick(rng, 12); n_left > 0; n_left--) {
        double complex x[MAX_MICS];
        const double complex *a = p->transfers[rng_pick(rng, N_POINTS)];
        for (int m = 0; m < n_mics; m++) {
            x[m] = 1e-5 * (a[m] + 0.2 * cexp(I * rng_uniform(rng, 0, 7)));
            for (int n = 0; n <= m; n++)
                p->matrix[m * n_mics + n] += (float complex)(x[m] * conj(x[n]));
        }
    }
    return p;
}

/* a^H R a / |a|^2 */
static double find_gradient(const problem *p, const double complex *residual, int point)
{
    const double complex *a = p->transfers[point];
    double form = 0, norm = 0;
    for (int m = 0; m < p->n_mics; m++) {
        norm += creal(a[m] * conj(a[m]));
        for (int n = 0; n < m + !p->removes_diagonal; n++)
            form += (n < m ? 2 : 1) * creal(conj(a[m]) * residual[m * p->n_mics + n] * a[n]);
    }
    return form / norm;
}

static bool is_source(const fit *f, int wanted)
{
    for (int i = 0, point; i < fit_count_sources(f); i++)
        if (fit_read_source(f, i, &point) > 0 && point == wanted)
            return true;
    return false;
}

static fit_outcome offer_all(fit *f, const problem *p)
{
    fit_outcome outcome = FIT_DONE;
    for (int first = 0; first < N_POINTS && outcome != FIT_FULL; first += N_POINTS / 2) {
        for (int point = first; point < first + N_POINTS / 2; point++)
            if (!is_source(f, point))
                fit_offer(f, point, (const double *)p->transfers[point]);
        const fit_outcome of_half = fit_improve(f);
        outcome = of_half == FIT_DONE ? outcome : of_half;
    }
    return outcome;
}

static void no_point_could_improve_a_finished_fit(void **state)
{
    (void)state;
    for (int draw = 0; draw < 10 * count_draws(); draw++) {
        const problem *p = draw_problem(&(rng_state){draw + 1});
        fit *f = fit_create(p->n_mics, p->n_mics * p->n_mics + 1, p->removes_diagonal);
        CHECK(f);
        fit_start(f, (const float *)p->matrix);
        int n_rounds = 0;
        while (offer_all(f, p) != FIT_DONE)
            CHECK(++n_rounds < 1000);
        double complex whole[MAX_MICS * MAX_MICS], residual[MAX_MICS * MAX_MICS];
        float complex left[MAX_MICS * MAX_MICS];
        for (int k = 0; k < MAX_MICS * MAX_MICS; k++)
            residual[k] = whole[k] = p->matrix[k];
        for (int i = 0, point; i < fit_count_sources(f); i++) {
            const double power = fit_read_source(f, i, &point);
            CHECK(power > 0);
            for (int k = 0; k < p->n_mics * p->n_mics; k++)
                residual[k] -= (power * p->transfers[point][k / p->n_mics] *
                                conj(p->transfers[point][k % p->n_mics]));
        }
        fit_find_residual(f, (float *)left);
        double top = 0;
        for (int point = 0; point < N_POINTS; point++)
            top = fmax(top, find_gradient(p, whole, point));
        for (int point = 0; point < N_POINTS; point++) {
            const double gradient = find_gradient(p, residual, point);
            REQUIRE((is_source(f, point) ? fabs(gradient) : gradient) <= 1.001e-6 * top,
                    "draw %d leaves %g", draw, gradient / top);
        }
        for (int m = 0; m < p->n_mics; m++)
            for (int n = 0; n < m; n++)
                CHECK(cabs(left[m * p->n_mics + n] - residual[m * p->n_mics + n]) <=
                      1e-7 * cabs(whole[0]));
        fit_destroy(f);
    }
}

static void a_fit_with_no_room_says_so(void **state)
{
    (void)state;
    const problem *p = draw_problem(&(rng_state){1});
    fit *f = fit_create(p->n_mics, 1, p->removes_diagonal);
    CHECK(f);
    fit_start(f, (const float *)p->matrix);
    assert_int_equal(offer_all(f, p), FIT_FULL);
    assert_int_equal(fit_count_sources(f), 1);
    fit_destroy(f);
}

int test_fit(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_point_could_improve_a_finished_fit),
        cmocka_unit_test(a_fit_with_no_room_says_so),
    };
    return cmocka_run_group_tests_name("fit", tests, NULL, NULL);
}
