/* Sound paths and steering amplitudes, in the shape that the tuned back ends and the lattice share.
 * The reference back end does not use this file, and so checks it.
 *
 * In a uniform flow v, with b2 = 1 - |v|^2, sound travels along d as if over
 *     r = (sqrt((v.d)^2 + b2 |d|^2) - v.d) / b2.
 * The root is an ordinary length in a space stretched along v, and the rest is linear. So a point
 * is transformed once into a `place`, and a path costs no more with flow than without. Paths are
 * doubles: a phase of hundreds of radians must be right to 1e-6. */
#ifndef BEAMCAM_PATH_H
#define BEAMCAM_PATH_H

#include "kernels/shear.h"

#include <math.h>

typedef struct {
    double x, y, z, drift;
} place;

typedef struct {
    double across;   /* the stretch across the flow */
    double along[3]; /* what v.d adds to each coordinate */
    double mach[3];
} airflow;

/* The air round the array. Behind a layer that is still, and places are plain positions. */
static inline airflow path_airflow(const double flow[3], shear_layer layer)
{
    static const double still[3] = {0};
    const double *mach = layer.side == 0 ? flow : still;
    const double b = sqrt(1 - mach[0] * mach[0] - mach[1] * mach[1] - mach[2] * mach[2]);
    const double extra = 1 / (b * b * (1 + b));
    const airflow air = {
        1 / b, {extra * mach[0], extra * mach[1], extra * mach[2]}, {mach[0], mach[1], mach[2]}};
    return air;
}

SHARED_FUNCTION place path_place(const airflow *air, double x_m, double y_m, double z_m)
{
    const double downstream = air->mach[0] * x_m + air->mach[1] * y_m + air->mach[2] * z_m;
    const place at = {air->across * x_m + air->along[0] * downstream,
                      air->across * y_m + air->along[1] * downstream,
                      air->across * z_m + air->along[2] * downstream,
                      air->across * air->across * downstream};
    return at;
}

SHARED_FUNCTION place path_focus(const airflow *air, focus_col col, focus_row row)
{
    return path_place(air, col.x_m * row.scale + row.x_m, col.y_m * row.scale + row.y_m,
                      col.z_m * row.scale + row.z_m);
}

/* A GPU's double root is long and has branches. One Newton step from float32 is good to 1e-14. It
 * gives NaN for 0, which the caller's comparison turns into the least path. */
SHARED_FUNCTION double path_root(double square)
{
#ifdef __CUDA_ARCH__
    const double inverse = rsqrtf((float)square), root = square * inverse;
    return root + 0.5 * inverse * (square - root * root);
#else
    return sqrt(square);
#endif
}

SHARED_FUNCTION double path_length_m(place from, place to)
{
    const double x = to.x - from.x, y = to.y - from.y, z = to.z - from.z;
    const double length_m = path_root(x * x + y * y + z * z) - (to.drift - from.drift);
    return length_m > BACKEND_MIN_PATH_M ? length_m : BACKEND_MIN_PATH_M;
}

/* The same through a layer, if there is one in between. */
SHARED_FUNCTION double path_bent_m(const shear *air, place from, place to)
{
    return shear_is_beyond(air->layer, from.z)
               ? shear_path_m(air,
                              shear_measure(air->layer, to.x - from.x, to.y - from.y, from.z, to.z))
               : path_length_m(from, to);
}

SHARED_FUNCTION double path_to_origin_m(place from)
{
    const place origin = {0, 0, 0, 0};
    return path_length_m(from, origin);
}

/* Adding this to a number of turns leaves their fraction, in units of 2^-32, in the double's low
 * word. Such a phase times a bin number wraps round exactly. */
#define PATH_TURN_SHIFTER 1572864.0

/* |w_m| = path_taper(r_m) * path_norm(the sum of the squared tapers). */
SHARED_FUNCTION float path_taper(steering_form form, float path_m)
{
    return form == FORM_CLASSIC ? 1 : form == FORM_INVERSE ? path_m : 1 / path_m;
}

SHARED_FUNCTION double path_norm(steering_form form, int n_mics, double origin_m, double taper_sum)
{
    return form == FORM_LEVEL      ? 1 / (origin_m * taper_sum)
           : form == FORM_LOCATION ? 1 / sqrt(n_mics * taper_sum)
           : form == FORM_CLASSIC  ? 1.0 / n_mics
                                   : 1 / (origin_m * n_mics);
}

/* What makes up for the M terms that go with the diagonal. */
static inline double path_diagonal_gain(const steer_spec *spec)
{
    return spec->remove_diagonal ? spec->n_mics / (spec->n_mics - 1.0) : 1;
}

#endif
