/* Steering by look-up (kernels/lags.h): the sum over pairs of |w_m| |w_n| R_mn(lag_m - lag_n).
 * In:    the samples of each R, and each microphone's range of lags in each tile
 * Out:   a layer [n_points] for each LOOKUP_COLUMNS columns n and run of rows m
 * Work:  a thread block has a tile and those columns. A thread has two pixels, whose lags to the
 *        columns stay in registers. For a few rows at a time, the block makes the cubics of each
 *        pair's window in shared memory, as [row][piece][column], padded with zeros to all eight
 *        columns. So a column keeps to its own banks. The eight lanes that load together each take
 *        another column, and no lags at all can make a bank conflict
 * Limit: issuing, and shared memory, which gives a warp its cubics in four cycles */
#include "kernels/cuda/lookup.cuh"

constexpr int THREADS = 256, POINTS = LAG_TILE_POINTS / THREADS, BLOCKS_TO_FILL = 3;
/* Adding this to a lag leaves it in the double's low word, with its bits below the point. */
constexpr double LAG_SHIFTER = 1.5 * (1 << (52 - LOOKUP_FRACTION_BITS));

struct pixel {
    place at;
    double shifter; /* LAG_SHIFTER, less the lag of the path to the array's middle */
    int index;
};

/* A lag in fixed point, which wraps round. */
struct arrival {
    uint32_t lag;
    float taper;
};

template <bool IS_STRAIGHT>
static __device__ __forceinline__ arrival trace(const lookup_tables &tables, const pixel &from,
                                                int mic)
{
    const double straight_m = path_length_m(from.at, tables.scene.d_mics[mic]);
    const route way = IS_STRAIGHT ? route{straight_m, straight_m}
                                  : find_route(tables.scene, from.index, from.at, mic);
    const steering_form form = tables.scene.form;
    const float taper = form == FORM_CLASSIC   ? 1
                        : form == FORM_INVERSE ? (float)way.gain_m
                                               : __fdividef(1, (float)way.gain_m);
    return {(uint32_t)__double2loint(way.delay_m * tables.scale.pieces_per_m + from.shifter),
            taper};
}

/* The most pieces that some microphones' lags span. */
static __device__ int find_widest(const lag_range *ranges, int first, int end)
{
    int widest = 0;
    for (int m = first + threadIdx.x % WARP; m < end; m += WARP)
        widest = max(widest, ranges[m].high - ranges[m].low);
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        widest = max(widest, __shfl_xor_sync(ALL_LANES, widest, distance));
    return widest;
}

/* A thread makes the cubics that follow one sample of its column's pair. A column past the diagonal
 * gets zeros, for the lags of the microphone that stands in for it. */
static __device__ __forceinline__ void stage_rows(const lookup_tables &tables,
                                                  const lag_range *ranges, int first_col,
                                                  int first_row, int n_rows, int window,
                                                  float4 (*pieces)[LOOKUP_COLUMNS])
{
    const int column = threadIdx.x % LOOKUP_COLUMNS, n = first_col + column;
    const lag_range of_col = ranges[min(n, tables.scene.n_mics - 1)];
    const int n_samples = divide_up(window - 1, LAG_PIECES) + 1;
    for (int task = threadIdx.x / LOOKUP_COLUMNS; task < n_rows * n_samples;
         task += THREADS / LOOKUP_COLUMNS) {
        const int row = task / n_samples, m = first_row + row;
        const lag_range of_row = ranges[m];
        const int first = of_row.low - of_col.high, count = of_row.high - of_col.low - first;
        const int sample = (first >> 2) + task % n_samples, start = sample * LAG_PIECES - first;
        static_assert(LAG_PIECES == 4, "the shift above rounds down");
        if (start >= count)
            continue;
        const float *samples = find_samples(tables, m, min(n, m)) + sample - (LAG_TAPS / 2 - 1);
        float values[LAG_TAPS];
#pragma unroll
        for (int tap = 0; tap < LAG_TAPS; tap++)
            values[tap] = n <= m ? __ldg(samples + tap) : 0;
#pragma unroll
        for (int piece = 0; piece < LAG_PIECES; piece++) {
            float cubic[LAG_TERMS] = {};
#pragma unroll
            for (int i = 0; i < LAG_TAPS * LAG_TERMS; i++)
                cubic[i % LAG_TERMS] +=
                    values[i / LAG_TERMS] * tables.filter.taps[i / LAG_TERMS][piece][i % LAG_TERMS];
            if (start + piece >= 0 && start + piece < count)
                pieces[row * window + start + piece][column] =
                    make_float4(cubic[0], cubic[1], cubic[2], cubic[3]);
        }
    }
}

/* The sum over the columns, which this lane takes in its own order. A lag's fraction under the
 * exponent 127 is a float from 1 to 2. */
