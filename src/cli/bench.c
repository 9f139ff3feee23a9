/* beamcam bench: chooses the rows, prints them, and fails if one misses its error limit. */
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/cli/workloads.h"
#include "src/io/text.h"

typedef struct {
    const options *opts;
    json_t *rows;
    int n_rows, n_wrong;
} bench;

static bool is_chosen(int choice, int index)
{
    return choice < 0 || choice == index;
}

/* A frame steers its few new blocks in float32 whatever the precision is. Replanning is for the
 * lattice, and so are the methods other than das. Other pairs run only when both are named. */
static bool is_wanted(const options *opts, bench_stage stage, bench_variant variant)
{
    const bool is_usual = opts->config.method != BC_METHOD_DAS
                              ? variant == VARIANT_LATTICE && stage != STAGE_REPLAN
                              : stage == STAGE_STEER || variant == VARIANT_LATTICE ||
                                    (stage == STAGE_FRAME && variant == VARIANT_EXACT);
    return is_chosen(opts->stage, stage) && is_chosen(opts->variant, variant) &&
           (is_usual || (opts->stage >= 0 && opts->variant >= 0));
}

static void add_row(bench *b, int index, bench_stage stage, bench_variant variant,
                    const bench_result *result)
{
    const options *opts = b->opts;
    char names[4][TEXT_CHOICE_SIZE];
    text_choice(METHOD_NAMES, opts->config.method, names[3]);
    const char *name = text_choice(WORKLOAD_NAMES, index, names[0]);
    text_choice(STAGE_NAMES, stage, names[1]);
    text_choice(VARIANT_NAMES, variant, names[2]);
    name = opts->array.name || options_has(opts, "size") ? "custom" : name;
    const bool is_right = result->error <= result->error_limit;
    if (!opts->is_json && b->n_rows == 0)
        printf("%s on %s: %s\n%-9s %-7s %-20s %9s %11s %11s %9s\n", names[3], result->backend,
               result->device, "workload", "stage", "variant", "points", "median ms", "p99 ms",
               "error");
    if (!opts->is_json)
        printf("%-9s %-7s %-20s %4dx%-4d %11.3f %11.3f %9.1e%s\n", name, names[1], names[2],
               result->n_cols, result->n_rows, result->median_ms, result->p99_ms, result->error,
               is_right ? "" : "  over the limit");
    fflush(stdout);
    json_array_append_new(b->rows,
                          json_pack("{ss ss ss ss sf sf sf sf si si s[ii] s[ii] ss ss si}",
                                    "workload", name, "stage", names[1], "backend", result->backend,
                                    "variant", names[2], "median_ms", result->median_ms, "p99_ms",
                                    result->p99_ms, "error", result->error, "error_limit",
                                    result->error_limit, "runs", result->n_runs, "microphones",
                                    result->n_mics, "size", opts->config.width, opts->config.height,
                                    "points", result->n_cols, result->n_rows, "device",
                                    result->device, "method", names[3], "bins", result->n_bins));
    b->n_rows++;
    b->n_wrong += !is_right;
}

static bool run_workload(bench *b, int index, bc_error *error)
{
    workload *load = workload_create(index, b->opts, error);
    bool is_done = load != NULL;
    for (int stage = 0; stage < N_STAGES; stage++)
        for (int variant = 0; variant < N_VARIANTS && is_done; variant++) {
            if (!is_wanted(b->opts, stage, variant))
                continue;
            bench_result result;
            is_done = workload_measure(load, stage, variant, &result, error);
            if (is_done && result.can_run)
                add_row(b, index, stage, variant, &result);
        }
    workload_destroy(load);
    return is_done;
}

bool command_bench(options *opts, bc_error *error)
{
    /* Another array takes the place of one workload's, not of each in turn. */
    const int chosen = opts->array.name && opts->workload < 0 ? 0 : opts->workload;
    bench b = {opts, json_array(), 0, 0};
    bool is_done = true;
    for (int index = 0; index < N_WORKLOADS && is_done; index++)
        is_done = !is_chosen(chosen, index) || run_workload(&b, index, error);
    if (is_done && b.n_rows == 0)
        is_done =
            opts->config.method != BC_METHOD_DAS
                ? FAIL(error, BC_ERROR_SETTING,
                       "this method has no such row; name both --stage and --variant, which may be "
                       "lattice or exact")
                : FAIL(error, BC_ERROR_SYSTEM,
                       "half precision needs the cuda back end, a GPU of compute capability 8.0 or "
                       "later, and more than 8 microphones; choose another --variant");
    if (is_done && opts->is_json)
        is_done = report_print_json(json_incref(b.rows), error);
    json_decref(b.rows);
    return is_done &&
           (b.n_wrong == 0 ||
            FAIL(error, BC_ERROR_SYSTEM,
                 "%d of %d rows are further from the float64 reference than their limit; "
                 "do not trust this build on this machine",
                 b.n_wrong, b.n_rows));
}
