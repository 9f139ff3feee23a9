/* The focus: the points of a map, and where each lies in space. A point has two coordinates,
 * `across` and `up`: x and y in metres on a plane, azimuth and elevation in radians on a sphere. */
#ifndef BEAMCAM_FOCUS_H
#define BEAMCAM_FOCUS_H

#include "kernels/backend.h"
#include "src/common/error.h"

typedef struct {
    double across, up;
} focus_point;

typedef struct focus focus;

/* One kind of focus. Nothing outside focus.c asks which kind it has, only what its traits are. */
typedef struct {
    bool is_angular; /* the coordinates are angles */
    bool is_closed;  /* it surrounds the array: it has no edge, and its outer columns meet */
    bool (*find_bounds)(focus *points, const bc_config *config, bc_error *error);
    focus_col (*col)(const focus *points, double across);
    focus_row (*row)(const focus *points, double up);
    focus_point (*nearest)(const focus *points, const double position_m[3]);
} focus_kind;

struct focus {
    const focus_kind *kind;
    int width, height;
    double across[2], up[2], distance_m; /* as in bc_info */
};

/* Checks a configuration's size and view. Its `focus` must be a known one. */
bool focus_resolve(focus *points, const bc_config *config, bc_error *error);

/* Fills the size, the bounds, the distance and is_angular. */
void focus_describe(const focus *points, bc_info *info);

int focus_count(const focus *points);
map_shape focus_shape(const focus *points);
focus_point focus_pixel(const focus *points, int col, int row);
void focus_position(const focus *points, focus_point point, double position_m[3]);

/* A share of the way from one point to another; round a closed focus, by the shorter way. */
focus_point focus_between(const focus *points, focus_point from, focus_point to, double share);

/* All but the power. Pixels are numbered along the rows. */
bc_spot focus_spot(const focus *points, int pixel);

/* The point within the bounds that is nearest to a position, and how far away it is. */
focus_point focus_nearest(const focus *points, const double position_m[3], double *distance_m);

/* Keeps only a region's pixels. */
void focus_crop(focus *points, const bc_region *region);

#endif
