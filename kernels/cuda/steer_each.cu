/* Q(x x^H) for each of some vectors: CLEAN-SC's update of its map, and DAMAS's point spreads, whose
 * vectors are the transfers.
 * Work:  a thread is a point, and takes a few vectors of one bin through the microphones
 * Limit: making the weights */
#include "kernels/cuda/steer.cuh"

constexpr int THREADS = 128, MANY_VECTORS = 16;

/* A thread is one microphone of one point. */
static __global__ void __launch_bounds__(THREADS)
    transfer(slice part, geometry scene, int first_bin, float2 *vectors)
{
    const int at = block_x(part) * blockDim.x + threadIdx.x, mic = at % scene.n_mics;
    if (at >= scene.n_points * scene.n_mics)
        return;
    const focus point = make_focus(scene, at / scene.n_mics);
    const weight a = {
        make_weight(scene, point, mic).phase,
        (float)(point.origin_m / find_route(scene, point.index, point.at, mic).gain_m)};
    vectors[(size_t)block_y(part) * scene.n_points * scene.n_mics + at] =
        weight_at_bin(a, first_bin + block_y(part));
}

template <int VECTORS>
static __global__ void __launch_bounds__(THREADS)
    steer_each(slice part, geometry scene, int first_bin, const float2 *__restrict__ vectors,
               int n_vectors, bool subtract, float *out)
{
    const int point = block_x(part) * THREADS + threadIdx.x, first = block_y(part) * VECTORS;
    const focus here = make_focus(scene, point);
    vectors += (size_t)block_z(part) * n_vectors * scene.n_mics;
    float2 beams[VECTORS] = {};
    float diagonals[VECTORS] = {};
#pragma unroll 4
    for (int m = 0; m < scene.n_mics; m++) {
        const weight plain = make_weight(scene, here, m);
        const float2 w = weight_at_bin(plain, first_bin + block_z(part));
        const float removed = scene.remove_diagonal ? plain.amplitude * plain.amplitude : 0;
#pragma unroll
        for (int v = 0; v < VECTORS; v++) {
            const float2 x = vectors[min(first + v, n_vectors - 1) * scene.n_mics + m];
            beams[v] = add_conjugate_product(beams[v], w, x);
            diagonals[v] += removed * squared(x);
        }
    }
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
        const size_t at = ((size_t)block_z(part) * n_vectors + first + v) * scene.n_points + point;
        const float form = here.norm.y * (squared(beams[v]) - diagonals[v]);
        if (first + v < n_vectors && point < scene.n_points)
            out[at] = subtract ? out[at] - form : form;
    }
}

void cuda_transfer(steer_plan *plan, bin_run bins, buffer *vectors)
{
    const geometry scene = scene_of_run(plan, bins);
    launch(plan->dev, transfer,
           {dim3(divide_up(scene.n_points * scene.n_mics, THREADS), bins.count), THREADS,
            3 * WEIGHT_COST},
           scene, plan->first_bin + bins.first, (float2 *)vectors);
}

template <int VECTORS>
static void launch_each(steer_plan *plan, const buffer *vectors, int n_vectors, bin_run bins,
                        bool subtract, buffer *out)
{
    const geometry scene = scene_of_run(plan, bins);
    const dim3 grid(divide_up(scene.n_points, THREADS), divide_up(n_vectors, VECTORS), bins.count);
    launch(plan->dev, steer_each<VECTORS>,
           {grid, THREADS, (WEIGHT_COST + 13 * VECTORS) * (scene.n_mics + 1)}, scene,
           plan->first_bin + bins.first, (const float2 *)vectors, n_vectors, subtract,
           (float *)out);
}

void cuda_steer_each(steer_plan *plan, const buffer *vectors, int n_vectors, bin_run bins,
                     buffer *out)
{
    (n_vectors == 1 ? launch_each<1> : launch_each<MANY_VECTORS>)(plan, vectors, n_vectors, bins,
                                                                  false, out);
}

void cuda_subtract_each(steer_plan *plan, const buffer *vectors, bin_run bins, buffer *out)
{
    launch_each<1>(plan, vectors, 1, bins, true, out);
}
