/* The float32 steering kernel: the sum over a run of bins of w^H A w, in the real form of tiles.cuh.
 * In:    matrices [n_bins][n_mics][n_mics], which pack_tiles cuts into [pass][bin] tiles
 * Out:   a layer [n_points] for each run
 * Work:  a lane has POINTS_PER_LANE points. The warps of a block share these points, and so one
 *        padded table of their weights, and take a run each. A warp stages its tile in shared
 *        memory while it turns the weights into vectors in registers; the tile is then read by
 *        broadcast. Warps meet only between passes.
 * Limit: issuing fused multiply-adds */
#include "kernels/cuda/tiles.cuh"

#ifndef PPL
#define PPL 2
#endif
#ifndef MINB
#define MINB 3
#endif
#ifndef RAO
#define RAO 2
#endif
constexpr int WARPS = 4, THREADS = WARPS * WARP;
constexpr int POINTS_PER_LANE = PPL, POINTS = POINTS_PER_LANE * WARP;
constexpr int ROWS_AT_ONCE = RAO;

template <int SIDE>
struct float_tile {
    float4 squares[N_SQUARES][SIDE * SIDE / 4];
};

template <int SIDE>
static __global__ void pack_tiles(geometry scene, const float2 *matrices, float_tile<SIDE> *tiles)
{
    float entries[N_SQUARES];
    tile_entries<SIDE>(scene, matrices, threadIdx.x / SIDE, threadIdx.x % SIDE, entries);
    for (int i = 0; i < N_SQUARES; i++)
        ((float *)tiles[(size_t)blockIdx.y * gridDim.x + blockIdx.x].squares[i])[threadIdx.x] =
            entries[i];
}

/* sum += left^T square right */
template <int SIDE, bool TRIANGLE>
static __device__ __forceinline__ void
add_square(const float4 *square, const float (*left)[POINTS_PER_LANE],
           const float (*right)[POINTS_PER_LANE], float (&sum)[POINTS_PER_LANE])
{
#pragma unroll
    for (int top = 0; top < SIDE; top += ROWS_AT_ONCE) {
        float dot[ROWS_AT_ONCE][POINTS_PER_LANE] = {};
#pragma unroll
        for (int n = 0; n < SIDE; n++)
#pragma unroll
            for (int r = 0; r < ROWS_AT_ONCE; r++) {
                if (TRIANGLE && n > top + r)
                    continue;
                const float4 four = square[((top + r) * SIDE + n) / 4];
                const float entry = n % 4 == 0 ? four.x : n % 4 == 1 ? four.y : n % 4 == 2 ? four.z : four.w;
#pragma unroll
                for (int p = 0; p < POINTS_PER_LANE; p++)
                    dot[r][p] = fmaf(entry, right[n][p], dot[r][p]);
            }
#pragma unroll
        for (int r = 0; r < ROWS_AT_ONCE; r++)
#pragma unroll
            for (int p = 0; p < POINTS_PER_LANE; p++)
                sum[p] = fmaf(left[top + r][p], dot[r][p], sum[p]);
    }
}

/* a and b hold the low group, then the high one. a is left holding s. */
template <int SIDE>
static __device__ __forceinline__ void
add_tile(const float_tile<SIDE> &tile, pass groups, float (*a)[POINTS_PER_LANE],
         const float (*b)[POINTS_PER_LANE], float (&sum)[POINTS_PER_LANE])
{
    add_square<SIDE, false>(tile.squares[A_HIGH_B_LOW], a + SIDE, b, sum);
    add_square<SIDE, false>(tile.squares[A_LOW_B_HIGH], a, b + SIDE, sum);
    if (groups.owns_high)
        add_square<SIDE, false>(tile.squares[A_HIGH_B_HIGH], a + SIDE, b + SIDE, sum);
    if (groups.owns_low)
        add_square<SIDE, false>(tile.squares[A_LOW_B_LOW], a, b, sum);
#pragma unroll
    for (int m = 0; m < 2 * SIDE; m++)
#pragma unroll
        for (int p = 0; p < POINTS_PER_LANE; p++)
            a[m][p] += b[m][p];
    add_square<SIDE, false>(tile.squares[S_HIGH_S_LOW], a + SIDE, a, sum);
    if (groups.owns_high)
        add_square<SIDE, true>(tile.squares[S_HIGH_S_HIGH], a + SIDE, a + SIDE, sum);
    if (groups.owns_low)
        add_square<SIDE, true>(tile.squares[S_LOW_S_LOW], a, a, sum);
}

