/* Q(A) = w^H A w, with w made from the transfer a_m = (r_0 / r_m) exp(-i kappa (r_m - r_0)).
 * docs/maths.md has the four forms. */
#include "kernels/reference/reference.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

struct steer_plan {
    device *dev;
    steer_spec spec;
    double complex *w; /* [n_mics] */
};

steer_plan *reference_steer_create(device *dev, const steer_spec *spec)
{
    steer_plan *plan = host_alloc(dev, sizeof *plan);
    if (!plan)
        return NULL;
    plan->dev = dev;
    plan->w = host_alloc(dev, spec->n_mics * sizeof *plan->w);
    if (!host_steer_spec_copy(dev, &plan->spec, spec) || !plan->w) {
        reference_steer_destroy(plan);
        return NULL;
    }
    return plan;
}

void reference_steer_destroy(steer_plan *plan)
{
    if (!plan)
        return;
    host_steer_spec_free(&plan->spec);
    free(plan->w);
    free(plan);
}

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

static void make_steering_vector(const steer_spec *spec, int point, int k, double complex *w)
{
    const focus_col col = spec->cols[point % spec->n_cols];
    const focus_row row = spec->rows[point / spec->n_cols];
    const double focus[3] = {col.x_m * row.scale, row.y_m, col.z_m * row.scale};
    const double origin[3] = {0, 0, 0};
    const double kappa = 2 * M_PI * spec->turns_per_m * (spec->first_bin + k);
    const double r_0 = path_m(spec->mach, focus, origin);
    const int n_mics = spec->n_mics;

    double a_squared = 0;
    for (int m = 0; m < n_mics; m++) {
        const double r_m = path_m(spec->mach, focus, spec->mics_m + (size_t)3 * m);
        w[m] = r_0 / r_m * cexp(-I * kappa * (r_m - r_0));
        a_squared += creal(w[m] * conj(w[m]));
    }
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

static double combine(const steer_spec *spec, double diagonal, double off_diagonal)
{
    return spec->remove_diagonal ? off_diagonal * spec->n_mics / (spec->n_mics - 1)
                                 : off_diagonal + diagonal;
}

static double form_of_matrix(const steer_spec *spec, const double complex *w,
                             const double complex *a)
{
    double diagonal = 0, off_diagonal = 0;
    for (int m = 0; m < spec->n_mics; m++) {
        const double complex *row = a + (size_t)m * spec->n_mics;
        diagonal += creal(conj(w[m]) * row[m] * w[m]);
        for (int n = 0; n < m; n++)
            off_diagonal += 2 * creal(conj(w[m]) * row[n] * w[n]);
    }
    return combine(spec, diagonal, off_diagonal);
}

static double form_of_vector(const steer_spec *spec, const double complex *w,
                             const double complex *x)
{
    double complex beam = 0;
    double diagonal = 0;
    for (int m = 0; m < spec->n_mics; m++) {
        const double complex term = conj(w[m]) * x[m];
        beam += term;
        diagonal += creal(term * conj(term));
    }
    return combine(spec, diagonal, creal(beam * conj(beam)) - diagonal);
}

void reference_steer_matrices(steer_plan *plan, const buffer *matrices, bin_run bins, buffer *out)
{
    const steer_spec *spec = &plan->spec;
    const int n_points = spec->n_cols * spec->n_rows;
    double complex(*a)[spec->n_mics * spec->n_mics] = (void *)matrices;
    double(*q)[n_points] = (void *)out;
    for (int p = 0; p < n_points; p++) {
        double sum = 0;
        for (int i = 0; i < bins.count; i++) {
            make_steering_vector(spec, p, bins.first + i, plan->w);
            const double form = form_of_matrix(spec, plan->w, a[bins.first + i]);
            sum += form;
            if (bins.layered)
                q[i][p] = form;
        }
        if (!bins.layered)
            q[0][p] = plan->dev->values.sum_keep * q[0][p] + sum;
    }
}

void reference_steer_vectors(steer_plan *plan, const buffer *spectra, int n_blocks, buffer *out)
{
    const steer_spec *spec = &plan->spec;
    double complex(*x)[n_blocks][spec->n_mics] = (void *)spectra;
    double *q = (double *)out;
    for (int p = 0; p < spec->n_cols * spec->n_rows; p++) {
        q[p] *= plan->dev->values.sum_keep;
        for (int k = 0; k < spec->n_bins; k++) {
            make_steering_vector(spec, p, k, plan->w);
            for (int b = 0; b < n_blocks; b++)
                q[p] += form_of_vector(spec, plan->w, x[k][b]);
        }
    }
}
