#include "src/common/symmetry.h"

#include <string.h>

/* The most that a microphone may lie off a line or a plane, as a share of the aperture. A flat
 * array is also much less deep than it is wide. */
static const double line_share = 0.01, flat_share = 0.1, depth_to_width = 0.25;

static void cross(const double a[3], const double b[3], double product[3])
{
    for (int axis = 0; axis < 3; axis++)
        product[axis] =
            a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
}

/* Finds the microphone that lies farthest from a line, and the normal of the plane through both.
 * The normal's length is that distance. */
static void find_normal(const double *positions, int n_mics, const double from[3],
                        const double along[3], double normal[3])
{
    memset(normal, 0, sizeof(double[3]));
    for (const double *at = positions; at < positions + (size_t)3 * n_mics; at += 3) {
        double product[3];
        cross(along, (const double[]){at[0] - from[0], at[1] - from[1], at[2] - from[2]}, product);
        if (aperture_dot(product, product) > aperture_dot(normal, normal))
            memcpy(normal, product, sizeof product);
    }
}

symmetry symmetry_find(const double *positions, int n_mics)
{
    symmetry form = {SYMMETRY_LINE};
    mic_pair closest, widest;
    aperture_find_pairs(positions, n_mics, &closest, &widest);
    aperture_find_middle(positions, n_mics, form.middle);
    const double *first = positions + (size_t)3 * widest.first;
    const double *last = positions + (size_t)3 * widest.second;
    for (int axis = 0; axis < 3; axis++)
        form.axis[axis] = (last[axis] - first[axis]) / widest.distance;
    double normal[3];
    find_normal(positions, n_mics, first, form.axis, normal);
    const double width = sqrt(aperture_dot(normal, normal));
    if (width <= line_share * widest.distance)
        return form;
    for (int axis = 0; axis < 3; axis++)
        form.axis[axis] = normal[axis] / width;
    double depth = 0;
    for (size_t m = 0; m < (size_t)n_mics; m++)
        depth = fmax(depth, fabs(symmetry_height(&form, positions + 3 * m)));
    const bool is_flat = depth <= fmin(flat_share * widest.distance, depth_to_width * width);
    form.kind = is_flat ? SYMMETRY_FLAT : SYMMETRY_NONE;
    return form;
}

double symmetry_height(const symmetry *form, const double point[3])
{
    return aperture_dot(form->axis, point) - aperture_dot(form->axis, form->middle);
}

void symmetry_settle(const symmetry *form, double direction[3], const double wanted[3])
{
    const double along = aperture_dot(form->axis, direction);
    const double wanted_along = aperture_dot(form->axis, wanted);
    if (form->kind == SYMMETRY_FLAT && along * wanted_along < 0)
        for (int axis = 0; axis < 3; axis++)
            direction[axis] -= 2 * along * form->axis[axis];
    if (form->kind != SYMMETRY_LINE)
        return;
    const double ratio =
        sqrt(fmax(1 - along * along, 0) / fmax(1 - wanted_along * wanted_along, 1e-9));
    for (int axis = 0; axis < 3; axis++)
        direction[axis] =
            along * form->axis[axis] + ratio * (wanted[axis] - wanted_along * form->axis[axis]);
}
