/* A map with its axes, colour bar, peaks and warnings: what a PNG holds and the window shows. */
#ifndef BEAMCAM_PICTURE_H
#define BEAMCAM_PICTURE_H

#include "display/draw/page.h"
#include "src/common/level.h"

typedef struct {
    const bc_info *info;
    const bc_scale *scale;
    const uint32_t *layer; /* NULL: there is no source to show */
    double top_power;      /* of the colour bar; 0 if there is none */
    level_unit unit;
    const bc_spot *peaks;
    int n_peaks;
    const char *title, *caption;
    const char *const *warnings; /* ends with NULL */
    const char *remark;          /* written across the map; or "" */
    bool is_bare, hides_peaks;

    /* In the window the picture is dark, leaves room for panels, and keeps its size whatever the
     * warnings are. */
    bool is_on_screen;
    bool keeps_size; /* that alone, for a film */
} picture;

typedef struct {
    box map;
    box side, below; /* the room for panels */
} picture_layout;

picture_layout picture_lay_out(const picture *content);

/* Gives the canvas its size too. */
bool picture_draw(canvas *sheet, const picture *content, bc_error *error);

/* Its parts, for other figures. `sides` has a bit for each box_side that gets an axis. */
void picture_draw_map(canvas *sheet, box map, const picture *content);
void picture_draw_axes(canvas *sheet, box map, const bc_info *info, const theme *look,
                       unsigned sides);
void picture_draw_bar(canvas *sheet, box bar, const picture *content, const theme *look);

#endif
