/* The matrices, and steering. */
#include "kernels/host.h"
#include "kernels/trials/bench.h"

typedef struct {
    int n_mics, n_cols, n_rows, n_bins, n_blocks;
} steer_size;

/* Many microphones go with small maps. The counts fall on either side of each kernel's tiles. */
static const steer_size steer_sizes[] = {
    {2, 641, 479, 2, 1},  {7, 641, 479, 1, 2}, {7, 401, 1, 9, 3},    {2, 1, 1, 1, 1},
    {16, 33, 5, 40, 4},   {17, 9, 7, 5, 5},    {32, 67, 3, 130, 2},  {33, 401, 1, 5, 9},
    {33, 1, 1, 700, 2},   {64, 19, 17, 3, 8},  {80, 5, 3, 4, 32},    {129, 401, 1, 2, 2},
    {129, 1, 1, 7, 17},   {512, 1, 1, 3, 2},   {512, 7, 5, 2, 3},    {32, 641, 479, 1, 2},
    {49, 131, 127, 2, 1}, {9, 131, 127, 3, 1}, {12, 17, 1, 9000, 1},
};
/* Half precision is used above 8 microphones only. */
enum { N_FEW_MICS = 4 };
enum { QUICK = 1 << 2 | 1 << 4 | 1 << 7 | 1 << 10 | 1 << 12 | 1 << 16 | 1 << 17 };

static void queue_accumulate(void *context)
{
    const bench *b = context;
    const steer_size *n = b->size;
    b->ops->accumulate(b->dev, b->buffers[0], n->n_bins, n->n_blocks, n->n_mics, b->buffers[1]);
}

static result try_accumulate(bench *b)
{
    const steer_size *n = b->size;
    put_random(b, (size_t)2 * n->n_bins * n->n_blocks * n->n_mics, 1);
    put_random(b, (size_t)2 * n->n_bins * n->n_mics * n->n_mics, 1);
    b->values.matrix_keep = 0.6;
    perform(b, queue_accumulate);
    return get(b, 1);
}

/* Some of the smaller sizes have a layer among their points, and some have given delays. */
static void draw_air(bench *b, int choice, bool may_have_delays, steer_spec *spec)
{
    if (choice == 4 || choice == 9 || choice == 11) {
        spec->layer = (shear_layer){1, 1.2};
        spec->mach[0] = 0.3, spec->mach[1] = -0.2, spec->mach[2] = 0;
    }
    if (may_have_delays && (choice == 6 || choice == 10 || choice == 17))
        give_delays(b, spec);
}

/* The size chooses the steering form, the diagonal and the air. */
static steer_spec draw_steering(bench *b, double most_turns_per_m, bool may_have_delays)
{
    const steer_size *n = b->size;
    const int choice = (int)(n - steer_sizes);
    double *mics_m = take_zeros(b, n->n_mics * sizeof(double[3]));
    focus_col *cols = take_zeros(b, n->n_cols * sizeof *cols);
    focus_row *rows = take_zeros(b, n->n_rows * sizeof *rows);
    for (int i = 0; i < 3 * n->n_mics; i++)
        mics_m[i] = rng_uniform(&b->rng, -0.4, 0.4);
    for (int i = 0; i < n->n_cols; i++)
        cols[i] = i ? (focus_col){rng_uniform(&b->rng, -2, 2), rng_uniform(&b->rng, -0.1, 0.1),
                                  rng_uniform(&b->rng, 1, 3)}
                    : (focus_col){0, 0, 2};
    for (int i = 0; i < n->n_rows; i++)
        rows[i] = i ? (focus_row){rng_uniform(&b->rng, -0.1, 0.1), rng_uniform(&b->rng, -2, 2),
                                  rng_uniform(&b->rng, -0.1, 0.1), rng_uniform(&b->rng, 0.8, 1)}
                    : (focus_row){.scale = 0.9};
    steer_spec spec = {
        .n_mics = n->n_mics,
        .mics_m = mics_m,
        .n_cols = n->n_cols,
        .n_rows = n->n_rows,
        .cols = cols,
        .rows = rows,
        .mach = {choice % 3 ? 0 : 0.3, 0, choice % 3 ? 0 : -0.1},
        .turns_per_m = fmin(46.875 / 343, most_turns_per_m),
        .first_bin = 40,
        .n_bins = n->n_bins,
        .form = (steering_form)(choice % 4),
        .remove_diagonal = choice % 5 != 1,
    };
    draw_air(b, choice, may_have_delays, &spec);
    b->values.sum_keep = 0.5;

    /* Sound from the first point, and noise: the result's peak is then like that of a real map. */
    float *x = take_random(b, (size_t)2 * n->n_bins * n->n_blocks * n->n_mics, 1e-5), *at = x;
    for (int k = 0; k < n->n_bins; k++) {
        double complex a[HOST_MAX_MICS];
        host_transfer(&spec, (bin_run){0, n->n_bins}, k, 0, a);
        for (int i = 0; i < n->n_blocks * n->n_mics; i++, at += 2) {
            at[0] += (float)(2e-5 * creal(a[i % n->n_mics]));
            at[1] += (float)(2e-5 * cimag(a[i % n->n_mics]));
        }
    }
    b->state = x;
    return spec;
}

