#include "src/imager/focus/nodes.h"

#include "src/common/axes.h"

double nodes_find_deep(const setup *s)
{
    return focus_pixel(&s->points, 0).deep;
}

double nodes_angle(const axis *a, double coordinate)
{
    return a->depth > 0 ? atan((coordinate - a->centre) / a->depth) : coordinate;
}

double nodes_coordinate(const axis *a, double t)
{
    const double angle = a->mid_angle + t * a->half_angle;
    return a->depth > 0 ? a->centre + a->depth * tan(angle) : angle;
}

axis nodes_make_axis(const setup *s, bool is_up, const lattice *target)
{
    axis a = {.is_up = is_up,
              .n_pixels = is_up ? s->points.height * s->points.depth : s->points.width};
    if (target) {
        a.n_pixels = is_up ? target->n_rows : target->n_cols;
        a.targets = is_up ? target->up : target->across;
    }
    if (!s->points.kind->is_angular) {
        double middle_m[3];
        axes_locate(s->points.axes, s->mics.form.middle, middle_m);
        a.centre = middle_m[is_up];
        a.depth = hypot(s->points.distance_m + nodes_find_deep(s) - middle_m[2],
                        s->mics.widest.distance / 2);
    }
    const double *bounds = is_up ? s->points.up : s->points.across;
    a.mid_angle = (nodes_angle(&a, bounds[1]) + nodes_angle(&a, bounds[0])) / 2;
    a.half_angle = (nodes_angle(&a, bounds[1]) - nodes_angle(&a, bounds[0])) / 2;
    a.n_nodes = a.n_pixels;
    return a;
}

void nodes_place(node_set *nodes, int count)
{
    nodes->count = count;
    for (int j = 0; j < count; j++) {
        const double angle = M_PI * (j + 0.5) / count;
        nodes->at[j] = cos(angle);
        nodes->barycentric[j] = j % 2 ? -sin(angle) : sin(angle);
    }
}

void nodes_weigh(const node_set *nodes, double t, double *weights)
{
    double sum = 0;
    for (int j = 0; j < nodes->count; j++) {
        /* On a node, its weight swamps the others. */
        weights[j] = nodes->barycentric[j] / (t == nodes->at[j] ? 1e-100 : t - nodes->at[j]);
        sum += weights[j];
    }
    for (int j = 0; j < nodes->count; j++)
        weights[j] /= sum;
}
