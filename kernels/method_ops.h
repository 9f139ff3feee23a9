/* The rest of a back end's table: what the methods beyond delay and sum are made of. The rules of
 * backend.h hold. Matrices are [n_bins][m][n] as there, and only the triangle n <= m is touched.
 * A buffer that is indexed by bin covers the whole band; `layers` start at their run's first bin.
 * A pixel's number is held as a real value, which float32 allows for every size of map. */
#ifndef BEAMCAM_METHOD_OPS_H
#define BEAMCAM_METHOD_OPS_H

#include "kernels/backend.h"

#include <math.h>

/* An eigenvalue below this share of the largest is float32's rounding. */
#define MODE_NOISE 1e-6
/* No mended form is less than this share of its norm, so that it can be inverted. */
#define MEND_LEAST 1e-14

enum { DAMAS_MAX_POINTS = 5000, CLEAN_ROUNDS = 20 };
/* A search grid is small up to so many points times microphones. */
enum { SMALL_GRID_WEIGHTS = 1 << 16 };

typedef struct eigen_plan eigen_plan;

typedef struct {
    int n_bins, n_mics;
} matrix_stack;

typedef struct {
    matrix_stack shape;
    buffer *values;  /* [n_bins][i], ascending */
    buffer *vectors; /* [n_bins][i][m], complex, of length 1 */
    buffer *gains;   /* [n_bins][i]: what `compose` last gave each mode */
} mode_set;

/* A mode's height is its eigenvalue plus `loading` times their mean, and at least the noise. */
typedef struct {
    int first, count; /* the other modes have no gain */
    double loading;
    bool drops_noise; /* a height below the noise is 0 instead */
    double exponent;
    double factor;         /* on the scale */
    double rescue_loading; /* is used instead where `loading` leaves a mode below the noise */
} mode_filter;

SHARED_FUNCTION mode_filter mode_rescue(mode_filter filter, double smallest, double mean,
                                        double largest)
{
    if (smallest + filter.loading * mean < MODE_NOISE * largest)
        filter.loading = fmax(filter.loading, filter.rescue_loading);
    return filter;
}

SHARED_FUNCTION double mode_height(mode_filter filter, double value, double mean, double largest)
{
    const double height = value + filter.loading * mean, noise = MODE_NOISE * fmax(largest, 0.0);
    return height >= noise ? height : filter.drops_noise ? 0 : noise;
}

/* The mode whose gain is the largest. */
SHARED_FUNCTION int mode_leader(mode_filter filter)
{
    return filter.exponent < 0 ? filter.first : filter.first + filter.count - 1;
}

SHARED_FUNCTION double mode_gain(mode_filter filter, int mode, double height, double leader_height)
{
    if (mode < filter.first || mode >= filter.first + filter.count)
        return 0;
    return leader_height > 0 ? pow(height / leader_height, filter.exponent) : 1;
}

/* A steered form q, with the norm n = |w|^2 at its pixel and the scale of its bin, counts as: */
typedef enum {
    CURVE_SAME,    /* q; norms and scales may be NULL */
    CURVE_INVERSE, /* scale / q */
    CURVE_POWER    /* scale * n * (q / n)^exponent, or 0 for q <= 0 */
} curve_kind;

typedef struct {
    curve_kind kind;
    double exponent;
    const buffer *norms, *scales;
    int n_pixels;
} layer_curve;

/* Sources in single pixels. A row has one for each bin, and a power of 0 stands for none. */
typedef struct {
    int n_rows, n_bins;
    buffer *pixels, *powers; /* [n_rows][n_bins] */
} find_list;

/* A map is first looked over at these points, which are evenly spaced between its outer pixels. */
typedef struct {
    int n_cols, n_rows;
    const buffer *layers; /* Q at those points */
} search_grid;

/* The search for one row of finds. */
typedef struct {
    find_list finds;
    int row;
    buffer *heights; /* [n_bins]: Q at that row's pixels */
    bool resumes;    /* bins whose height is not above 0 are done, and are passed over */
} search_step;

/* All the steps of CLEAN-SC, for a run of bins. */
typedef struct {
    steer_plan *pixels, *nodes; /* of the map, and of the search grid's lattice */
    lattice_layers grid;        /* `steered` holds Q of the matrices */
    bin_run bins;
    double damping;
    find_list finds;
    buffer *matrices;
    /* Room to work in. */
    buffer *heights; /* [n_bins] */
    buffer *vectors; /* [count][m], complex */
    buffer *weights; /* [count][m][point], complex, for a small grid with no lattice; else NULL */
} clean_job;

typedef struct {
    int width, height;
    int radius; /* in pixels; 0 leaves each find in its own */
} spot_shape;

