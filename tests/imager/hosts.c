/* What the library owes the program that loads it: its threads, its forks, and a way to stop. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/session.h"

#include <dlfcn.h>

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static field scene;
static sound_file take;

static bc_config set_up(bc_method method)
{
    scene = field_spiral(32, 0.3);
    take = field_record(&scene, 1);
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = config.n_channels = scene.n_mics;
    config.positions_m = (const double *)scene.mics_m;
    config.rate_hz = scene.rate_hz;
    config.block = 128;
    config.width = 81;
    config.height = 61;
    config.method = method;
    config.backend = BC_BACKEND_CPU;
    config.n_threads = 3;
    return config;
}

static bool finds_source(bc_imager *imager)
{
    bc_spot top = {.size = sizeof top};
    return bc_imager_update(imager, NULL, &failure) &&
           bc_imager_peaks(imager, 3, &top, 1, &failure) == 1 &&
           hypot(top.x_m - 0.5, top.y_m - 0.3) < 0.03;
}

static bool maps_source(const bc_config *config)
{
    bc_imager *imager = bc_imager_create(config, &failure);
    if (imager)
        bc_imager_push(imager, take.samples, take.n_frames);
    const bool is_found = imager && finds_source(imager);
    bc_imager_destroy(imager);
    return is_found;
}

/* A child that hangs is ended by its alarm. */
static bool holds_in_child(bool (*test)(const bc_config *config), const bc_config *config)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(test(config) ? 0 : 1);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

static void a_forked_child_maps_after_its_parent_has(void **state)
{
    (void)state;
    const bc_config config = set_up(BC_METHOD_CAPON);
    CHECK(maps_source(&config));
    CHECK(holds_in_child(maps_source, &config));
    CHECK(maps_source(&config));
}

static bool is_refused_cuda(const bc_config *config)
{
    bc_config either = *config;
    either.backend = BC_BACKEND_AUTO;
    return !maps_source(config) && strstr(failure.message, "forked") && maps_source(&either);
}

static void a_forked_child_is_told_why_it_has_no_gpu(void **state)
{
    (void)state;
    require_backend("cuda");
    bc_config config = set_up(BC_METHOD_DAS);
    config.backend = BC_BACKEND_CUDA;
    CHECK(maps_source(&config));
    CHECK(holds_in_child(is_refused_cuda, &config));
}

static void the_hosts_threads_stay_as_they_were(void **state)
{
    (void)state;
    int (*count_blas)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "openblas_get_num_threads");
    void (*set_blas)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
    if (!set_blas)
        check_skip("LAPACK is not OpenBLAS");
    set_blas(2);
    for (int n_threads = 1; n_threads <= 3; n_threads += 2) {
        bc_config config = set_up(BC_METHOD_CAPON);
        config.n_threads = n_threads;
        CHECK(maps_source(&config));
        CHECK(count_blas() == 2);
    }
}

static void threads_that_cannot_start_are_done_without(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    check_skip("AddressSanitizer needs more address space than the limit leaves");
#endif
    set_up(BC_METHOD_DAS);
    field_save(&scene);
    CHECK_HOLDS(
        run_well("ulimit -v 2000000; ulimit -s 262144; OPENBLAS_NUM_THREADS=1 beamcam map " SAVED
                 "--backend cpu --threads 1000"),
        "31 blocks");
}

static bool stop_once(void *context)
{
    return ++*(int *)context > 1;
}

/* The reference back end takes long enough to be asked, on any machine. */
static void a_cancelled_update_leaves_no_map_and_the_next_is_whole(void **state)
{
    (void)state;
    int n_calls = 0;
    bc_config config = set_up(BC_METHOD_DAS);
    config.backend = BC_BACKEND_REFERENCE;
    config.sampling = BC_SAMPLING_EXACT;
    config.average_s = 0.5;
    config.width = 2048;
    config.height = 1536;
    config.keep_going = stop_once;
    config.keep_going_context = &n_calls;
    bc_imager *imager = bc_imager_create(&config, &failure);
    SUCCEEDS(imager);
    bc_imager_push(imager, take.samples, take.n_frames);
    FAILS(bc_imager_update(imager, NULL, &failure), BC_ERROR_CANCELLED, "cancelled");
    FAILS(bc_imager_map(imager, &failure), BC_ERROR_SETTING, "cancelled");
    assert_int_equal(n_calls, 1);
    config.width = 81;
    config.height = 61;
    config.sampling = BC_SAMPLING_LATTICE;
    SUCCEEDS(bc_imager_configure(imager, &config, &failure));
    CHECK(finds_source(imager));
    bc_imager_destroy(imager);
}

/* Each would run for a very long time. */
static void long_work_shows_progress_and_obeys_the_first_interrupt(void **state)
{
    (void)state;
    require_program("script");
    set_up(BC_METHOD_DAS);
    field_save(&scene);
    static const char *const cases[][2] = {
        {"map " SAVED "--size 2000x2000 --backend reference --exact --method clean-sc",
         "mapping 0:0"},
        {"track " SAVED "--size 2000x2000 --backend reference --exact", "tracking "},
        {"view " SAVED "--size 1000x1000 --backend reference --exact", "mapping 0:0"},
        {"map " SAVED "--size 4096x4096 --backend cpu -o map.csv", "writing ["},
        {"array spiral:1024:1", "measuring 0:0"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        run_well("rm -f long.out");
        const pid_t terminal =
            start("long", scratch_text("SDL_VIDEODRIVER=dummy exec script -qfec 'echo $$ >pid; "
                                       "exec beamcam %s' /dev/null </dev/null",
                                       cases[i][0]));
        await_text("long.out", cases[i][1]);
        CHECK(kill((pid_t)strtol(read_bytes("pid", NULL), NULL, 10), SIGINT) == 0);
        run_well("timeout 30 sh -c 'while kill -0 $(cat pid) 2>/dev/null; do sleep 0.02; done' || "
                 "{ kill -9 $(cat pid); false; }");
        await(terminal);
    }
    CHECK(!exists("map.csv"));
}

static void a_beam_takes_microphones_that_lie_far_apart(void **state)
{
    (void)state;
    bc_config config = set_up(BC_METHOD_DAS);
    config.n_mics = config.n_channels = 2;
    config.positions_m = (const double[]){-5, 0, 0, 5, 0, 0};
    bc_beam *beam = bc_beam_create(&config, &failure);
    SUCCEEDS(beam);
    CHECK(bc_beam_latency(beam) > 5 / 343.0 * 16000);
    bc_beam_destroy(beam);
}

int test_hosts(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_maps_after_its_parent_has),
        cmocka_unit_test(a_forked_child_is_told_why_it_has_no_gpu),
        cmocka_unit_test(the_hosts_threads_stay_as_they_were),
        cmocka_unit_test(threads_that_cannot_start_are_done_without),
        cmocka_unit_test(a_cancelled_update_leaves_no_map_and_the_next_is_whole),
        cmocka_unit_test(long_work_shows_progress_and_obeys_the_first_interrupt),
        cmocka_unit_test(a_beam_takes_microphones_that_lie_far_apart),
    };
    return cmocka_run_group_tests_name("hosts", tests, NULL, close_session);
}
