/* Times the CUDA back end's look-up at a volume of 128 points a side, with tunnel64's array and
 * band. Its error is the worst of one row of points against the reference, as a share of their
 * peak. */
#include "kernels/backends.h"
#include "kernels/host.h"
#include "kernels/trials/worst.h"
#include "src/common/clock.h"
#include "src/common/sort.h"

#include <stdio.h>
#include <stdlib.h>

/* The columns are the points of a horizontal slice, in squares of BRICK by BRICK. */
enum { N_MICS = 64, N_BINS = 128, SIDE = 128, N_COLS = SIDE * SIDE, BRICK = 4, N_RUNS = 21 };
enum {
    SOURCE_ROW = 40,
    SOURCE_COL = 5000,
    N_CHECKED = 256,
    FIRST_CHECKED = SOURCE_COL - N_CHECKED / 2
};

typedef struct {
    const backend *ops;
    lookup_plan *plan;
    buffer *matrices, *out;
} call;

static void queue(void *context)
{
    const call *c = context;
    c->ops->steer_lookup(c->plan, c->matrices, c->out);
}

/* Returns the median time, and leaves so many values from a point on. */
static double steer(const backend *ops, const steer_spec *spec, const float *matrices, size_t first,
                    float *values, int n_runs)
{
    char why[BACKEND_TEXT_SIZE] = "there is no plan";
    device_facts facts;
    device *dev = ops->open(&(device_spec){0}, &facts, why);
    double cost = INFINITY, times_s[N_RUNS];
    call c = {ops, dev ? ops->lookup_create(dev, spec, &cost) : NULL};
    if (!c.plan) {
        fprintf(stderr, "%s\n", why);
        exit(1);
    }
    const size_t n_values = (size_t)2 * N_BINS * N_MICS * N_MICS;
    c.matrices = ops->alloc(dev, n_values);
    c.out = ops->alloc(dev, (size_t)spec->n_cols * spec->n_rows);
    ops->upload(dev, c.matrices, matrices, n_values);
    for (int run = 0; run < n_runs; run++) {
        const double start_s = clock_now_s();
        ops->run(dev, &(frame_values){0}, NULL, queue, &c);
        times_s[run] = ops->wait(dev) ? NAN : clock_now_s() - start_s;
    }
    ops->download(dev, values, (const buffer *)((const char *)c.out + first * facts.value_bytes),
                  N_CHECKED);
    ops->free(dev, c.matrices);
    ops->free(dev, c.out);
    ops->lookup_destroy(c.plan);
    ops->close(dev);
    return sort_median(times_s, n_runs);
}

int main(void)
{
    static double mics_m[N_MICS][3];
    static focus_col cols[N_COLS];
    static focus_row rows[SIDE];
    static float complex matrices[N_BINS][N_MICS][N_MICS];
    for (int m = 0; m < N_MICS; m++) {
        mics_m[m][0] = 0.5 * sqrt((m + 0.5) / N_MICS) * cos(2.39996 * m);
        mics_m[m][1] = 0.5 * sqrt((m + 0.5) / N_MICS) * sin(2.39996 * m);
    }
    for (int i = 0; i < N_COLS; i++) {
        const int x = i / (BRICK * SIDE) * BRICK + i % BRICK, z = i / BRICK % SIDE;
        cols[i] = (focus_col){0.577 * (2.0 * x / (SIDE - 1) - 1), 1 + (double)z / SIDE};
    }
    for (int i = 0; i < SIDE; i++)
        rows[i] = (focus_row){0.433 * (1 - 2.0 * i / (SIDE - 1)), 1};
    steer_spec spec = {N_MICS,
                       (const double *)mics_m,
                       N_COLS,
                       SIDE,
                       cols,
                       rows,
                       .turns_per_m = 46.875 / 343,
                       .first_bin = 43,
                       .n_bins = N_BINS,
                       .remove_diagonal = true};
    for (int k = 0; k < N_BINS; k++) {
        double complex a[N_MICS];
        host_transfer(&spec, (bin_run){0, N_BINS}, k, SOURCE_ROW * N_COLS + SOURCE_COL, a);
        for (int i = 0; i < N_MICS * N_MICS; i++)
            matrices[k][i / N_MICS][i % N_MICS] =
                (float complex)(a[i / N_MICS] * conj(a[i % N_MICS]));
    }
    char why[BACKEND_TEXT_SIZE];
    const backend *cuda = backend_cuda_load(why);
    if (!cuda) {
        printf("the volume is skipped, since %s\n", why);
        return 0;
    }
    float got[N_CHECKED], wanted[N_CHECKED];
    const double time_s = steer(cuda, &spec, (const float *)matrices,
                                SOURCE_ROW * N_COLS + FIRST_CHECKED, got, N_RUNS);
    spec.cols += FIRST_CHECKED;
    spec.rows += SOURCE_ROW;
    spec.n_cols = N_CHECKED;
    spec.n_rows = 1;
    steer(&backend_reference, &spec, (const float *)matrices, 0, wanted, 1);
    const double error = worst_error(got, wanted, N_CHECKED, 0);
    printf("a volume of 128^3 takes %.2f ms, with an error of %.1e\n", 1e3 * time_s, error);
    return !(error <= 1e-5);
}
