/* A map with its axes, colour bar, peaks and warnings: what a PNG holds and the window shows. */
#ifndef BEAMCAM_PICTURE_H
#define BEAMCAM_PICTURE_H

#include "display/canvas.h"
#include "src/level.h"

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
    bool is_bare;

    /* In the window the picture is dark, and keeps its size whatever the warnings are. */
    bool is_on_screen;
    const char *status;
    const char *const *help; /* a key, then what it does, and so on up to NULL; or NULL */
} picture;

/* Gives the canvas its size too. */
bool picture_draw(canvas *sheet, const picture *content, bc_error *error);

/* The map's pixel at a point of the canvas, if there is one. */
bool picture_find_pixel(const picture *content, int x, int y, int *col, int *row);

#endif
