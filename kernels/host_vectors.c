/* One point's transfer, a_m = (r_0 / r_m) exp(-i kappa (r_m - r_0)), and the four steering vectors
 * that docs/maths.md makes of it. Float64 and never tuned, so that it checks kernels/path.h. */
#include "kernels/host.h"

#include <math.h>

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double path_m(const double v[3], const double from[3], const double to[3])
{
    const double d[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const double b2 = 1 - dot(v, v);
    return fmax((sqrt(dot(v, d) * dot(v, d) + b2 * dot(d, d)) - dot(v, d)) / b2,
                BACKEND_MIN_PATH_M);
}

void host_transfer(const steer_spec *spec, bin_run bins, int layer, int point, double complex *a)
{
    const focus_col col = spec->cols[point % spec->n_cols];
    const focus_row row = spec->rows[point / spec->n_cols];
    const double focus[3] = {col.x_m * row.scale, row.y_m, col.z_m * row.scale};
    const double origin[3] = {0, 0, 0};
    const double kappa = 2 * M_PI * bin_run_turns_per_m(bins, spec->turns_per_m) *
                         (spec->first_bin + bins.first + layer);
    const double r_0 = path_m(spec->mach, focus, origin);
    for (int m = 0; m < spec->n_mics; m++) {
        const double r_m = path_m(spec->mach, focus, spec->mics_m + (size_t)3 * m);
        a[m] = r_0 / r_m * cexp(-I * kappa * (r_m - r_0));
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
