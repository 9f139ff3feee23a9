/* Steering by look-up (kernels/lags.h), for one row of pairs.
 * Work:  for the samples, a lane is the real or the imaginary part of a pair. For the look-ups, a
 *        lane is a point: each loads its cubic whole, and four of them are transposed
 * Limit: loads */
#ifndef BEAMCAM_CPU_VECTOR_LOOKUP_H
#define BEAMCAM_CPU_VECTOR_LOOKUP_H

#include "kernels/cpu/vector/paths.h"

#include <string.h>

/* Adding this to a lag leaves it in the double's low word, with its bits below the point. */
#define LAG_SHIFTER (1.5 * (1LL << (52 - LOOKUP_FRACTION_BITS)))

static int count_tile_points(const lookup_tables *tables)
{
    return divide_up(tables->tiling.tile_cols * tables->tiling.tile_rows, LANES) * LANES;
}

/* Lanes are written out, since compilers keep a minimum of doubles in order. */
static lag_range enclose(const double *lags, int count)
{
    double least[LANES], most[LANES];
    for (int lane = 0; lane < LANES; lane++)
        least[lane] = most[lane] = lags[lane];
    for (int first = LANES; first < count; first += LANES)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            const double lag = lags[first + lane];
            least[lane] = least[lane] < lag ? least[lane] : lag;
            most[lane] = most[lane] > lag ? most[lane] : lag;
        }
    for (int lane = 1; lane < LANES; lane++) {
        least[0] = least[0] < least[lane] ? least[0] : least[lane];
        most[0] = most[0] > most[lane] ? most[0] : most[lane];
    }
    return lag_enclose(least[0], most[0]);
}

static void trace_tile(const lookup_tables *tables, int tile, lag_range *ranges, lookup_mic *mics,
                       float *gains)
{
    const steer_spec *spec = tables->spec;
    const steering_form form = spec->form;
    const int count = count_tile_points(tables);
    const double pieces_per_m = tables->scale.pieces_per_m;
    double x[LAG_TILE_POINTS], y[LAG_TILE_POINTS], z[LAG_TILE_POINTS], drift[LAG_TILE_POINTS];
    double middle_m[LAG_TILE_POINTS], taper_sum[LAG_TILE_POINTS] = {0};
    int points[LAG_TILE_POINTS];
    place at[LAG_TILE_POINTS];
    const place_run from = {at, 1};
    for (int i = 0; i < count; i++) {
        bool is_spare;
        const int point = points[i] = lag_point(&tables->tiling, tile, i, &is_spare);
        at[i] = path_focus(&tables->air, spec->cols[point % spec->n_cols],
                           spec->rows[point / spec->n_cols]);
        x[i] = at[i].x, y[i] = at[i].y, z[i] = at[i].z, drift[i] = at[i].drift;
        middle_m[i] = path_length_m(at[i], tables->scale.middle);
    }
    bend_paths(&tables->bend, from, (place_run){&tables->scale.middle}, count, middle_m);
    for (int m = 0; m < spec->n_mics; m++) {
        const place mic = tables->mics[m];
        double paths_m[LAG_TILE_POINTS], lags[LAG_TILE_POINTS];
        for (int i = 0; i < count; i++)
            paths_m[i] = path_length_m((place){x[i], y[i], z[i], drift[i]}, mic);
        bend_paths(&tables->bend, from, (place_run){&tables->mics[m]}, count, paths_m);
        const double *delays_m = find_delays(spec, points, count, m, paths_m, lags);
        for (int i = 0; i < count; i++)
            lags[i] = (delays_m[i] - middle_m[i]) * pieces_per_m;
        ranges[m] = enclose(lags, count);
        if (!mics)
            continue;
        const double shifter = LAG_SHIFTER - ranges[m].low;
        lookup_mic *restrict to = &mics[m];
        for (int i = 0; i < count; i++) {
            const union {
                double lag;
                uint64_t bits;
            } shifted = {lags[i] + shifter};
            to->lags[i] = (int32_t)shifted.bits;
            to->tapers[i] = path_taper(form, (float)paths_m[i]);
            taper_sum[i] += to->tapers[i] * to->tapers[i];
        }
    }
    if (!gains)
        return;
    double origin_m[LAG_TILE_POINTS];
    for (int i = 0; i < count; i++)
        origin_m[i] = path_to_origin_m((place){x[i], y[i], z[i], drift[i]});
    bend_paths(&tables->bend, from, (place_run){&(place){0}}, count, origin_m);
    for (int i = 0; i < count; i++) {
        const double norm = path_norm(form, spec->n_mics, origin_m[i], taper_sum[i]);
        gains[i] = (float)(norm * norm * path_diagonal_gain(spec));
    }
}

