#include "src/imager/subtraction.h"

#include "src/common/wide.h"

/* Of the baseline: what float32 may leave of equal matrices. */
static const double rounding = 1e-4;

struct subtraction {
    const engine *e;
    const setup *s;
    matrix_stack shape;
    size_t n_values;
    buffer *difference, *negated; /* the second is the baseline, times -gain */
    buffer *gains;                /* [2][n_bins]: gain, and -gain */
    double gain;

    buffer *positive, *scales;
    mode_set modes;
    eigen_plan *eigen;

    subtraction_scatter scatter;
    bool has_copies;
    float *of_difference, *of_negated; /* on the host */
};

static bool prepare_gains(subtraction *sub, bc_error *error)
{
    const bc_config *c = &sub->s->config;
    const size_t n_bins = sub->shape.n_bins;
    float *gains = allocate(2 * n_bins * sizeof *gains, error);
    if (!gains)
        return false;
    /* The slow average holds the newest sound too, and this takes that share out again. */
    sub->gain = c->new_s > 0 ? 1 / (1 - c->average_s / setup_earlier_average_s(sub->s)) : 1;
    for (size_t bin = 0; bin < n_bins; bin++) {
        gains[bin] = (float)sub->gain;
        gains[n_bins + bin] = (float)-sub->gain;
    }
    sub->gains = engine_copy(sub->e, gains, 2 * n_bins);
    free(gains);
    return true;
}

static void prepare_modes(subtraction *sub)
{
    const engine *e = sub->e;
    const size_t n_modes = (size_t)sub->shape.n_bins * sub->shape.n_mics;
    sub->positive = e->ops->alloc(e->dev, sub->n_values);
    sub->scales = e->ops->alloc(e->dev, sub->shape.n_bins);
    sub->modes = (mode_set){sub->shape, e->ops->alloc(e->dev, n_modes),
                            e->ops->alloc(e->dev, sub->n_values), e->ops->alloc(e->dev, n_modes)};
    sub->eigen = e->ops->methods->eigen_create(e->dev, sub->shape);
}

static bool prepare(subtraction *sub, bc_error *error)
{
    const engine *e = sub->e;
    sub->of_difference = allocate(2 * sub->n_values * sizeof(float), error);
    if (!sub->of_difference || !prepare_gains(sub, error))
        return false;
    sub->of_negated = sub->of_difference + sub->n_values;
    for (size_t i = 0; sub->s->baseline && i < sub->n_values; i++)
        sub->of_negated[i] = -sub->s->baseline[i];
    sub->negated = engine_copy(e, sub->of_negated, sub->n_values);
    sub->difference = e->ops->alloc(e->dev, sub->n_values);
    if (sub->s->method->bends_bins)
        prepare_modes(sub);
    return engine_wait(e, error);
}

subtraction *subtraction_create(const engine *e, const setup *s, bc_error *error)
{
    subtraction *sub = allocate(sizeof *sub, error);
    if (!sub)
        return NULL;
    *sub = (subtraction){e, s, {s->band.count, s->mics.count}, setup_count_matrix_values(s)};
    if (prepare(sub, error))
        return sub;
    subtraction_destroy(sub);
    return NULL;
}

void subtraction_destroy(subtraction *sub)
{
    if (!sub)
        return;
    buffer *const buffers[] = {sub->difference,    sub->negated,    sub->gains,
                               sub->positive,      sub->scales,     sub->modes.values,
                               sub->modes.vectors, sub->modes.gains};
    for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++)
        sub->e->ops->free(sub->e->dev, buffers[i]);
    sub->e->ops->methods->eigen_destroy(sub->eigen);
    free(sub->of_difference);
    free(sub);
}

void subtraction_queue(const subtraction *sub, const buffer *matrices, const buffer *earlier)
{
    const engine *e = sub->e;
    const method_ops *ops = e->ops->methods;
    if (sub->s->config.new_s > 0)
        ops->weigh(e->dev, sub->shape, engine_offset(e, sub->gains, sub->shape.n_bins), false,
                   earlier, sub->negated);
    ops->weigh(e->dev, sub->shape, sub->gains, false, matrices, sub->difference);
    ops->add_layers(e->dev, (layer_curve){CURVE_SAME, .n_pixels = (int)sub->n_values},
                    (bin_run){0, 1}, sub->negated, true, sub->difference);
}

