/* Text tables of points: a model's outline to draw over its map, and a list of points to map.
 * docs/figures.md has their rules. */
#ifndef BEAMCAM_POINT_TABLE_H
#define BEAMCAM_POINT_TABLE_H

#include "src/common/error.h"

typedef struct {
    double x_m, y_m, z_m;
    bool begins_line; /* it is not joined to the point before */
} table_point;

typedef struct {
    int count;
    table_point points[];
} point_table;

/* Both are freed by free(). The first has x and y, and an empty row ends each of its lines. */
point_table *point_table_read_outline(const char *path, bc_error *error);
point_table *point_table_read_list(const char *path, bc_error *error);

#endif
