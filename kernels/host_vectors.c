/* One point's transfer, a_m = (r_0 / r_m) exp(-i kappa (r_m - r_0)), and the four steering vectors
 * that docs/maths.md makes of it. Float64 and never tuned, so that it checks path.h and shear.h. */
#include "kernels/host.h"

#include <math.h>

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static const double still[3] = {0};

/* In a uniform flow v. */
static double straight_m(const double v[3], const double from[3], const double to[3])
{
    const double d[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const double b2 = 1 - dot(v, v);
    return (sqrt(dot(v, d) * dot(v, d) + b2 * dot(d, d)) - dot(v, d)) / b2;
}

/* Such a path, with its first and second derivatives by the x and y of its end. */
typedef struct {
    double length_m, slope[2], bend[2][2];
} leg;

static leg find_leg(const double v[3], const double from[3], const double to[3])
{
    const double d[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const double b2 = 1 - dot(v, v), root = sqrt(dot(v, d) * dot(v, d) + b2 * dot(d, d));
    const double rise[2] = {(dot(v, d) * v[0] + b2 * d[0]) / root,
                            (dot(v, d) * v[1] + b2 * d[1]) / root};
    leg found = {straight_m(v, from, to)};
    for (int i = 0; i < 2; i++) {
        found.slope[i] = (rise[i] - v[i]) / b2;
        for (int j = 0; j < 2; j++)
            found.bend[i][j] = (v[i] * v[j] + b2 * (i == j) - rise[i] * rise[j]) / (root * b2);
    }
    return found;
}

static leg join_legs(const double v[3], const double from[3], const double via[3],
                     const double to[3])
{
    const leg outside = find_leg(still, to, via);
    leg both = find_leg(v, from, via);
    both.length_m += outside.length_m;
    for (int i = 0; i < 2; i++) {
        both.slope[i] += outside.slope[i];
        for (int j = 0; j < 2; j++)
            both.bend[i][j] += outside.bend[i][j];
    }
    return both;
}

/* The shortest path by way of a point at z_m, by Newton's method from the straight line's. */
static double cross_layer(const double v[3], double z_m, const double from[3], const double to[3])
{
    const double share = (z_m - from[2]) / (to[2] - from[2]);
    double via[3] = {from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]), z_m};
    leg best = join_legs(v, from, via, to);
    for (double size = 1;;) {
        const double determinant = best.bend[0][0] * best.bend[1][1] - pow(best.bend[0][1], 2);
        double step[2];
        for (int i = 0; i < 2; i++)
            step[i] = size *
                      (best.bend[0][1] * best.slope[!i] - best.bend[!i][!i] * best.slope[i]) /
                      determinant;
        if (!(-step[0] * best.slope[0] - step[1] * best.slope[1] > 1e-13))
            return best.length_m;
        const leg tried =
            join_legs(v, from, (const double[]){via[0] + step[0], via[1] + step[1], z_m}, to);
        size /= 2;
        if (tried.length_m < best.length_m) {
            via[0] += step[0];
            via[1] += step[1];
            best = tried;
            size = 1;
        }
    }
}

static double path_m(const steer_spec *spec, const double from[3], const double to[3])
{
    const shear_layer layer = spec->layer;
    if (layer.side * (from[2] - layer.z_m) > BACKEND_LAYER_M)
        return fmax(cross_layer(spec->mach, layer.z_m, from, to), BACKEND_MIN_PATH_M);
    return fmax(straight_m(layer.side == 0 ? spec->mach : still, from, to), BACKEND_MIN_PATH_M);
}

void host_transfer(const steer_spec *spec, bin_run bins, int layer, int point, double complex *a)
{
    const focus_col col = spec->cols[point % spec->n_cols];
    const focus_row row = spec->rows[point / spec->n_cols];
    const double focus[3] = {col.x_m * row.scale + row.x_m, col.y_m * row.scale + row.y_m,
                             col.z_m * row.scale + row.z_m};
    const double origin[3] = {0, 0, 0};
    const double kappa = 2 * M_PI * bin_run_turns_per_m(bins, spec->turns_per_m) *
                         (spec->first_bin + bins.first + layer);
    const double r_0 = path_m(spec, focus, origin);
    for (int m = 0; m < spec->n_mics; m++) {
        const double r_m = path_m(spec, focus, spec->mics_m + (size_t)3 * m);
        const double delay_m =
            spec->delays_m ? spec->delays_m[(size_t)point * spec->n_mics + m] : r_m;
        a[m] = r_0 / r_m * cexp(-I * kappa * (delay_m - r_0));
    }
}

void host_steering_vector(const steer_spec *spec, bin_run bins, int layer, int point,
                          double complex *w)
{
    const int n_mics = spec->n_mics;
    host_transfer(spec, bins, layer, point, w);
    double a_squared = 0;
    for (int m = 0; m < n_mics; m++)
        a_squared += creal(w[m] * conj(w[m]));
    for (int m = 0; m < n_mics; m++) {
        const double complex a = w[m];
        switch (spec->form) {
        case FORM_LEVEL:
            w[m] = a / a_squared;
            break;
        case FORM_LOCATION:
            w[m] = a / sqrt(n_mics * a_squared);
            break;
        case FORM_CLASSIC:
            w[m] = a / (n_mics * cabs(a));
            break;
        case FORM_INVERSE:
            w[m] = 1 / (n_mics * conj(a));
            break;
        }
    }
}
