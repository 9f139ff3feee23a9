/* One method's way from spectra or matrices to a map, all on the device. Each method is written
 * once, in terms of the back end's operations: das.c, sharp.c and sparse.c. */
#ifndef BEAMCAM_SOLVER_H
#define BEAMCAM_SOLVER_H

#include "src/imager/analysis/analysis.h"
#include "src/imager/focus/surface.h"

enum { SOLVER_MAX_BUFFERS = 16 };

/* A method makes the parts that it needs, and the rest stay NULL. */
typedef struct {
    const engine *e;
    const method_ops *ops;
    const setup *s;
    int n_pixels;
    buffer *map;
    buffer *shown; /* the map itself, or its finds drawn as spots */
    buffer *tops;  /* of that */

    setup *coarse; /* the points of `grid`, where those are neither the pixels nor a lattice */
    surface *grid;
    steer_plan *second_plan;
    eigen_plan *eigen;
    mode_set modes;
    buffer *matrices; /* the method's own */
    buffer *sum, *norms, *scales, *heights, *vectors, *spreads;
    find_list finds;
    int spot_radius;
    int n_spread_bins; /* DAMAS's spreads hold so many at once */
    double pitch_rad;  /* of DAMAS's points, as in subgrid.h */

    int n_buffers;
    buffer *buffers[SOLVER_MAX_BUFFERS];
} solver;

typedef struct {
    bool (*prepare)(solver *v, bc_error *error);
    /* Inside the back end's `run`. It fills the map and its tops, or the finds if there are any. */
    void (*queue)(const solver *v, const news *taken);
} method;

extern const method method_das, method_sharp, method_orthogonal, method_clean_sc, method_damas;

/* Borrows the engine and the setup until destroyed. */
solver *solver_create(const engine *e, const setup *s, bc_error *error);
void solver_destroy(solver *v);
void solver_queue(const solver *v, const news *taken);

/* For the methods. The solver owns what they make; NULL `values` are zeros. */
buffer *solver_alloc(solver *v, const float *values, size_t count);
size_t solver_matrix_values(const solver *v);
void solver_make_modes(solver *v);

/* method_sharp in two steps: the matrices that it steers, and then the map of some bins. */
void sharp_queue_matrices(const solver *v, const buffer *matrices);
void sharp_queue_bins(const solver *v, bin_run bins, bool add);

#endif
