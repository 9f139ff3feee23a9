/* What the methods share that put each source into a single pixel, which is called a find.
 *
 * Orthogonal and CLEAN-SC ask again and again for a map's greatest pixel. They keep that map only
 * on a search grid, from which kernels/climb.h finds the pixel. DAMAS and CMF solve for all the
 * points of a grid at once. */
#ifndef BEAMCAM_FINDS_H
#define BEAMCAM_FINDS_H

#include "src/imager/methods/solver.h"

/* Gives the solver its list of finds, and a grid with the points of `coarse`. */
bool finds_prepare(solver *v, const setup *coarse, int n_rows, const float *pixels,
                   bc_error *error);

typedef struct {
    buffer *matrices; /* whose map is searched */
    buffer *heights;
} peak_finder;

/* The same, with a search grid. */
bool finds_prepare_search(solver *v, peak_finder *finder, int n_rows, bc_error *error);

/* The grid on which a method solves: the map's pixels, or past `max_points` a coarser one. A list
 * keeps all its points. The rest of this file is for such methods. */
setup *finds_choose_grid(solver *v, int max_points, bc_error *error);
int finds_nearest_pixel(const solver *v, int point);
/* False for any other method. */
bool finds_are_coarser(const solver *v);
bool finds_check_region(const solver *v, const bc_region *region, bc_error *error);
void finds_check_grid(const solver *v, notice_list *out);

#endif
