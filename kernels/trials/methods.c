/* The operations of the methods beyond delay and sum. */
#include "kernels/host.h"
#include "kernels/trials/bench.h"

typedef struct {
    int n_mics, n_cols, n_rows, n_bins, n_blocks;
} method_size;

/* Fewer blocks than microphones leave a matrix without full rank. */
static const method_size sizes[] = {
    {2, 1, 1, 1, 3},    {3, 401, 1, 2, 9}, {7, 33, 21, 5, 2}, {32, 67, 45, 3, 80},
    {33, 31, 17, 2, 5}, {65, 9, 7, 2, 70}, {130, 5, 3, 1, 9},
};
static const method_size damas_sizes[] = {
    {2, 1, 1, 1, 3}, {7, 1, 33, 3, 9}, {9, 23, 25, 2, 20}, {5, 100, 50, 1, 9}};

enum { QUICK = 1 << 1 | 1 << 2 | 1 << 4, QUICK_DAMAS = 1 << 1 | 1 << 2 };

/* The size chooses the steering form, the diagonal and the air. The run leaves the first bin out.
 */
typedef struct {
    method_size n;
    int n_points;
    steer_spec spec;
    steer_plan *plan, *coarse;
    search_grid grid;
    bin_run bins;
    matrix_stack shape;
    mode_set modes;

    mode_filter filter;
    buffer *matrices, *composed, *scales, *layers, *norms, *map, *vectors, *spreads, *heights,
        *weights;
    find_list finds;
    level_reference reference;
} stage;

static steer_plan *plan_grid(bench *b, steer_spec *spec, int n_cols, int n_rows)
{
    focus_col *cols = take_zeros(b, n_cols * sizeof *cols);
    focus_row *rows = take_zeros(b, n_rows * sizeof *rows);
    for (int i = 0; i < n_cols; i++)
        cols[i] = (focus_col){n_cols > 1 ? 0.8 * i / (n_cols - 1) - 0.4 : 0, 0, 1};
    for (int i = 0; i < n_rows; i++)
        rows[i] = (focus_row){0, n_rows > 1 ? 0.3 - 0.6 * i / (n_rows - 1) : 0, 0, 1};
    spec->n_cols = n_cols, spec->n_rows = n_rows, spec->cols = cols, spec->rows = rows;
    if (spec->n_mics == 3 || spec->n_mics == 9 || spec->n_mics == 65)
        give_delays(b, spec);
    return add_plan(b, spec);
}

/* Two sources on pixels, and noise 30 dB below. The upper triangle is NaN, since nothing may read
 * it. */
static buffer *put_matrices(bench *b, const stage *s)
{
    const size_t n_mics = s->n.n_mics;
    float complex *matrices = take_zeros(b, sizeof *matrices * s->shape.n_bins * n_mics * n_mics);
    for (int i = 0; i < s->shape.n_bins * s->n.n_blocks; i++) {
        const int k = i / s->n.n_blocks;
        double complex a[2][HOST_MAX_MICS], x[HOST_MAX_MICS];
        host_transfer(&s->spec, (bin_run){0, 1, true, s->bins.turns_per_m}, k, s->n_points / 3,
                      a[0]);
        host_transfer(&s->spec, (bin_run){0, 1, true, s->bins.turns_per_m}, k, s->n_points * 7 / 8,
                      a[1]);
        const double complex first = cexp(I * rng_uniform(&b->rng, 0, 7)),
                             second = 0.6 * cexp(I * rng_uniform(&b->rng, 0, 7));
        for (size_t m = 0; m < n_mics; m++) {
            x[m] = 1e-5 * (first * a[0][m] + second * a[1][m] +
                           0.03 * cexp(I * rng_uniform(&b->rng, 0, 7)));
            for (size_t n = 0; n < n_mics; n++)
                matrices[(k * n_mics + m) * n_mics + n] +=
                    n > m ? NAN : (float complex)(x[m] * conj(x[n]));
        }
    }
    return put(b, (const float *)matrices, 2 * n_mics * n_mics * s->shape.n_bins);
}

