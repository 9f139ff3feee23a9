/* The methods' operations in float32 buffers: the plain ones, and the tuned ones of cpu.h. */
#include "kernels/cpu/cpu.h"

typedef float real;

#include "kernels/cpu/vector.h"
#include "kernels/plain/finds.h"
#include "kernels/plain/modes.h"
#include "kernels/plain/refer.h"

static void multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                     buffer *out)
{
    cpu_multiply(dev, shape, left, right, out);
}

static void subtract_each(steer_plan *plan, const buffer *vectors, bin_run bins, buffer *out)
{
    cpu_subtract_each(plan, vectors, bins, out);
}

static void steer_list(const steer_plan *plan, const buffer *matrices, bin_run bins, int layer,
                       const int *pixels, int n_pixels, real *forms)
{
    cpu_steer_list(plan, matrices, bins, layer, pixels, n_pixels, forms);
}

static void multiply_hollow(const device *dev, const real *matrix, int n_mics, const real *v,
                            real *y)
{
    dev->vector->multiply_hollow(matrix, n_mics, v, y);
}

static void subtract_outer(const device *dev, const real *x, int n_mics, real *matrix)
{
    dev->vector->subtract_outer(x, n_mics, matrix);
}

typedef struct {
    decompose_job modes;
    compose_job inverse;
} invert_job;

/* Several times faster than by eigenvalues. It needs a loading that keeps every mode above the
 * noise. */
static bool invert_directly(const invert_job *job, int k, int thread)
{
    const mode_set modes = job->modes.modes;
    const mode_filter filter = job->inverse.filter;
    const eigen_room *room = eigen_find_room(job->modes.plan, modes.shape.n_bins, k, thread);
    const vector_ops *vector = job->inverse.dev->vector;
    const int n_mics = modes.shape.n_mics;
    const size_t first = 2 * entry(n_mics, k, 0, 0), row_size = (size_t)2 * n_mics;
    const float *matrix = (const float *)job->modes.matrices + first;
    float *vectors = (float *)modes.vectors + first,
          *inverse = (float *)job->inverse.matrices + first;
    double load = 0;
    for (size_t m = 0; m < (size_t)n_mics; m++)
        load += filter.loading * matrix[m * (row_size + 2)] / n_mics;
    if (!(filter.loading >= 2 * MODE_NOISE * n_mics && load > 0 && isfinite(load)) ||
        !vector->factor_inverse(matrix, n_mics, load, (double *)room->columns, room->real_work,
                                vectors))
        return false;
    for (int i = 0; i < n_mics; i += BACKEND_MAX_BLOCKS)
        vector->accumulate(vectors + i * row_size,
                           n_mics - i < BACKEND_MAX_BLOCKS ? n_mics - i : BACKEND_MAX_BLOCKS,
                           n_mics, i > 0, inverse);
    for (size_t m = 0; m < (size_t)n_mics; m++) {
        /* Only a negative eigenvalue gives more. */
        if (!(inverse[m * (row_size + 2)] <= 1.01F))
            return false;
        ((float *)modes.gains)[(size_t)k * n_mics + m] = 1;
    }
    job->inverse.scales[k] = (float)(filter.factor * load);
    return true;
}

static void invert_bin(void *context, int k, int thread)
{
    invert_job *job = context;
    if (!host_goes_on(job->inverse.dev) || invert_directly(job, k, thread))
        return;
    decompose_bin(&job->modes, k, thread);
    compose_bin(&job->inverse, k, thread);
}

static void invert(eigen_plan *plan, const buffer *matrices, mode_set modes, mode_filter filter,
                   buffer *inverses, buffer *scales)
{
    invert_job job = {{plan, matrices, modes},
                      {plan->dev, modes, filter, inverses, (real *)scales}};
    solve_bins(&job.modes, invert_bin, &job);
}

const method_ops cpu_methods = {
    .weigh = weigh,
    .eigen_create = eigen_create,
    .eigen_destroy = eigen_destroy,
    .decompose = decompose,
    .compose = compose,
    .invert = invert,
    .mend = mend,
    .least = least,
    .add_layers = cpu_add_layers,
    .transfer = transfer,
    .steer_each = cpu_steer_each,
    .find_peak = find_peak,
    .clean = clean,
    .sweep = sweep,
    .refer_layers = refer_layers,
    .refer_finds = refer_finds,
    .scatter = scatter,
};
