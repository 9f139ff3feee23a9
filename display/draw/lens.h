/* A pinhole camera on the array: where a point in space lies in its picture. */
#ifndef BEAMCAM_LENS_H
#define BEAMCAM_LENS_H

#include <stdbool.h>

typedef struct {
    double fov_rad;     /* horizontal */
    double offset_m[2]; /* x and y, from the origin */
    double turn_rad[3]; /* to the right, then up, then about its own axis from x towards y */
    bool is_mirrored;
} lens;

/* A place in a picture, from its middle, right and up, where half its width is 1. */
typedef struct {
    double x, y;
} lens_point;

/* The lens made ready for many points. */
typedef struct {
    double offset_m[2], axes[3][3];
} lens_view;

lens_view lens_prepare(const lens *optics);

/* Returns false for a point behind the camera. */
bool lens_project(const lens_view *view, const double point_m[3], lens_point *seen);

typedef struct {
    double heard_m[3];
    lens_point seen;
} lens_pair;

/* Turns the lens so that what was heard lies where it was seen. Pairs that lie apart also give its
 * roll and its angle, and three off one line tell whether it is mirrored. Returns the worst miss
 * that is left, as an angle. */
double lens_fit(lens *optics, const lens_pair *pairs, int n_pairs);

#endif
