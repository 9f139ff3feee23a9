/* The float32 steering kernel: the sum over a run of bins of w^H A w, in tiles.cuh's real form.
 * In:    matrices [n_bins][n_mics][n_mics], which pack_tiles cuts into [pass][bin] tiles
 * Out:   a layer [n_points] for each run
 * Work:  a lane has P points, whose vectors stay in registers and turn from bin to bin. The warps
 *        of a block share these points, and so one padded table of their weights, and take a run
 *        each. A warp stages its tile in shared memory while it turns the vectors; the tile is then
 *        read by broadcast. Warps meet only where the table is filled. A step is a pass.
 * Limit: issuing fused multiply-adds, and fetching the unrolled code */
#include "kernels/cuda/tiles.cuh"

constexpr int WARPS = 4, THREADS = WARPS * WARP;
constexpr int ROWS_AT_ONCE = 4;
/* Each turn adds up to 1e-7 to a vector's error, so it is made afresh after this many. */
constexpr int FRESH_BINS = 32;

/* Column by column. */
template <int SIDE>
struct float_tile {
    float4 squares[N_SQUARES][SIDE * SIDE / 4];
};

template <int SIDE, int P>
struct shared_tiles {
    float_tile<SIDE> staged[WARPS];
    focus points[P * WARP];
    /* The weights, until every warp has made its vectors; then their turns from bin to bin. */
    weight table[2 * SIDE][P * WARP + 1];
};

template <int SIDE>
static __global__ void __launch_bounds__(SIDE *SIDE)
    pack_tiles(slice part, geometry scene, int n_bins, const float2 *matrices,
               float_tile<SIDE> *tiles)
{
    float entries[N_SQUARES];
    tile_entries<SIDE>(part, scene, matrices, threadIdx.x % SIDE, threadIdx.x / SIDE, entries);
    for (int i = 0; i < N_SQUARES; i++)
        ((float *)tiles[(size_t)block_y(part) * n_bins + block_x(part)].squares[i])[threadIdx.x] =
            entries[i];
}

/* Which entries of a square are used. Diagonals are left to add_diagonal. */
enum class portion { NONE, WHOLE, OFF_DIAGONAL, BELOW_DIAGONAL };

/* dot += ROWS_AT_ONCE rows of a square, from `top`, times `right`. Each load feeds an outer product
 * of rows and points, taken to and fro so that every product reuses an operand of the one before:
 * the register file cannot deliver three. */
template <int SIDE, portion PART, int P>
static __device__ __forceinline__ void add_rows(const float4 *square, int top,
                                                const float (*right)[P], float (*dot)[P])
{
#pragma unroll
    for (int n = 0; n < SIDE; n++)
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE * P; i++) {
            const int r = i / P, p = r % 2 ? P - 1 - i % P : i % P;
            if (PART == portion::NONE || (PART == portion::OFF_DIAGONAL && n == top + r) ||
                (PART == portion::BELOW_DIAGONAL && n >= top + r))
                continue;
            const float4 four = square[(n * SIDE + top + r) / 4];
            const float entry = r % 4 == 0   ? four.x
                                : r % 4 == 1 ? four.y
                                : r % 4 == 2 ? four.z
                                             : four.w;
            dot[r][p] = fmaf(entry, right[n][p], dot[r][p]);
        }
}

/* sum += left^T (joining * other + own * same) */
template <int SIDE, portion JOINING, portion OWN, int P>
static __device__ __forceinline__ void add_group(const float (*left)[P], const float4 *joining,
                                                 const float (*other)[P], const float4 *own,
                                                 const float (*same)[P], float (&sum)[P])
{
#pragma unroll
    for (int top = 0; top < SIDE; top += ROWS_AT_ONCE) {
        float dot[ROWS_AT_ONCE][P] = {};
        add_rows<SIDE, JOINING>(joining, top, other, dot);
        add_rows<SIDE, OWN>(own, top, same, dot);
#pragma unroll
        for (int r = 0; r < ROWS_AT_ONCE; r++)
#pragma unroll
            for (int p = 0; p < P; p++)
                sum[p] = fmaf(left[top + r][p], dot[r][p], sum[p]);
    }
}

