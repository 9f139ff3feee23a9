/* Chooses how a band's sum is steered: by look-up or bin by bin, and for a frame's new blocks,
 * directly or through their fields. Costs are in multiply-adds. */
#ifndef BEAMCAM_COSTS_H
#define BEAMCAM_COSTS_H

#include "src/imager/focus/lattice.h"
#include "src/imager/focus/surface.h"

enum { MAX_FIELD_LATTICES = 4 };

typedef struct {
    lattice *points[MAX_FIELD_LATTICES];
    field_lattice lattices[MAX_FIELD_LATTICES];
} field_set;

double costs_of_matrices(const steer_spec *spec);

/* Sets the surface's `lookup` and most_vector_blocks. Where fields pay, the spec then points into
 * `fields`, which starts as zeros, and must be ended after a failure too. */
bool costs_choose_kernels(surface *grid, const lattice *points, steer_spec *spec, field_set *fields,
                          bc_error *error);
void costs_end_fields(field_set *fields);

#endif
