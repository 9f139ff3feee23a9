/* What a trial works with. The bench owns all that the trial makes, and a fault leaves the trial by
 * a long jump. Buffers end in NaNs, which must survive and must not be read. */
#ifndef BEAMCAM_TRIAL_BENCH_H
#define BEAMCAM_TRIAL_BENCH_H

#include "kernels/trials/rng.h"
#include "kernels/trials/trial.h"

#include <setjmp.h>

enum { GUARD = 64, MAX_BUFFERS = 12, MAX_PLANS = 2 };

struct bench {
    const backend *ops;
    device *dev;
    device_facts facts;
    rng_state rng;
    frame_values values;
    const void *size; /* the trial's own description */
    void *state;      /* and what it hands to its `queue` */

    int n_buffers, n_plans;
    buffer *buffers[MAX_BUFFERS];
    size_t sizes[MAX_BUFFERS];
    steer_plan *plans[MAX_PLANS];
    stft_plan *stft;
    lookup_plan *lookup;
    eigen_plan *eigen;
    void *shared;
    struct scrap *scraps;

    char *why;
    jmp_buf way_out;
};

/* The sizes of a trial from `first` on; `quick` has a bit for each of the whole array. */
#define SIZES(array, first, quick)                                                                 \
    &(array)[first], sizeof *(array), sizeof(array) / sizeof *(array) - (first), (quick) >> (first)

/* Each list ends with a trial that has no name. */
extern const trial spectra_trials[], steer_trials[], pixel_trials[], method_trials[];

/* Runs a trial on an open device. Returns no values after a fault, which `why` then names. They
 * last until the bench is cleared, which closes the device. */
result bench_run(bench *b, const trial *what, int size, char *why);
void bench_clear(bench *b);

__attribute__((noreturn)) void give_up(bench *b, const char *fault);

/* Gives up, with the device's reason, on an object that could not be made. */
void *require(bench *b, void *made);

void *take_zeros(bench *b, size_t n_bytes);
float *take_random(bench *b, size_t count, double magnitude);
/* Gives a spec the delays of a wind that blows along x, harder at some microphones. */
void give_delays(bench *b, steer_spec *spec);
steer_plan *add_plan(bench *b, const steer_spec *spec);

/* Adds to `buffers`. NULL values are NaNs, for an output that must be written whole. */
buffer *put(bench *b, const float *values, size_t count);
buffer *put_random(bench *b, size_t count, double magnitude);
result get(bench *b, int index);

/* Runs `queue` with the bench as its context, and waits. */
void perform(bench *b, void (*queue)(void *context));

#endif
