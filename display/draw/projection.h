/* A volume or a list of points as a flat picture. Where points hide each other, the loudest shows.
 */
#ifndef BEAMCAM_PROJECTION_H
#define BEAMCAM_PROJECTION_H

#include "display/draw/picture.h"

/* A list has only the first, in which it is seen from the origin. */
typedef enum { FROM_THE_FRONT, FROM_THE_SIDE, FROM_ABOVE, N_PROJECTIONS } projection_way;

/* `flat` points into the rest, and into the picture that it was made from. */
typedef struct {
    picture flat;
    bc_info info;
    float *power; /* negative where no point is */
    uint32_t *layer;
    bc_spot *peaks;
    marked_region *regions;
} projection;

static inline bool projection_is_needed(const bc_info *info)
{
    return info->focus == BC_FOCUS_VOLUME || info->focus == BC_FOCUS_POINTS;
}

/* The projection starts as zeros, and must be ended after a failure too. */
bool projection_make(projection *to, const picture *solid, projection_way way, bc_error *error);
void projection_end(projection *made);

#endif
