/* Q(A) = w^H A w. */
#include "kernels/reference/reference.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

steer_plan *reference_steer_create(device *dev, const steer_spec *spec)
{
    steer_plan *plan = host_alloc(dev, sizeof *plan);
    if (!plan)
        return NULL;
    plan->dev = dev;

    if (!host_steer_spec_copy(dev, &plan->spec, spec)) {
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

    free(plan);
}

static double combine(const steer_spec *spec, double diagonal, double off_diagonal)
{
    return spec->remove_diagonal ? off_diagonal * spec->n_mics / (spec->n_mics - 1)
                                 : off_diagonal + diagonal;
}

double reference_form_of_matrix(const steer_spec *spec, const double complex *w,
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

double reference_form_of_vector(const steer_spec *spec, const double complex *w,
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
    for (int p = 0; p < n_points && host_goes_on(plan->dev); p++) {
        double sum = 0;
        for (int i = 0; i < bins.count; i++) {
            double complex w[HOST_MAX_MICS];
            host_steering_vector(spec, bins, i, p, w);
            const double form = reference_form_of_matrix(spec, w, a[bins.first + i]);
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
    for (int p = 0; p < spec->n_cols * spec->n_rows && host_goes_on(plan->dev); p++) {
        q[p] *= plan->dev->values.sum_keep;
        for (int k = 0; k < spec->n_bins; k++) {
            double complex w[HOST_MAX_MICS];
            host_steering_vector(spec, (bin_run){0, spec->n_bins}, k, p, w);
            for (int b = 0; b < n_blocks; b++)
                q[p] += reference_form_of_vector(spec, w, x[k][b]);
        }
    }
}

/* The formula is the same, and so this plan is never worth while. */
lookup_plan *reference_lookup_create(device *dev, const steer_spec *spec, double *cost)
{
    return isinf(*cost) ? (lookup_plan *)reference_steer_create(dev, spec) : NULL;
}

void reference_lookup_destroy(lookup_plan *plan)
{
    reference_steer_destroy((steer_plan *)plan);
}

void reference_steer_lookup(lookup_plan *plan, const buffer *matrices, buffer *out)
{
    steer_plan *plain = (steer_plan *)plan;
    reference_steer_matrices(plain, matrices, (bin_run){0, plain->spec.n_bins}, out);
}
