/* What Capon, functional and MUSIC share. Each steers a function of the matrix, whose largest
 * eigenvalue is made 1, and bends every bin's form by a curve. The form is smooth, so a lattice
 * serves for it. */
#ifndef BEAMCAM_SHARP_H
#define BEAMCAM_SHARP_H

#include "src/imager/methods/solver.h"

typedef struct {
    mode_filter filter;
    curve_kind curve;
    bool scales_to_least; /* each bin's peak becomes 1 */
} sharp_recipe;

/* It is the solver's state, or the start of it. */
typedef struct {
    sharp_recipe recipe;
    mode_set modes;
    buffer *matrices, *scales, *norms;
} sharp_state;

bool sharp_prepare(solver *v, sharp_recipe recipe, bc_error *error);
void sharp_queue(const solver *v, const pending_blocks *pending);
double sharp_measure_bin(region_bin *job);

/* Says so if the method has cancelled much of the source. `cure` is what to change. */
void sharp_check_shortfall(const map_evidence *last, const char *cure, notice_list *out);

#endif
