/* Delay-and-sum, from spectra or matrices to the map and its colours, all on the device. */
#ifndef BEAMCAM_MAPPER_H
#define BEAMCAM_MAPPER_H

#include "src/imager/analysis.h"

typedef struct mapper mapper;

/* Borrows the engine until destroyed. */
mapper *mapper_create(const engine *e, const setup *s, bc_error *error);
void mapper_destroy(mapper *m);

/* Queues one whole frame: the analysis's waiting blocks, the map and, with a scale, its colours.
 * Frames are recorded, so every call must bring the same analysis. */
void mapper_run(mapper *m, analysis *a, const bc_scale *scale);

const buffer *mapper_map(const mapper *m);
const uint32_t *mapper_layer(const mapper *m);
/* Fills sampling, precision, n_cols and n_rows. */
void mapper_describe(const mapper *m, bc_info *info);

#endif
