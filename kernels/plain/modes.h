/* From matrices to their modes, C = the sum of lambda_i u_i u_i^H, and to functions of them. */
#ifndef BEAMCAM_PLAIN_MODES_H
#define BEAMCAM_PLAIN_MODES_H

#include "kernels/eigen.h"
#include "kernels/plain/plain.h"

typedef struct {
    int n_mics;
    const real *gains;
    bool phat;
    const buffer *from;
    buffer *to;
} weigh_job;

static void weigh_bin(void *context, int k, int thread)
{
    (void)thread;
    const weigh_job *job = context;
    const double gain = job->gains ? job->gains[k] : 1;
    for (int m = 0; m < job->n_mics; m++)
        for (int n = 0; n <= m; n++) {
            const double complex c = load(job->from, entry(job->n_mics, k, m, n));
            store(job->to, entry(job->n_mics, k, m, n),
                  (job->phat && c != 0 ? gain / sqrt(squared(c)) : gain) * c);
        }
}

static void weigh(device *dev, matrix_stack shape, const buffer *gains, bool phat,
                  const buffer *from, buffer *to)
{
    threads_run(dev->threads, shape.n_bins, weigh_bin,
                &(weigh_job){shape.n_mics, (const real *)gains, phat, from, to});
}

typedef struct {
    const eigen_plan *plan;
    const buffer *matrices;
    mode_set modes;
    atomic_bool has_failed;
} decompose_job;

static void decompose_bin(void *context, int k, int thread)
{
    decompose_job *job = context;
    const int n_mics = job->modes.shape.n_mics;
    if (!host_goes_on(job->plan->dev))
        return;
    const eigen_room *room = eigen_find_room(job->plan, job->modes.shape.n_bins, k, thread);
    for (int n = 0; n < n_mics; n++)
        for (int m = n; m < n_mics; m++)
            room->columns[n * n_mics + m] = load(job->matrices, entry(n_mics, k, m, n));
    if (!eigen_solve(job->plan, room))
        job->has_failed = true;
    for (int i = 0; i < n_mics; i++)
        ((real *)job->modes.values)[k * n_mics + i] = (real)room->values[i];
    for (int i = 0; i < n_mics * n_mics; i++)
        store(job->modes.vectors, entry(n_mics, k, 0, i), room->columns[i]);
}

static void solve_bins(const decompose_job *job, thread_work *work, void *context)
{
    eigen_hold_threads(true);
    threads_run(job->plan->dev->threads, job->modes.shape.n_bins, work, context);
    eigen_hold_threads(false);
    if (job->has_failed)
        job->plan->dev->failure = "a matrix has no eigenvalues that can be found; lower --gain";
}

static void decompose(eigen_plan *plan, const buffer *matrices, mode_set modes)
{
    decompose_job job = {plan, matrices, modes};
    solve_bins(&job, decompose_bin, &job);
}

/* Returns the leader's height. */
static double find_gains(mode_filter filter, int n_mics, const real *values, real *gains)
{
    double mean = 0;
    for (int i = 0; i < n_mics; i++)
        mean += (double)values[i] / n_mics;
    const double largest = values[n_mics - 1];
    filter = mode_rescue(filter, values[0], mean, largest);
    const double leader = mode_height(filter, values[mode_leader(filter)], mean, largest);
    for (int i = 0; i < n_mics; i++)
        gains[i] =
            (real)mode_gain(filter, i, mode_height(filter, values[i], mean, largest), leader);
    return leader;
}

typedef struct {
    device *dev;
    mode_set modes;
    mode_filter filter;
    buffer *matrices;
    real *scales;
} compose_job;

