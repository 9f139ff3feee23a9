/* The outline of a model, to draw over its map: a table of x and y, in which an empty row ends each
 * line. docs/figures.md has its rules. */
#ifndef BEAMCAM_OUTLINE_H
#define BEAMCAM_OUTLINE_H

#include "src/common/error.h"

typedef struct {
    double x_m, y_m;
    bool begins_line; /* it is not joined to the corner before */
} outline_corner;

typedef struct {
    int n_corners;
    outline_corner corners[];
} outline;

/* Freed by free(). */
outline *outline_read(const char *path, bc_error *error);

#endif