/* The share of a find that a pixel gets: flat on top, so that finds which lie close add up. */
SHARED_FUNCTION float spot_share(int radius, int across, int down)
{
    const float t = (float)(across * across + down * down) / (float)((radius + 1) * (radius + 1));
    return t < 1 ? 1 - t * t * t : 0;
}

/* Turns the levels at the origin into those at another distance from each pixel. */
typedef struct {
    const buffer *ranges_m; /* [n_pixels]: the paths to the origin */
    const buffer
        *absorptions; /* [n_bins]: the air's, of the power's logarithm for each metre; or NULL */
    double distance_m;
    int n_pixels;
} level_reference;

/* The logarithm of what a power is multiplied by. */
SHARED_FUNCTION double reference_log_gain(double range_m, double distance_m, double absorption)
{
    return 2 * log(range_m / distance_m) + absorption * (range_m - distance_m);
}

/* CLEAN-SC ends once a step's find is greater than that of three steps before. */
enum { CLEAN_LOOK_BACK = 3 };

/* DAMAS goes column by column from the left, each from the bottom up. */
SHARED_FUNCTION int damas_point(int turn, int n_cols, int n_rows)
{
    return (n_rows - 1 - turn % n_rows) * n_cols + turn / n_rows;
}

typedef struct {
    int n_cols, n_rows; /* DAMAS_MAX_POINTS at most */
    int n_sweeps;
} sweep_shape;

typedef struct method_ops {
    /* to = gains[bin] * from, after dividing each entry that is not 0 by its magnitude if `phat`.
     * NULL gains are all 1, and `to` may be `from`. */
    void (*weigh)(device *dev, matrix_stack shape, const buffer *gains, bool phat,
                  const buffer *from, buffer *to);

    /* Fills the values and the vectors. The arithmetic is float64 on every back end. */
    eigen_plan *(*eigen_create)(device *dev, matrix_stack shape);
    void (*eigen_destroy)(eigen_plan *plan);
    void (*decompose)(eigen_plan *plan, const buffer *matrices, mode_set modes);

    /* matrices = the sum of gain_i u_i u_i^H, and scales [row][bin] = factor * the leader's height.
     */
    void (*compose)(device *dev, mode_set modes, mode_filter filter, buffer *matrices,
                    buffer *scales, int row);

    /* Both at once, for Capon's filter and for matrices that are sums of x x^H. A back end may give
     * other vectors and gains that make the same inverse, with another scale, and no values. */
    void (*invert)(eigen_plan *plan, const buffer *matrices, mode_set modes, mode_filter filter,
                   buffer *inverses, buffer *scales);

    /* Float32 and the lattice lose a form's deep minima. Wherever a layer is below `share` of
     * max(norm, 1 / M), it becomes the sum of gain_i |u_i^H w|^2, in which nothing cancels. */
    void (*mend)(steer_plan *pixels, mode_set modes, bin_run bins, const buffer *norms,
                 double share, buffer *layers);

    /* A bin's scale, unless it is 0, becomes the least value of its layer, which is mended. */
    void (*least)(device *dev, const buffer *layers, int n_pixels, bin_run bins, buffer *scales);

    /* map = (add ? map : 0) + the sum of the curve over the layers. */
    void (*add_layers)(device *dev, layer_curve curve, bin_run bins, const buffer *layers, bool add,
                       buffer *map);

    /* vectors [count][n_points][m], complex = the transfer a. */
    void (*transfer)(steer_plan *plan, bin_run bins, buffer *vectors);

    /* out [count][n_vectors][n_points] = Q(x x^H), for each x of
     * vectors [count][n_vectors][m]. */
    void (*steer_each)(steer_plan *plan, const buffer *vectors, int n_vectors, bin_run bins,
                       buffer *out);

    /* Finds the pixel at which Q(matrices) is greatest, and its height, as climb.h says. */
    void (*find_peak)(steer_plan *pixels, const buffer *matrices, bin_run bins, search_grid grid,
                      search_step step);

    /* CLEAN-SC (docs/methods.md). Each step finds the peak as above, and takes the sound that is
     * coherent with it, G = x x^H, out of the matrices and the grid. */
    void (*clean)(const clean_job *job);

    /* DAMAS, for b = max(layers, 0) and spreads [count][s][t] = A_ts. Row s of the powers gets x_s.
     */
    void (*sweep)(device *dev, sweep_shape shape, bin_run bins, const buffer *layers,
                  const buffer *spreads, find_list finds);

    /* Each value of the layers is multiplied by its pixel's and bin's gain, to a power; and each
     * find by the gain itself. */
    void (*refer_layers)(device *dev, level_reference to, double exponent, bin_run bins,
                         buffer *layers);
    void (*refer_finds)(device *dev, level_reference to, find_list finds);

    /* map = the sum of every find's spot. */
    void (*scatter)(device *dev, find_list finds, spot_shape shape, buffer *map);
} method_ops;

#endif