static void compose_bin(void *context, int k, int thread)
{
    (void)thread;
    const compose_job *job = context;
    const mode_set modes = job->modes;
    const mode_filter filter = job->filter;
    const int n_mics = modes.shape.n_mics;
    real *gains = (real *)modes.gains + (size_t)k * n_mics;
    job->scales[k] =
        (real)(filter.factor *
               find_gains(filter, n_mics, (const real *)modes.values + (size_t)k * n_mics, gains));
    for (int m = 0; m < n_mics && host_goes_on(job->dev); m++) {
        double complex sums[HOST_MAX_MICS];
        for (int n = 0; n <= m; n++)
            sums[n] = 0;
        for (int i = filter.first; i < filter.first + filter.count; i++) {
            const double complex left = gains[i] * load(modes.vectors, entry(n_mics, k, i, m));
            for (int n = 0; n <= m; n++)
                sums[n] += left * conj(load(modes.vectors, entry(n_mics, k, i, n)));
        }
        for (int n = 0; n <= m; n++)
            store(job->matrices, entry(n_mics, k, m, n), sums[n]);
    }
}

static void compose(device *dev, mode_set modes, mode_filter filter, buffer *matrices,
                    buffer *scales, int row)
{
    threads_run(dev->threads, modes.shape.n_bins, compose_bin,
                &(compose_job){dev, modes, filter, matrices,
                               (real *)scales + (size_t)row * modes.shape.n_bins});
}

static double form_of_modes(const steer_spec *spec, mode_set modes, bin_run bins, int layer,
                            int pixel)
{
    const int n_mics = spec->n_mics, k = bins.first + layer;
    double complex w[HOST_MAX_MICS];
    host_steering_vector(spec, bins, layer, pixel, w);
    double sum = 0;
    for (int i = 0; i < n_mics; i++) {
        double complex beam = 0;
        for (int m = 0; m < n_mics; m++)
            beam += conj(load(modes.vectors, entry(n_mics, k, i, m))) * w[m];
        sum += ((const real *)modes.gains)[k * n_mics + i] * squared(beam);
    }
    return sum;
}

/* Few stretches need any work, and the test for that is vector code. */
enum { PLAIN_STRETCH = 1024 };

typedef struct {
    const steer_plan *pixels;
    mode_set modes;
    bin_run bins;
    const real *norms;
    double share;
    real *layers;
} mend_job;

static void mend_stretch(void *context, int stretch, int thread)
{
    (void)thread;
    const mend_job *job = context;
    const steer_spec *spec = &job->pixels->spec;
    const int n_pixels = spec->n_cols * spec->n_rows, first = stretch * PLAIN_STRETCH;
    const int count = n_pixels - first < PLAIN_STRETCH ? n_pixels - first : PLAIN_STRETCH;
    const real *norm = job->norms;
    const double least_norm = 1.0 / spec->n_mics;
    const double limit = job->share * fmax(-find_lowest(norm + first, count, -1), least_norm);
    for (int i = 0; i < job->bins.count && !job->pixels->dev->is_cancelled; i++) {
        real *q = job->layers + (size_t)i * n_pixels;
        if (find_lowest(q + first, count, 1) >= limit)
            continue;
        for (int p = first; p < first + count; p++)
            if (q[p] < job->share * (norm[p] > least_norm ? norm[p] : least_norm) &&
                host_goes_on(job->pixels->dev))
                q[p] = (real)fmax(form_of_modes(spec, job->modes, job->bins, i, p),
                                  MEND_LEAST * norm[p]);
    }
}

static void mend(steer_plan *pixels, mode_set modes, bin_run bins, const buffer *norms,
                 double share, buffer *layers)
{
    threads_run(pixels->dev->threads,
                divide_up(pixels->spec.n_cols * pixels->spec.n_rows, PLAIN_STRETCH), mend_stretch,
                &(mend_job){pixels, modes, bins, (const real *)norms, share, (real *)layers});
}

typedef struct {
    const real *layers;
    int n_pixels;
    real *scales;
} least_job;

static void find_least(void *context, int layer, int thread)
{
    (void)thread;
    const least_job *job = context;
    if (job->scales[layer] != 0)
        job->scales[layer] =
            find_lowest(job->layers + (size_t)layer * job->n_pixels, job->n_pixels, 1);
}

static void least(device *dev, const buffer *layers, int n_pixels, bin_run bins, buffer *scales)
{
    threads_run(dev->threads, bins.count, find_least,
                &(least_job){(const real *)layers, n_pixels, (real *)scales + bins.first});
}

#endif
