/* The half-precision steering kernel: the real form of tiles.cuh on tensor cores (sm_80 and later).
 * In:    matrices [n_bins][n_mics][n_mics], which pack_half_tiles cuts into [pass][bin] tiles, each
 *        scaled to its largest entry: real recordings lie far below the range of half
 * Out:   a layer [n_points] for each run
 * Work:  a warp multiplies the weights of 16 points at a time by each square. The weights are born
 *        in the lanes where the products need them, stay float32, and go from bin to bin by one
 *        complex product. The block stages STAGE_BINS tiles while it works on the ones before.
 * Limit: issuing the float32 arithmetic round the products */
#include "kernels/cuda/tiles.cuh"

#include <cuda_fp16.h>

#ifndef TW
#define TW 4
#endif
#ifndef TS
#define TS 2
#endif
#ifndef TB
#define TB 2
#endif
constexpr int SIDE = 16;
constexpr int WARPS = TW, THREADS = WARPS * WARP;
constexpr int SLABS = TS; /* of 16 points, for each warp */
constexpr int POINTS = WARPS * SLABS * 16;
constexpr int STAGE_BINS = 4;

/* ldmatrix reads 16 bytes from each of eight rows at once. This padding moves each row into banks
 * of its own. */
constexpr int PADDING = 8;

template <int PAD>
struct alignas(16) half_tile {
    half rows[SIDE][N_SQUARES * SIDE + PAD];
    float scale;
};

template <int PAD>
static __global__ void pack_half_tiles(geometry scene, const float2 *matrices, half_tile<PAD> *tiles)
{
    const int row = threadIdx.x / SIDE, col = threadIdx.x % SIDE;
    float entries[N_SQUARES], largest = 0;
    tile_entries<SIDE>(scene, matrices, row, col, entries);
    for (int i = 0; i < N_SQUARES; i++)
        largest = fmaxf(largest, fabsf(entries[i]));
    largest = block_max(largest);
    half_tile<PAD> &tile = tiles[(size_t)blockIdx.y * gridDim.x + blockIdx.x];
    for (int i = 0; i < N_SQUARES; i++)
        tile.rows[row][i * SIDE + col] = __float2half(largest > 0 ? entries[i] / largest : 0);
    if (threadIdx.x == 0)
        tile.scale = largest;
}

/* A lane's share of 16 points by 16 microphones, in the order of mma's operands and results:
 * value i is of point lane / 4 + 8 * point_of(i) and microphone 2 * (lane % 4) + mic_of(i). */
constexpr int SHARE = 8;

static __device__ constexpr int point_of(int i)
{
    return i / 2 % 2;
}

static __device__ constexpr int mic_of(int i)
{
    return i % 2 + i / 4 * 8;
}

struct operand {
    uint32_t pairs[SHARE / 2];
};

/* The weights of one group at one slab. */
struct slab {
    float a[SHARE], b[SHARE];
    float2 turn[SHARE];
};

static __device__ __forceinline__ operand to_operand(const float (&values)[SHARE])
{
    operand packed;
#pragma unroll
    for (int i = 0; i < SHARE / 2; i++) {
        const half2 pair = __floats2half2_rn(values[2 * i], values[2 * i + 1]);
        memcpy(&packed.pairs[i], &pair, sizeof pair);
    }
    return packed;
}

template <int PAD>
static __device__ __forceinline__ operand load_square(const half_tile<PAD> &tile, int which)
{
    operand square = {};
#if __CUDA_ARCH__ >= 800
    const int lane = threadIdx.x % WARP;
    const half *row = &tile.rows[lane / 16 * 8 + lane % 8][which * SIDE + lane / 8 % 2 * 8];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(square.pairs[0]), "=r"(square.pairs[1]), "=r"(square.pairs[2]),
                   "=r"(square.pairs[3])
                 : "r"((unsigned)__cvta_generic_to_shared(row))
                 : "memory");
#endif
    return square;
}

/* product += square * right, at each of the slab's points */
static __device__ __forceinline__ void add_product(const operand &square, const operand &right,
                                                   float (&product)[SHARE])
{
#if __CUDA_ARCH__ >= 800
#pragma unroll
    for (int h = 0; h < 2; h++)
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(product[4 * h]), "+f"(product[4 * h + 1]), "+f"(product[4 * h + 2]),
              "+f"(product[4 * h + 3])
            : "r"(right.pairs[0]), "r"(right.pairs[1]), "r"(right.pairs[2]), "r"(right.pairs[3]),
              "r"(square.pairs[2 * h]), "r"(square.pairs[2 * h + 1]));
#endif
}

static __device__ __forceinline__ void start_slab(const steer_launch &job, const focus (&points)[2],
                                                  int group, int bin, slab &w)
{
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        const int mic = group * SIDE + threadIdx.x % 4 * 2 + mic_of(i);
        const weight of_mic = make_weight(job.scene, points[point_of(i)], mic);
        const float2 first = weight_at_bin(of_mic, bin);
        w.a[i] = first.x, w.b[i] = first.y;
        w.turn[i] = weight_at_bin({of_mic.phase, 1}, 1);
    }
}

