/* The points at which a map is steered: every pixel, or a lattice from which the pixels follow by
 * interpolation. docs/speed.md explains the method and its error bound. */
#ifndef BEAMCAM_LATTICE_H
#define BEAMCAM_LATTICE_H

#include "kernels/threads.h"
#include "src/imager/setup.h"

typedef struct {
    int n_cols, n_rows;
    focus_col *cols;
    focus_row *rows;
    double *across, *up; /* where on the focus they lie */
    /* map = row_weights * steered * col_weights. Both are NULL where the points are the pixels. */
    float *col_weights; /* [n_cols][width] */
    float *row_weights; /* [height][n_rows] */
    /* As in steer_spec. */
    double *delays_m;
    int *order;
} lattice;

/* The proof needs a plane or a sphere, and paths that change smoothly all over it. */
bool lattice_is_possible(const setup *s);

/* For the bins up to top_hz. Gives the pixels if that is 0, or if a lattice that holds the error
 * limit is no cheaper. */
lattice *lattice_create(const setup *s, thread_pool *threads, double top_hz, bc_error *error);
/* The same for the field w^H X, which is interpolated to the nodes of `target`. */
lattice *lattice_create_for_field(const setup *s, thread_pool *threads, double top_hz,
                                  const lattice *target, bc_error *error);
void lattice_destroy(lattice *points);

#endif
