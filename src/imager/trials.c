/* The public way to the trials of a back end's operations. */
#include "kernels/trials/trial.h"
#include "src/common/sized.h"
#include "src/imager/engine.h"

#include <stdio.h>

/* The worst of its quick sizes. */
static verdict judge_quickly(const trial *what, const backend *ops)
{
    verdict worst = {0};
    for (int size = 0; size < what->n_sizes && !worst.failure[0] && !isnan(worst.error); size++) {
        if (!(what->quick_sizes >> size & 1))
            continue;
        verdict found;
        trial_judge(what, size, &(contender){ops, NULL}, 1, &found);
        worst = found.error <= worst.error && !found.failure[0] ? worst : found;
    }
    return worst;
}

bool bc_backend_test(const bc_config *config, bc_verdict_reader *read, void *context,
                     bc_error *error)
{
    if (!check_known(config, error))
        return false;
    bc_config whole;
    bc_config_init(&whole, sizeof whole);
    copy_sized(&whole, config);
    if ((unsigned)whole.backend > BC_BACKEND_CPU)
        return FAIL(error, BC_ERROR_SETTING, "back end %d cannot be compared with the reference",
                    whole.backend);
    engine *e = engine_create(&whole, NULL, error);
    if (!e)
        return false;
    if (e->passed_over[0])
        read(context, &(bc_verdict){sizeof(bc_verdict), "cuda", "", "open", e->passed_over, NULL,
                                    NAN, 0, ""});
    char device_name[2 * BACKEND_TEXT_SIZE + 2];
    snprintf(device_name, sizeof device_name, "%s%s%s", e->facts.name,
             e->facts.build[0] ? ", " : "", e->facts.build);
    const trial *what;
    for (int index = 0; (what = trial_find(index)); index++) {
        const verdict found = judge_quickly(what, e->ops);
        bc_verdict told = {sizeof told,          e->ops->name,         device_name,  what->name,
                           .error = found.error, .limit = what->limit, .finding = ""};
        if (found.is_skipped)
            told.skipped = found.failure;
        else if (found.failure[0])
            told.fault = found.failure;
        else if (!(found.error <= what->limit))
            told.fault = "it differs from the float64 reference";
        read(context, &told);
    }
    engine_destroy(e);
    return true;
}