static stage *set_stage(bench *b, bool may_remove_diagonal)
{
    stage *s = b->state = take_zeros(b, sizeof *s);
    s->n = *(const method_size *)b->size;
    s->n_points = s->n.n_cols * s->n.n_rows;
    s->shape = (matrix_stack){s->n.n_bins + 1, s->n.n_mics};
    s->bins = (bin_run){1, s->n.n_bins, true, s->n.n_bins == 1 ? 0.1234 : 0};
    double *mics_m = take_zeros(b, s->n.n_mics * sizeof(double[3]));
    for (int i = 0; i < 3 * s->n.n_mics; i++)
        mics_m[i] = rng_uniform(&b->rng, -0.15, 0.15);
    s->spec = (steer_spec){.n_mics = s->n.n_mics,
                           .mics_m = mics_m,
                           .mach = {s->n.n_mics % 2 ? 0.2 : 0},
                           .turns_per_m = 46.875 / 343,
                           .first_bin = 100,
                           .n_bins = s->shape.n_bins,
                           .form = (steering_form)(s->n.n_mics % 4),
                           .remove_diagonal = may_remove_diagonal && s->n.n_mics != 33,
                           .layer = {s->n.n_mics == 7, 0.5}};
    s->grid = (search_grid){(int)fmin(s->n.n_cols, 31), (int)fmin(s->n.n_rows, 24)};
    s->coarse = plan_grid(b, &s->spec, s->grid.n_cols, s->grid.n_rows);
    s->plan = plan_grid(b, &s->spec, s->n.n_cols, s->n.n_rows);
    s->matrices = put_matrices(b, s);
    return s;
}

static buffer *put_zeros(bench *b, size_t count)
{
    return put(b, take_zeros(b, count * sizeof(float)), count);
}

/* Returns the buffer that was put last. */
static result finish(bench *b, void (*queue)(void *context))
{
    perform(b, queue);
    for (int i = 0; i < b->n_buffers - 1; i++)
        get(b, i);
    return get(b, b->n_buffers - 1);
}

static void queue_weigh(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    b->ops->methods->weigh(b->dev, s->shape, s->n.n_mics == 3 ? NULL : s->scales, s->n.n_mics % 2,
                           s->matrices, s->composed);
}

static result try_weigh(bench *b)
{
    stage *s = set_stage(b, false);
    s->scales = put_random(b, s->shape.n_bins, 2);
    s->composed = put_zeros(b, b->sizes[0]);
    return finish(b, queue_weigh);
}

/* Vectors are not unique, so only what is composed of them is compared. */
static stage *set_modes(bench *b, mode_filter filter)
{
    stage *s = set_stage(b, false);
    const size_t n_modes = (size_t)s->shape.n_bins * s->n.n_mics;
    s->filter = filter;
    s->modes.shape = s->shape;
    s->modes.values = put(b, NULL, n_modes);
    s->modes.vectors = put(b, NULL, b->sizes[0]);
    s->modes.gains = put(b, NULL, n_modes);
    s->scales = put(b, NULL, (size_t)2 * s->shape.n_bins);
    s->composed = put_zeros(b, b->sizes[0]);
    b->eigen = require(b, b->ops->methods->eigen_create(b->dev, s->shape));
    return s;
}

static void queue_modes(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    b->ops->methods->decompose(b->eigen, s->matrices, s->modes);
    for (int row = 0; row < 2; row++)
        b->ops->methods->compose(b->dev, s->modes, s->filter, s->composed, s->scales, row);
}

static int count_mics(const bench *b)
{
    return ((const method_size *)b->size)->n_mics;
}

static result try_values(bench *b)
{
    set_modes(b, (mode_filter){.count = 1});
    finish(b, queue_modes);
    return get(b, 1);
}

static result try_inverse(bench *b)
{
    set_modes(b, (mode_filter){
                     .count = count_mics(b), .exponent = -1, .factor = 3, .rescue_loading = 0.01});
    return finish(b, queue_modes);
}

static result try_root(bench *b)
{
    set_modes(b, (mode_filter){
                     .count = count_mics(b), .drops_noise = true, .exponent = 0.125, .factor = 1});
    return finish(b, queue_modes);
}

static result try_scales(bench *b)
{
    set_modes(b, (mode_filter){count_mics(b) - 2, 1, .factor = 0.5});
    finish(b, queue_modes);
    return get(b, 4);
}

/* With a share of 0.3, many pixels are mended, and the layers' own rounding is of no account. */
static void queue_sharp(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    const method_ops *ops = b->ops->methods;
    if (s->filter.exponent == -1)
        ops->invert(b->eigen, s->matrices, s->modes, s->filter, s->composed, s->scales);
    else
        queue_modes(context);
    b->ops->steer_matrices(s->plan, s->composed, s->bins, s->layers);
    ops->mend(s->plan, s->modes, s->bins, s->norms, 0.3, s->layers);
    if (s->filter.exponent == 1)
        ops->least(b->dev, s->layers, s->n_points, s->bins, s->scales);
    const layer_curve curve = {s->filter.drops_noise ? CURVE_POWER : CURVE_INVERSE, 8, s->norms,
                               s->scales, s->n_points};
    ops->add_layers(b->dev, curve, s->bins, s->layers, false, s->map);
    ops->add_layers(b->dev, curve, (bin_run){1, 1}, s->layers, true, s->map);
}