/* The upper triangle is NaN, since nothing may read it. */
static void put_matrices(bench *b)
{
    const steer_size *n = b->size;
    const size_t n_mics = n->n_mics, count = 2 * n_mics * n_mics * n->n_bins;
    float *matrices = take_zeros(b, count * sizeof *matrices), *at = matrices;
    for (size_t k = 0; k < (size_t)n->n_bins; k++) {
        const float *x = (const float *)b->state + 2 * k * n->n_blocks * n_mics;
        for (size_t m = 0; m < 2 * n_mics; m += 2)
            for (size_t j = 0; j < 2 * n_mics; j += 2, at += 2) {
                at[0] = j > m ? NAN : x[m] * x[j] + x[m + 1] * x[j + 1];
                at[1] = j > m ? NAN : j == m ? 0 : x[m + 1] * x[j] - x[m] * x[j + 1];
            }
    }
    put(b, matrices, count);
}

static bin_run choose_bins(const steer_size *n, bool layered)
{
    return (bin_run){n->n_bins / 3, n->n_bins - n->n_bins / 3, layered};
}

static void queue_sum(void *context)
{
    const bench *b = context;
    b->ops->steer_matrices(b->plans[0], b->buffers[0], choose_bins(b->size, false), b->buffers[1]);
}

static void queue_layers(void *context)
{
    const bench *b = context;
    b->ops->steer_matrices(b->plans[0], b->buffers[0], choose_bins(b->size, true), b->buffers[1]);
}

static void queue_vectors(void *context)
{
    const bench *b = context;
    b->ops->steer_vectors(b->plans[0], b->buffers[0], ((const steer_size *)b->size)->n_blocks,
                          b->buffers[1]);
}

/* Lattices that hold the plan's own points backwards, and one of them twice: interpolating from
 * those is exact, though each weight counts. */
static void add_field_lattices(bench *b, steer_spec *spec)
{
    const size_t n_cols = spec->n_cols, n_rows = spec->n_rows;
    focus_col *cols = take_zeros(b, (n_cols + 1) * sizeof *cols);
    focus_row *rows = take_zeros(b, (n_rows + 1) * sizeof *rows);
    float *across = take_zeros(b, (n_cols + 1) * n_cols * sizeof *across);
    float *up = take_zeros(b, n_rows * (n_rows + 1) * sizeof *up);
    for (size_t j = 0; j <= n_cols; j++) {
        const size_t col = j < n_cols ? n_cols - 1 - j : 0;
        cols[j] = spec->cols[col];
        across[j * n_cols + col] = col > 0 ? 1 : j < n_cols ? 1.25F : -0.25F;
    }
    for (size_t j = 0; j <= n_rows; j++) {
        const size_t row = j < n_rows ? n_rows - 1 - j : 0;
        rows[j] = spec->rows[row];
        up[row * (n_rows + 1) + j] = row > 0 ? 1 : j < n_rows ? 0.75F : 0.25F;
    }
    field_lattice *lattices = take_zeros(b, 2 * sizeof *lattices);
    lattices[0] = lattices[1] = (field_lattice){
        0, spec->n_bins / 3, spec->n_cols + 1, spec->n_rows + 1, cols, rows, across, up};
    lattices[1].first_bin = lattices[0].n_bins;
    lattices[1].n_bins = spec->n_bins - lattices[0].n_bins;
    spec->field_lattices = lattices;
    spec->n_field_lattices = 2;
}

