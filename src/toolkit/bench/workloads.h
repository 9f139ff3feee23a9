/* The benchmark's workloads: how one row is timed, and how its error is found.
 * docs/speed.md defines them. Only the public functions of the libraries are timed. */
#ifndef BEAMCAM_WORKLOADS_H
#define BEAMCAM_WORKLOADS_H

#include "src/beamcam_toolkit.h"
#include "src/toolkit/settings/settings.h"

/* In the order of their names in settings.h. */
enum { N_WORKLOADS = 4 };
typedef enum { STAGE_STEER, STAGE_FRAME, STAGE_REPLAN, STAGE_TRACK, N_STAGES } bench_stage;

typedef enum {
    VARIANT_LATTICE,
    VARIANT_EXACT,
    VARIANT_HALF,
    VARIANT_UNPADDED,
    VARIANT_MATRIX,
    N_VARIANTS
} bench_variant;

typedef struct workload workload;

typedef struct {
    bool can_run; /* else the back end lacks this variant */
    bc_bench_row row;
    char device[256], names[3][TEXT_CHOICE_SIZE]; /* the row points to these */
} bench_result;

/* The settings may change its array and size, and choose the back end and the threads. They are
 * borrowed until it is destroyed. */
workload *workload_create(int index, const settings *set, bc_error *error);
void workload_destroy(workload *load);

bool workload_measure(workload *load, bench_stage stage, bench_variant variant,
                      bench_result *result, bc_error *error);

#endif
