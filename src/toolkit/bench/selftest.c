/* selftest: is this build right on this machine, and how fast is it? */
#include "src/toolkit/bench/known_scene.h"
#include "src/toolkit/bench/workloads.h"
#include "src/toolkit/session.h"

#include <math.h>

typedef struct {
    bc_session *session;
    bc_verdict_reader *read;
    void *context;
    known_scene *known;
    bc_backend backend; /* the one that gave the last verdict */
    char backend_name[TEXT_CHOICE_SIZE];
} selftest;

static void hand_over(const selftest *test, const bc_verdict *verdict)
{
    IN_CALLER_LOCALE(test->session);
    test->read(test->context, verdict);
}

static void switch_to(selftest *test, bc_backend backend)
{
    test->backend = test->session->used.config.backend = backend;
    text_choice(BACKEND_NAMES, backend, test->backend_name);
}

static void add_row(const selftest *test, const char *name, const char *finding, const char *fault)
{
    hand_over(test, &(bc_verdict){sizeof(bc_verdict), test->backend_name, "", name, fault,
                                  .finding = finding});
}

static void read_verdict(void *context, const bc_verdict *verdict)
{
    selftest *test = context;
    const bc_backend backend = (bc_backend)text_find_choice(BACKEND_NAMES, verdict->backend);
    if (backend == BC_BACKEND_CPU && test->session->used.config.backend == BC_BACKEND_AUTO)
        hand_over(test, &(bc_verdict){sizeof(bc_verdict), "cuda", "", "",
                                      .skipped = "no NVIDIA driver is installed", .finding = ""});
    if (backend != test->backend)
        hand_over(test, &(bc_verdict){sizeof(bc_verdict), verdict->backend,
                                      *verdict->device ? verdict->device : "cannot start", "",
                                      .finding = ""});
    switch_to(test, backend);
    char finding[64] = "";
    if (verdict->limit > 0 && !verdict->skipped)
        snprintf(finding, sizeof finding, "error %.1e of %.0e allowed", verdict->error,
                 verdict->limit);
    bc_verdict worded = *verdict;
    worded.finding = finding;
    hand_over(test, &worded);
}

static void test_scene(const selftest *test)
{
    for (bc_method method = 0; bc_method_describe(method); method++) {
        char name[64], finding[KNOWN_SCENE_TEXT_SIZE] = "";
        snprintf(name, sizeof name, "known scene, %s", bc_method_describe(method)->name);
        bc_error error;
        const bool is_right = known_scene_find(test->known, test->backend, method, finding, &error);
        add_row(test, name, finding, is_right ? NULL : error.message);
    }
}

static void test_workload(const selftest *test, int index, bench_stage stage, bench_variant variant)
{
    const settings *set = &test->session->used;
    char workload_name[TEXT_CHOICE_SIZE], name[64], finding[128];
    snprintf(name, sizeof name, "%s at %dx%d%s", text_choice(WORKLOAD_NAMES, index, workload_name),
             set->size[0], set->size[1], variant == VARIANT_EXACT ? ", every pixel" : "");
    bc_error error;
    bench_result result;
    workload *load = workload_create(index, set, &error);
    const bool has_run = load && workload_measure(load, stage, variant, &result, &error);
    workload_destroy(load);
    if (!has_run) {
        add_row(test, name, "", error.message);
        return;
    }
    const bc_bench_row *row = &result.row;
    if (stage == STAGE_STEER)
        snprintf(finding, sizeof finding, "%.3g ms a map", row->median_ms);
    else
        snprintf(finding, sizeof finding, "%.3g ms a frame: %s (%.1f times)", row->median_ms,
                 row->median_ms <= row->sound_ms ? "runs in real time" : "slower than real time",
                 row->sound_ms / row->median_ms);
    add_row(test, name, finding,
            row->error <= row->error_limit ? NULL : "the map differs from the float64 reference");
}

/* On a GPU `map` steers at every pixel, with larger tiles and in several launches. */
static bool test_backend(selftest *test, bc_backend asked, bc_error *error)
{
    bc_config *config = &test->session->used.config;
    config->backend = asked;
    if (!bc_backend_test(config, read_verdict, test, error))
        return false;
    test_scene(test);
    if (test->backend == BC_BACKEND_CUDA)
        test_workload(test, 0, STAGE_STEER, VARIANT_EXACT);
    for (int index = 0; index < N_WORKLOADS; index++) {
        if (!session_proceed(test->session, "testing", NAN, 0, error))
            return false;
        test_workload(test, index, STAGE_FRAME, VARIANT_LATTICE);
    }
    return true;
}

static bool start(void *state, bc_session *session, bc_error *error)
{
    selftest *test = state;
    test->session = session;
    test->known = known_scene_create(error);
    return test->known != NULL;
}

static void end(void *state)
{
    known_scene_destroy(((selftest *)state)->known);
}

/* With no back end named: the GPU where there is one, the processor, and the reference, which only
 * the known scene can judge. */
bool bc_session_selftest(bc_session *session, bc_verdict_reader *read, void *context,
                         bc_error *error)
{
    static const job_kind kind = {SELFTEST, sizeof(selftest), start, end};
    selftest *test = session_run(session, &kind, error);
    if (!test)
        return false;
    SESSION_ENTER(session);
    test->read = read;
    test->context = context;
    const bc_backend asked = session->used.config.backend;
    if (asked != BC_BACKEND_REFERENCE && !test_backend(test, asked, error))
        return false;
    if (asked == BC_BACKEND_AUTO && test->backend == BC_BACKEND_CUDA &&
        !test_backend(test, BC_BACKEND_CPU, error))
        return false;
    if (asked == BC_BACKEND_AUTO || asked == BC_BACKEND_REFERENCE) {
        switch_to(test, BC_BACKEND_REFERENCE);
        hand_over(test,
                  &(bc_verdict){sizeof(bc_verdict), "reference", "float64", "", .finding = ""});
        test_scene(test);
    }
    return true;
}