static result steer(bench *b, void (*queue)(void *context), bool half, bool unpadded)
{
    const steer_size *n = b->size;
    const size_t n_points = (size_t)n->n_cols * n->n_rows;
    steer_spec spec = draw_steering(b, INFINITY, true);
    spec.half = half && b->facts.has_half;
    spec.unpadded = unpadded;
    add_plan(b, &spec);
    if (queue == queue_vectors)
        put(b, b->state, (size_t)2 * n->n_bins * n->n_blocks * n->n_mics);
    else
        put_matrices(b);
    if (queue == queue_layers)
        put(b, NULL, n_points * choose_bins(n, true).count);
    else
        put_random(b, n_points, 1e-10);
    perform(b, queue);

    return get(b, 1);
}

static result try_fields(bench *b)
{
    const steer_size *n = b->size;
    steer_spec spec = draw_steering(b, INFINITY, false);
    /* No lattice has more nodes than this on an axis. */
    if (n->n_cols <= 512)
        add_field_lattices(b, &spec);
    add_plan(b, &spec);
    put(b, b->state, (size_t)2 * n->n_bins * n->n_blocks * n->n_mics);
    put_random(b, (size_t)n->n_cols * n->n_rows, 1e-10);
    perform(b, queue_vectors);
    return get(b, 1);
}

static void queue_lookup(void *context)
{
    const bench *b = context;
    b->ops->steer_lookup(b->lookup, b->buffers[0], b->buffers[1]);
}

static const int *draw_order(bench *b, int count)
{
    int *order = take_zeros(b, count * sizeof *order);
    for (int i = 0; i < count; i++) {
        const int other = (int)rng_uniform(&b->rng, 0, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/* The points lie all over the view, so a small GPU can stage their lags only in a low band. */
static result try_lookup(bench *b)
{
    const steer_size *n = b->size;
    steer_spec spec = draw_steering(b, 3.0 / (40 + n->n_bins), true);
    if (n->n_mics % 2)
        spec.order = draw_order(b, n->n_cols * n->n_rows);
    double cost = INFINITY;
    b->lookup = require(b, b->ops->lookup_create(b->dev, &spec, &cost));
    put_matrices(b);
    put_random(b, (size_t)n->n_cols * n->n_rows, 1e-10);
    perform(b, queue_lookup);
    return get(b, 1);
}

// clang-format off
static result try_sum(bench *b) { return steer(b, queue_sum, false, false); }
static result try_layers(bench *b) { return steer(b, queue_layers, false, false); }
static result try_vectors(bench *b) { return steer(b, queue_vectors, false, false); }
static result try_half_sum(bench *b) { return steer(b, queue_sum, true, false); }
static result try_half_layers(bench *b) { return steer(b, queue_layers, true, false); }
static result try_unpadded(bench *b) { return steer(b, queue_sum, true, true); }
// clang-format on

/* A short float32 sum is good to 1e-6. Steering has the limits of docs/maths.md. */
const trial steer_trials[] = {
    {"accumulate", try_accumulate, SIZES(steer_sizes, 0, QUICK), 1e-6},
    {"steer_matrices, summed", try_sum, SIZES(steer_sizes, 0, QUICK), 1e-5},
    {"steer_matrices, layered", try_layers, SIZES(steer_sizes, 0, QUICK), 1e-5},
    {"steer_vectors", try_vectors, SIZES(steer_sizes, 0, QUICK), 1e-5},
    {"steer_vectors, by fields", try_fields, SIZES(steer_sizes, 2, QUICK), 1e-5},
    {"steer_lookup", try_lookup, SIZES(steer_sizes, 0, QUICK), 1e-5},
    {"steer_matrices, half, summed", try_half_sum, SIZES(steer_sizes, N_FEW_MICS, QUICK), 1e-3,
     true},
    {"steer_matrices, half, layered", try_half_layers, SIZES(steer_sizes, N_FEW_MICS, QUICK), 1e-3,
     true},
    {"steer_matrices, half, unpadded", try_unpadded, SIZES(steer_sizes, N_FEW_MICS, QUICK), 1e-3,
     true},
    {NULL},
};
