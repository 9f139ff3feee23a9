#include "display/draw/lens.h"

#include <math.h>

enum { YAW, PITCH, ROLL, FOV, N_PARAMETERS };
/* In half widths of the picture. Closer pairs would magnify the error of a click. */
static const double least_spread = 0.3;

lens_view lens_prepare(const lens *optics)
{
    const double *turn = optics->turn_rad, zoom = 1 / tan(optics->fov_rad / 2);
    const double right[3] = {cos(turn[YAW]), 0, -sin(turn[YAW])};
    const double ahead[3] = {sin(turn[YAW]) * cos(turn[PITCH]), sin(turn[PITCH]),
                             cos(turn[YAW]) * cos(turn[PITCH])};
    const double up[3] = {-sin(turn[YAW]) * sin(turn[PITCH]), cos(turn[PITCH]),
                          -cos(turn[YAW]) * sin(turn[PITCH])};
    lens_view view = {{optics->offset_m[0], optics->offset_m[1]}};
    for (int i = 0; i < 3; i++) {
        view.axes[0][i] = (optics->is_mirrored ? -zoom : zoom) *
                          (cos(turn[ROLL]) * right[i] + sin(turn[ROLL]) * up[i]);
        view.axes[1][i] = zoom * (cos(turn[ROLL]) * up[i] - sin(turn[ROLL]) * right[i]);
        view.axes[2][i] = ahead[i];
    }
    return view;
}

bool lens_project(const lens_view *view, const double point_m[3], lens_point *seen)
{
    const double x = point_m[0] - view->offset_m[0], y = point_m[1] - view->offset_m[1];
    double along[3];
    for (int i = 0; i < 3; i++)
        along[i] = view->axes[i][0] * x + view->axes[i][1] * y + view->axes[i][2] * point_m[2];
    *seen = (lens_point){along[0] / along[2], along[1] / along[2]};
    return along[2] > 0;
}

static double find_miss(const lens_view *view, const lens_pair *pair)
{
    lens_point seen;
    return lens_project(view, pair->heard_m, &seen)
               ? hypot(seen.x - pair->seen.x, seen.y - pair->seen.y)
               : INFINITY;
}

static double sum_misses(const lens *optics, const lens_pair *pairs, int n_pairs)
{
    const lens_view view = lens_prepare(optics);
    double sum = 0;
    for (int i = 0; i < n_pairs; i++)
        sum += pow(find_miss(&view, &pairs[i]), 2);
    return optics->fov_rad > 0.02 && optics->fov_rad < 3.1 ? sum : INFINITY;
}

/* A compass search: there are at most four unknowns and a handful of pairs. */
static double descend(lens *optics, const lens_pair *pairs, int n_pairs, int n_parameters)
{
    double least = sum_misses(optics, pairs, n_pairs), step_rad = 0.1;
    for (int round = 0; round < 5000 && step_rad > 1e-6; round++) {
        const double before = least;
        for (int move = 0; move < 2 * n_parameters; move++) {
            lens trial = *optics;
            *(move / 2 == FOV ? &trial.fov_rad : &trial.turn_rad[move / 2]) +=
                move % 2 ? step_rad : -step_rad;
            const double sum = sum_misses(&trial, pairs, n_pairs);
            if (sum < least)
                *optics = trial, least = sum;
        }
        step_rad /= least < before ? 1 : 2;
    }
    return least;
}

double lens_fit(lens *optics, const lens_pair *pairs, int n_pairs)
{
    double spread = 0, area = 0;
    for (int i = 0; i < n_pairs; i++)
        for (int j = 0; j < i; j++) {
            const lens_point a = pairs[i].seen, b = pairs[j].seen, c = pairs[0].seen;
            const double length = hypot(a.x - b.x, a.y - b.y);
            const double twice = fabs((a.x - c.x) * (b.y - c.y) - (a.y - c.y) * (b.x - c.x));
            spread = length > spread ? length : spread;
            area = twice > area ? twice : area;
        }
    const int n_parameters = spread < least_spread ? ROLL : N_PARAMETERS;
    lens other = {
        optics->fov_rad, {optics->offset_m[0], optics->offset_m[1]}, {0}, !optics->is_mirrored};
    const double least = descend(optics, pairs, n_pairs, n_parameters);
    if (area > least_spread * least_spread / 2 &&
        descend(&other, pairs, n_pairs, n_parameters) < least)
        *optics = other;
    const lens_view view = lens_prepare(optics);
    double worst = 0;
    for (int i = 0; i < n_pairs; i++)
        worst = find_miss(&view, &pairs[i]) > worst ? find_miss(&view, &pairs[i]) : worst;
    return atan(worst * tan(optics->fov_rad / 2));
}
