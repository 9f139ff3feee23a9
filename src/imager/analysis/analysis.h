/* From a stream of samples to averaged spectra and cross-spectral matrices.
 *
 * Samples go into a ring that the device reads, and which is also the memory of the sound just
 * heard. Whole blocks wait there until a batch is full or a frame asks for them. The average is
 * kept normalised: each batch gets the weights that make all the blocks so far sum to 1. */
#ifndef BEAMCAM_ANALYSIS_H
#define BEAMCAM_ANALYSIS_H

#include "src/imager/engine.h"

typedef struct analysis analysis;

typedef struct {
    int64_t n_blocks;     /* in the average */
    double n_even_blocks; /* as many of equal weight would average as well */
    double n_looks;       /* as many independent blocks would average noise as well */
    double bins_per_look, blocks_per_look;
    int64_t n_frames_after; /* the newest block */
    int64_t n_bad_samples;
    int first_bad_channel;
    double first_bad_s;
} analysis_tally;

/* Borrows the engine until destroyed. With `averages_steered`, the matrices hold only what no frame
 * has steered yet. `replaced` is NULL, or will be reheard and then destroyed. */
analysis *analysis_create(const engine *e, const setup *s, bool averages_steered,
                          const analysis *replaced, bc_error *error);
void analysis_destroy(analysis *a);

void analysis_push(analysis *a, const float *samples, size_t n_frames);
void analysis_gap(analysis *a, int64_t n_lost_frames);
/* Whether pushing so many frames would change analysis_power. */
bool analysis_would_transform(const analysis *a, size_t n_frames);
/* Pushes the sound that `old` heard last, which has the same rate and channels. */
void analysis_rehear(analysis *a, const analysis *old);
/* After that, pushes what `old` has heard since. Returns false if its ring no longer holds it all.
 */
bool analysis_catch_up(analysis *a, const analysis *old);
/* Takes the waiting blocks into the matrices. */
void analysis_flush(analysis *a);
/* Takes over the average of all the sound that `old` has heard, for some of its microphones. */
bool analysis_inherit(analysis *a, analysis *old, const int *mics, bc_error *error);
bool analysis_set_matrices(analysis *a, const float *matrices, int64_t n_blocks, bc_error *error);

/* Hands the waiting blocks to a frame, and sets their weights in `values`. The frame must then
 * call analysis_queue, inside the back end's `run`. Up to most_vector_blocks are steered as they
 * are. */
pending_blocks analysis_take(analysis *a, int most_vector_blocks, frame_values *values);
void analysis_queue(analysis *a, const pending_blocks *pending);

const buffer *analysis_power(const analysis *a);
const buffer *analysis_matrices(const analysis *a);
analysis_tally analysis_count(const analysis *a);

#endif
