/* In a volume or a list, what stands for a find's spot: its neighbours, and the points whose delays
 * hardly differ from its own. That reaches far in depth, as the scatter of a source's finds does.
 */
#ifndef BEAMCAM_REACH_H
#define BEAMCAM_REACH_H

#include "src/imager/methods/solver.h"

typedef struct {
    double middle_m[3];
    double form[3][3]; /* d^T form d is at most 1 for an offset d within reach */
    int n_neighbours, neighbours[LIST_MAX_NEIGHBOURS];
} reach;

reach reach_find(const solver *v, int pixel);
bool reach_holds(const reach *nearby, int pixel, const double position_m[3]);

#endif
