/* What the kinds of focus have in common. */
#ifndef BEAMCAM_FOCUS_KINDS_H
#define BEAMCAM_FOCUS_KINDS_H

#include "src/beamcam.h"

/* Its points fill space, and no surface. */
static inline bool focus_kind_is_solid(bc_focus kind)
{
    return kind == BC_FOCUS_VOLUME || kind == BC_FOCUS_POINTS;
}

/* It is a plane at one z. */
static inline bool focus_kind_faces_array(bc_focus kind)
{
    return kind == BC_FOCUS_VIEW || kind == BC_FOCUS_PLANE;
}

/* The setting "distance" moves it. */
static inline bool focus_kind_has_distance(bc_focus kind)
{
    return focus_kind_faces_array(kind) || kind == BC_FOCUS_SPHERE;
}

#endif
