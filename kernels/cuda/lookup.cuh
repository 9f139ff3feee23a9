/* What the plan of steering by look-up shares with its kernel. */
#ifndef BEAMCAM_CUDA_LOOKUP_CUH
#define BEAMCAM_CUDA_LOOKUP_CUH

#include "kernels/cuda/steer.cuh"
#include "kernels/lags.h"

/* A thread block takes so many columns of the matrices, and stages a cubic of each side by side. */
constexpr int LOOKUP_COLUMNS = 8;

constexpr size_t LOOKUP_PIECE_BYTES = LOOKUP_COLUMNS * sizeof(float4);
/* A lag within the staged pieces has 32 bits, and those below the point fill a float. */
constexpr int LOOKUP_FRACTION_BITS = 23, LOOKUP_MAX_PIECES = 1 << (32 - LOOKUP_FRACTION_BITS);

struct lookup_tables {
    geometry scene;
    lag_scale scale;
    lag_tiling tiling;
    lag_filter filter;
    int n_lags;
    int n_staged;         /* pieces, for each column */
    int n_runs, run_rows; /* where tiles are few, thread blocks share the rows */
    lag_range *d_ranges;  /* [n_tiles][n_mics] */
    float *d_samples;     /* [m (m + 1) / 2 + n][2 n_lags], with lag 0 at n_lags */
    float *d_layers;      /* [n_mics / LOOKUP_COLUMNS][n_runs][n_points] */
};

__device__ inline float *find_samples(const lookup_tables &tables, int m, int n)
{
    return tables.d_samples + (size_t)(m * (m + 1) + 2 * n + 1) * tables.n_lags;
}

__device__ inline double find_middle_m(const lookup_tables &tables, int point, place at)
{
    const geometry &scene = tables.scene;
    return scene.d_delays ? find_delay_m(scene, point, scene.n_mics + DELAYS_MIDDLE)
                          : path_length_m(at, tables.scale.middle);
}

/* Lets the kernel have so much shared memory. */
void steer_lookup_allow(device *dev);
void steer_lookup_launch(device *dev, const lookup_tables &tables, int widest);

#endif
