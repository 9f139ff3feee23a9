/* Steering by look-up, as the tuned back ends share it. docs/speed.md explains the method.
 *
 * Summed over a band, w^H A w is the sum over pairs of |w_m| |w_n| R_mn(r_m - r_n). R_mn is the
 * pair's cross-correlation, and r are the paths. R is made in two steps:
 * 1. Samples, LAG_SAMPLE_RAD apart at the top bin. They are a matrix product of A with a basis of
 *    cosines and sines, which is divided by the transform of the next step's filter.
 * 2. LAG_PIECES cubics between two samples, each from LAG_TAPS samples through a Kaiser-Bessel
 *    filter. They are made anew for each tile of points, and only for the lags that it reaches.
 *
 * Lags are counted in pieces. For any bin, a cubic errs by at most 2 (h / 4)^4 / 4! = 2.6e-6 of
 * 2 |A_mn|, with h the radians of a piece. The filter's aliases add far less. */
#ifndef BEAMCAM_LAGS_H
#define BEAMCAM_LAGS_H

#include "kernels/path.h"

#define LAG_SAMPLE_RAD 1.2
enum { LAG_PIECES = 4, LAG_TAPS = 8, LAG_TERMS = 4, LAG_TILE_POINTS = 512 };
/* The basis has its lags in groups of so many. */
enum { LAG_GROUP = 8 };
/* Samples are summed over so many bins at a time, which keeps float32's rounding small. */
enum { LAG_BIN_RUN = 128 };

/* A tile is a rectangle of a plan's points. Tiles, and a tile's points, go along the rows. A plan
 * with an order counts as one row of the points in that order. */
typedef struct {
    int n_cols, n_rows; /* of the plan */
    int tile_cols, tile_rows, n_across, n_tiles;
    const int *order; /* the back end's own copy, or NULL */
} lag_tiling;

/* Leaves `order` to the back end. */
static inline lag_tiling lag_choose_tiles(const steer_spec *spec)
{
    const int n_cols = spec->n_cols, n_rows = spec->n_rows;
    if (spec->order) {
        const int count = n_cols * n_rows, n_tiles = divide_up(count, LAG_TILE_POINTS);
        const lag_tiling ordered = {count, 1,       n_tiles > 1 ? LAG_TILE_POINTS : count,
                                    1,     n_tiles, n_tiles};
        return ordered;
    }
    const int most_rows = n_cols < 32 ? LAG_TILE_POINTS / n_cols : LAG_TILE_POINTS / 32;
    const int n_down = divide_up(n_rows, most_rows), tile_rows = divide_up(n_rows, n_down);
    const int n_across = divide_up(n_cols, LAG_TILE_POINTS / tile_rows);
    const lag_tiling tiling = {n_cols,    n_rows,   divide_up(n_cols, n_across),
                               tile_rows, n_across, n_across * n_down};
    return tiling;
}

/* The plan's point at a place of a tile. A place that has none repeats another's, and is spare. */
SHARED_FUNCTION int lag_point(const lag_tiling *tiling, int tile, int index, bool *is_spare)
{
    const int down = index / tiling->tile_cols;
    const int col = tile % tiling->n_across * tiling->tile_cols + index % tiling->tile_cols;
    const int row = tile / tiling->n_across * tiling->tile_rows + down % tiling->tile_rows;
    *is_spare = down >= tiling->tile_rows || col >= tiling->n_cols || row >= tiling->n_rows;
    const int point = (row < tiling->n_rows ? row : tiling->n_rows - 1) * tiling->n_cols +
                      (col < tiling->n_cols ? col : tiling->n_cols - 1);
    return tiling->order ? tiling->order[point] : point;
}

/* A microphone's lag is its path less that to the array's middle, which varies little in a tile. */
typedef struct {
    place middle;
    double pieces_per_m;
} lag_scale;

static inline lag_scale lag_choose_scale(const steer_spec *spec)
{
    double middle_m[3] = {0};
    for (int i = 0; i < 3 * spec->n_mics; i++)
        middle_m[i % 3] += spec->mics_m[i] / spec->n_mics;
    const airflow air = path_airflow(spec->mach, spec->layer);
    const double top_rad_per_m =
        2 * M_PI * spec->turns_per_m * (spec->first_bin + spec->n_bins - 1);
    const lag_scale scale = {path_place(&air, middle_m[0], middle_m[1], middle_m[2]),
                             top_rad_per_m * LAG_PIECES / LAG_SAMPLE_RAD};
    return scale;
}

/* The lags of one microphone in one tile lie strictly between these. The pair m, n then needs the
 * pieces from low_m - high_n to before high_m - low_n, which are called its window. */
typedef struct {
    int low, high;
} lag_range;

/* It leaves room for rounding. A lag that no table could hold is cut short, and then refused. */
SHARED_FUNCTION lag_range lag_enclose(double least, double most)
{
    const lag_range range = {(int)floor(fmin(fmax(least - 1e-3, -1e8), 1e8)),
                             (int)ceil(fmax(fmin(most + 1e-3, 1e8), -1e8))};
    return range;
}

