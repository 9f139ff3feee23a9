/* A plan's geometry: each point's norm and, where paths are not straight, a table of them. Newton's
 * method would cost every kernel that steers too many registers, so it runs only here.
 * Work:  a thread is a point; for the table, a point and a microphone
 * Limit: float64 arithmetic */
#include "kernels/cuda/steer.cuh"
#include "kernels/lags.h"

#include <stdlib.h>

constexpr int THREADS = 128;

static __global__ void __launch_bounds__(THREADS)
    find_norms(slice part, geometry scene, double diagonal_gain, float2 *norms)
{
    const int point = block_x(part) * blockDim.x + threadIdx.x;
    if (point >= scene.n_points)
        return;
    const place at = place_of_point(scene, point);
    double taper_sum = 0;
    for (int m = 0; m < scene.n_mics; m++) {
        const double taper = path_taper(scene.form, (float)find_route(scene, point, at, m).gain_m);
        taper_sum += taper * taper;
    }
    const float scale = (float)sqrt(scene.n_mics / taper_sum);
    const double rest =
        path_norm(scene.form, scene.n_mics, find_origin_m(scene, point, at), taper_sum) / scale;
    norms[point] = make_float2(scale, (float)(rest * rest * diagonal_gain));
}

/* `given` is the spec's delays_m. */
static __global__ void __launch_bounds__(THREADS)
    find_delays(slice part, geometry scene, shear bend, place middle, const double *given,
                double *delays)
{
    const int point = block_x(part) * blockDim.x + threadIdx.x, row = block_y(part);
    if (point >= scene.n_points)
        return;
    const bool is_mic = row < scene.n_mics;
    const place to = is_mic                                ? scene.d_mics[row]
                     : row == scene.n_mics + DELAYS_MIDDLE ? middle
                                                           : place{};
    delays[(size_t)row * scene.n_points + point] =
        given && is_mic ? given[(size_t)point * scene.n_mics + row]
                        : path_bent_m(&bend, place_of_point(scene, point), to);
}

static void make_delays(device *dev, const steer_spec *spec, geometry *scene)
{
    constexpr double STEP_COST = 200 * FLOAT64_COST;
    const size_t row_bytes = scene->n_points * sizeof(double);
    const int n_rows = spec->n_mics + N_EXTRA_DELAYS;
    const double *d_given = spec->delays_m
                                ? (double *)cuda_copy(dev, spec->delays_m, spec->n_mics * row_bytes)
                                : nullptr;
    scene->is_bent = spec->layer.side != 0;
    scene->d_delays = (double *)cuda_alloc(dev, n_rows * row_bytes);
    if (!dev->failure[0])
        launch(dev, find_delays,
               {dim3(divide_up(scene->n_points, THREADS), n_rows), THREADS,
                WEIGHT_COST + (scene->is_bent ? SHEAR_MAX_STEPS * STEP_COST : 0)},
               *scene, shear_prepare(spec->layer, spec->mach), lag_choose_scale(spec).middle,
               d_given, (double *)scene->d_delays);
    cuda_free(dev, d_given);
}

void geometry_create(device *dev, const steer_spec *spec, geometry *scene)
{
    scene->air = path_airflow(spec->mach, spec->layer);
    scene->turns_per_m = spec->turns_per_m;
    scene->n_mics = spec->n_mics;
    scene->n_cols = spec->n_cols;
    scene->n_points = spec->n_cols * spec->n_rows;
    scene->form = spec->form;
    scene->remove_diagonal = spec->remove_diagonal;
    scene->d_cols = (focus_col *)cuda_copy(dev, spec->cols, spec->n_cols * sizeof *spec->cols);
    scene->d_rows = (focus_row *)cuda_copy(dev, spec->rows, spec->n_rows * sizeof *spec->rows);
    scene->d_norms = (float2 *)cuda_alloc(dev, scene->n_points * sizeof(float2));
    place *mics = (place *)cuda_alloc_host(dev, spec->n_mics * sizeof *mics);
    if (!mics)
        return;
    for (int m = 0; m < spec->n_mics; m++) {
        const double *at = spec->mics_m + (size_t)3 * m;
        mics[m] = path_place(&scene->air, at[0], at[1], at[2]);
    }
    scene->d_mics = (place *)cuda_copy(dev, mics, spec->n_mics * sizeof *mics);
    free(mics);
    if (spec->delays_m || spec->layer.side != 0)
        make_delays(dev, spec, scene);
    if (!dev->failure[0])
        launch(dev, find_norms,
               {divide_up(scene->n_points, THREADS), THREADS, WEIGHT_COST * (spec->n_mics + 1)},
               *scene, path_diagonal_gain(spec), (float2 *)scene->d_norms);
}

void geometry_destroy(device *dev, const geometry *scene)
{
    cuda_free(dev, scene->d_mics);
    cuda_free(dev, scene->d_cols);
    cuda_free(dev, scene->d_rows);
    cuda_free(dev, scene->d_norms);
    cuda_free(dev, scene->d_delays);
}