/* a and b hold the low group, then the high one. a is left holding s. */
template <int SIDE, bool OWNS, int P>
static __device__ __forceinline__ void add_tile(const float_tile<SIDE> &tile, float (*a)[P],
                                                const float (*b)[P], float (&sum)[P])
{
    constexpr portion full = OWNS ? portion::OFF_DIAGONAL : portion::NONE;
    constexpr portion triangle = OWNS ? portion::BELOW_DIAGONAL : portion::NONE;
    const auto &t = tile.squares;
    add_group<SIDE, portion::WHOLE, full>(a, t[A_LOW_B_HIGH], b + SIDE, t[A_LOW_B_LOW], b, sum);
    add_group<SIDE, portion::WHOLE, full>(a + SIDE, t[A_HIGH_B_LOW], b, t[A_HIGH_B_HIGH], b + SIDE,
                                          sum);
#pragma unroll
    for (int m = 0; m < 2 * SIDE; m++)
#pragma unroll
        for (int p = 0; p < P; p++)
            a[m][p] += b[m][p];
    add_group<SIDE, portion::WHOLE, triangle>(a + SIDE, t[S_HIGH_S_LOW], a, t[S_HIGH_S_HIGH],
                                              a + SIDE, sum);
    if (OWNS)
        add_group<SIDE, portion::NONE, triangle>(a, nullptr, a, t[S_LOW_S_LOW], a, sum);
}

