/* Steering at a setup's pixels: directly, or at its lattice and then by interpolation. */
#ifndef BEAMCAM_SURFACE_H
#define BEAMCAM_SURFACE_H

#include "src/imager/engine.h"

enum { SURFACE_MAX_TIERS = 4 };

/* A part of the band. Where bins are steered one by one, lower ones need fewer nodes. */
typedef struct {
    int first_bin;         /* counted in the band */
    steer_plan *plan;      /* NULL where look-up does everything */
    lattice_layers layers; /* only its weights are its own: all the tiers share the rest */
} surface_tier;

typedef struct {
    const engine *e;
    const setup *s;
    int n_cols, n_rows, width, height; /* the first two are the nodes of the highest tier */
    int n_layers;                      /* that fit at once */
    bc_precision precision;
    int n_tiers;
    surface_tier tiers[SURFACE_MAX_TIERS]; /* highest first */
    lookup_plan *lookup;                   /* for the sum of the band; or NULL */
    int most_vector_blocks; /* so many new blocks are cheaper to steer than their matrices */
} surface;

/* Borrows the engine and the setup until destroyed. With SURFACE_SUM it steers only the sum of the
 * band. Else it may have fewer layers than are wanted, to save memory. */
enum { SURFACE_SUM = 0 };
surface *surface_create(const engine *e, const setup *s, int n_layers_wanted, bc_error *error);
void surface_destroy(surface *grid);

/* The longest run of layers that begins at a bin, and the tier that holds a run. */
bin_run surface_run(const surface *grid, int first_bin);
const surface_tier *surface_find_tier(const surface *grid, bin_run bins);

/* Queues the interpolation of a run's steered layers. Returns where they then lie,
 * [n_layers][height][width]. */
buffer *surface_expand(const surface *grid, bin_run bins);

/* Queues both steps. */
buffer *surface_steer(const surface *grid, const buffer *matrices, bin_run bins);

/* Whether a setup asks for every pixel to be steered on this engine. */
bool surface_wants_exact(const engine *e, const setup *s);

/* A plan of every pixel, with no buffers. It cannot serve steer_matrices. */
steer_plan *surface_plan_pixels(const engine *e, const setup *s, bool remove_diagonal,
                                bc_error *error);

#endif
