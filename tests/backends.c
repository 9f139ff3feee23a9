/* One harness: every operation of every tuned back end against the float64 reference. Each trial
 * runs twice on the tuned back end, with another count of threads, and must give the same bits.
 *
 * For slow tools such as compute-sanitizer, BEAMCAM_TEST_MATCH keeps the tests whose name holds a
 * text, and BEAMCAM_TEST_SIZE keeps one of each trial's sizes, by its number. */
#include "kernels/backends.h"
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/trials/trial.h"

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
    const char *only = getenv("BEAMCAM_TEST_SIZE");
    for (int i = 0; i < pair->what->n_sizes; i++) {
        if (only && strtol(only, NULL, 10) != i)
            continue;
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
    static const trial *const lists[] = {spectra_trials, steer_trials, pixel_trials, method_trials,
                                         NULL};
    enum { MOST = 128 };
    struct CMUnitTest tests[MOST];
    pairing pairs[MOST];
    char names[MOST][64];
    const char *match = getenv("BEAMCAM_TEST_MATCH");
    int count = 0;
    for (int c = 0; c < COUNT(candidates); c++)
        for (int list = 0; lists[list]; list++)
            for (const trial *what = lists[list]; what->name; what++) {
                pairs[count] = (pairing){what, candidates[c]};
                snprintf(names[count], sizeof *names, "%s on %s", what->name, candidates[c]);
                tests[count] =
                    (struct CMUnitTest){names[count], matches_reference, NULL, NULL, &pairs[count]};
                count += (c == 0 || !what->needs_half) && (!match || strstr(names[count], match));
            }
    return _cmocka_run_group_tests("backends", tests, count, NULL, NULL);
}
