/* Pushing, updating and reconfiguring an imager, through the public header. */
#include "src/io/sound/scene.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#include <complex.h>
#include <pthread.h>

enum { N_MICS = 12, BLOCK = 128, HOP = 64, N_FRAMES = 100 * HOP + BLOCK, WIDTH = 48, HEIGHT = 36 };
enum { N_PIXELS = WIDTH * HEIGHT };

typedef struct {
    bc_config config;
    float *sound; /* a source that crosses the view */
} fixture;

static fixture set_up(void **state, double average_s)
{
    const char *name = *state;
    require_backend(name);
    bc_error error;
    mic_array *array = scratch(sizeof *array);
    CHECK(array_load(&(array_spec){.name = "spiral:12:0.3"}, array, &error));
    fixture f = {.sound = scratch(sizeof(float) * N_FRAMES * N_MICS)};
    const scene_spec spec = {1,     {{{-0.6, 0.3, 2}, {0.6, 0.3, 2}, 70, 0}},
                             16000, N_FRAMES / 16000.0,
                             343,   .noise_db = 55};
    scene *sim = scene_create(&spec, array, &error);
    CHECK(sim && scene_render(sim, 0, N_FRAMES, f.sound, &error));
    scene_destroy(sim);
    bc_config_init(&f.config, sizeof f.config);
    f.config.n_mics = f.config.n_channels = N_MICS;
    f.config.positions_m = (const double *)array->positions_m;
    f.config.rate_hz = spec.rate_hz;
    f.config.block = BLOCK;
    f.config.average_s = average_s;
    f.config.band = BC_BAND_RANGE;
    f.config.band_hz[0] = 2000, f.config.band_hz[1] = 3000;
    f.config.width = WIDTH, f.config.height = HEIGHT;
    f.config.sampling = BC_SAMPLING_EXACT;
    f.config.backend = strcmp(name, "cuda") == 0  ? BC_BACKEND_CUDA
                       : strcmp(name, "cpu") == 0 ? BC_BACKEND_CPU
                                                  : BC_BACKEND_REFERENCE;
    return f;
}

static bc_imager *create(const bc_config *config)
{
    bc_error error;
    bc_imager *imager = bc_imager_create(config, &error);
    REQUIRE(imager, "%s", error.message);
    return imager;
}

static float *update(bc_imager *imager)
{
    bc_error error;
    const float *values =
        bc_imager_update(imager, NULL, &error) ? bc_imager_map(imager, &error) : NULL;
    REQUIRE(values, "%s", error.message);
    return memcpy(scratch(N_PIXELS * sizeof *values), values, N_PIXELS * sizeof *values);
}

static bc_info describe(const bc_imager *imager)
{
    bc_info info = {.size = sizeof info};
    bc_imager_info(imager, &info);
    return info;
}

/* Pushes `step` frames at a time, with an update after each if `is_watched`. */
static float *play(const bc_config *config, const float *sound, int step, bool is_watched)
{
    bc_imager *imager = create(config);
    for (int first = 0; first < N_FRAMES; first += step) {
        bc_imager_push(imager, sound + (size_t)first * N_MICS,
                       first + step < N_FRAMES ? step : N_FRAMES - first);
        if (is_watched)
            update(imager);
    }
    float *values = update(imager);
    bc_imager_destroy(imager);
    return values;
}

/* The running average's matrices, straight from their definition with a plain Fourier sum. */
static float *define_matrices(const fixture *f, const bc_info *info)
{
    const double alpha = 1 - exp(-HOP / (f->config.rate_hz * f->config.average_s));
    float complex *matrices = scratch(sizeof *matrices * info->n_bins * N_MICS * N_MICS);
    for (int k = 0; k < info->n_bins; k++) {
        double complex c[N_MICS][N_MICS] = {{0}};
        double weight = 0, energy = 0;
        for (int start = 0; start + BLOCK <= N_FRAMES; start += HOP) {
            double complex x[N_MICS] = {0};
            energy = 0;
            for (int n = 0; n < BLOCK; n++) {
                const double window = 0.5 - 0.5 * cos(2 * M_PI * n / (BLOCK - 1));
                const double complex turn = cexp(-2 * M_PI * I * (info->first_bin + k) * n / BLOCK);
                energy += window * window;
                for (int m = 0; m < N_MICS; m++)
                    x[m] += window * f->sound[(start + n) * N_MICS + m] * turn;
            }
            weight = (1 - alpha) * weight + alpha;
            for (int m = 0; m < N_MICS; m++)
                for (int n = 0; n < N_MICS; n++)
                    c[m][n] = (1 - alpha) * c[m][n] + alpha * x[m] * conj(x[n]);
        }
        for (int i = 0; i < N_MICS * N_MICS; i++)
            matrices[k * N_MICS * N_MICS + i] =
                (float complex)(c[i / N_MICS][i % N_MICS] * 2 / (BLOCK * energy * weight));
    }
    return (float *)matrices;
}

