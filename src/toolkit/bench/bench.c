/* bench: chooses the rows, and hands each to the caller as it is measured. */
#include "src/toolkit/bench/workloads.h"
#include "src/toolkit/maps/report.h"
#include "src/toolkit/session.h"

typedef struct {
    bc_session *session;
    const settings *set;
    json_t *rows;
    int n_rows;
} bench;

static bool is_chosen(int choice, int index)
{
    return choice < 0 || choice == index;
}

/* A frame steers its few new blocks in float32 whatever the precision is. Replanning and
 * tracking are for the lattice, and so are the methods other than das. Other pairs run only when
 * both are named. */
static bool is_wanted(const settings *set, bench_stage stage, bench_variant variant)
{
    const bool is_usual = set->config.method != BC_METHOD_DAS
                              ? variant == VARIANT_LATTICE && stage <= STAGE_FRAME
                              : stage == STAGE_STEER || variant == VARIANT_LATTICE ||
                                    (stage == STAGE_FRAME && variant == VARIANT_EXACT);
    return is_chosen(set->stage, stage) && is_chosen(set->variant, variant) &&
           (is_usual || (set->stage >= 0 && set->variant >= 0));
}

static void add_row(bench *b, bc_bench_row *row, bc_bench_reader *read, void *context)
{
    const settings *set = b->set;
    if (set->array || IS_GIVEN(set, size))
        row->workload = "custom";
    json_add(&b->rows,
             json_pack("{ss ss ss ss sf sf sf sf si si s[ii] s[ii] ss ss si}", "workload",
                       row->workload, "stage", row->stage, "backend", row->backend, "variant",
                       row->variant, "median_ms", row->median_ms, "p99_ms", row->p99_ms, "error",
                       row->error, "error_limit", row->error_limit, "runs", row->n_runs,
                       "microphones", row->n_mics, "size", set->size[0], set->size[1], "points",
                       row->n_cols, row->n_rows, "device", row->device, "method", row->method,
                       "bins", row->n_bins));
    b->n_rows++;
    IN_CALLER_LOCALE(b->session);
    read(context, row);
}

static bool run_workload(bench *b, int index, bc_bench_reader *read, void *context, bc_error *error)
{
    workload *load = workload_create(index, b->set, error);
    bool is_done = load != NULL;
    for (int stage = 0; stage < N_STAGES; stage++)
        for (int variant = 0; variant < N_VARIANTS && is_done; variant++) {
            if (!is_wanted(b->set, stage, variant))
                continue;
            bench_result result;
            is_done = session_proceed(b->session, "timing", NAN, 0, error) &&
                      workload_measure(load, stage, variant, &result, error);
            if (is_done && result.can_run)
                add_row(b, &result.row, read, context);
        }
    workload_destroy(load);
    return is_done;
}

static bool start(void *state, bc_session *session, bc_error *error)
{
    bench *b = state;
    *b = (bench){session, &session->used, json_array()};
    return b->rows || FAIL_MEMORY(error);
}

static void end(void *state)
{
    json_decref(((bench *)state)->rows);
}

static bool write_json(void *state, const char *format, FILE *file, bc_error *error)
{
    (void)format;
    return report_write(json_incref(((bench *)state)->rows), file, error);
}

bool bc_session_bench(bc_session *session, bc_bench_reader *read, void *context, bc_error *error)
{
    static const job_kind kind = {BENCH,      sizeof(bench),      start,
                                  .end = end, .formats = ".json", .write = write_json};
    bench *b = session_run(session, &kind, error);
    if (!b)
        return false;
    SESSION_ENTER(session);
    /* Another array takes the place of one workload's, not of each in turn. */
    const int chosen = b->set->array && b->set->workload < 0 ? 0 : b->set->workload;
    for (int index = 0; index < N_WORKLOADS; index++)
        if (is_chosen(chosen, index) && !run_workload(b, index, read, context, error))
            return false;
    if (b->n_rows > 0)
        return true;
    if (b->set->config.method != BC_METHOD_DAS)
        return FAIL(error, BC_ERROR_SETTING,
                    "this method has no such row; name both --stage and --variant, which may be "
                    "lattice or exact");
    return FAIL(error, BC_ERROR_SYSTEM,
                "half precision needs the cuda back end, a GPU of compute capability 8.0 or "
                "later, and more than 8 microphones; choose another --variant");
}