static result sharpen(bench *b, mode_filter filter)
{
    stage *s = set_modes(b, filter);
    float *norms = take_zeros(b, s->n_points * sizeof *norms);
    for (int p = 0; p < s->n_points; p++)
        norms[p] = (float)rng_uniform(&b->rng, 0.9, 1.1) / (float)s->n.n_mics;
    s->norms = put(b, norms, s->n_points);
    s->layers = put(b, NULL, (size_t)s->n.n_bins * s->n_points);
    s->map = put(b, NULL, s->n_points);
    return finish(b, queue_sharp);
}

static result try_capon(bench *b)
{
    return sharpen(
        b, (mode_filter){.count = count_mics(b), .loading = 0.01, .exponent = -1, .factor = 1});
}

static result try_functional(bench *b)
{
    return sharpen(
        b,
        (mode_filter){.count = count_mics(b), .drops_noise = true, .exponent = 0.125, .factor = 1});
}

static result try_music(bench *b)
{
    return sharpen(b, (mode_filter){.count = count_mics(b) - 1, .exponent = 1, .factor = 1});
}

static void queue_plain_sum(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    b->ops->methods->add_layers(b->dev, (layer_curve){CURVE_SAME, .n_pixels = s->n_points}, s->bins,
                                s->layers, true, s->map);
}

static result try_plain_sum(bench *b)
{
    stage *s = set_stage(b, false);
    s->layers = put_random(b, (size_t)s->n.n_bins * s->n_points, 1);
    s->map = put_random(b, s->n_points, 1);
    return finish(b, queue_plain_sum);
}

static void put_finds(bench *b, stage *s, int n_rows)
{
    s->finds = (find_list){n_rows, s->shape.n_bins};
    s->finds.pixels = put_zeros(b, (size_t)n_rows * s->shape.n_bins);
    s->finds.powers = put_zeros(b, (size_t)n_rows * s->shape.n_bins);
}

static void queue_clean(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    const method_ops *ops = b->ops->methods;
    b->ops->steer_matrices(s->coarse, s->matrices, s->bins, s->layers);
    ops->clean(
        &(clean_job){s->plan,
                     s->coarse,
                     {s->grid.n_cols, s->grid.n_rows, s->grid.n_cols, s->grid.n_rows, s->layers},
                     s->bins,
                     0.6,
                     s->finds,
                     s->matrices,
                     s->heights,
                     s->vectors,
                     s->weights});
    ops->scatter(b->dev, s->finds, (spot_shape){s->n.n_cols, s->n.n_rows, s->n.n_mics % 5}, s->map);
}

static stage *set_clean(bench *b)
{
    stage *s = set_stage(b, true);
    s->grid.layers = s->layers =
        put(b, NULL, (size_t)s->n.n_bins * s->grid.n_cols * s->grid.n_rows);
    s->heights = put(b, NULL, s->shape.n_bins);
    s->vectors = put(b, NULL, (size_t)2 * s->n.n_bins * s->n.n_mics);
    put_finds(b, s, 8);
    return s;
}

static result try_clean(bench *b)
{
    stage *s = set_clean(b);
    s->map = put(b, NULL, s->n_points);
    return finish(b, queue_clean);
}

static result try_small_clean(bench *b)
{
    stage *s = set_clean(b);
    s->weights =
        put(b, NULL, (size_t)2 * s->n.n_bins * s->n.n_mics * s->grid.n_cols * s->grid.n_rows);
    s->map = put(b, NULL, s->n_points);
    return finish(b, queue_clean);
}

static void queue_spreads(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    b->ops->methods->transfer(s->plan, s->bins, s->vectors);
    b->ops->methods->steer_each(s->plan, s->vectors, s->n_points, s->bins, s->spreads);
}

static stage *set_spreads(bench *b, bool may_remove_diagonal)
{
    stage *s = set_stage(b, may_remove_diagonal);
    s->vectors = put(b, NULL, (size_t)2 * s->n.n_bins * s->n_points * s->n.n_mics);
    s->spreads = put(b, NULL, (size_t)s->n.n_bins * s->n_points * s->n_points);
    return s;
}

static result try_spreads(bench *b)
{
    set_spreads(b, true);
    return finish(b, queue_spreads);
}

static void queue_damas(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    queue_spreads(context);
    b->ops->steer_matrices(s->plan, s->matrices, s->bins, s->layers);
    b->ops->methods->sweep(b->dev, (sweep_shape){s->n.n_cols, s->n.n_rows, 5}, s->bins, s->layers,
                           s->spreads, s->finds);
}