/* Steps of under 6 blocks are steered as vectors, and longer ones as matrices. */
static void running_average_follows_its_definition_at_any_frame_rate(void **state)
{
    for (bc_clip clip = BC_CLIP_BAND; clip <= BC_CLIP_BIN; clip++) {
        fixture f = set_up(state, 0.15);
        f.config.clip = clip;
        bc_config plain = f.config;
        plain.average_s = 0;
        bc_error error;
        bc_imager *imager = create(&plain);
        const bc_info info = describe(imager);
        CHECK(bc_imager_set_csm(imager, info.n_bins, define_matrices(&f, &info), 1, &error));
        const float *wanted = update(imager);
        bc_imager_destroy(imager);
        static const int steps[] = {50, 2 * HOP, 333, 7 * HOP, 40 * HOP, N_FRAMES};
        for (int i = 0; i < COUNT(steps); i++)
            CHECK_NEAR(worst_error(play(&f.config, f.sound, steps[i], true), wanted, N_PIXELS, 0),
                       0, 1e-5);
    }
}

static void pieces_of_any_length_give_the_same_bits(void **state)
{
    const fixture f = set_up(state, 0);
    const float *whole = play(&f.config, f.sound, N_FRAMES, false);
    assert_memory_equal(play(&f.config, f.sound, 1, false), whole, N_PIXELS * sizeof *whole);
    assert_memory_equal(play(&f.config, f.sound, 777, false), whole, N_PIXELS * sizeof *whole);
}

/* The history holds five time constants, so e^-5 of the average is missing. */
static void a_new_band_and_distance_show_the_sound_just_heard(void **state)
{
    const fixture f = set_up(state, 0.04);
    bc_config next = f.config;
    next.band_hz[0] = 3000, next.band_hz[1] = 5000, next.distance_m = 1.5;
    bc_error error;
    bc_imager *imager = create(&f.config);
    bc_imager_push(imager, f.sound, N_FRAMES);
    update(imager);
    CHECK(bc_imager_configure(imager, &next, &error));
    CHECK_NEAR(worst_error(update(imager), play(&next, f.sound, N_FRAMES, false), N_PIXELS, 0), 0,
               exp(-5));
    bc_imager_destroy(imager);
}

static void a_refused_change_leaves_the_imager_as_it_was(void **state)
{
    fixture f = set_up(state, 0);
    bc_error error;
    bc_imager *imager = create(&f.config);
    bc_imager_push(imager, f.sound, N_FRAMES);
    const float *before = update(imager);
    f.config.distance_m = -1;
    CHECK(!bc_imager_configure(imager, &f.config, &error) && error.status == BC_ERROR_SETTING);
    assert_memory_equal(update(imager), before, N_PIXELS * sizeof *before);
    CHECK(bc_imager_reset(imager, &error));
    assert_memory_equal(update(imager), scratch(N_PIXELS * sizeof *before),
                        N_PIXELS * sizeof *before);
    bc_imager_destroy(imager);
}

static void no_block_spans_a_gap_or_holds_a_bad_sample(void **state)
{
    const fixture f = set_up(state, 0);
    bc_error error;
    bc_imager *imager = create(&f.config);
    bc_imager_push(imager, f.sound, BLOCK + HOP - 1);
    bc_imager_gap(imager, 0);
    bc_imager_push(imager, f.sound, BLOCK);
    update(imager);
    assert_int_equal(describe(imager).n_blocks, 2);

    CHECK(bc_imager_reset(imager, &error));
    f.sound[1600 * N_MICS + 4] = INFINITY;
    bc_imager_push(imager, f.sound, N_FRAMES);
    const float *values = update(imager);
    assert_int_equal(describe(imager).n_blocks, 101 - 2);
    CHECK_NEAR(worst_error(values, values, N_PIXELS, 0), 0, 0);
    const char *const *warnings = bc_imager_warnings(imager, &error);
    CHECK(warnings && warnings[0]);
    CHECK_HOLDS(warnings[0], "channel 5, 0.100 s");
    bc_imager_destroy(imager);
}

static void a_running_average_ages_through_gaps_and_unusable_sound(void **state)
{
    const fixture f = set_up(state, 0.05);
    bc_imager *imager = create(&f.config), *fresh = create(&f.config);
    bc_imager_push(imager, f.sound + (size_t)50 * HOP * N_MICS, 50 * HOP - 1);
    bc_imager_gap(imager, 160000);
    bc_imager_push(imager, f.sound, BLOCK);
    bc_imager_push(fresh, f.sound, BLOCK);
    CHECK_NEAR(worst_error(update(imager), update(fresh), N_PIXELS, 0), 0, 1e-5);
    for (int i = 0; i < N_FRAMES; i++)
        f.sound[(size_t)i * N_MICS] = NAN;
    bc_imager_push(imager, f.sound, N_FRAMES);
    assert_memory_equal(update(imager), scratch(sizeof(float) * N_PIXELS),
                        sizeof(float) * N_PIXELS);
    bc_imager_destroy(imager);
    bc_imager_destroy(fresh);
}

