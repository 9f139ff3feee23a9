/* The methods' operations in float64: the plain ones, and those that the CPU back end tunes. */
#include "kernels/reference/reference.h"

typedef double real;

#include "kernels/plain/finds.h"
#include "kernels/plain/modes.h"
#include "kernels/plain/refer.h"

static void add_layers(device *dev, layer_curve curve, bin_run bins, const buffer *layers, bool add,
                       buffer *map)
{
    (void)dev;
    const double *norms = (const double *)curve.norms, *scales = (const double *)curve.scales;
    for (int p = 0; p < curve.n_pixels; p++) {
        double sum = add ? ((double *)map)[p] : 0;
        for (int i = 0; i < bins.count; i++) {
            const double q = ((const double *)layers)[(size_t)i * curve.n_pixels + p];
            if (curve.kind == CURVE_SAME)
                sum += q;
            else if (curve.kind == CURVE_INVERSE)
                sum += scales[bins.first + i] / q;
            else if (q > 0)
                sum += scales[bins.first + i] * norms[p] * pow(q / norms[p], curve.exponent);
        }
        ((double *)map)[p] = sum;
    }
}

static void form_each(steer_plan *plan, const buffer *vectors, int n_vectors, bin_run bins,
                      bool subtract, buffer *out)
{
    const steer_spec *spec = &plan->spec;
    const int n_points = spec->n_cols * spec->n_rows;
    double complex(*x)[n_vectors][spec->n_mics] = (void *)vectors;
    double(*q)[n_vectors][n_points] = (void *)out;
    for (int i = 0; i < bins.count; i++)
        for (int p = 0; p < n_points && host_goes_on(plan->dev); p++) {
            double complex w[HOST_MAX_MICS];
            host_steering_vector(spec, bins, i, p, w);
            for (int v = 0; v < n_vectors; v++) {
                const double form = reference_form_of_vector(spec, w, x[i][v]);
                q[i][v][p] = subtract ? q[i][v][p] - form : form;
            }
        }
}

static void steer_each(steer_plan *plan, const buffer *vectors, int n_vectors, bin_run bins,
                       buffer *out)
{
    form_each(plan, vectors, n_vectors, bins, false, out);
}

static void multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                     buffer *out)
{
    reference_multiply(dev, shape, left, right, out);
}

static void subtract_each(steer_plan *plan, const buffer *vectors, bin_run bins, buffer *out)
{
    form_each(plan, vectors, 1, bins, true, out);
}

static void steer_list(const steer_plan *plan, const buffer *matrices, bin_run bins, int layer,
                       const int *pixels, int n_pixels, real *forms)
{
    const steer_spec *spec = &plan->spec;
    for (int p = 0; p < n_pixels; p++) {
        double complex w[HOST_MAX_MICS];
        host_steering_vector(spec, bins, layer, pixels[p], w);
        forms[p] = reference_form_of_matrix(spec, w,
                                            (const double complex *)matrices +
                                                entry(spec->n_mics, bins.first + layer, 0, 0));
    }
}

static void multiply_hollow(const device *dev, const real *matrix, int n_mics, const real *v,
                            real *y)
{
    (void)dev;
    const double complex *c = (const double complex *)matrix, *from = (const double complex *)v;
    double complex *to = (double complex *)y;
    for (int m = 0; m < n_mics; m++) {
        to[m] = 0;
        for (int n = 0; n < m; n++) {
            to[m] += c[m * n_mics + n] * from[n];
            to[n] += conj(c[m * n_mics + n]) * from[m];
        }
    }
}

static void subtract_outer(const device *dev, const real *x, int n_mics, real *matrix)
{
    (void)dev;
    const double complex *vector = (const double complex *)x;
    for (int m = 0; m < n_mics; m++)
        for (int n = 0; n <= m; n++)
            ((double complex *)matrix)[m * n_mics + n] -= vector[m] * conj(vector[n]);
}

static void invert(eigen_plan *plan, const buffer *matrices, mode_set modes, mode_filter filter,
                   buffer *inverses, buffer *scales)
{
    decompose(plan, matrices, modes);
    compose(plan->dev, modes, filter, inverses, scales, 0);
}

const method_ops reference_methods = {
    .weigh = weigh,
    .eigen_create = eigen_create,
    .eigen_destroy = eigen_destroy,
    .decompose = decompose,
    .compose = compose,
    .invert = invert,
    .mend = mend,
    .least = least,
    .add_layers = add_layers,
    .transfer = transfer,
    .steer_each = steer_each,
    .find_peak = find_peak,
    .clean = clean,
    .sweep = sweep,
    .refer_layers = refer_layers,
    .refer_finds = refer_finds,
    .scatter = scatter,
};
