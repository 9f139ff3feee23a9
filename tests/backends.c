/* One harness: every operation of every tuned back end against the float64 reference.
 *
 * A trial makes its inputs from a seed, runs one operation on a device, and returns the outputs.
 * Buffers end in NaNs, which must survive and must not be read. Each trial runs twice on the tuned
 * back end, with another count of threads, and must give the same bits. */
#include "kernels/backends.h"
#include "tests/groups.h"
#include "tests/support/program.h"

enum { GUARD = 64, MAX_BUFFERS = 8 };

typedef struct {
    const backend *ops;
    device *dev;
    device_facts facts;
    dice rng;
    frame_values values;
    int n_buffers;
    buffer *buffers[MAX_BUFFERS];
    size_t sizes[MAX_BUFFERS];
    const void *size; /* the trial's own description */
    void *plan, *shared;
} bench;

typedef struct {
    float *values;
    size_t count;
} result;

typedef struct {
    const char *name;
    result (*run)(bench *b);
    const void *sizes;
    size_t stride;
    int n_sizes;
    double limit;
    bool needs_half;
} trial;

/* NULL values are NaNs, for an output that must be written whole. */
static buffer *put(bench *b, const float *values, size_t count)
{
    float *padded = scratch((count + GUARD) * sizeof *padded);
    for (size_t i = 0; i < count + GUARD; i++)
        padded[i] = values && i < count ? values[i] : NAN;
    buffer *made = b->ops->alloc(b->dev, count + GUARD);
    CHECK(made);
    b->ops->upload(b->dev, made, padded, count + GUARD);
    b->sizes[b->n_buffers] = count;
    return b->buffers[b->n_buffers++] = made;
}

static buffer *put_random(bench *b, size_t count, double magnitude)
{
    return put(b, dice_floats(&b->rng, count, magnitude), count);
}

static result get(bench *b, int index)
{
    const result out = {scratch((b->sizes[index] + GUARD) * sizeof(float)), b->sizes[index]};
    b->ops->download(b->dev, out.values, b->buffers[index], out.count + GUARD);
    for (size_t i = out.count; i < out.count + GUARD; i++)
        CHECK(isnan(out.values[i]));
    return out;
}

static void perform(bench *b, void (*queue)(void *context))
{
    b->ops->run(b->dev, &b->values, NULL, queue, b);
    const char *failure = b->ops->wait(b->dev);
    REQUIRE(!failure, "%s", failure);
}

typedef struct {
    int n_mics, block, hop, n_blocks, first_bin, n_bins;
} stft_size;

static const stft_size stft_sizes[] = {
    {2, 32, 32, 1, 1, 16},  {7, 1000, 333, 5, 40, 33}, {33, 1024, 512, 32, 43, 128},
    {129, 97, 1, 3, 48, 1}, {512, 64, 16, 2, 1, 31},   {3, 65536, 32768, 2, 9000, 7},
};

static void queue_stft(void *context)
{
    const bench *b = context;
    b->ops->stft(b->plan, b->shared, ((const stft_size *)b->size)->n_blocks, b->buffers[0],
                 b->buffers[1]);
}

/* The blocks wrap round the ring, the channels are out of order, and a NaN lies in a block that is
 * left out. */
static void run_stft(bench *b)
{
    const stft_size *n = b->size;
    const int n_channels = n->n_mics + 3, ring_frames = n->n_blocks * n->hop + n->block + 5;
    int *channels = scratch(n->n_mics * sizeof *channels);
    double *gains = scratch(n->n_mics * sizeof *gains),
           *window = scratch(n->block * sizeof *window);
    for (int m = 0; m < n->n_mics; m++)
        channels[m] = n_channels - 1 - m, gains[m] = dice_uniform(&b->rng, -2, 2);
    for (int i = 0; i < n->block; i++)
        window[i] = dice_uniform(&b->rng, 0, 1) / sqrt(n->block);
    for (int i = 0; i < n->n_blocks; i++)
        b->values.block_gain[i] = i == 0 && n->n_blocks > 1 ? 0 : dice_uniform(&b->rng, 0.5, 1);
    b->values.first_frame = ring_frames - n->block / 3;
    b->values.power_keep = 0.75;
    const size_t n_samples = (size_t)ring_frames * n_channels;
    float *ring = b->shared = b->ops->alloc_shared(b->dev, n_samples * sizeof *ring);
    CHECK(ring);
    memcpy(ring, dice_floats(&b->rng, n_samples, 1), n_samples * sizeof *ring);
    if (n->n_blocks > 1)
        ring[(size_t)b->values.first_frame * n_channels + channels[0]] = NAN;
    const stft_spec spec = {n_channels, ring_frames, n->n_mics, channels,     gains,    n->block,
                            n->hop,     n->n_blocks, window,    n->first_bin, n->n_bins};
    b->plan = b->ops->stft_create(b->dev, &spec);
    CHECK(b->plan);
    put(b, NULL, (size_t)2 * n->n_bins * n->n_blocks * n->n_mics);
    put_random(b, (size_t)n->n_mics * (n->block / 2 + 1), 1);
    perform(b, queue_stft);
    b->ops->stft_destroy(b->plan);
    b->ops->free_shared(ring);
}