static float *find_samples(const lookup_tables *tables, size_t m, size_t n)
{
    return tables->samples + (m * (m + 1) + 2 * n + 1) * tables->n_lags;
}

enum { STRIP_PAIRS = GROUP_POINTS / 2 };

/* Adds a run of bins to the samples of a strip of pairs, at VECTOR_ROWS lags and their negatives.
 */
static inline void add_samples(const lookup_tables *tables, const vec *entries, int first_bin,
                               int n_bins, int first_lag, int m, int first_n)
{
    const float *basis =
        tables->basis +
        2 * (((size_t)first_lag / LAG_GROUP * tables->spec->n_bins + first_bin) * LAG_GROUP +
             first_lag % LAG_GROUP);
    vec sums[VECTOR_ROWS][GROUP_VECS] = {{{0}}};
    for (int k = 0; k < n_bins; k++, basis += (size_t)2 * LAG_GROUP, entries += GROUP_VECS)
        for (size_t r = 0; r < VECTOR_ROWS; r++)
            for (int v = 0; v < GROUP_VECS; v++)
                sums[r][v] += repeat_pair(basis + 2 * r) * entries[v];
    float parts[VECTOR_ROWS][STRIP_PAIRS][2];
    for (int r = 0; r < VECTOR_ROWS; r++)
        for (int v = 0; v < GROUP_VECS; v++)
            ((vec *)parts[r])[v] = sums[r][v];
    for (int i = 0; i < smaller(STRIP_PAIRS, m + 1 - first_n); i++) {
        const float count = lag_pair_count(m, first_n + i, tables->spec->remove_diagonal);
        float *samples = find_samples(tables, m, first_n + i);
        for (int r = 0, lag = first_lag; r < VECTOR_ROWS; r++, lag++) {
            const float after = samples[lag] + count * (parts[r][i][0] - parts[r][i][1]);
            samples[-lag] += count * (parts[r][i][0] + parts[r][i][1]);
            samples[lag] = after;
        }
    }
}

/* That the windows of a strip of pairs reach. */
static int count_lags(const lookup_tables *tables, int m, int first_n)
{
    const lag_range *of_mics = tables->reaches;
    int most = 0;
    for (int n = first_n; n < first_n + STRIP_PAIRS && n <= m; n++) {
        const int ahead = of_mics[m].high - of_mics[n].low,
                  behind = of_mics[n].high - of_mics[m].low;
        most = ahead > most ? ahead : most;
        most = behind > most ? behind : most;
    }
    return smaller(tables->n_lags, most / LAG_PIECES + LAG_TAPS / 2 + 1);
}

static void sample_row(const lookup_tables *tables, const float *matrices, int m)
{
    const size_t n_mics = tables->spec->n_mics;
    const int n_bins = tables->spec->n_bins;
    memset(find_samples(tables, m, 0) - tables->n_lags, 0,
           sizeof(float[2]) * (m + 1) * tables->n_lags);
    for (int n = 0; n <= m; n += STRIP_PAIRS)
        for (int first = 0; first < n_bins; first += LAG_BIN_RUN) {
            /* Lanes past the diagonal hold whatever follows it, and are never used. */
            vec entries[LAG_BIN_RUN][GROUP_VECS];
            const int count = smaller(LAG_BIN_RUN, n_bins - first),
                      n_lags = count_lags(tables, m, n);
            const size_t n_left = (n_mics - m) * n_mics - n;
            for (int k = 0; k < count; k++) {
                const float *from = matrices + 2 * (((first + k) * n_mics + m) * n_mics + n);
                if (n_left >= STRIP_PAIRS)
                    for (int v = 0; v < GROUP_VECS; v++)
                        entries[k][v] = ((const vec *)from)[v];
                else
                    memcpy(memset(entries[k], 0, sizeof *entries), from, n_left * sizeof(float[2]));
            }
            for (int lag = 0; lag < n_lags; lag += VECTOR_ROWS)
                add_samples(tables, entries[0], first, count, lag, m, n);
        }
}

enum {
    CUBICS_FLOATS = LAG_PIECES * LAG_TERMS,
    CUBICS_VECS = CUBICS_FLOATS / LANES,
    CUBICS_AT_ONCE = LANES == 4 ? 2 : 4
};