static void what_is_read_belongs_to_the_last_update(void **state)
{
    const fixture f = set_up(state, 0);
    bc_error error;
    bc_spot top = {.size = sizeof top};
    bc_imager *imager = create(&f.config);
    bc_imager_push(imager, f.sound, N_FRAMES);
    CHECK(bc_imager_update(imager, NULL, &error));
    bc_imager_push(imager, rng_floats(&(rng_state){1}, (size_t)N_FRAMES * N_MICS, 100), N_FRAMES);
    assert_int_equal(bc_imager_peaks(imager, 3, &top, 1, &error), 1);
    bc_imager_destroy(imager);
}

static void colours_span_the_range_below_the_peak(void **state)
{
    const fixture f = set_up(state, 0);
    bc_scale scale = {.size = sizeof scale, .range_db = 6};
    for (uint32_t i = 0; i < BC_N_COLOURS; i++)
        scale.palette[i] = i;
    bc_error error;
    bc_spot top = {.size = sizeof top};
    bc_imager *imager = create(&f.config);
    bc_imager_push(imager, f.sound, N_FRAMES);
    CHECK(bc_imager_update(imager, &scale, &error) &&
          bc_imager_peaks(imager, 6, &top, 1, &error) == 1);
    const float *values = bc_imager_map(imager, &error);
    CHECK(values);
    for (int p = 0; p < N_PIXELS; p++) {
        const double below_db = 10 * log10(top.power / values[p]);
        CHECK_NEAR(bc_imager_layer(imager)[p], below_db > 6 ? 0 : 255 - 254 * below_db / 6, 0.501);
    }
    bc_imager_destroy(imager);
}

static void a_struct_without_its_size_is_refused(void **state)
{
    fixture f = set_up(state, 0);
    bc_imager *imager = create(&f.config);
    bc_error error;
    bc_spot spot = {0};
    CHECK(bc_imager_peaks(imager, 10, &spot, 1, &error) == -1);
    CHECK_HOLDS(error.message, "bc_spot.size");
    CHECK(!bc_imager_spot(imager, 0, 0, &spot, &error));
    CHECK(!bc_imager_update(imager, &(bc_scale){.range_db = 10}, &error));
    CHECK_HOLDS(error.message, "bc_scale.size");
    CHECK(!bc_imager_configure(imager, &(bc_config){0}, &error));
    CHECK_HOLDS(error.message, "bc_config.size");
    spot.size = sizeof spot;
    CHECK(bc_imager_peaks(imager, 10, &spot, 1, &error) == 0);
    CHECK(bc_imager_peaks(imager, NAN, &spot, 1, &error) == -1);
    CHECK(!bc_imager_set_csm(imager, BC_MAX_BINS, (const float[2]){0}, 1, &error));
    bc_imager_destroy(imager);
}

static void programs_with_shorter_and_longer_structs_are_safe(void **state)
{
    fixture f = set_up(state, 0);
    f.config.size = offsetof(bc_config, n_threads);
    f.config.n_threads = -7;
    bc_imager *imager = create(&f.config);
    bc_info info = {.size = offsetof(bc_info, n_mics), .n_mics = -7};
    bc_imager_info(imager, &info);
    CHECK(info.n_cols == WIDTH && info.n_mics == -7);
    struct {
        bc_config known;
        int64_t later;
    } newer = {f.config, 1};
    newer.known.size = sizeof newer, newer.known.n_threads = 0;
    bc_error error;
    CHECK(!bc_imager_configure(imager, &newer.known, &error));
    newer.later = 0;
    CHECK(bc_imager_configure(imager, &newer.known, &error));
    bc_imager_destroy(imager);
}

