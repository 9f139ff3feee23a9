#include "kernels/trials/trial.h"

#include "kernels/backends.h"
#include "kernels/threads.h"
#include "kernels/trials/bench.h"
#include "kernels/trials/worst.h"

#include <stdio.h>
#include <string.h>

/* So few that every kernel is cut between its blocks and between its steps. */
static const double short_launch_operations = 1e5;

const trial *trial_find(int index)
{
    static const trial *const lists[] = {spectra_trials, steer_trials, pixel_trials, method_trials,
                                         NULL};
    for (int list = 0; lists[list]; list++)
        for (const trial *what = lists[list]; what->name; what++)
            if (index-- == 0)
                return what;
    return NULL;
}

static result attempt(bench *b, const backend *ops, device_spec spec, const trial *what, int size,
                      verdict *out)
{
    b->ops = ops;
    if (out->failure[0])
        return (result){0};
    b->dev = ops->open(&spec, &b->facts, out->failure);
    out->is_skipped = !b->dev && spec.instruction_set;
    if (b->dev && what->needs_half && !b->facts.has_half && ops != &backend_reference) {
        snprintf(out->failure, sizeof out->failure, "there is no half-precision kernel");
        out->is_skipped = true;
    }
    return out->failure[0] ? (result){0} : bench_run(b, what, size, out->failure);
}

static verdict judge(const trial *what, int size, const contender *one, result wanted)
{
    enum { FIRST, AGAIN, CUT, N_RUNS };
    const device_spec specs[N_RUNS] = {
        [FIRST] = {NULL, one->instruction_set},
        [AGAIN] = {threads_create(3), one->instruction_set},
        [CUT] = {.launch_operations = short_launch_operations},
    };
    verdict out = {.error = NAN};
    bench benches[N_RUNS] = {{0}};
    result results[N_RUNS];
    for (int run = 0; run < N_RUNS; run++)
        results[run] = run == CUT && one->ops == &backend_cpu
                           ? results[FIRST]
                           : attempt(&benches[run], one->ops, specs[run], what, size, &out);
    if (results[FIRST].values && results[AGAIN].values && results[CUT].values) {
        const size_t count = wanted.count;
        const double of_cut = worst_error(results[CUT].values, wanted.values, count, 0);
        out.error = worst_error(results[FIRST].values, wanted.values, count, 0);
        out.error = isnan(out.error) || out.error >= of_cut ? out.error : of_cut;
        if (memcmp(results[FIRST].values, results[AGAIN].values, count * sizeof(float)) != 0)
            snprintf(out.failure, sizeof out.failure, "two runs give different results");
    }
    for (int run = 0; run < N_RUNS; run++)
        bench_clear(&benches[run]);
    threads_destroy(specs[AGAIN].threads);
    return out;
}

void trial_judge(const trial *what, int size, const contender *all, int count, verdict *verdicts)
{
    bench truth = {0};
    verdict of_truth = {.error = NAN};
    const result wanted =
        attempt(&truth, &backend_reference, (device_spec){0}, what, size, &of_truth);
    for (int i = 0; i < count; i++)
        verdicts[i] = wanted.values ? judge(what, size, &all[i], wanted) : of_truth;
    bench_clear(&truth);
}
