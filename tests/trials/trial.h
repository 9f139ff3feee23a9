/* A trial makes its inputs from a seed, runs one operation on a device, and returns the outputs.
 * Buffers end in NaNs, which must survive and must not be read. */
#ifndef BEAMCAM_TESTS_TRIAL_H
#define BEAMCAM_TESTS_TRIAL_H

#include "kernels/method_ops.h"
#include "tests/support/check.h"

enum { GUARD = 64, MAX_BUFFERS = 12 };

typedef struct {
    const backend *ops;
    device *dev;
    device_facts facts;
    dice rng;
    frame_values values;
    int n_buffers;
    buffer *buffers[MAX_BUFFERS];
    size_t sizes[MAX_BUFFERS];
    const void *size; /* the trial's own description */
    void *plan, *shared;
} bench;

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
    double limit; /* a share of the largest result */
    bool needs_half;
} trial;

#define SIZES(array, first) &(array)[first], sizeof *(array), COUNT(array) - (first)

/* Each list ends with a trial that has no name. */
extern const trial spectra_trials[], steer_trials[], pixel_trials[], method_trials[];

/* Adds to `buffers`. NULL values are NaNs, for an output that must be written whole. */
buffer *put(bench *b, const float *values, size_t count);
buffer *put_random(bench *b, size_t count, double magnitude);
result get(bench *b, int index);

/* Runs `queue` with the bench as its context, and waits. */
void perform(bench *b, void (*queue)(void *context));

#endif