void subtraction_queue_positive(const subtraction *sub, const buffer *from)
{
    const method_ops *ops = sub->e->ops->methods;
    const mode_filter positive = {
        .count = sub->shape.n_mics, .drops_noise = true, .exponent = 1, .factor = 1};
    ops->decompose(sub->eigen, from, sub->modes);
    ops->compose(sub->e->dev, sub->modes, positive, sub->positive, sub->scales, 0);
    ops->weigh(sub->e->dev, sub->shape, sub->scales, false, sub->positive, sub->positive);
}

const buffer *subtraction_difference(const subtraction *sub)
{
    return sub->difference;
}

const buffer *subtraction_positive(const subtraction *sub)
{
    return sub->positive;
}

void subtraction_renew(subtraction *sub, subtraction_scatter scatter)
{
    sub->scatter = scatter;
    sub->has_copies = false;
}

static const float *fetch(const subtraction *sub, const buffer *from, float *copy, bool has_copy)
{
    if (sub->e->facts.has_host_floats)
        return (const float *)from;
    if (!has_copy)
        sub->e->ops->download(sub->e->dev, copy, from, sub->n_values);
    return copy;
}

/* a^H A a from the lower triangle. Each a = x + iy comes as x, -y and again as y, x. */
WIDE_VECTORS static double find_form(const float *matrix, const float *conjugate,
                                     const float *swapped, size_t n_mics)
{
    double sum = 0;
    for (size_t m = 0; m < n_mics; m++) {
        const float *row = matrix + 2 * m * n_mics, real = conjugate[2 * m],
                    imaginary = swapped[2 * m];
        float before = 0;
#pragma omp simd reduction(+ : before)
        for (size_t i = 0; i < 2 * m; i++)
            before += row[i] * (real * conjugate[i] + imaginary * swapped[i]);
        sum += 2 * before + row[2 * m] * (real * real + imaginary * imaginary);
    }
    return sum;
}

/* A beam's power B in a bin scatters by B / sqrt(looks), and the sum of the bins has the tail of a
 * gamma distribution. */
bool subtraction_stands_out(subtraction *sub, focus_point point)
{
    const setup *s = sub->s;
    const subtraction_scatter *scatter = &sub->scatter;
    const size_t n_mics = s->mics.count;
    const float *difference = fetch(sub, sub->difference, sub->of_difference, sub->has_copies);
    const float *negated =
        fetch(sub, sub->negated, sub->of_negated, sub->has_copies || s->baseline);
    sub->has_copies = true;

    float conjugate[2 * BC_MAX_MICS] = {0}, swapped[2 * BC_MAX_MICS] = {0};
    double first[2 * BC_MAX_MICS] = {0}, step[2 * BC_MAX_MICS] = {0}, rest = 0, sum = 0,
                     squares = 0;
    setup_transfer(s, point, s->band.bin_hz, step);
    for (size_t bin = 0; bin < (size_t)s->band.count; bin++) {
        if (bin == 0 || s->band.is_given)
            setup_transfer(s, point, s->band.frequencies_hz[bin], first);
        for (size_t i = 0; i < 2 * n_mics; i += 2) {
            const double real = first[i], imaginary = first[i + 1],
                         size = sqrt(step[i] * step[i] + step[i + 1] * step[i + 1]);
            conjugate[i] = swapped[i + 1] = (float)real;
            conjugate[i + 1] = -(float)imaginary;
            swapped[i] = (float)imaginary;
            first[i] = (real * step[i] - imaginary * step[i + 1]) / size;
            first[i + 1] = (real * step[i + 1] + imaginary * step[i]) / size;
        }
        const size_t at = 2 * bin * n_mics * n_mics;
        const double weight = scatter->bin_weights[bin] / sub->gain;
        const double steady = -weight * find_form(negated + at, conjugate, swapped, n_mics);
        rest += weight * find_form(difference + at, conjugate, swapped, n_mics);
        sum += steady;
        squares += steady * steady;
    }
    const double n_bins = squares > 0 ? fmax(1, sum * sum / squares / scatter->bins_per_look) : 1;
    const double share =
        scatter->rarity * (1 / scatter->n_looks + 1 / scatter->n_earlier_looks) / n_bins;
    return rest > fabs(sum) * (sqrt(2 * share) + share + rounding);
}
