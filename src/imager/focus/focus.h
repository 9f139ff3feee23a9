/* The focus: the points of a map, and where each lies in space. A point has the coordinates
 * `across` and `up`: metres along a flat map's edges, or azimuth and elevation in radians on a
 * sphere. In a volume, `deep` is its z less that of the middle. In a list, `across` is its index.
 *
 * Pixels are numbered along the rows. A volume has the rows of one slice after another. */
#ifndef BEAMCAM_FOCUS_H
#define BEAMCAM_FOCUS_H

#include "kernels/backend.h"
#include "src/imager/focus/list.h"

#include <stdio.h>

typedef struct {
    double across, up, deep;
} focus_point;

typedef struct focus focus;

/* One kind of focus. The arithmetic asks only what its traits are. */
typedef struct {
    bool is_angular; /* the coordinates are angles */
    bool is_closed;  /* it surrounds the array: it has no edge, and its outer columns meet */
    bool is_list;
    bool (*find_bounds)(focus *points, const bc_config *config, bc_error *error);
    focus_col (*col)(const focus *points, double across);
    focus_row (*row)(const focus *points, focus_point point);
    focus_point (*nearest)(const focus *points, const double position_m[3]);
} focus_kind;

struct focus {
    const focus_kind *kind;
    int width, height, depth;
    double across[2], up[2], deep[2];
    double distance_m, axes[3][3]; /* as in bc_info */
    /* Of a list, which is borrowed. Only bc_config_check and a beam do without the tree. */
    const double (*points_m)[3];
    const point_list *tree;
    double box_m[3][2];
};

/* Checks a configuration's size and view. Its `focus` must be a known one. */
bool focus_resolve(focus *points, const bc_config *config, bc_error *error);

/* Fills all that bc_info says of the focus. */
void focus_describe(const focus *points, bc_info *info);

int focus_count(const focus *points);
map_shape focus_shape(const focus *points);

/* Whether a pixel's neighbours are those round it in focus_shape, as on a plane or a sphere. */
bool focus_is_image(const focus *points);

focus_point focus_pixel(const focus *points, int pixel);
void focus_position(const focus *points, focus_point point, double position_m[3]);

/* The pixel that is nearest to a point. */
int focus_find_pixel(const focus *points, focus_point point);

/* Some points from all over the focus, with so many on a side. Returns false past the last. */
bool focus_sample(const focus *points, int side, int index, focus_point *point);

/* A share of the way from one point to another; round a closed focus, by the shorter way. */
void focus_between(const focus *points, focus_point from, focus_point to, double share,
                   double position_m[3]);

/* All but the power; and the way back. */
bc_spot focus_spot(const focus *points, int pixel);
int focus_number(const focus *points, const bc_spot *spot);

/* The point within the bounds that is nearest to a position, and how far away it is. */
focus_point focus_nearest(const focus *points, const double position_m[3], double *distance_m);

/* Keeps only a region's columns, rows and slices. */
void focus_crop(focus *points, const bc_region *region);

/* Such as 640x480, or 64x48x32. Returns `text`. */
enum { FOCUS_SIZE_TEXT = 48 };
static inline const char *focus_format_size(const int sides[3], bool has_depth,
                                            char text[FOCUS_SIZE_TEXT])
{
    const int length = snprintf(text, FOCUS_SIZE_TEXT, "%dx%d", sides[0], sides[1]);
    if (has_depth)
        snprintf(text + length, FOCUS_SIZE_TEXT - length, "x%d", sides[2]);
    return text;
}

#endif
