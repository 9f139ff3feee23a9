/* Eigenvalues and vectors of Hermitian matrices, by one-sided Jacobi rotations in float64.
 *
 * G = C / |C| + 2 I has the vectors of C, and eigenvalues from 1 to 3 whatever its rank is. Pairs
 * of its columns are turned until all are orthogonal; each is then a vector times its eigenvalue.
 * Work:  a block for each bin and a warp for each pair, in the rounds of a tournament; a step is
 *        one round. The columns stay in the cache, so any size works, where cuSOLVER's batches
 *        stop at 32 microphones
 * Limit: the latency of a round */
#include "kernels/cuda/launch.cuh"

#include <algorithm>
#include <stdlib.h>

constexpr int MAX_WARPS = 16, MAX_THREADS = MAX_WARPS * WARP, MAX_SWEEPS = 40;
constexpr double SHIFT = 2, ORTHOGONAL = 1e-12;

/* What the three kernels hand on. */
struct eigen_state {
    int n_mics;
    double2 *d_columns;  /* [n_bins][column][m] */
    double *d_lengths;   /* [n_bins][column] */
    double *d_norms;     /* [n_bins]: |C|, the Frobenius norm */
    int *d_quiet_rounds; /* [n_bins]: in a row, in which no pair was turned */
};

struct eigen_plan {
    device *dev;
    eigen_state state;
};

/* In so many rounds every column meets every other. */
static __host__ __device__ int count_rounds(int n_mics)
{
    return n_mics + n_mics % 2 - 1;
}

/* Every warp finds the norm for itself. */
static __global__ void __launch_bounds__(MAX_THREADS)
    fill_columns(slice part, eigen_state state, const float2 *matrices)
{
    const int n_mics = state.n_mics;
    const float2 *matrix = matrices + (size_t)block_x(part) * n_mics * n_mics;
    double2 *columns = state.d_columns + (size_t)block_x(part) * n_mics * n_mics;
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
    if (threadIdx.x == 0)
        state.d_norms[block_x(part)] = norm, state.d_quiet_rounds[block_x(part)] = 0;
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
static __global__ void __launch_bounds__(MAX_THREADS) play_rounds(slice part, eigen_state state)
{
    const int n_mics = state.n_mics, last = count_rounds(n_mics);
    double2 *columns = state.d_columns + (size_t)block_x(part) * n_mics * n_mics;
    int n_quiet = state.d_quiet_rounds[block_x(part)];
    if (n_quiet == last)
        return;
    for (int round = part.first_step; round < part.end_step && n_quiet < last; round++) {
        bool has_turned = false;
        for (int seat = threadIdx.x / WARP; 2 * seat < last; seat += blockDim.x / WARP) {
            const int p = (round + seat) % last,
                      q = seat == 0 ? last : (round + last - seat) % last;
            if (q < n_mics)
                has_turned |= turn_pair(columns + p * n_mics, columns + q * n_mics, n_mics);
        }
        n_quiet = __syncthreads_or(has_turned) ? 0 : n_quiet + 1;
    }
    if (threadIdx.x == 0)
        state.d_quiet_rounds[block_x(part)] = n_quiet;
}

static __global__ void __launch_bounds__(MAX_THREADS)
    sort_modes(slice part, eigen_state state, float *values, float2 *vectors, int *has_diverged)
{
    const int n_mics = state.n_mics, lane = threadIdx.x % WARP;
    const size_t first = (size_t)block_x(part) * n_mics;
    const double2 *columns = state.d_columns + first * n_mics;
    double *lengths = state.d_lengths + first;
    if (state.d_quiet_rounds[block_x(part)] < count_rounds(n_mics))
        *has_diverged = 1;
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
            values[first + rank] = (float)((length - SHIFT) * state.d_norms[block_x(part)]);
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
    plan->state = {shape.n_mics,
                   (double2 *)cuda_alloc(dev, n_columns * shape.n_mics * sizeof(double2)),
                   (double *)cuda_alloc(dev, n_columns * sizeof(double)),
                   (double *)cuda_alloc(dev, shape.n_bins * sizeof(double)),
                   (int *)cuda_alloc(dev, shape.n_bins * sizeof(int))};
    if (!dev->failure[0])
        return plan;
    cuda_eigen_destroy(plan);
    return nullptr;
}

void cuda_eigen_destroy(eigen_plan *plan)
{
    if (!plan)
        return;
    cuda_free(plan->dev, plan->state.d_columns);
    cuda_free(plan->dev, plan->state.d_lengths);
    cuda_free(plan->dev, plan->state.d_norms);
    cuda_free(plan->dev, plan->state.d_quiet_rounds);
    free(plan);
}

void cuda_decompose(eigen_plan *plan, const buffer *matrices, mode_set modes)
{
    const int n_mics = modes.shape.n_mics, n_bins = modes.shape.n_bins,
              n_pairs = divide_up(n_mics, 2), n_warps = std::min(n_pairs, MAX_WARPS);
    const double of_column = FLOAT64_COST * divide_up(n_mics, WARP),
                 of_round = divide_up(n_pairs, n_warps) * (36 * of_column + 48 * FLOAT64_COST);
    launch(plan->dev, fill_columns, {n_bins, n_warps * WARP, 8 * n_mics * of_column}, plan->state,
           (const float2 *)matrices);
    launch(plan->dev, play_rounds,
           {n_bins, n_warps * WARP, of_round, MAX_SWEEPS * count_rounds(n_mics)}, plan->state);
    launch(plan->dev, sort_modes, {n_bins, n_warps * WARP, 2 * of_round}, plan->state,
           (float *)modes.values, (float2 *)modes.vectors, plan->dev->has_diverged);
}

void cuda_invert(eigen_plan *plan, const buffer *matrices, mode_set modes, mode_filter filter,
                 buffer *inverses, buffer *scales)
{
    cuda_decompose(plan, matrices, modes);
    cuda_compose(plan->dev, modes, filter, inverses, scales, 0);
}
