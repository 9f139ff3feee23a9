/* Eigenvalues and vectors of Hermitian matrices, by one-sided Jacobi rotations in float64.
 *
 * G = C / |C| + 2 I has the vectors of C, and eigenvalues from 1 to 3 whatever its rank is. Pairs
 * of its columns are turned until all are orthogonal; each is then a vector times its eigenvalue.
 * Work:  a block for each bin and a warp for each pair, in the rounds of a tournament. The columns
 *        stay in the cache, so any size works. cuSOLVER's batches stop at 32 microphones
 * Limit: the latency of a round */
#include "kernels/cuda/cuda.cuh"

#include <algorithm>
#include <stdlib.h>

constexpr int MAX_WARPS = 16, MAX_SWEEPS = 40;
constexpr double SHIFT = 2, ORTHOGONAL = 1e-12;

struct eigen_plan {
    device *dev;
    double2 *d_columns; /* [n_bins][column][m] */
    double *d_lengths;  /* [n_bins][column] */
};

/* Returns the Frobenius norm. Every warp finds it for itself. */
static __device__ double fill_columns(const float2 *matrix, int n_mics, double2 *columns)
{
    double sum = 0;
    for (int i = threadIdx.x % WARP; i < n_mics * n_mics; i += WARP) {
        const int m = i / n_mics, n = i % n_mics;
        if (n <= m)
            sum += n < m
                       ? 2 * ((double)matrix[i].x * matrix[i].x + (double)matrix[i].y * matrix[i].y)
                       : (double)matrix[i].x * matrix[i].x;
    }
    const double norm = sqrt(warp_sum(sum)), scale = norm > 0 ? 1 / norm : 0;
    for (int i = threadIdx.x; i < n_mics * n_mics; i += blockDim.x) {
        const int n = i / n_mics, m = i % n_mics;
        const float2 lower = matrix[max(m, n) * n_mics + min(m, n)];
        columns[i] =
            make_double2(scale * lower.x + (m == n ? SHIFT : 0), m == n  ? 0
                                                                 : m > n ? scale * lower.y
                                                                         : -scale * lower.y);
    }
    return norm;
}

/* By one warp. Returns whether the columns were not orthogonal yet. */
static __device__ bool turn_pair(double2 *p, double2 *q, int n_mics)
{
    double excess = 0, re = 0, im = 0; /* |q|^2 - |p|^2, and p^H q */
    for (int m = threadIdx.x % WARP; m < n_mics; m += WARP) {
        const double2 a = p[m], b = q[m];
        excess += b.x * b.x + b.y * b.y - a.x * a.x - a.y * a.y;
        re += a.x * b.x + a.y * b.y, im += a.x * b.y - a.y * b.x;
    }
    excess = warp_sum(excess), re = warp_sum(re), im = warp_sum(im);
    const double overlap = re * re + im * im;
    if (!(overlap > ORTHOGONAL * ORTHOGONAL))
        return false;
    /* The tangent of the angle, over |p^H q|. */
    const double slope = 2 / (excess + copysign(sqrt(excess * excess + 4 * overlap), excess));
    const double cosine = rsqrt(1 + slope * slope * overlap);
    const double2 sine = make_double2(cosine * slope * re, cosine * slope * im);
    for (int m = threadIdx.x % WARP; m < n_mics; m += WARP) {
        const double2 a = p[m], b = q[m];
        p[m] = make_double2(cosine * a.x - sine.x * b.x - sine.y * b.y,
                            cosine * a.y - sine.x * b.y + sine.y * b.x);
        q[m] = make_double2(cosine * b.x + sine.x * a.x - sine.y * a.y,
                            cosine * b.y + sine.x * a.y + sine.y * a.x);
    }
    return true;
}

/* The last player stays in its seat while the others go round. With an odd count it is a bye. */
static __device__ bool play_tournament(double2 *columns, int n_mics)
{
    const int last = n_mics + n_mics % 2 - 1;
    bool has_turned = false;
    for (int round = 0; round < last; round++) {
        for (int seat = threadIdx.x / WARP; 2 * seat < last; seat += blockDim.x / WARP) {
            const int p = (round + seat) % last,
                      q = seat == 0 ? last : (round + last - seat) % last;
            if (q < n_mics)
                has_turned |= turn_pair(columns + p * n_mics, columns + q * n_mics, n_mics);
        }
        __syncthreads();
    }
    return __syncthreads_or(has_turned);
}

static __global__ void __launch_bounds__(MAX_WARPS *WARP)
    decompose(const float2 *matrices, int n_mics, double2 *columns, double *lengths, float *values,
              float2 *vectors)
{
    const size_t first = (size_t)blockIdx.x * n_mics;
    const int lane = threadIdx.x % WARP;
    columns += first * n_mics, lengths += first;
    const double norm = fill_columns(matrices + first * n_mics, n_mics, columns);
    __syncthreads();
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++)
        if (!play_tournament(columns, n_mics))
            break;
    for (int i = threadIdx.x / WARP; i < n_mics; i += blockDim.x / WARP) {
        double sum = 0;
        for (int m = lane; m < n_mics; m += WARP)
            sum += columns[i * n_mics + m].x * columns[i * n_mics + m].x +
                   columns[i * n_mics + m].y * columns[i * n_mics + m].y;
        sum = warp_sum(sum);
        if (lane == 0)
            lengths[i] = sqrt(sum);
    }
    __syncthreads();
    for (int i = threadIdx.x / WARP; i < n_mics; i += blockDim.x / WARP) {
        const double length = lengths[i];
        int rank = 0;
        for (int other = lane; other < n_mics; other += WARP)
            rank += lengths[other] < length || (lengths[other] == length && other < i);
        rank = warp_sum(rank);
        if (lane == 0)
            values[first + rank] = (float)((length - SHIFT) * norm);
        for (int m = lane; m < n_mics; m += WARP)
            vectors[(first + rank) * n_mics + m] =
                make_float2((float)(columns[i * n_mics + m].x / length),
                            (float)(columns[i * n_mics + m].y / length));
    }
}

eigen_plan *cuda_eigen_create(device *dev, matrix_stack shape)
{
    eigen_plan *plan = (eigen_plan *)cuda_alloc_host(dev, sizeof *plan);
    if (!plan)
        return nullptr;
    const size_t n_columns = (size_t)shape.n_bins * shape.n_mics;
    plan->dev = dev;
    plan->d_columns = (double2 *)cuda_alloc(dev, n_columns * shape.n_mics * sizeof(double2));
    plan->d_lengths = (double *)cuda_alloc(dev, n_columns * sizeof(double));
    if (plan->d_columns && plan->d_lengths)
        return plan;
    cuda_eigen_destroy(plan);
    return nullptr;
}

void cuda_eigen_destroy(eigen_plan *plan)
{
    if (!plan)
        return;
    cudaFree(plan->d_columns);
    cudaFree(plan->d_lengths);
    free(plan);
}

void cuda_decompose(eigen_plan *plan, const buffer *matrices, mode_set modes)
{
    const int n_warps = std::min(divide_up(modes.shape.n_mics, 2), MAX_WARPS);
    decompose<<<modes.shape.n_bins, n_warps * WARP, 0, plan->dev->stream>>>(
        (const float2 *)matrices, modes.shape.n_mics, plan->d_columns, plan->d_lengths,
        (float *)modes.values, (float2 *)modes.vectors);
}
