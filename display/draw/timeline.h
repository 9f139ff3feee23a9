/* Events over time: a row of bars for each place. */
#ifndef BEAMCAM_TIMELINE_H
#define BEAMCAM_TIMELINE_H

#include "display/draw/canvas.h"

enum { TIMELINE_ROWS = 8, TIMELINE_COLUMNS = 160 };

typedef struct {
    bool
        has_clock; /* times are local ones, in seconds since 1970; else they count from the start */
    double span_s[2];
    int n_rows;
    int places[TIMELINE_ROWS]; /* 0 stands for all the others */
    int counts[TIMELINE_ROWS][TIMELINE_COLUMNS];
} timeline;

/* On paper, with its axes. */
int timeline_height(const timeline *events);
void timeline_draw(canvas *sheet, int x, int y, int width, const timeline *events);

#endif
