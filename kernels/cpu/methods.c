/* The methods' operations in float32 buffers: the plain ones, and the tuned ones of cpu.h. */
#include "kernels/cpu/cpu.h"

typedef float real;

#include "kernels/plain/finds.h"
#include "kernels/plain/modes.h"

static void multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                     buffer *out)
{
    cpu_multiply(dev, shape, left, right, out);
}

static void subtract_each(steer_plan *plan, const buffer *vectors, bin_run bins, buffer *out)
{
    cpu_subtract_each(plan, vectors, bins, out);
}

static void steer_pattern(steer_plan *plan, const buffer *matrices, bin_run bins, int layer,
                          int thread, bool is_new, const int *pixels, real *forms)
{
    if (is_new)
        cpu_pack(plan, matrices, bins, layer);
    cpu_steer_list(plan, bins, layer, thread, pixels, CLIMB_POINTS, forms);
}

const method_ops cpu_methods = {
    .weigh = weigh,
    .eigen_create = eigen_create,
    .eigen_destroy = eigen_destroy,
    .decompose = decompose,
    .compose = compose,
    .mend = mend,
    .least = least,
    .add_layers = cpu_add_layers,
    .transfer = transfer,
    .steer_each = cpu_steer_each,
    .find_peak = find_peak,
    .clean = clean,
    .sweep = sweep,
    .scatter = scatter,
};
