/* Steering at a setup's pixels: directly, or at its lattice and then by interpolation. */
#ifndef BEAMCAM_SURFACE_H
#define BEAMCAM_SURFACE_H

#include "src/imager/engine.h"

typedef struct {
    const engine *e;
    int n_cols, n_rows, width, height;
    int n_layers; /* that fit at once */
    bc_precision precision;
    steer_plan *plan;       /* NULL where look-up does everything */
    lookup_plan *lookup;    /* for the sum of the band; or NULL */
    int most_vector_blocks; /* so many new blocks are cheaper to steer than their matrices */
    buffer *steered;        /* [n_layers][n_rows][n_cols] */
    buffer *col_weights, *row_weights; /* these four only with a lattice */
    buffer *widened, *expanded;        /* [n_layers][n_rows or height][width] */
} surface;

/* Borrows the engine until destroyed. It may have fewer layers than are wanted, to save memory. */
surface *surface_create(const engine *e, const setup *s, int n_layers_wanted, bc_error *error);
void surface_destroy(surface *grid);

/* Queues the interpolation of steered layers. Returns where they then lie,
 * [n_layers][height][width]. */
buffer *surface_expand(const surface *grid, buffer *steered, int n_layers);

/* Queues both steps for a run of bins. With look-up, that must be the sum of the whole band. */
buffer *surface_steer(const surface *grid, const buffer *matrices, bin_run bins);

/* Whether a setup asks for every pixel to be steered on this engine. */
bool surface_wants_exact(const engine *e, const setup *s);

/* A plan of every pixel, with no buffers. */
steer_plan *surface_plan_pixels(const engine *e, const setup *s, bool remove_diagonal,
                                bc_error *error);

#endif