static result try_damas(bench *b)
{
    stage *s = set_spreads(b, false);
    s->layers = put(b, NULL, (size_t)s->n.n_bins * s->n_points);
    put_finds(b, s, s->n_points);
    return finish(b, queue_damas);
}

static void queue_scatter(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    b->ops->methods->scatter(b->dev, s->finds, (spot_shape){s->n.n_cols, s->n.n_rows, 2}, s->map);
}

/* A long list, in which half of the finds have no power. */
static void put_random_finds(bench *b, stage *s)
{
    s->finds = (find_list){700, s->shape.n_bins};
    const size_t count = (size_t)s->finds.n_rows * s->finds.n_bins;
    float *pixels = take_zeros(b, count * sizeof *pixels), *powers = take_random(b, count, 1);
    for (size_t i = 0; i < count; i++)
        pixels[i] = (float)floor(rng_uniform(&b->rng, 0, s->n_points)),
        powers[i] = fmaxf(powers[i], 0);
    s->finds.pixels = put(b, pixels, count);
    s->finds.powers = put(b, powers, count);
}

static result try_scatter(bench *b)
{
    stage *s = set_stage(b, false);
    put_random_finds(b, s);
    s->map = put(b, NULL, s->n_points);
    return finish(b, queue_scatter);
}

static void queue_refer(void *context)
{
    const bench *b = context;
    const stage *s = b->state;
    if (s->layers)
        b->ops->methods->refer_layers(b->dev, s->reference, s->n.n_mics % 2 ? 1 : -0.5, s->bins,
                                      s->layers);
    else
        b->ops->methods->refer_finds(b->dev, s->reference, s->finds);
}

static stage *set_reference(bench *b)
{
    stage *s = set_stage(b, false);
    float *ranges_m = take_random(b, s->n_points, 1);
    for (int p = 0; p < s->n_points; p++)
        ranges_m[p] += 2;
    s->reference = (level_reference){put(b, ranges_m, s->n_points), NULL, 1.5, s->n_points};
    if (s->n.n_mics != 3)
        s->reference.absorptions = put_random(b, s->shape.n_bins, 0.5);
    return s;
}

static result try_referred_layers(bench *b)
{
    stage *s = set_reference(b);
    s->layers = put_random(b, (size_t)s->n.n_bins * s->n_points, 1);
    return finish(b, queue_refer);
}

static result try_referred_finds(bench *b)
{
    put_random_finds(b, set_reference(b));
    return finish(b, queue_refer);
}

/* Eigenvalues are float64 until they are stored, so only storing rounds. Whatever is steered has
 * the limit of steering, times what follows: an exponent of 8; a sum over a few hundred overlapping
 * spreads; or the inverse of a form that is 1e-4 of its largest. */
const trial method_trials[] = {
    {"weigh", try_weigh, SIZES(sizes, 0, QUICK), 1e-6},
    {"decompose", try_values, SIZES(sizes, 0, QUICK), 2e-7},
    {"compose, inverse", try_inverse, SIZES(sizes, 0, QUICK), 1e-6},
    {"compose, root", try_root, SIZES(sizes, 0, QUICK), 1e-6},
    {"compose, scales", try_scales, SIZES(sizes, 0, QUICK), 2e-7},
    {"invert, mend and add_layers, Capon", try_capon, SIZES(sizes, 0, QUICK), 1e-3},
    {"mend and add_layers, functional", try_functional, SIZES(sizes, 0, QUICK), 8e-5},
    {"mend, least and add_layers, MUSIC", try_music, SIZES(sizes, 0, QUICK), 1e-3},
    {"add_layers, plain", try_plain_sum, SIZES(sizes, 0, QUICK), 1e-6},
    {"clean and scatter", try_clean, SIZES(sizes, 0, QUICK), 1e-4},
    {"clean, small grid", try_small_clean, SIZES(sizes, 0, QUICK), 1e-4},
    {"scatter", try_scatter, SIZES(sizes, 0, QUICK), 1e-5},
    {"refer_layers", try_referred_layers, SIZES(sizes, 0, QUICK), 1e-6},
    {"refer_finds", try_referred_finds, SIZES(sizes, 0, QUICK), 1e-6},
    {"transfer and steer_each", try_spreads, damas_sizes, sizeof *damas_sizes,
     sizeof damas_sizes / sizeof *damas_sizes - 1, QUICK_DAMAS, 1e-5},
    {"sweep", try_damas, SIZES(damas_sizes, 0, QUICK_DAMAS), 1e-3},
    {NULL},
};