template <int SIDE>
static __device__ __forceinline__ void start_staging(float_tile<SIDE> *to,
                                                     const float_tile<SIDE> *from, pass groups)
{
    constexpr int PER_SQUARE = SIDE * SIDE / 4;
    const int n_needed = (groups.owns_high ? N_SQUARES : A_HIGH_B_HIGH) * PER_SQUARE;
    const int lane = threadIdx.x % WARP;
#pragma unroll
    for (int i = 0; i < N_SQUARES * PER_SQUARE; i += WARP)
        if (i + lane < n_needed)
            start_copy((float4 *)to + i + lane, (const float4 *)from + i + lane);
}

template <int SIDE>
struct smem {
    float_tile<SIDE> staged[WARPS];
    focus points[POINTS];
    weight weights[2 * SIDE][POINTS + 1];
};

template <int SIDE>
static __global__ void __launch_bounds__(THREADS, MINB)
    steer_tiled(steer_launch job, const float_tile<SIDE> *tiles)
{
    extern __shared__ float4 dyn[];
    auto &staged = ((smem<SIDE> *)dyn)->staged;
    auto &points = ((smem<SIDE> *)dyn)->points;
    auto &weights = ((smem<SIDE> *)dyn)->weights;
    const geometry &scene = job.scene;
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const int run = blockIdx.y * WARPS + warp;
    const int first = run * job.run_length, end = min(first + job.run_length, job.n_bins);
    if (threadIdx.x < POINTS)
        points[threadIdx.x] = make_focus(scene, blockIdx.x * POINTS + threadIdx.x);

    float total[POINTS_PER_LANE] = {};
    for (int index = 0; index < count_passes(scene.n_mics, SIDE); index++, tiles += job.n_bins) {
        const pass groups = find_pass(index, scene.n_mics, SIDE);
        __syncthreads();
        fill_weights<POINTS, THREADS>(scene, points, groups.low * SIDE, weights);
        if (SIDE == FILL_MICS)
            fill_weights<POINTS, THREADS>(scene, points, groups.high * SIDE, weights + SIDE);
        __syncthreads();

        float of_pass[POINTS_PER_LANE] = {};
        for (int k = first; k < end; k++) {
            float a[2 * SIDE][POINTS_PER_LANE], b[2 * SIDE][POINTS_PER_LANE];
            float of_bin[POINTS_PER_LANE] = {};
            start_staging(&staged[warp], &tiles[k], groups);
#pragma unroll
            for (int m = 0; m < 2 * SIDE; m++)
#pragma unroll
                for (int p = 0; p < POINTS_PER_LANE; p++) {
                    const float2 w = weight_at_bin(weights[m][p * WARP + lane], job.first_bin + k);
                    a[m][p] = w.x, b[m][p] = w.y;
                }
            finish_copies();
            __syncwarp();
            add_tile(staged[warp], groups, a, b, of_bin);
            __syncwarp();
            for (int p = 0; p < POINTS_PER_LANE; p++)
                of_pass[p] += of_bin[p];
        }
        for (int p = 0; p < POINTS_PER_LANE; p++)
            total[p] += of_pass[p];
    }
    for (int p = 0; p < POINTS_PER_LANE; p++) {
        const int point = blockIdx.x * POINTS + p * WARP + lane;
        if (first < end && point < scene.n_points)
            job.d_layers[(size_t)run * scene.n_points + point] = scene.d_norms[point].y * total[p];
    }
}

steer_cover steer_tiled_cover()
{
    return {POINTS, WARPS, 3, 1024};
}

/* Up to 16 microphones make one pass of two groups of 8, at a quarter of the work. */
static bool is_small(int n_mics)
{
    return n_mics <= 16;
}

size_t steer_tiled_bytes_per_bin(int n_mics)
{
    return is_small(n_mics) ? sizeof(float_tile<8>) : count_passes(n_mics, 16) * sizeof(float_tile<16>);
}

template <int SIDE>
static void launch(const steer_launch &job, const float2 *d_matrices, float_tile<SIDE> *d_tiles)
{
    const dim3 tiles(job.n_bins, count_passes(job.scene.n_mics, SIDE));
    pack_tiles<<<tiles, SIDE * SIDE, 0, job.stream>>>(job.scene, d_matrices, d_tiles);
    cudaFuncSetAttribute(steer_tiled<SIDE>, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(smem<SIDE>));
    steer_tiled<<<steer_grid(job, steer_tiled_cover()), THREADS, sizeof(smem<SIDE>), job.stream>>>(job, d_tiles);
}

void steer_tiled_launch(const steer_launch &job, const float2 *d_matrices, void *d_tiles)
{
    if (is_small(job.scene.n_mics))
        launch(job, d_matrices, (float_tile<8> *)d_tiles);
    else
        launch(job, d_matrices, (float_tile<16> *)d_tiles);
}
