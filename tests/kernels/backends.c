/* Every trial of kernels/trials, at every size, on every tuned back end.
 *
 * For slow tools such as compute-sanitizer, BEAMCAM_TEST_MATCH keeps the tests whose name holds a
 * text, and BEAMCAM_TEST_SIZE keeps one of each trial's sizes, by its number. */
#include "kernels/backends.h"
#include "kernels/trials/trial.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#ifdef __x86_64__
static const char *const candidates[] = {"cuda", "SSE2", "AVX2", "AVX-512"};
#else
static const char *const candidates[] = {"cuda", "NEON"};
#endif
enum { N_CANDIDATES = COUNT(candidates), MOST_TRIALS = 32, MOST_SIZES = 32 };

/* The first test of a trial runs it for all candidates, which thus share the reference's result. */
typedef struct {
    const trial *what;
    contender contenders[N_CANDIDATES];
    int n_contenders;
    bool has_run;
    verdict verdicts[MOST_SIZES][N_CANDIDATES];
} contest;

typedef struct {
    contest *shared;
    const char *candidate; /* "cuda", or an instruction set */
    int place;             /* among the contenders; -1 if its back end does not load */
    char name[64];
} pairing;

static char why_no_cuda[BACKEND_TEXT_SIZE];

static bool is_size_chosen(int size)
{
    const char *only = getenv("BEAMCAM_TEST_SIZE");
    return !only || strtol(only, NULL, 10) == size;
}

static void matches_reference(void **state)
{
    const pairing *pair = *state;
    contest *shared = pair->shared;
    const trial *what = shared->what;
    require_backend(pair->candidate);
    REQUIRE(pair->place >= 0, "%s", why_no_cuda);
    CHECK(what->n_sizes <= MOST_SIZES);
    for (int i = 0; i < what->n_sizes && !shared->has_run; i++)
        if (is_size_chosen(i))
            trial_judge(what, i, shared->contenders, shared->n_contenders, shared->verdicts[i]);
    shared->has_run = true;
    for (int i = 0; i < what->n_sizes; i++) {
        const verdict *found = &shared->verdicts[i][pair->place];
        if (!is_size_chosen(i))
            continue;
        if (found->is_skipped)
            check_skip(found->failure);
        REQUIRE(!found->failure[0], "size %d: %s", i, found->failure);
        REQUIRE(found->error <= what->limit, "size %d errs by %g", i, found->error);
    }
}

int test_backends(void)
{
    static contest contests[MOST_TRIALS];
    static pairing pairs[MOST_TRIALS * N_CANDIDATES];
    struct CMUnitTest tests[COUNT(pairs)];
    if (trial_find(MOST_TRIALS))
        return puts("there are more trials than MOST_TRIALS");
    const backend *cuda = backend_cuda_load(why_no_cuda);
    const char *match = getenv("BEAMCAM_TEST_MATCH");
    int count = 0;
    for (int index = 0; trial_find(index); index++) {
        contest *shared = &contests[index];
        shared->what = trial_find(index);
        for (int c = 0; c < (shared->what->needs_half ? 1 : N_CANDIDATES); c++) {
            pairing *pair = &pairs[count];
            *pair = (pairing){shared, candidates[c], -1};
            snprintf(pair->name, sizeof pair->name, "%s on %s", shared->what->name, candidates[c]);
            if (match && !strstr(pair->name, match))
                continue;
            if (c > 0 || cuda) {
                pair->place = shared->n_contenders++;
                shared->contenders[pair->place] =
                    c > 0 ? (contender){&backend_cpu, candidates[c]} : (contender){cuda, NULL};
            }
            tests[count++] = (struct CMUnitTest){pair->name, matches_reference, NULL, NULL, pair};
        }
    }
    return _cmocka_run_group_tests("backends", tests, count, NULL, NULL);
}
