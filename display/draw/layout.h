/* Where everything lies in a window of any size. The picture gets its room first. The panels flow
 * into what is left beside or below it, and onto further pages where they do not fit. */
#ifndef BEAMCAM_LAYOUT_H
#define BEAMCAM_LAYOUT_H

#include "display/draw/dashboard.h"

enum { LAYOUT_MAX_PAGES = 6 };

/* What is not shown has no size. */
typedef struct {
    int width, height;
    box heading, map, colour_bar, time_bar, foot;
    bool has_axes;
    box peaks, spectrogram, spectrum, meters;
    box buttons[N_CONTROLS][2]; /* for down and for up; one button is both */
    int n_pages, page;
    box tabs[LAYOUT_MAX_PAGES];
    const char *page_names[LAYOUT_MAX_PAGES];
} screen_layout;

screen_layout layout_make(const picture *content, const dashboard *board);

typedef struct {
    enum { HIT_NOTHING, HIT_MAP, HIT_CONTROL, HIT_TAB, HIT_SPECTRUM, HIT_BAR, HIT_METER } kind;
    int index;          /* of the meter or the tab */
    control_id control; /* and -1 for down, else 1 */
    int direction;
    /* These are valid anywhere, for a drag that leaves its panel. */
    int col, row; /* of the map */
    double frequency_hz, share_of_bar;
    double azimuth_rad; /* on a compass; else NaN */
} hit;

hit layout_find(const picture *content, const dashboard *board, int x, int y);

/* Where a control's button lies, or the panel "map", "spectrum", "spectrogram", "time-bar" or
 * "meters". It has no size if there is no such thing, or if that is not shown. */
box layout_locate(const picture *content, const dashboard *board, const char *name, int direction);

#endif
