/* From matrices to their modes, C = the sum of lambda_i u_i u_i^H, and to functions of them. */
#ifndef BEAMCAM_PLAIN_MODES_H
#define BEAMCAM_PLAIN_MODES_H

#include "kernels/eigen.h"
#include "kernels/plain/plain.h"

#include <omp.h>

static void weigh(device *dev, matrix_stack shape, const buffer *gains, bool phat,
                  const buffer *from, buffer *to)
{
#pragma omp parallel for num_threads(dev->n_threads)
    for (int k = 0; k < shape.n_bins; k++)
        for (int m = 0; m < shape.n_mics; m++)
            for (int n = 0; n <= m; n++) {
                const double complex c = load(from, entry(shape.n_mics, k, m, n));
                const double magnitude = phat && c != 0 ? sqrt(squared(c)) : 1;
                store(to, entry(shape.n_mics, k, m, n),
                      (gains ? ((const real *)gains)[k] : 1) / magnitude * c);
            }
}

static void decompose(eigen_plan *plan, const buffer *matrices, mode_set modes)
{
    const int n_mics = modes.shape.n_mics;
    bool all_solved = true;
    eigen_hold_threads(true);
#pragma omp parallel for schedule(dynamic) reduction(& : all_solved) num_threads(plan->n_rooms)
    for (int k = 0; k < modes.shape.n_bins; k++) {
        if (!host_goes_on(plan->dev))
            continue;
        const eigen_room *room = &plan->rooms[omp_get_thread_num()];
        for (int n = 0; n < n_mics; n++)
            for (int m = n; m < n_mics; m++)
                room->columns[n * n_mics + m] = load(matrices, entry(n_mics, k, m, n));
        all_solved &= eigen_solve(plan, room);
        for (int i = 0; i < n_mics; i++)
            ((real *)modes.values)[k * n_mics + i] = (real)room->values[i];
        for (int i = 0; i < n_mics * n_mics; i++)
            store(modes.vectors, entry(n_mics, k, 0, i), room->columns[i]);
    }
    eigen_hold_threads(false);
    if (!all_solved)
        plan->dev->failure = "a matrix has no eigenvalues that can be found; lower --gain";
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

static void compose(device *dev, mode_set modes, mode_filter filter, buffer *matrices,
                    buffer *scales, int row)
{
    const int n_mics = modes.shape.n_mics, n_bins = modes.shape.n_bins;
#pragma omp parallel for num_threads(dev->n_threads)
    for (int k = 0; k < n_bins; k++) {
        real *gains = (real *)modes.gains + (size_t)k * n_mics;
        ((real *)scales)[(size_t)row * n_bins + k] =
            (real)(filter.factor * find_gains(filter, n_mics,
                                              (const real *)modes.values + (size_t)k * n_mics,
                                              gains));
        for (int m = 0; m < n_mics && host_goes_on(dev); m++) {
            double complex sums[HOST_MAX_MICS];
            for (int n = 0; n <= m; n++)
                sums[n] = 0;
            for (int i = filter.first; i < filter.first + filter.count; i++) {
                const double complex left = gains[i] * load(modes.vectors, entry(n_mics, k, i, m));
                for (int n = 0; n <= m; n++)
                    sums[n] += left * conj(load(modes.vectors, entry(n_mics, k, i, n)));
            }
            for (int n = 0; n <= m; n++)
                store(matrices, entry(n_mics, k, m, n), sums[n]);
        }
    }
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

static void mend(steer_plan *pixels, mode_set modes, bin_run bins, const buffer *norms,
                 double share, buffer *layers)
{
    const steer_spec *spec = &pixels->spec;
    const int n_pixels = spec->n_cols * spec->n_rows;
    const real *norm = (const real *)norms;
    const double least_norm = 1.0 / spec->n_mics;
#pragma omp parallel for schedule(dynamic, 4) num_threads(pixels->dev->n_threads)
    for (int first = 0; first < n_pixels; first += PLAIN_STRETCH) {
        const int count = n_pixels - first < PLAIN_STRETCH ? n_pixels - first : PLAIN_STRETCH;
        const double limit = share * fmax(-find_lowest(norm + first, count, -1), least_norm);
        for (int i = 0; i < bins.count && !pixels->dev->is_cancelled; i++) {
            real *q = (real *)layers + (size_t)i * n_pixels;
            if (find_lowest(q + first, count, 1) >= limit)
                continue;
            for (int p = first; p < first + count; p++)
                if (q[p] < share * (norm[p] > least_norm ? norm[p] : least_norm) &&
                    host_goes_on(pixels->dev))
                    q[p] = (real)fmax(form_of_modes(spec, modes, bins, i, p), MEND_LEAST * norm[p]);
        }
    }
}

static void least(device *dev, const buffer *layers, int n_pixels, bin_run bins, buffer *scales)
{
#pragma omp parallel for num_threads(dev->n_threads)
    for (int i = 0; i < bins.count; i++) {
        real *scale = (real *)scales + bins.first + i;
        *scale =
            *scale != 0 ? find_lowest((const real *)layers + (size_t)i * n_pixels, n_pixels, 1) : 0;
    }
}

#endif
