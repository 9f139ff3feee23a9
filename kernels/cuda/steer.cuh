/* What the kernels that steer share: the geometry, and steering weights made from it.
 *
 * Each of the three that make whole maps splits its bins into runs, and writes a layer [n_points]
 * for each run. */
#ifndef BEAMCAM_CUDA_STEER_CUH
#define BEAMCAM_CUDA_STEER_CUH

#include "kernels/cuda/launch.cuh"
#include "kernels/path.h"

struct geometry {
    airflow air;
    double turns_per_m;
    const place *d_mics;
    const focus_col *d_cols;
    const focus_row *d_rows;
    /* For each point. x: brings the tapers to a mean square of 1, which half precision needs.
     * y: turns a form of such weights into the result. */
    const float2 *d_norms;
    /* NULL where paths are straight. Else [n_mics + 2][n_points]: those that give the phases at
     * each microphone, then those to the origin and to the array's middle. */
    const double *d_delays;
    bool is_bent; /* they give the gains too */
    int n_mics, n_cols, n_points;
    steering_form form;
    bool remove_diagonal;
};

/* A failure sticks to the device, and leaves a geometry that can be destroyed. */
void geometry_create(device *dev, const steer_spec *spec, geometry *scene);
void geometry_destroy(device *dev, const geometry *scene);

/* out = sum_keep * out + the sum of layers [n_layers][n_points] */
void steer_sum_layers(device *dev, const float *d_layers, int n_layers, int n_points, buffer *out);

struct steer_plan {
    device *dev;
    geometry scene;
    int first_bin, n_bins;
    bool half, unpadded;
    void *d_tiles;
    float *d_layers;
};

inline geometry scene_of_run(const steer_plan *plan, bin_run bins)
{
    geometry scene = plan->scene;
    scene.turns_per_m = bin_run_turns_per_m(bins, scene.turns_per_m);
    return scene;
}

struct steer_launch {
    geometry scene;
    device *dev;
    int first_bin, n_bins; /* as FFT bins */
    int run_length;
    float *d_layers;
};

/* How a kernel's thread blocks cover the work. */
struct steer_cover {
    int points, runs;   /* in one block */
    int blocks_to_fill; /* one multiprocessor */
};

steer_cover steer_tiled_cover(const device *dev, int n_points);
size_t steer_tiled_tile_bytes(int n_mics, int n_bins);
void steer_tiled_launch(const steer_launch &job, const float2 *d_matrices, void *d_tiles);

steer_cover steer_tensor_cover();
size_t steer_tensor_tile_bytes(int n_mics, int n_bins);
void steer_tensor_launch(const steer_launch &job, const float2 *d_matrices, void *d_tiles,
                         bool unpadded);

steer_cover steer_vectors_cover();
void steer_vectors_launch(const steer_launch &job, const float2 *d_spectra, int n_blocks);

inline dim3 steer_grid(const steer_launch &job, steer_cover cover)
{
    return dim3(divide_up(job.scene.n_points, cover.points),
                divide_up(divide_up(job.n_bins, job.run_length), cover.runs));
}

/* 48 bytes: neighbouring lanes store these with no bank conflict. */
struct alignas(16) focus {
    place at;
    float origin_m; /* its rounding turns every microphone's phase alike */
    int index;
    float2 norm;
};

/* w at bin k is amplitude * exp(2 pi i * k * phase / 2^32). */
struct alignas(8) weight {
    uint32_t phase;
    float amplitude;
};

__device__ inline place place_of_point(const geometry &scene, int point)
{
    return path_focus(&scene.air, scene.d_cols[point % scene.n_cols],
                      scene.d_rows[point / scene.n_cols]);
}

enum { DELAYS_ORIGIN, DELAYS_MIDDLE, N_EXTRA_DELAYS }; /* their rows, after the microphones' */

__device__ inline double find_delay_m(const geometry &scene, int point, int row)
{
    return scene.d_delays[(size_t)row * scene.n_points + point];
}

__device__ inline double find_origin_m(const geometry &scene, int point, place at)
{
    return scene.d_delays ? find_delay_m(scene, point, scene.n_mics + DELAYS_ORIGIN)
                          : path_to_origin_m(at);
}

/* The paths that give a microphone's gain and its phase. */
struct route {
    double gain_m, delay_m;
};

__device__ inline route find_route(const geometry &scene, int point, place at, int mic)
{
    const double straight_m = path_length_m(at, scene.d_mics[mic]);
    if (!scene.d_delays)
        return {straight_m, straight_m};
    const double delay_m = find_delay_m(scene, point, mic);
    return {scene.is_bent ? delay_m : straight_m, delay_m};
}

/* The operations of make_focus, or of make_weight and weight_at_bin. */
constexpr double WEIGHT_COST = 24 * FLOAT64_COST + 16;

/* Points past the end repeat the last. */
__device__ inline focus make_focus(const geometry &scene, int point)
{
    point = min(point, scene.n_points - 1);
    const place at = place_of_point(scene, point);
    return {at, (float)find_origin_m(scene, point, at), point, scene.d_norms[point]};
}

/* Microphones past the end weigh nothing. */
__device__ inline weight make_weight(const geometry &scene, const focus &point, int mic)
{
    const route way = find_route(scene, point.index, point.at, min(mic, scene.n_mics - 1));
    const double turns = (point.origin_m - way.delay_m) * scene.turns_per_m;
    return {(uint32_t)__double2loint(turns + PATH_TURN_SHIFTER),
            mic < scene.n_mics ? path_taper(scene.form, (float)way.gain_m) * point.norm.x : 0};
}

__device__ inline float2 weight_at_bin(weight w, uint32_t bin)
{
    float sine, cosine;
    __sincosf((float)(int32_t)(w.phase * bin) * (float)(2 * M_PI / 4294967296.0), &sine, &cosine);
    return make_float2(w.amplitude * cosine, w.amplitude * sine);
}

/* Adds one launch's steps to a point of a layer. */
__device__ inline void add_to_layer(const steer_launch &job, const slice &part, int run, int point,
                                    float sum)
{
    float &value = job.d_layers[(size_t)run * job.scene.n_points + point];
    value = fmaf(job.scene.d_norms[point].y, sum, part.first_step > 0 ? value : 0);
}

constexpr int FILL_MICS = 16;

/* The whole thread block fills FILL_MICS rows of a table of weights. A lane keeps to one
 * microphone, so a warp strides down a column: the padding puts each row in other banks. */
template <int POINTS, int THREADS>
__device__ inline void fill_weights(const geometry &scene, const focus *points, int first_mic,
                                    weight (*rows)[POINTS + 1])
{
    const int row = threadIdx.x % FILL_MICS;
#pragma unroll 2
    for (int i = threadIdx.x / FILL_MICS; i < POINTS; i += THREADS / FILL_MICS)
        rows[row][i] = make_weight(scene, points[i], first_mic + row);
}

/* Starts to copy 16 bytes into shared memory; finish_copies waits for this thread's copies. */
__device__ inline void start_copy(float4 *to, const float4 *from)
{
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((unsigned)__cvta_generic_to_shared(to)),
        "l"(from)
        : "memory");
#else
    *to = *from;
#endif
}

__device__ inline void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

#endif
