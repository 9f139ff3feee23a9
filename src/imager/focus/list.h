/* A list of points in any order, and a k-d tree that finds each one's neighbours. */
#ifndef BEAMCAM_LIST_H
#define BEAMCAM_LIST_H

#include "src/common/error.h"

enum { LIST_MAX_NEIGHBOURS = 64 };

typedef struct {
    int count;
    double (*points_m)[3];
    int *order; /* runs of a power of two that begin at a multiple of it lie close together */
    struct list_split *splits;
} point_list;

/* Copies the points, which are finite. */
point_list *list_create(const double *points_m, int count, bc_error *error);
void list_destroy(point_list *list);

int list_find_nearest(const point_list *list, const double position_m[3]);

/* Among so many of the nearest points, those at the same place and the nearest in each of 26
 * directions. On a grid, those are the neighbours along its axes and diagonals. Returns their
 * count. */
int list_find_neighbours(const point_list *list, int point, int n_nearest,
                         int neighbours[LIST_MAX_NEIGHBOURS]);

/* Gives so many points from `first` on a weight, which goes with the area or the volume that each
 * stands for. Those whose weight is 0 are passed over. */
void list_weigh(const point_list *list, int first, int count, float *weights);

#endif
