/* Several imagers on one analysis, and what the library says of its methods and configurations. */
#include "src/io/sound/scene.h"
#include "tests/groups.h"
#include "tests/support/session.h"

/* An odd count, so that no part of the band begins at a round address. */
enum { N_MICS = 13, N_FRAMES = 6000, WIDTH = 40, HEIGHT = 30, N_PIXELS = WIDTH * HEIGHT };

static float sound[N_FRAMES * N_MICS];

static bc_config set_up(const char *backend_name, double average_s)
{
    require_backend(backend_name);
    mic_array *array = scratch(sizeof *array);
    SUCCEEDS(array_load(&(array_spec){.name = "spiral:13:0.3"}, array, &failure));
    const scene_spec spec = {
        1, {{{0.4, 0.3, 2}, {0.4, 0.3, 2}, 70, 0}}, 16000, N_FRAMES / 16000.0, 343, .noise_db = 60};
    scene *sim = scene_create(&spec, array, &failure);
    SUCCEEDS(sim && scene_render(sim, 0, N_FRAMES, sound, &failure));
    scene_destroy(sim);
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = config.n_channels = N_MICS;
    config.positions_m = (const double *)array->positions_m;
    config.rate_hz = spec.rate_hz;
    config.block = 128;
    config.average_s = average_s;
    config.band = BC_BAND_RANGE;
    config.band_hz[0] = 2000, config.band_hz[1] = 4000;
    config.width = WIDTH, config.height = HEIGHT;
    config.sampling = BC_SAMPLING_EXACT;
    config.backend = strcmp(backend_name, "cuda") == 0  ? BC_BACKEND_CUDA
                     : strcmp(backend_name, "cpu") == 0 ? BC_BACKEND_CPU
                                                        : BC_BACKEND_REFERENCE;
    return config;
}

static bc_imager *create_and_push(const bc_config *config)
{
    bc_imager *imager = bc_imager_create(config, &failure);
    SUCCEEDS(imager);
    bc_imager_push(imager, sound, N_FRAMES);
    return imager;
}

static float *update(bc_imager *imager)
{
    SUCCEEDS(bc_imager_update(imager, NULL, &failure));
    const float *values = bc_imager_map(imager, &failure);
    SUCCEEDS(values);
    return memcpy(scratch(N_PIXELS * sizeof *values), values, N_PIXELS * sizeof *values);
}

static float *map_alone(const bc_config *config)
{
    bc_imager *imager = create_and_push(config);
    float *values = update(imager);
    bc_imager_destroy(imager);
    return values;
}

/* Both ways sum the same float32 products, though in another order. */
static void check_same(const float *found, const float *wanted)
{
    CHECK_NEAR(worst_error(found, wanted, N_PIXELS, 0), 0, 2e-5);
}

static void a_sharing_imager_gives_the_map_that_it_would_give_alone(void **state)
{
    for (int is_running = 0; is_running < 2; is_running++) {
        const bc_config config = set_up(*state, is_running ? 0.2 : 0);
        bc_imager *source = create_and_push(&config);
        const float *before = update(source);
        for (bc_method method = 0; bc_method_describe(method); method++) {
            bc_config other = config;
            other.method = method;
            other.distance_m = 1.5;
            other.weighting = BC_WEIGHTING_A;
            other.band_hz[0] = 2100, other.band_hz[1] = 2600;
            bc_imager *sharer = bc_imager_share(source, &other, &failure);
            SUCCEEDS(sharer);
            check_same(update(sharer), map_alone(&other));
            bc_imager_destroy(sharer);
        }
        check_same(update(source), before);
        bc_imager_destroy(source);
    }
}

static void a_sharing_imager_follows_its_source_and_outlives_it(void **state)
{
    for (int is_running = 0; is_running < 2; is_running++) {
        const bc_config config = set_up(*state, is_running ? 0.2 : 0);
        bc_config sphere = config;
        sphere.focus = BC_FOCUS_SPHERE;
        bc_imager *source = bc_imager_create(&config, &failure);
        bc_imager *sharer = source ? bc_imager_share(source, &sphere, &failure) : NULL;
        SUCCEEDS(sharer);
        for (int first = 0; first < N_FRAMES; first += 500) {
            bc_imager_push(source, sound + (size_t)first * N_MICS, 500);
            update(first % 1500 ? source : sharer);
        }
        check_same(update(source), map_alone(&config));
        bc_imager_destroy(source);
        check_same(update(sharer), map_alone(&sphere));
        sphere.distance_m = 1;
        SUCCEEDS(bc_imager_configure(sharer, &sphere, &failure));
        check_same(update(sharer), map_alone(&sphere));
        bc_imager_destroy(sharer);
    }
}

static void what_was_not_heard_cannot_be_shared(void **state)
{
    const bc_config config = set_up(*state, 0);
    bc_imager *source = create_and_push(&config);
    bc_config other = config;
    other.band_hz[1] = 5000;
    FAILS(bc_imager_share(source, &other, &failure), BC_ERROR_SETTING, "band");
    other = config;
    other.block = 256;
    FAILS(bc_imager_share(source, &other, &failure), BC_ERROR_SETTING, "block");

    other = config;
    bc_imager *sharer = bc_imager_share(source, &other, &failure);
    SUCCEEDS(sharer);
    FAILS(bc_imager_reset(sharer, &failure), BC_ERROR_SETTING, "shares");
    other.band_hz[0] = 5000, other.band_hz[1] = 6000;
    SUCCEEDS(bc_imager_configure(source, &other, &failure));
    FAILS(bc_imager_update(sharer, NULL, &failure), BC_ERROR_SETTING, "band");
    bc_imager_destroy(sharer);
    bc_imager_destroy(source);
}

static void a_configuration_is_checked_with_no_imager(void **state)
{
    bc_config config = set_up(*state, 0);
    bc_info info = {.size = sizeof info}, real = info;
    SUCCEEDS(bc_config_check(&config, &info, &failure));
    bc_imager *imager = create_and_push(&config);
    bc_imager_info(imager, &real);
    bc_spot corner = {.size = sizeof corner};
    SUCCEEDS(bc_imager_spot(imager, 0, 0, &corner, &failure));
    bc_imager_destroy(imager);
    CHECK(info.n_mics == N_MICS && info.aperture_m == real.aperture_m);
    double position_m[3];
    bc_info_position(&info, info.across[0], info.up[1], position_m);
    CHECK_NEAR(hypot(position_m[0] - corner.x_m, position_m[1] - corner.y_m), 0, 1e-12);
    config.speed_m_s = 1;
    FAILS(bc_config_check(&config, &info, &failure), BC_ERROR_SETTING, "--speed");
}

int test_sharing(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(a_sharing_imager_gives_the_map_that_it_would_give_alone),
        ON_EACH_BACKEND(a_sharing_imager_follows_its_source_and_outlives_it),
        ON_BACKEND(what_was_not_heard_cannot_be_shared, "cpu"),
        ON_BACKEND(a_configuration_is_checked_with_no_imager, "cpu"),
    };
    return cmocka_run_group_tests_name("sharing", tests, NULL, NULL);
}
