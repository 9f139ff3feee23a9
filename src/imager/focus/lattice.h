/* The points at which a map is steered: every pixel, or a lattice from which the pixels follow by
 * interpolation. docs/speed.md explains the method and its error bound. */
#ifndef BEAMCAM_LATTICE_H
#define BEAMCAM_LATTICE_H

#include "kernels/threads.h"
#include "src/imager/setup.h"

typedef struct {
    int n_cols, n_rows;
    focus_col cols[BC_MAX_SIDE];
    focus_row rows[BC_MAX_SIDE];
    double across[BC_MAX_SIDE], up[BC_MAX_SIDE]; /* where on the focus they lie */
    /* map = row_weights * steered * col_weights. Both are NULL where the points are the pixels. */
    float *col_weights; /* [n_cols][width] */
    float *row_weights; /* [height][n_rows] */
} lattice;

/* For the bins up to top_hz. Gives the pixels if that is 0, or if a lattice that holds the error
 * limit is no cheaper. */
lattice *lattice_create(const setup *s, thread_pool *threads, double top_hz, bc_error *error);
/* The same for the field w^H X, which is interpolated to the nodes of `target`. */
lattice *lattice_create_for_field(const setup *s, thread_pool *threads, double top_hz,
                                  const lattice *target, bc_error *error);
void lattice_destroy(lattice *points);

#endif
