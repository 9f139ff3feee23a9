/* Chebyshev nodes along one axis of a lattice, and the weights that interpolate from them. */
#ifndef BEAMCAM_NODES_H
#define BEAMCAM_NODES_H

#include "src/imager/focus/lattice.h"

enum { MAX_NODES = 512 };

/* On a plane, nodes are Chebyshev points in the angle atan((x - centre) / depth) rather than in
 * x: the array's beam is about equally wide at every angle, so a wide view needs far fewer. */
typedef struct {
    bool is_up;
    int n_pixels;
    const double *targets;        /* of a field: the coordinates that take the pixels' place */
    double centre, depth;         /* depth 0: the coordinate is an angle already */
    double mid_angle, half_angle; /* the angle is mid_angle + t * half_angle, for t in [-1, 1] */
    int n_nodes;                  /* n_pixels: the pixels themselves */
} axis;

typedef struct {
    int count;
    double at[MAX_NODES], barycentric[MAX_NODES];
} node_set;

/* It starts with its pixels as its nodes. `target` is NULL, or the lattice that a field serves. */
axis nodes_make_axis(const setup *s, bool is_up, const lattice *target);
double nodes_angle(const axis *a, double coordinate);
double nodes_coordinate(const axis *a, double t);

/* Not 0 only in one slice of a volume. */
double nodes_find_deep(const setup *s);

void nodes_place(node_set *nodes, int count);
void nodes_weigh(const node_set *nodes, double t, double *weights);

#endif