static __device__ __forceinline__ float look_up(const float4 (*pieces)[LOOKUP_COLUMNS],
                                                uint32_t lag_of_row,
                                                const arrival (&columns)[LOOKUP_COLUMNS])
{
    constexpr int PIECE_BITS = 7;
    static_assert(1 << PIECE_BITS == LOOKUP_PIECE_BYTES, "a piece's offset is its number, shifted");
    const uint32_t own_column = threadIdx.x % LOOKUP_COLUMNS * sizeof(float4);
    float sum = 0;
#pragma unroll
    for (int i = 0; i < LOOKUP_COLUMNS; i++) {
        const uint32_t lag = lag_of_row - columns[i].lag;
        const uint32_t offset =
            (lag >> (LOOKUP_FRACTION_BITS - PIECE_BITS) & (LOOKUP_MAX_PIECES - 1) << PIECE_BITS) |
            (own_column ^ i * (uint32_t)sizeof(float4));
        const float4 cubic = *(const float4 *)((const char *)pieces + offset);
        const float f = __uint_as_float(
            __funnelshift_r(lag << (32 - LOOKUP_FRACTION_BITS), 127, 32 - LOOKUP_FRACTION_BITS));
        sum += columns[i].taper * (((cubic.w * f + cubic.z) * f + cubic.y) * f + cubic.x);
    }
    return sum;
}

template <bool IS_STRAIGHT>
static __global__ void __launch_bounds__(THREADS, BLOCKS_TO_FILL)
    steer_lookup(slice part, lookup_tables tables)
{
    extern __shared__ float4 pieces[][LOOKUP_COLUMNS];
    const geometry &scene = tables.scene;
    const int tile = block_x(part), first_col = block_y(part) * LOOKUP_COLUMNS;
    const int start_row = first_col + scene.remove_diagonal + block_z(part) * tables.run_rows,
              end_row = min(start_row + tables.run_rows, scene.n_mics);
    const lag_range *ranges = tables.d_ranges + (size_t)tile * scene.n_mics;
    if (block_z(part) > 0 && start_row >= end_row)
        return;
    pixel pixels[POINTS];
    arrival columns[POINTS][LOOKUP_COLUMNS];
    float sums[POINTS] = {};
#pragma unroll
    for (int p = 0; p < POINTS; p++) {
        bool is_spare;
        const int point = lag_point(&tables.tiling, tile, p * THREADS + threadIdx.x, &is_spare);
        const place at = place_of_point(scene, point);
        pixels[p] = {at, LAG_SHIFTER - find_middle_m(tables, point, at) * tables.scale.pieces_per_m,
                     point};
    }
#pragma unroll
    for (int i = 0; i < LOOKUP_COLUMNS; i++) {
        const int n = min(first_col + (int)(i ^ threadIdx.x % LOOKUP_COLUMNS), scene.n_mics - 1);
#pragma unroll
        for (int p = 0; p < POINTS; p++) {
            columns[p][i] = trace<IS_STRAIGHT>(tables, pixels[p], n);
            columns[p][i].lag -= (uint32_t)ranges[n].high << LOOKUP_FRACTION_BITS;
        }
    }

    const int window =
        find_widest(ranges, start_row, end_row) +
        find_widest(ranges, first_col, min(first_col + LOOKUP_COLUMNS, scene.n_mics));
    const int rows_at_once = tables.n_staged / window;
    for (int first_row = start_row; first_row < end_row; first_row += rows_at_once) {
        const int n_rows = min(rows_at_once, end_row - first_row);
        __syncthreads();
        stage_rows(tables, ranges, first_col, first_row, n_rows, window, pieces);
        __syncthreads();
        for (int row = 0, m = first_row; row < n_rows; row++, m++) {
            const uint32_t start = (uint32_t)(row * window - ranges[m].low) << LOOKUP_FRACTION_BITS;
#pragma unroll
            for (int p = 0; p < POINTS; p++) {
                const arrival of_row = trace<IS_STRAIGHT>(tables, pixels[p], m);
                sums[p] += of_row.taper * look_up(pieces, of_row.lag + start, columns[p]);
            }
        }
    }
#pragma unroll
    for (int p = 0; p < POINTS; p++) {
        bool is_spare;
        const int point = lag_point(&tables.tiling, tile, p * THREADS + threadIdx.x, &is_spare);
        const float2 norm = scene.d_norms[point];
        if (!is_spare)
            tables
                .d_layers[(size_t)(block_y(part) * tables.n_runs + block_z(part)) * scene.n_points +
                          point] = norm.y * (norm.x * norm.x * sums[p]);
    }
}

void steer_lookup_allow(device *dev)
{
    cuda_allow_shared(dev, (const void *)steer_lookup<true>,
                      LOOKUP_MAX_PIECES * LOOKUP_PIECE_BYTES);
    cuda_allow_shared(dev, (const void *)steer_lookup<false>,
                      LOOKUP_MAX_PIECES * LOOKUP_PIECE_BYTES);
}

void steer_lookup_launch(device *dev, const lookup_tables &tables, int widest)
{
    const int n_mics = tables.scene.n_mics;
    const double of_row =
        POINTS * (16 * LOOKUP_COLUMNS + WEIGHT_COST) +
        2.0 * LAG_TAPS * LAG_TERMS * LOOKUP_COLUMNS * (widest + 2 * LAG_PIECES) / THREADS;
    launch(dev, tables.scene.d_delays ? steer_lookup<false> : steer_lookup<true>,
           {dim3(tables.tiling.n_tiles, divide_up(n_mics, LOOKUP_COLUMNS), tables.n_runs), THREADS,
            of_row * (tables.run_rows + LOOKUP_COLUMNS), 1, BLOCKS_TO_FILL,
            tables.n_staged * LOOKUP_PIECE_BYTES},
           tables);
}