/* The cubics that follow each of so many samples, rounded up to CUBICS_AT_ONCE. */
static inline void make_cubics(const lag_filter *filter, const float *samples, int count,
                               float *restrict cubics)
{
    samples -= LAG_TAPS / 2 - 1;
    for (int i = 0; i < count;
         i += CUBICS_AT_ONCE, cubics += (size_t)CUBICS_AT_ONCE * CUBICS_FLOATS) {
        vec sums[CUBICS_AT_ONCE][CUBICS_VECS] = {{{0}}};
        /* Unrolled, the compiler would pass the samples from register to register. */
        for (int tap = 0; tap < filter->n_taps; tap++)
            for (int j = 0; j < CUBICS_AT_ONCE; j++)
                for (int v = 0; v < CUBICS_VECS; v++)
                    sums[j][v] += samples[i + j + tap] * ((const vec *)filter->taps[tap])[v];
        for (int j = 0; j < CUBICS_AT_ONCE; j++)
            for (int v = 0; v < CUBICS_VECS; v++)
                ((vec *)cubics)[j * CUBICS_VECS + v] = sums[j][v];
    }
}

/* sums += taper_n * the cubics at lag_m - lag_n + shift */
static inline void add_pair(const float *cubics, const lookup_mic *row, const lookup_mic *col,
                            int32_t shift, int n_points, float *restrict sums)
{
    enum { FRACTION = (1 << LOOKUP_FRACTION_BITS) - 1, FLOAT_ONE = 127 << LOOKUP_FRACTION_BITS };
    uint32_t offsets[LAG_TILE_POINTS];
    float fractions[LAG_TILE_POINTS];
    for (int i = 0; i < n_points; i += LANES) {
        const whole_vec lags =
            *(const whole_vec *)(row->lags + i) - *(const whole_vec *)(col->lags + i) + shift;
        *(whole_vec *)(offsets + i) = (lags >> LOOKUP_FRACTION_BITS) * LAG_TERMS;
        *(whole_vec *)(fractions + i) = ((lags & FRACTION) | FLOAT_ONE)
                                        << (23 - LOOKUP_FRACTION_BITS);
    }
    for (int i = 0; i < n_points; i += LANES) {
        /* Loads are the limit, so each fetches two offsets. */
        size_t at[LANES];
        for (int lane = 0; lane < LANES; lane += 2) {
            const uint64_t two = *(const whole_pair *)(offsets + i + lane);
            at[lane] = (uint32_t)two;
            at[lane + 1] = two >> 32;
        }
        const vec a = load_quads(cubics, at), b = load_quads(cubics, at + 1);
        const vec c = load_quads(cubics, at + 2), d = load_quads(cubics, at + 3);
        const vec ab_low = SHUFFLE(a, b, 0, 1, 4, 5), ab_high = SHUFFLE(a, b, 2, 3, 6, 7);
        const vec cd_low = SHUFFLE(c, d, 0, 1, 4, 5), cd_high = SHUFFLE(c, d, 2, 3, 6, 7);
        const vec f = *(const vec *)(fractions + i);
        const vec high =
            SHUFFLE(ab_high, cd_high, 1, 3, 5, 7) * f + SHUFFLE(ab_high, cd_high, 0, 2, 4, 6);
        const vec value = (high * f + SHUFFLE(ab_low, cd_low, 1, 3, 5, 7)) * f +
                          SHUFFLE(ab_low, cd_low, 0, 2, 4, 6);
        *(vec *)(sums + i) += *(const vec *)(col->tapers + i) * value;
    }
}

static void look_up_row(const lookup_tables *tables, const lag_range *ranges,
                        const lookup_mic *mics, int m, float *sums)
{
    const int n_points = count_tile_points(tables), lowest = -LAG_PIECES * tables->n_lags;
    _Alignas(64) float cubics[(LOOKUP_MAX_WINDOW + (2 + CUBICS_AT_ONCE) * LAG_PIECES) * LAG_TERMS];
    _Alignas(64) float of_row[LAG_TILE_POINTS] = {0};
    for (int n = 0; n < m + !tables->spec->remove_diagonal; n++) {
        /* Counted from the lowest sample, so that nothing is negative. */
        const int first = ranges[m].low - ranges[n].high - lowest,
                  end = ranges[m].high - ranges[n].low - lowest;
        make_cubics(&tables->filter,
                    find_samples(tables, m, n) - tables->n_lags + first / LAG_PIECES,
                    divide_up(end, LAG_PIECES) - first / LAG_PIECES, cubics);
        add_pair(cubics + (size_t)first % LAG_PIECES * LAG_TERMS, &mics[m], &mics[n],
                 (ranges[n].high - ranges[n].low) << LOOKUP_FRACTION_BITS, n_points, of_row);
    }
    for (int i = 0; i < n_points; i++)
        sums[i] += mics[m].tapers[i] * of_row[i];
}

#endif
