/* Every operation of a back end against the float64 reference, for the tests and for selftest. A
 * trial makes its inputs from a seed, runs one operation on a device, and returns the outputs. */
#ifndef BEAMCAM_TRIAL_H
#define BEAMCAM_TRIAL_H

#include "kernels/method_ops.h"

typedef struct bench bench;

typedef struct {
    float *values;
    size_t count;
} result;

typedef struct {
    const char *name;
    result (*run)(bench *b);
    const void *sizes;
    size_t stride;
    int n_sizes;
    unsigned quick_sizes; /* a bit for each of those that a small board does in a moment */
    double limit;         /* a share of the largest result */
    bool needs_half;
} trial;

typedef struct {
    double error;
    bool is_skipped; /* the device lacks the instruction set or half precision */
    char
        failure[BACKEND_TEXT_SIZE]; /* why it was skipped, or a fault other than the error; or "" */
} verdict;

typedef struct {
    const backend *ops;
    const char *instruction_set; /* or NULL for the best */
} contender;

/* NULL past the last. */
const trial *trial_find(int index);

/* Runs the slow reference once, and gives a verdict for each contender. It must give the same bits
 * with another count of threads, and stay within its limit when a GPU's launches are cut very
 * short. */
void trial_judge(const trial *what, int size, const contender *all, int count, verdict *verdicts);

#endif