/* |w_m| is the same in every bin, so a stretch's diagonals are summed first: one in each lane. */
template <int SIDE, int P>
static __device__ __forceinline__ void add_diagonal(const float_tile<SIDE> *tiles, int n_bins,
                                                    const shared_tiles<SIDE, P> &shared,
                                                    float (&sum)[P])
{
    const int lane = threadIdx.x % WARP, which = lane < SIDE ? S_LOW_S_LOW : S_HIGH_S_HIGH;
    float diagonal = 0;
    for (int k = 0; k < n_bins; k++)
        diagonal += ((const float *)tiles[k].squares[which])[lane % SIDE * (SIDE + 1)];
    for (int m = 0; m < 2 * SIDE; m++) {
        const float entry = __shfl_sync(ALL_LANES, diagonal, m);
        for (int p = 0; p < P; p++) {
            const float2 w = weight_at_bin(shared.table[m][p * WARP + lane], 1);
            sum[p] += entry * (w.x * w.x + w.y * w.y);
        }
    }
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

/* The fast sine is too coarse for a turn that is repeated. Here and in add_diagonal both halves of
 * a weight are used: loads of one half would put two lanes in each bank. */
template <int SIDE, int P>
static __device__ __forceinline__ void replace_weights_by_turns(shared_tiles<SIDE, P> &shared)
{
    for (int i = threadIdx.x; i < 2 * SIDE * (P * WARP + 1); i += THREADS) {
        const weight w = ((const weight *)shared.table)[i];
        float2 turn;
        sincospif((float)(int32_t)w.phase * (float)(2 / 4294967296.0), &turn.y, &turn.x);
        ((weight *)shared.table)[i] =
            w.amplitude > 0 ? weight{__float_as_uint(turn.x), turn.y} : weight{};
    }
}

/* One pass at up to FRESH_BINS bins from `bin` on. Every warp comes here, even with no bins. */
template <int SIDE, int P>
static __device__ __forceinline__ void
add_stretch(const geometry &scene, const float_tile<SIDE> *tiles, pass groups, int bin, int n_bins,
            shared_tiles<SIDE, P> &shared, float (&total)[P])
{
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    __syncthreads();
    fill_weights<P * WARP, THREADS>(scene, shared.points, groups.low * SIDE, shared.table);
    if (SIDE == FILL_MICS)
        fill_weights<P * WARP, THREADS>(scene, shared.points, groups.high * SIDE,
                                        shared.table + SIDE);
    __syncthreads();
    if (!scene.remove_diagonal && groups.owns_high)
        add_diagonal(tiles, n_bins, shared, total);
    float a[2 * SIDE][P], b[2 * SIDE][P], of_stretch[P] = {};
#pragma unroll
    for (int m = 0; m < 2 * SIDE; m++)
#pragma unroll
        for (int p = 0; p < P; p++) {
            const float2 w = weight_at_bin(shared.table[m][p * WARP + lane], bin - 1);
            a[m][p] = w.x + w.y, b[m][p] = w.y;
        }
    __syncthreads();
    replace_weights_by_turns(shared);
    __syncthreads();

    for (int k = 0; k < n_bins; k++) {
        start_staging(&shared.staged[warp], &tiles[k], groups);
#pragma unroll
        for (int m = 0; m < 2 * SIDE; m++)
#pragma unroll
            for (int p = 0; p < P; p++) {
                const weight bits = shared.table[m][p * WARP + lane];
                const float2 turn = make_float2(__uint_as_float(bits.phase), bits.amplitude);
                const float re = a[m][p] - b[m][p], im = b[m][p];
                a[m][p] = re * turn.x - im * turn.y, b[m][p] = re * turn.y + im * turn.x;
            }
        finish_copies();
        __syncwarp();
        float of_bin[P] = {};
        if (SIDE < FILL_MICS || groups.owns_high)
            add_tile<SIDE, true>(shared.staged[warp], a, b, of_bin);
        else
            add_tile<SIDE, false>(shared.staged[warp], a, b, of_bin);
        __syncwarp();
        for (int p = 0; p < P; p++)
            of_stretch[p] += of_bin[p];
    }
    for (int p = 0; p < P; p++)
        total[p] += of_stretch[p];
}

template <int SIDE, int P>
static __global__ void __launch_bounds__(THREADS, 2)
    steer_tiled(slice part, steer_launch job, const float_tile<SIDE> *tiles)
{
    extern __shared__ float4 memory[];
    auto &shared = *(shared_tiles<SIDE, P> *)memory;
    const geometry &scene = job.scene;
    const int run = block_y(part) * WARPS + threadIdx.x / WARP,
              first_point = block_x(part) * P * WARP;
    const int first = run * job.run_length, end = min(first + job.run_length, job.n_bins);
    if (threadIdx.x < P * WARP)
        shared.points[threadIdx.x] = make_focus(scene, first_point + threadIdx.x);

    float total[P] = {};
    tiles += (size_t)part.first_step * job.n_bins;
    for (int index = part.first_step; index < part.end_step; index++, tiles += job.n_bins)
        for (int k = first; k < first + job.run_length; k += FRESH_BINS)
            add_stretch(scene, tiles + k, find_pass(index, scene.n_mics, SIDE), job.first_bin + k,
                        min(end - k, FRESH_BINS), shared, total);
    for (int p = 0; p < P; p++) {
        const int point = first_point + p * WARP + threadIdx.x % WARP;
        if (first < end && point < scene.n_points)
            add_to_layer(job, part, run, point, total[p]);
    }
}

/* Three points in a lane make fewer loads for each product, but need more shared memory than older
 * GPUs give a block, and more points than a lattice has. */
static int count_lane_points(const device *dev, int n_points)
{
    const bool fits = sizeof(shared_tiles<16, 3>) <= dev->max_shared_bytes;
    return fits && n_points >= 3 * WARP * dev->n_multiprocessors ? 3 : 2;
}

steer_cover steer_tiled_cover(const device *dev, int n_points)
{
    return {count_lane_points(dev, n_points) * WARP, WARPS, 2};
}

/* Up to 16 microphones make one pass of two groups of 8, at a quarter of the work. */
static bool is_small(int n_mics)
{
    return n_mics <= 16;
}

size_t steer_tiled_tile_bytes(int n_mics, int n_bins)
{
    return n_bins * (is_small(n_mics) ? sizeof(float_tile<8>)
                                      : count_passes(n_mics, 16) * sizeof(float_tile<16>));
}

template <int SIDE, int P>
static void launch_shape(const steer_launch &job, const float2 *d_matrices, void *d_memory)
{
    static_assert(P == 3 || sizeof(shared_tiles<SIDE, P>) <= PLAIN_SHARED_BYTES, "it fits any GPU");
    auto *d_tiles = (float_tile<SIDE> *)d_memory;
    const size_t shared_bytes = sizeof(shared_tiles<SIDE, P>);
    const int n_passes = count_passes(job.scene.n_mics, SIDE);
    const steer_cover cover = steer_tiled_cover(job.dev, job.scene.n_points);
    /* Making a stretch's weights costs less than one more bin. */
    const double operations = P * (12.0 * SIDE * SIDE + 24 * SIDE) *
                              (job.run_length + divide_up(job.run_length, FRESH_BINS));
    cuda_allow_shared(job.dev, (const void *)steer_tiled<SIDE, P>, shared_bytes);
    launch(job.dev, pack_tiles<SIDE>, {dim3(job.n_bins, n_passes), SIDE * SIDE, TILE_ENTRY_COST},
           job.scene, job.n_bins, d_matrices, d_tiles);
    launch(
        job.dev, steer_tiled<SIDE, P>,
        {steer_grid(job, cover), THREADS, operations, n_passes, cover.blocks_to_fill, shared_bytes},
        job, d_tiles);
}

void steer_tiled_launch(const steer_launch &job, const float2 *d_matrices, void *d_tiles)
{
    const bool takes_three = count_lane_points(job.dev, job.scene.n_points) == 3;
    const auto chosen = is_small(job.scene.n_mics)
                            ? (takes_three ? launch_shape<8, 3> : launch_shape<8, 2>)
                            : (takes_three ? launch_shape<16, 3> : launch_shape<16, 2>);
    chosen(job, d_matrices, d_tiles);
}