typedef struct {
    int n_lags;  /* samples lie at -n_lags + 1 to n_lags - 1; a multiple of LAG_GROUP */
    int widest;  /* window */
    double mean; /* window */
} lag_extent;

static inline lag_extent lag_measure(const lag_range *ranges, size_t count)
{
    int low = 0, high = 0, widest = 0;
    double sum = 0;
    for (const lag_range *range = ranges; range < ranges + count; range++) {
        low = range->low < low ? range->low : low;
        high = range->high > high ? range->high : high;
        widest = range->high - range->low > widest ? range->high - range->low : widest;
        sum += range->high - range->low;
    }
    const int n_lags = (high - low) / LAG_PIECES + LAG_TAPS / 2 + 2;
    const lag_extent extent = {divide_up(n_lags, LAG_GROUP) * LAG_GROUP, 2 * widest,
                               2 * sum / (double)count};
    return extent;
}

/* The filter's shape puts its transform's edge on the top bin's first alias. */
#define LAG_SHAPE (LAG_TAPS / 2.0 * (2 * M_PI - LAG_SAMPLE_RAD))

/* At a distance in samples. Its transform is 1 at 0 Hz. */
static inline double lag_kaiser(double distance)
{
    const double square = LAG_SHAPE * LAG_SHAPE * (1 - pow(2 * distance / LAG_TAPS, 2)) / 4;
    double sum = 1, term = 1;
    for (int i = 1; i < 40; i++) {
        term *= square / (i * i);
        sum += term;
    }
    return sum * LAG_SHAPE / (LAG_TAPS * sinh(LAG_SHAPE));
}

static inline double lag_kaiser_transform(double rad_per_sample)
{
    const double root = sqrt(LAG_SHAPE * LAG_SHAPE - pow(rad_per_sample * LAG_TAPS / 2, 2));
    return sinh(root) / root * LAG_SHAPE / sinh(LAG_SHAPE);
}

/* Tap t stands for the sample t - LAG_TAPS / 2 + 1 after the one before the piece. A cubic is
 * c0 + c1 f + c2 f^2 + c3 f^3, where f goes from 1 to 2 along its piece, so that a lag's fraction
 * is its mantissa. */
typedef struct {
    float taps[LAG_TAPS][LAG_PIECES][LAG_TERMS];
    int n_taps; /* LAG_TAPS, for a loop that must not be unrolled */
} lag_filter;

/* Each cubic goes through the filter at four Chebyshev points.  */
static inline void lag_make_filter(lag_filter *filter)
{
    filter->n_taps = LAG_TAPS;
    for (int i = 0; i < LAG_TAPS * LAG_PIECES; i++) {
        const int tap = i / LAG_PIECES, piece = i % LAG_PIECES;
        double series[LAG_TERMS] = {0};
        for (int node = 0; node < LAG_TERMS; node++) {
            const double angle = M_PI * (node + 0.5) / LAG_TERMS;
            const double value =
                lag_kaiser((piece + 0.5 + cos(angle) / 2) / LAG_PIECES + LAG_TAPS / 2.0 - 1 - tap);
            for (int term = 0; term < LAG_TERMS; term++)
                series[term] += value * cos(term * angle) * (term > 0 ? 2 : 1) / LAG_TERMS;
        }
        double cubic[LAG_TERMS] = {series[0] - series[2], 2 * series[1] - 6 * series[3],
                                   8 * series[2], 32 * series[3]};
        for (int done = 0; done < LAG_TERMS; done++) {
            for (int term = LAG_TERMS - 2; term >= done; term--)
                cubic[term] -= 1.5 * cubic[term + 1];
            filter->taps[tap][piece][done] = (float)cubic[done];
        }
    }
}

/* basis [n_lags / LAG_GROUP][n_bins][LAG_GROUP][cos, sin]. With E the sum over bins of Re A cos,
 * and O that of Im A sin, the sample at a lag is E - O, and at its negative E + O. */
static inline void lag_make_basis(const steer_spec *spec, int n_lags, float *basis)
{
    for (size_t bin = 0; bin < (size_t)spec->n_bins; bin++) {
        const double step_rad =
            LAG_SAMPLE_RAD * (double)(spec->first_bin + bin) / (spec->first_bin + spec->n_bins - 1);
        const double step_re = cos(step_rad), step_im = sin(step_rad);
        double re = 1 / lag_kaiser_transform(step_rad), im = 0;
        for (size_t lag = 0; lag < (size_t)n_lags; lag++) {
            float *at =
                basis + 2 * ((lag / LAG_GROUP * spec->n_bins + bin) * LAG_GROUP + lag % LAG_GROUP);
            at[0] = (float)re;
            at[1] = (float)im;
            const double turned_re = re * step_re - im * step_im;
            im = re * step_im + im * step_re;
            re = turned_re;
        }
    }
}

/* How often the entry m, n of the lower triangle counts. */
SHARED_FUNCTION float lag_pair_count(int m, int n, bool remove_diagonal)
{
    return n < m ? 2.F : n == m && !remove_diagonal ? 1.F : 0.F;
}

#endif
