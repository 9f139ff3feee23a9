/* Every trial of kernels/trials, at every size, on every tuned back end.
 *
 * For slow tools such as compute-sanitizer, BEAMCAM_TEST_MATCH keeps the tests whose name holds a
 * text, and BEAMCAM_TEST_SIZE keeps one of each trial's sizes, by its number. */
#include "kernels/backends.h"
#include "kernels/trials/trial.h"
#include "tests/groups.h"
#include "tests/support/program.h"

typedef struct {
    const trial *what;
    const char *candidate; /* "cuda", or an instruction set */
} pairing;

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
        const verdict found = trial_judge(pair->what, i, ops, set);
        if (found.is_skipped)
            check_skip(found.failure);
        REQUIRE(!found.failure[0], "size %d: %s", i, found.failure);
        REQUIRE(found.error <= pair->what->limit, "size %d errs by %g", i, found.error);
    }
}

int test_backends(void)
{
#ifdef __x86_64__
    static const char *const candidates[] = {"cuda", "SSE2", "AVX2", "AVX-512"};
#else
    static const char *const candidates[] = {"cuda", "NEON"};
#endif
    enum { MOST = 128 };
    struct CMUnitTest tests[MOST];
    pairing pairs[MOST];
    char names[MOST][64];
    const char *match = getenv("BEAMCAM_TEST_MATCH");
    int count = 0;
    for (int c = 0; c < COUNT(candidates); c++)
        for (int index = 0; trial_find(index); index++) {
            const trial *what = trial_find(index);
            pairs[count] = (pairing){what, candidates[c]};
            snprintf(names[count], sizeof *names, "%s on %s", what->name, candidates[c]);
            tests[count] =
                (struct CMUnitTest){names[count], matches_reference, NULL, NULL, &pairs[count]};
            count += (c == 0 || !what->needs_half) && (!match || strstr(names[count], match));
        }
    return _cmocka_run_group_tests("backends", tests, count, NULL, NULL);
}
