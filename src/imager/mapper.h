/* Whole frames: the analysis's pending blocks, the baseline, their weighting, the method's map and
 * its colours.
 */
#ifndef BEAMCAM_MAPPER_H
#define BEAMCAM_MAPPER_H

#include "src/imager/analysis/analysis.h"
#include "src/imager/methods/solver.h"
#include "src/imager/subtraction.h"

typedef struct {
    solver *chosen;
    /* Noise has a known ceiling only under delay and sum. So beside any other method runs a coarse
     * one, which says whether there is a source at all. Else this is `chosen`. */
    solver *plain;
    setup *plain_setup;
    subtraction *sub;          /* with a baseline */
    const buffer *earlier;     /* with new_s, the caller sets it to the slow average's matrices */
    buffer *weights, *weighed; /* with a weighting */
    uint32_t *shared_layer, *layer; /* the second is a copy where the first is slow to read */
    /* A moving map is read after every frame, so its survey and its spectra come with that. These
     * lie in shared memory; else they are NULL. */
    float *sent_survey, *sent_spectra;
    bool has_sent;
    bool has_map;
    graph *frames[N_PENDING_KINDS][BACKEND_MAX_BLOCKS + 1][2];
} mapper;

/* Borrows the engine and the setup until destroyed. */
mapper *mapper_create(const engine *e, const setup *s, bc_error *error);
void mapper_destroy(mapper *m);

/* Runs one whole frame: the analysis's waiting blocks, the map and, with a scale, its colours.
 * Each kind of frame is captured as a CUDA graph and replayed, so every call must bring the same
 * analysis. */
bool mapper_run(mapper *m, analysis *a, const bc_scale *scale, bc_error *error);

/* The same for matrices of the mapper's band that are up to date already. They may lie anywhere. */
bool mapper_run_matrices(mapper *m, const buffer *matrices, const bc_scale *scale, bc_error *error);

/* What the last frame made of the sound's matrices, for the chosen method. */
const buffer *mapper_find_mapped(const mapper *m, const buffer *matrices);

/* Fills sampling, precision, n_cols and n_rows. */
void mapper_describe(const mapper *m, bc_info *info);

#endif
