/* A map with its axes, colour bar, peaks and warnings: what a figure holds and the window shows. */
#ifndef BEAMCAM_PICTURE_H
#define BEAMCAM_PICTURE_H

#include "display/draw/compass.h"
#include "display/draw/page.h"
#include "src/common/level.h"
#include "src/io/point_table.h"

#define REGION_COLOUR 0xFF5CF2B0U
#define BADGE_COLOUR 0xFF7FD8FFU

typedef struct {
    bc_region pixels;
    bool is_polygon;  /* its outline is drawn, in place of a frame round its pixels */
    const char *name; /* or NULL */
    char level[48];   /* in words; "" leaves the region without a tag */
} marked_region;

typedef struct {
    int number;  /* that is drawn: its place in the list, or in a moving map one that stays with it
                  */
    int echo_of; /* the place in the list, from 1, of the peak whose echo it is; else 0 */
    int slot;    /* these two are of a talker, as in bc_peak */
    double confidence;
} peak_tag;

typedef struct {
    const bc_info *info;
    const bc_scale *scale;
    const uint32_t *layer; /* NULL: there is no source to show */
    double top_power;      /* of the colour bar; 0 if there is none */
    level_unit unit;
    const bc_spot *peaks;
    const peak_tag *tags;
    int n_peaks;
    const float *power;       /* the map itself, for contours and projections */
    double contour_step_db;   /* 0 for none */
    const point_table *model; /* or NULL */
    const marked_region *regions;
    int n_regions;
    const char *title, *caption;
    const char *const *warnings; /* ends with NULL; NULL for none */
    const char *remark;          /* written across the map; or "" */
    const char *badge;           /* in its corner, such as "less the baseline"; or NULL */
    const compass *talkers;      /* NULL unless the peaks are talkers */
    bool is_bare, hides_peaks;
    /* Of a projection: what its axes are, unless they are angles; and its peaks have x, y and z. */
    const char *axis_names[2];
    bool lists_space;

    bool is_smooth;  /* its pixels are blended where it is stretched */
    bool keeps_size; /* whatever the warnings are, for a film */
} picture;

/* Of a flat map or a sphere. Starts the canvas too. */
bool picture_draw(canvas *sheet, const picture *content, bc_error *error);

/* A plane's width over its height, in metres; 0 for a line, and for any other focus. */
double picture_find_proportion(const bc_info *info);
/* The largest box of that proportion at the top left of `room`, but no sliver. */
box picture_fit_plane(box room, const bc_info *info);

/* The same for any map. */
box picture_fit(box room, const bc_info *info);

/* On paper, the map with its axes and its colour bar. */
box picture_find_core(const picture *content);

/* Its parts, for other figures. `sides` has a bit for each box_side that gets an axis. */
void picture_draw_map(canvas *sheet, box map, const picture *content);
void picture_draw_axes(canvas *sheet, box map, const picture *content, const theme *look,
                       unsigned sides);
void picture_draw_bar(canvas *sheet, box bar, const picture *content, const theme *look);

#endif