static result try_spectra(bench *b)
{
    run_stft(b);
    return get(b, 0);
}

static result try_power(bench *b)
{
    run_stft(b);
    return get(b, 1);
}

typedef struct {
    int n_mics, n_cols, n_rows, n_bins, n_blocks;
} steer_size;

/* Many microphones go with small maps. The counts fall on either side of each kernel's tiles. */
static const steer_size steer_sizes[] = {
    {2, 641, 479, 2, 1},  {7, 641, 479, 1, 2}, {7, 401, 1, 9, 3},   {2, 1, 1, 1, 1},
    {16, 33, 5, 40, 4},   {17, 9, 7, 5, 5},    {32, 67, 3, 130, 2}, {33, 401, 1, 5, 9},
    {33, 1, 1, 700, 2},   {64, 19, 17, 3, 8},  {80, 5, 3, 4, 32},   {129, 401, 1, 2, 2},
    {129, 1, 1, 7, 17},   {512, 1, 1, 3, 2},   {512, 7, 5, 2, 3},   {32, 641, 479, 1, 2},
    {49, 131, 127, 2, 1},
};
/* Half precision is used above 8 microphones only. */
enum { N_FEW_MICS = 4 };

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

/* The size chooses the steering form, the diagonal and the flow. */
static void plan_steering(bench *b, bool half, bool unpadded)
{
    const steer_size *n = b->size;
    const int choice = (int)(n - steer_sizes);
    double *mics_m = scratch(n->n_mics * sizeof(double[3]));
    focus_col *cols = scratch(n->n_cols * sizeof *cols);
    focus_row *rows = scratch(n->n_rows * sizeof *rows);
    for (int i = 0; i < 3 * n->n_mics; i++)
        mics_m[i] = dice_uniform(&b->rng, -0.4, 0.4);
    for (int i = 0; i < n->n_cols; i++)
        cols[i] =
            (focus_col){i ? dice_uniform(&b->rng, -2, 2) : 0, i ? dice_uniform(&b->rng, 1, 3) : 2};
    for (int i = 0; i < n->n_rows; i++)
        rows[i] = (focus_row){i ? dice_uniform(&b->rng, -2, 2) : 0, dice_uniform(&b->rng, 0.8, 1)};
    const steer_spec spec = {
        .n_mics = n->n_mics,
        .mics_m = mics_m,
        .n_cols = n->n_cols,
        .n_rows = n->n_rows,
        .cols = cols,
        .rows = rows,
        .mach = {choice % 3 ? 0 : 0.3, 0, choice % 3 ? 0 : -0.1},
        .turns_per_m = 46.875 / 343,
        .first_bin = 40,
        .n_bins = n->n_bins,
        .form = (steering_form)(choice % 4),
        .remove_diagonal = choice % 5 != 1,
        .half = half && b->facts.has_half,
        .unpadded = unpadded,
    };
    b->plan = b->ops->steer_create(b->dev, &spec);
    CHECK(b->plan);
    b->values.sum_keep = 0.5;

    /* Sound from the first point, and noise: the result's peak is then like that of a real map. */
    float *x = dice_floats(&b->rng, (size_t)2 * n->n_bins * n->n_blocks * n->n_mics, 1e-5), *at = x;
    const double *v = spec.mach, rest = 1 - v[0] * v[0] - v[2] * v[2];
    for (int i = 0; i < n->n_bins * n->n_blocks; i++)
        for (int m = 0; m < n->n_mics; m++, at += 2) {
            const double *mic = mics_m + (size_t)3 * m, z = mic[2] - 2 * rows[0].scale;
            const double along = v[0] * mic[0] + v[2] * z,
                         squared = mic[0] * mic[0] + mic[1] * mic[1] + z * z;
            const int bin = spec.first_bin + i / n->n_blocks;
            const double phase = -2 * M_PI * spec.turns_per_m * bin *
                                 (sqrt(along * along + rest * squared) - along) / rest;
            at[0] += (float)(2e-5 * cos(phase)), at[1] += (float)(2e-5 * sin(phase));
        }
    b->shared = x;
}