/* One more microphone at the origin, which is left out, hears what the beam should give. */
static void a_beam_gives_the_sound_at_the_origin_and_rejects_the_rest(void **state)
{
    (void)state;
    enum { MICS = 33, FRAMES = 4800 };
    bc_error error;
    mic_array *array = scratch(sizeof *array);
    CHECK(array_load(&(array_spec){.name = "spiral:32:0.3"}, array, &error));
    array->n_mics = MICS;
    double gains[MICS] = {0};
    for (int m = 0; m < MICS - 1; m++)
        gains[m] = 1;
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = config.n_channels = MICS;
    config.positions_m = (const double *)array->positions_m, config.gains = gains;
    config.rate_hz = 48000, config.mach[0] = 0.1;
    const scene_spec spec = {
        1, {{{0.4, 0.2, 1}, {0.4, 0.2, 1}, 90, 5000}}, 48000, 1, 343, {0.1}, -INFINITY};
    float *sound = scratch(sizeof(float) * FRAMES * MICS), out[FRAMES], wanted[FRAMES / 2];
    scene *sim = scene_create(&spec, array, &error);
    CHECK(sim && scene_render(sim, 0, FRAMES, sound, &error));
    scene_destroy(sim);
    bc_beam *beam = bc_beam_create(&config, &error);
    CHECK(beam && bc_beam_aim(beam, spec.sources->from_m, &error));
    bc_beam_process(beam, sound, 777, out);
    bc_beam_process(beam, sound + 777 * MICS, FRAMES - 777, out + 777);
    for (int i = 0; i < FRAMES / 2; i++)
        wanted[i] = sound[(FRAMES / 2 + i - bc_beam_latency(beam)) * MICS + MICS - 1];
    CHECK_NEAR(worst_error(out + FRAMES / 2, wanted, FRAMES / 2, 0), 0, 1e-3);
    CHECK(bc_beam_aim(beam, (double[]){-0.4, 0.2, 1}, &error));
    bc_beam_process(beam, sound, FRAMES, out);
    CHECK_NEAR(worst_error(out + FRAMES / 2, scratch(sizeof wanted), FRAMES / 2, 0.9), 0, 0.2);
    bc_beam_destroy(beam);
}

typedef struct {
    const fixture *f;
    float values[N_PIXELS];
} worker;

static void *work(void *context)
{
    worker *w = context;
    for (int round = 0; round < 4; round++) {
        bc_error error;
        bc_imager *imager = bc_imager_create(&w->f->config, &error);
        if (imager)
            bc_imager_push(imager, w->f->sound, N_FRAMES);
        const float *values =
            imager && bc_imager_update(imager, NULL, &error) ? bc_imager_map(imager, &error) : NULL;
        for (int p = 0; p < N_PIXELS; p++)
            w->values[p] += values ? values[p] / 4 : NAN;
        bc_imager_destroy(imager);
    }
    return NULL;
}

static void two_imagers_run_on_two_threads(void **state)
{
    const fixture f = set_up(state, 0);
    worker workers[2] = {{&f}, {&f}};
    pthread_t other;
    CHECK(pthread_create(&other, NULL, work, &workers[0]) == 0);
    work(&workers[1]);
    pthread_join(other, NULL);
    const float *alone = play(&f.config, f.sound, N_FRAMES, false);
    for (int i = 0; i < 2; i++)
        CHECK_NEAR(worst_error(workers[i].values, alone, N_PIXELS, 0), 0, 2e-7);
}

static void a_gap_stays_a_gap_through_several_new_plans(void **state)
{
    fixture f = set_up(state, 0.01);
    bc_error error;
    bc_imager *imager = create(&f.config);
    bc_imager_push(imager, f.sound, (size_t)10 * HOP);
    bc_imager_gap(imager, 1);
    bc_imager_push(imager, f.sound, (size_t)12 * HOP);
    for (int i = 1; i <= 2; i++) {
        f.config.average_s = i == 1 ? 0.01 : 0.03;
        f.config.distance_m += 0.1;
        CHECK(bc_imager_configure(imager, &f.config, &error));
        const float *values = update(imager);
        CHECK_NEAR(worst_error(values, values, N_PIXELS, 0), 0, 0);
    }
    bc_imager_destroy(imager);
}

int test_updates(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(running_average_follows_its_definition_at_any_frame_rate),
        ON_EACH_BACKEND(pieces_of_any_length_give_the_same_bits),
        ON_EACH_BACKEND(a_new_band_and_distance_show_the_sound_just_heard),
        ON_EACH_BACKEND(a_refused_change_leaves_the_imager_as_it_was),
        ON_EACH_BACKEND(no_block_spans_a_gap_or_holds_a_bad_sample),
        ON_EACH_BACKEND(a_running_average_ages_through_gaps_and_unusable_sound),
        ON_EACH_BACKEND(what_is_read_belongs_to_the_last_update),
        ON_EACH_BACKEND(colours_span_the_range_below_the_peak),
        cmocka_unit_test(a_beam_gives_the_sound_at_the_origin_and_rejects_the_rest),
        ON_EACH_BACKEND(two_imagers_run_on_two_threads),
        ON_BACKEND(programs_with_shorter_and_longer_structs_are_safe, "cpu"),
        ON_BACKEND(a_struct_without_its_size_is_refused, "cpu"),
        ON_EACH_BACKEND(a_gap_stays_a_gap_through_several_new_plans),
    };
    return cmocka_run_group_tests_name("updates", tests, NULL, NULL);
}