/* Adds one bin's form to `sum`, and turns the weights on to the next bin. */
static __device__ __forceinline__ void step_slab(const operand (&squares)[N_SQUARES], float scale,
                                                 slab (&w)[2], float (&sum)[2])
{
    enum { LOW, HIGH };
    float s[2][SHARE], times_a[2][SHARE] = {}, times_s[2][SHARE] = {}, form[2][2] = {};
#pragma unroll
    for (int i = 0; i < 2 * SHARE; i++)
        s[i / SHARE][i % SHARE] = w[i / SHARE].a[i % SHARE] + w[i / SHARE].b[i % SHARE];
    const operand b_low = to_operand(w[LOW].b), b_high = to_operand(w[HIGH].b);
    const operand s_low = to_operand(s[LOW]), s_high = to_operand(s[HIGH]);
    add_product(squares[A_LOW_B_LOW], b_low, times_a[LOW]);
    add_product(squares[A_HIGH_B_LOW], b_low, times_a[HIGH]);
    add_product(squares[S_LOW_S_LOW], s_low, times_s[LOW]);
    add_product(squares[S_HIGH_S_LOW], s_low, times_s[HIGH]);
    add_product(squares[A_LOW_B_HIGH], b_high, times_a[LOW]);
    add_product(squares[A_HIGH_B_HIGH], b_high, times_a[HIGH]);
    add_product(squares[S_HIGH_S_HIGH], s_high, times_s[HIGH]);
#pragma unroll
    for (int g = LOW; g <= HIGH; g++)
#pragma unroll
        for (int i = 0; i < SHARE; i++) {
            const float a = w[g].a[i], b = w[g].b[i];
            const float2 turn = w[g].turn[i];
            float &part = form[g][point_of(i)];
            part = fmaf(a, times_a[g][i], fmaf(s[g][i], times_s[g][i], part));
            w[g].a[i] = a * turn.x - b * turn.y;
            w[g].b[i] = a * turn.y + b * turn.x;
        }
    for (int p = 0; p < 2; p++)
        sum[p] = fmaf(scale, form[LOW][p] + form[HIGH][p], sum[p]);
}

template <int PAD>
static __device__ __forceinline__ void start_stage(half_tile<PAD> *to, const half_tile<PAD> *from,
                                                   int n_left)
{
    const int count = min(n_left, STAGE_BINS) * (int)(sizeof *from / sizeof(float4));
    for (int i = threadIdx.x; i < count; i += THREADS)
        start_copy((float4 *)to + i, (const float4 *)from + i);
}

template <int PAD>
static __global__ void __launch_bounds__(THREADS, TB)
    steer_tensor(steer_launch job, const half_tile<PAD> *tiles)
{
    /* Each stage starts on a whole row of banks, as the copies into it do. */
    __shared__ struct alignas(128) {
        half_tile<PAD> tiles[STAGE_BINS];
    } stages[2];
    const geometry &scene = job.scene;
    const int first = blockIdx.y * job.run_length, n_bins = min(job.run_length, job.n_bins - first);
    const int first_point = blockIdx.x * POINTS + threadIdx.x / WARP * SLABS * 16 + threadIdx.x % WARP / 4;

    float sum[SLABS][2] = {};
    tiles += first;
    for (int index = 0; index < count_passes(scene.n_mics, SIDE); index++, tiles += job.n_bins) {
        const pass groups = find_pass(index, scene.n_mics, SIDE);
        __syncthreads();
        start_stage(stages[0].tiles, tiles, n_bins);
        slab w[SLABS][2];
#pragma unroll
        for (int i = 0; i < SLABS; i++) {
            const focus points[2] = {make_focus(scene, first_point + 16 * i),
                                     make_focus(scene, first_point + 16 * i + 8)};
            start_slab(job, points, groups.low, job.first_bin + first, w[i][0]);
            start_slab(job, points, groups.high, job.first_bin + first, w[i][1]);
        }
        for (int k = 0, stage = 0; k < n_bins; k += STAGE_BINS, stage ^= 1) {
            finish_copies();
            __syncthreads();
            start_stage(stages[stage ^ 1].tiles, tiles + k + STAGE_BINS, n_bins - k - STAGE_BINS);
#pragma unroll 2
            for (int j = 0; j < min(STAGE_BINS, n_bins - k); j++) {
                const half_tile<PAD> &tile = stages[stage].tiles[j];
                operand squares[N_SQUARES];
#pragma unroll
                for (int which = 0; which < N_SQUARES; which++)
                    squares[which] = load_square(tile, which);
#pragma unroll
                for (int i = 0; i < SLABS; i++)
                    step_slab(squares, tile.scale, w[i], sum[i]);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < 2 * SLABS; i++) {
        const int point = first_point + 8 * i;
        float total = sum[i / 2][i % 2];
        total += __shfl_xor_sync(ALL_LANES, total, 1);
        total += __shfl_xor_sync(ALL_LANES, total, 2);
        if (threadIdx.x % 4 == 0 && point < scene.n_points)
            job.d_layers[(size_t)blockIdx.y * scene.n_points + point] = scene.d_norms[point].y * total;
    }
}

/* Each turn of the weights adds up to 5e-7 to their error, which bounds a run. */
steer_cover steer_tensor_cover()
{
    return {POINTS, 1, 2, 256};
}

size_t steer_tensor_bytes_per_bin(int n_mics)
{
    return count_passes(n_mics, SIDE) * sizeof(half_tile<PADDING>);
}

template <int PAD>
static void launch(const steer_launch &job, const float2 *d_matrices, half_tile<PAD> *d_tiles)
{
    const dim3 tiles(job.n_bins, count_passes(job.scene.n_mics, SIDE));
    pack_half_tiles<<<tiles, SIDE * SIDE, 0, job.stream>>>(job.scene, d_matrices, d_tiles);
    steer_tensor<<<steer_grid(job, steer_tensor_cover()), THREADS, 0, job.stream>>>(job, d_tiles);
}

void steer_tensor_launch(const steer_launch &job, const float2 *d_matrices, void *d_tiles,
                         bool unpadded)
{
    if (unpadded)
        launch(job, d_matrices, (half_tile<0> *)d_tiles);
    else
        launch(job, d_matrices, (half_tile<PADDING> *)d_tiles);
}
