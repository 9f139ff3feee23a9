/* The path of sound through a thin shear layer: the least, over the points X of the layer, of the
 * path in the flow from the source to X, plus the straight path from there. The reference back end
 * does not use this file, and so checks it.
 *
 * In the flow, the path along d is sqrt(d^T Q d) - k.d. The sum is convex, so Newton's method finds
 * its least, provided that a step which lengthens the path is halved. A step has no branch, so that
 * it can be vector code. */
#ifndef BEAMCAM_SHEAR_H
#define BEAMCAM_SHEAR_H

#include "kernels/backend.h"

#include <math.h>

/* Most paths need four steps, and those that graze the layer some more. */
enum { SHEAR_MAX_STEPS = 100 };
#define SHEAR_TOLERANCE_M 1e-11

typedef struct {
    shear_layer layer;
    double xx, xy, yy, zz; /* Q */
    double drift[2];       /* k */
} shear;

static inline shear shear_prepare(shear_layer layer, const double mach[3])
{
    const double zz = 1 / (1 - mach[0] * mach[0] - mach[1] * mach[1]);
    const double x = zz * mach[0], y = zz * mach[1];
    const shear made = {layer, zz + x * x, x * y, zz + y * y, zz, {x, y}};
    return made;
}

/* From a source to a place on the array's side. */
typedef struct {
    double x_m, y_m;
    double flow_m, still_m; /* the distance of each from the layer */
} shear_span;

SHARED_FUNCTION bool shear_is_beyond(shear_layer layer, double z_m)
{
    return layer.side * (z_m - layer.z_m) > BACKEND_LAYER_M;
}

SHARED_FUNCTION shear_span shear_measure(shear_layer layer, double x_m, double y_m, double from_z_m,
                                         double to_z_m)
{
    const shear_span span = {x_m, y_m, fabs(from_z_m - layer.z_m), fabs(to_z_m - layer.z_m)};
    return span;
}

typedef struct {
    double x_m, y_m; /* the best crossing so far, from the source */
    double length_m; /* of its path */
    double step_x_m, step_y_m;
    double hope_m; /* how much the path's slope promises for a whole step */
} shear_search;

/* The first step goes to where the straight line crosses. */
SHARED_FUNCTION shear_search shear_start(shear_span span)
{
    const double share = span.flow_m / (span.flow_m + span.still_m);
    const shear_search search = {0, 0, INFINITY, share * span.x_m, share * span.y_m, INFINITY};
    return search;
}

SHARED_FUNCTION shear_search shear_step(const shear *air, shear_span span, shear_search was)
{
    const double x = was.x_m + was.step_x_m, y = was.y_m + was.step_y_m;
    const double qx = air->xx * x + air->xy * y, qy = air->xy * x + air->yy * y;
    const double rest_x = span.x_m - x, rest_y = span.y_m - y;
    const double first = sqrt(x * qx + y * qy + air->zz * span.flow_m * span.flow_m);
    const double second = sqrt(rest_x * rest_x + rest_y * rest_y + span.still_m * span.still_m);
    const double length_m = first + second - air->drift[0] * x - air->drift[1] * y;

    const double both = 1 / (first * second), by_first = both * second, by_second = both * first;
    const double ax = qx * by_first, ay = qy * by_first;
    const double bx = rest_x * by_second, by = rest_y * by_second;
    const double slope_x = ax - bx - air->drift[0], slope_y = ay - by - air->drift[1];
    const double xx = (air->xx - ax * ax) * by_first + (1 - bx * bx) * by_second;
    const double yy = (air->yy - ay * ay) * by_first + (1 - by * by) * by_second;
    const double xy = (air->xy - ax * ay) * by_first - bx * by * by_second;
    const double inverse = 1 / (xx * yy - xy * xy);
    const double step_x = (xy * slope_y - yy * slope_x) * inverse;
    const double step_y = (xy * slope_x - xx * slope_y) * inverse;

    /* Where a path grazes the layer, Newton's steps are far too long. */
    const double allowed_m = span.flow_m + 2 * (fabs(was.step_x_m) + fabs(was.step_y_m));
    const double wanted_m = fabs(step_x) + fabs(step_y);
    const double share = allowed_m / (wanted_m > allowed_m ? wanted_m : allowed_m);

    const bool is_shorter = length_m <= was.length_m;
    const shear_search now = {is_shorter ? x : was.x_m,
                              is_shorter ? y : was.y_m,
                              is_shorter ? length_m : was.length_m,
                              is_shorter ? share * step_x : was.step_x_m / 2,
                              is_shorter ? share * step_y : was.step_y_m / 2,
                              is_shorter ? -slope_x * step_x - slope_y * step_y : was.hope_m / 2};
    return now;
}

/* For a source beyond the layer. */
SHARED_FUNCTION double shear_path_m(const shear *air, shear_span span)
{
    shear_search search = shear_start(span);
    for (int step = 0; step < SHEAR_MAX_STEPS && search.hope_m > SHEAR_TOLERANCE_M; step++)
        search = shear_step(air, span, search);
    return search.length_m > BACKEND_MIN_PATH_M ? search.length_m : BACKEND_MIN_PATH_M;
}

#endif
