/* The directions that an array's form cannot tell apart: a flat array hears a source and its mirror
 * image alike, and a line every source on a cone round it. */
#ifndef BEAMCAM_SYMMETRY_H
#define BEAMCAM_SYMMETRY_H

#include "src/common/aperture.h"

typedef enum { SYMMETRY_NONE, SYMMETRY_FLAT, SYMMETRY_LINE } symmetry_kind;

typedef struct {
    symmetry_kind kind;
    double middle[3];
    double axis[3]; /* of length 1: along a line, or at right angles to a flat array */
} symmetry;

/* Of two or more positions (x, y, z each). A flat array may be a tenth of its aperture deep. */
symmetry symmetry_find(const double *positions, int n_mics);

/* How far a point lies from the middle, along the axis. */
double symmetry_height(const symmetry *form, const double point[3]);

/* Of the directions that sound like `direction`, puts the one nearest to `wanted` in its place.
 * Both have the length 1. */
void symmetry_settle(const symmetry *form, double direction[3], const double wanted[3]);

#endif
