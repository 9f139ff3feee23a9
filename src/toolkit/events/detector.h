/* Finds the moments at which the sound rises above that of the last two seconds. Each block is
 * whitened by the matrices of those, so a steady source hides little from another direction.
 * docs/maths.md has the rule. */
#ifndef BEAMCAM_DETECTOR_H
#define BEAMCAM_DETECTOR_H

#include "src/common/error.h"

/* An event is ended after DETECTOR_LONGEST_S, and its sound then counts as steady. */
enum { DETECTOR_MEMORY_S = 2, DETECTOR_LONGEST_S = 5 };

typedef struct detector detector;

typedef struct {
    int64_t first_frame, end_frame; /* of its blocks */
    int64_t onset_frame;
    double rise_db;
} detection;

typedef struct {
    const bc_config *config; /* for its microphones, gains, channels and rate */
    int block;
    double band_hz[2];
    double trigger_db;                                    /* 0 follows the sound's own scatter */
    int max_mics;                                         /* of a larger array, so many are used */
    void (*found)(void *context, const detection *event); /* when it has ended */
    void *context;
} detector_spec;

/* About 5 ms, or longer for a large array. */
int detector_choose_block(const bc_config *config, double aperture_m);

detector *detector_create(const detector_spec *spec, bc_error *error);
void detector_destroy(detector *d);

/* After a gap, and with frames that do not follow the last, a new block begins. */
void detector_gap(detector *d);
void detector_hear(detector *d, int64_t first_frame, const float *samples, int64_t n_frames);

/* Ends an event that is still going on. */
void detector_flush(detector *d);

#endif
