/* The CPU's inner loops. vector.c is compiled once for each instruction set, and each object
 * defines one of these tables. */
#ifndef BEAMCAM_CPU_VECTOR_H
#define BEAMCAM_CPU_VECTOR_H

#include "kernels/lags.h"
#include "kernels/method_ops.h"
#include "kernels/path.h"
#include "kernels/survey.h"

#include <float.h>

enum {
    VECTOR_ROWS = 4,         /* matrix rows that an inner loop works on at once */
    VECTOR_STEER_ARRAYS = 7, /* scratch floats for each microphone and point of a group */
    FIELD_ROWS = 6,          /* of a tile of the products that interpolate a field */
    FIELD_VECS = 2,
};

/* A matrix A = R + iI is packed VECTOR_ROWS rows at a time, column by column: first all the
 * columns of -2 (R + I), then those of R's lower triangle, doubled below the diagonal. */
static inline size_t vector_packed_size(int n_padded_mics)
{
    return (size_t)n_padded_mics * n_padded_mics +
           (size_t)n_padded_mics * (n_padded_mics + VECTOR_ROWS) / 2;
}

static inline bool vector_is_zero(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0)
            return false;
    return true;
}

/* An average that faded into denormal numbers would slow all that follows. */
static inline float vector_average(float keep, float before, float added)
{
    const float sum = keep * before + added;
    return fabsf(sum) < FLT_MIN / FLT_EPSILON ? 0 : sum;
}

typedef struct {
    const steer_spec *spec;
    airflow air;
    shear bend;
    const place *mics;
    int n_padded_mics; /* a multiple of VECTOR_ROWS */
    int n_points;
    bin_run bins;
    const float *packed;     /* steer_matrices: the matrices of `bins` */
    const float *spectra;    /* of all but steer_matrices */
    const float *mic_powers; /* steer_vectors: each microphone's sum of |X|^2 */
    int n_blocks;
    float keep;
    bool subtracts;
    float *out;
} steer_job;

/* A field_lattice's weights. Rows are padded with zeros to a multiple of FIELD_ROWS, and the plan's
 * columns to one of FIELD_VECS vectors. */
typedef struct {
    int n_cols, n_rows; /* of the lattice */
    int width, height;  /* of the plan, padded */
    float *col_weights; /* [n_cols][width] */
    float *row_weights; /* [height][n_rows] */
} field_weights;

/* A lag within its tile has so many bits below the point, and a window at most so many pieces. */
enum { LOOKUP_FRACTION_BITS = 19, LOOKUP_MAX_WINDOW = 1 << (31 - LOOKUP_FRACTION_BITS) };

/* What a microphone has at the points of a tile. */
typedef struct {
    int32_t lags[LAG_TILE_POINTS]; /* above the low end of its range */
    float tapers[LAG_TILE_POINTS];
} lookup_mic;

typedef struct {
    const steer_spec *spec;
    airflow air;
    shear bend;
    const place *mics;
    lag_scale scale;
    lag_tiling tiling;
    lag_filter filter;
    int n_lags;
    float *basis;
    lag_range *reaches; /* [n_mics], over all the tiles */
    float *samples;     /* [m (m + 1) / 2 + n][2 n_lags], with lag 0 at n_lags; and a spare row */
} lookup_tables;

typedef struct vector_ops {
    const char *name;
    int n_lanes;
    int group_points; /* steered together */

    /* The group of points that starts at `first_point`. */
    void (*steer_matrices)(const steer_job *job, int first_point, float *scratch);
    void (*steer_vectors)(const steer_job *job, int first_point, float *scratch);
    void (*steer_each)(const steer_job *job, int first_point, float *scratch);
    /* out [bin][block][re, im][n_points] = w^H X, times the root of the diagonal's gain */
    void (*steer_fields)(const steer_job *job, int first_point, float *scratch);
    /* sums [height][width] += the square of one real field, interpolated. It reads FIELD_ROWS rows
     * past the field, and works in room [n_rows + FIELD_ROWS][FIELD_VECS] of vectors. */
    void (*add_field)(const field_weights *weights, const float *field, float *room, float *sums);
    /* These three take one bin's matrix: Q at some of the plan's points; y = C v, without the
     * diagonal; and C -= x x^H. */
    void (*steer_list)(const steer_job *job, const float *matrix, const int *points, int n_points,
                       float *forms);
    void (*multiply_hollow)(const float *matrix, int n_mics, const float *v, float *y);
    void (*subtract_outer)(const float *x, int n_mics, float *matrix);
    /* Fills ranges [n_mics], and unless they are NULL, mics [n_mics] and each point's gain. */
    void (*trace_tile)(const lookup_tables *tables, int tile, lag_range *ranges, lookup_mic *mics,
                       float *gains);
    /* These two take the pairs of one row m. The second adds to sums [LAG_TILE_POINTS]. */
    void (*sample_row)(const lookup_tables *tables, const float *matrices, int m);
    void (*look_up_row)(const lookup_tables *tables, const lag_range *ranges,
                        const lookup_mic *mics, int m, float *sums);
    /* One bin. */
    void (*accumulate)(const float *spectra, int n_blocks, int n_mics, float keep, float *matrix);
    /* One bin, with room [2][n_mics][n_mics] and row [2][n_mics] to work in. Fails unless the
     * loaded matrix is positive. */
    bool (*factor_inverse)(const float *matrix, int n_mics, double load, double *room, double *row,
                           float *vectors);
    /* Up to VECTOR_ROWS rows of one layer. */
    void (*multiply)(product_shape shape, const float *left, const float *right, float *out);
    /* The pixels from `first` to before `end`. */
    void (*add_layers)(layer_curve curve, bin_run bins, const float *layers, int first, int end,
                       bool add, float *map);
    /* A stretch of pixels; returns its largest value. */
    float (*finish)(const float *layers, int n_layers, size_t layer_size, int n_pixels, bool add,
                    float *map);
    survey_tile (*survey)(const float *map, map_shape shape, int first_col, int first_row);
    void (*colour)(const frame_values *values, float top_power, const float *map, int n_pixels,
                   uint32_t *pixels);
} vector_ops;

extern const vector_ops vector_baseline; /* SSE2 or NEON */
extern const vector_ops vector_avx2;
extern const vector_ops vector_avx512;

#endif