/* The upper triangle is NaN, since nothing may read it. */
static void put_matrices(bench *b)
{
    const steer_size *n = b->size;
    const size_t n_mics = n->n_mics, count = 2 * n_mics * n_mics * n->n_bins;
    float *matrices = scratch(count * sizeof *matrices), *at = matrices;
    for (size_t k = 0; k < (size_t)n->n_bins; k++) {
        const float *x = (const float *)b->shared + 2 * k * n->n_blocks * n_mics;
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
    b->ops->steer_matrices(b->plan, b->buffers[0], choose_bins(b->size, false), b->buffers[1]);
}

static void queue_layers(void *context)
{
    const bench *b = context;
    b->ops->steer_matrices(b->plan, b->buffers[0], choose_bins(b->size, true), b->buffers[1]);
}

static void queue_vectors(void *context)
{
    const bench *b = context;
    b->ops->steer_vectors(b->plan, b->buffers[0], ((const steer_size *)b->size)->n_blocks,
                          b->buffers[1]);
}

static result steer(bench *b, void (*queue)(void *context), bool half, bool unpadded)
{
    const steer_size *n = b->size;
    const size_t n_points = (size_t)n->n_cols * n->n_rows;
    plan_steering(b, half, unpadded);
    if (queue == queue_vectors)
        put(b, b->shared, (size_t)2 * n->n_bins * n->n_blocks * n->n_mics);
    else
        put_matrices(b);
    if (queue == queue_layers)
        put(b, NULL, n_points * choose_bins(n, true).count);
    else
        put_random(b, n_points, 1e-10);
    perform(b, queue);
    b->ops->steer_destroy(b->plan);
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

static const product_shape pixel_sizes[] = {
    {1, 1, 1, 1}, {3, 1, 7, 401}, {1, 479, 33, 641}, {2, 5, 129, 23}, {1, 33, 512, 49},
};

static void queue_multiply(void *context)
{
    const bench *b = context;
    b->ops->multiply(b->dev, *(const product_shape *)b->size, b->buffers[0], b->buffers[1],
                     b->buffers[2]);
}

static result try_multiply(bench *b)
{
    const product_shape *n = b->size;
    put_random(b, (size_t)n->n_rows * n->n_inner, 1);
    put_random(b, (size_t)n->n_layers * n->n_inner * n->n_cols, 1);
    put(b, NULL, (size_t)n->n_layers * n->n_rows * n->n_cols);
    perform(b, queue_multiply);
    return get(b, 2);
}

static void queue_pixels(void *context)
{
    const bench *b = context;
    const product_shape *n = b->size;
    const int n_pixels = n->n_rows * n->n_cols;
    b->ops->finish(b->dev, b->buffers[0], n->n_layers, n_pixels, false, b->buffers[1],
                   b->buffers[2]);
    b->ops->finish(b->dev, b->buffers[0], 1, n_pixels, true, b->buffers[1], b->buffers[2]);
    b->ops->colour(b->dev, b->buffers[1], b->buffers[2], n_pixels, b->shared);
}

/* Returns the palette's indices, with the guard after them. */
static result run_pixels(bench *b)
{
    const product_shape *n = b->size;
    const size_t n_pixels = (size_t)n->n_rows * n->n_cols;
    put_random(b, n->n_layers * n_pixels, 1e-9);
    put(b, NULL, n_pixels);
    put(b, NULL, BACKEND_N_TOPS);
    uint32_t *pixels = b->shared =
        b->ops->alloc_shared(b->dev, (n_pixels + GUARD) * sizeof *pixels);
    CHECK(pixels);
    for (uint32_t i = 0; i < BACKEND_N_COLOURS; i++)
        b->values.palette[i] = ~i;
    /* Rounding may move a colour by one step, but must not move it across the floor's jump. */
    b->values.range_db = 17;
    b->values.top_power = n->n_layers == 2 ? 1.5e-9 : 0;
    b->values.floor_power = n->n_layers == 3 ? 4e-10 : 0;
    perform(b, queue_pixels);
    const result indices = {scratch(n_pixels * sizeof(float)), n_pixels};
    for (size_t i = 0; i < n_pixels + GUARD; i++)
        if (i < n_pixels)
            indices.values[i] = (float)~pixels[i];
        else
            CHECK(pixels[i] == 0);
    b->ops->free_shared(pixels);
    return indices;
}

static result try_finish(bench *b)
{
    run_pixels(b);
    const result map = get(b, 1), tops = get(b, 2);
    float largest = 0, top = 0;
    for (size_t i = 0; i < map.count; i++)
        largest = map.values[i] > largest ? map.values[i] : largest;
    for (size_t i = 0; i < tops.count; i++)
        top = tops.values[i] <= top ? top : tops.values[i];
    CHECK(top == largest);
    return map;
}

#define SIZES(array, first) &(array)[first], sizeof *(array), COUNT(array) - (first)

/* Limits are shares of the largest result. A float32 transform or short sum is good to about 1e-6;
 * steering has the limits of docs/maths.md; a colour may be one step of 255 out. */
static const trial trials[] = {
    {"stft's spectra", try_spectra, SIZES(stft_sizes, 0), 2e-6},
    {"stft's power", try_power, SIZES(stft_sizes, 0), 2e-6},
    {"accumulate", try_accumulate, SIZES(steer_sizes, 0), 1e-6},
    {"steer_matrices", try_sum, SIZES(steer_sizes, 0), 1e-5},
    {"steer_matrices, layered", try_layers, SIZES(steer_sizes, 0), 1e-5},
    {"steer_vectors", try_vectors, SIZES(steer_sizes, 0), 1e-5},
    {"multiply", try_multiply, SIZES(pixel_sizes, 0), 2e-6},
    {"finish", try_finish, SIZES(pixel_sizes, 0), 1e-6},
    {"colour", run_pixels, SIZES(pixel_sizes, 0), 1.001 / 255},
    {"steer_matrices, half", try_half_sum, SIZES(steer_sizes, N_FEW_MICS), 1e-3, true},
    {"steer_matrices, half, layered", try_half_layers, SIZES(steer_sizes, N_FEW_MICS), 1e-3, true},
    {"steer_matrices, half, unpadded", try_unpadded, SIZES(steer_sizes, N_FEW_MICS), 1e-3, true},
};

typedef struct {
    const trial *what;
    const char *candidate; /* "cuda", or an instruction set */
} pairing;

static result attempt(const backend *ops, device_spec spec, const trial *what, int index)
{
    char why[BACKEND_TEXT_SIZE];
    bench b = {
        .ops = ops, .rng = {index + 1}, .size = (const char *)what->sizes + index * what->stride};
    b.dev = ops->open(&spec, &b.facts, why);
    if (!b.dev && spec.instruction_set)
        check_skip(why);
    REQUIRE(b.dev, "%s", why);
    if (what->needs_half && !b.facts.has_half && ops != &backend_reference) {
        ops->close(b.dev);
        check_skip("this GPU has no half-precision kernel");
    }
    const result out = what->run(&b);
    for (int i = 0; i < b.n_buffers; i++)
        ops->free(b.buffers[i]);
    ops->close(b.dev);
    return out;
}

static void matches_reference(void **state)
{
    const pairing *pair = *state;
    const bool is_cuda = strcmp(pair->candidate, "cuda") == 0;
    char why[BACKEND_TEXT_SIZE] = "";
    require_backend(pair->candidate);
    const backend *ops = is_cuda ? backend_cuda_load(why) : &backend_cpu;
    REQUIRE(ops, "%s", why);
    const char *set = is_cuda ? NULL : pair->candidate;
    for (int i = 0; i < pair->what->n_sizes; i++) {
        const result got = attempt(ops, (device_spec){1, set}, pair->what, i);
        const result again = attempt(ops, (device_spec){3, set}, pair->what, i);
        const result wanted = attempt(&backend_reference, (device_spec){0}, pair->what, i);
        const double error = worst_error(got.values, wanted.values, wanted.count, 0);
        REQUIRE(error <= pair->what->limit, "size %d errs by %g", i, error);
        REQUIRE(memcmp(got.values, again.values, got.count * sizeof(float)) == 0,
                "size %d differs between runs", i);
        scratch_release();
    }
}

int test_backends(void)
{
#ifdef __x86_64__
    static const char *const candidates[] = {"cuda", "SSE2", "AVX2", "AVX-512"};
#else
    static const char *const candidates[] = {"cuda", "NEON"};
#endif
    enum { MOST = COUNT(candidates) * COUNT(trials) };
    struct CMUnitTest tests[MOST];
    pairing pairs[MOST];
    char names[MOST][64];
    const char *only = getenv("BEAMCAM_TEST_BACKEND");
    int count = 0;
    for (int c = 0; c < COUNT(candidates); c++)
        for (int t = 0; t < COUNT(trials); t++) {
            if ((c > 0 && trials[t].needs_half) || (only && strcmp(only, candidates[c]) != 0))
                continue;
            pairs[count] = (pairing){&trials[t], candidates[c]};
            snprintf(names[count], sizeof *names, "%s on %s", trials[t].name, candidates[c]);
            tests[count] =
                (struct CMUnitTest){names[count], matches_reference, NULL, NULL, &pairs[count]};
            count++;
        }
    return _cmocka_run_group_tests("backends", tests, count, NULL, NULL);
}
