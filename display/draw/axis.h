/* Ticks and their labels along one side of a box. */
#ifndef BEAMCAM_AXIS_H
#define BEAMCAM_AXIS_H

#include "display/draw/canvas.h"

typedef enum { SIDE_BOTTOM, SIDE_TOP, SIDE_LEFT, SIDE_RIGHT } box_side;

typedef enum {
    AXIS_LINEAR,
    AXIS_DEGREES,
    AXIS_TANGENT /* degrees, over a flat picture: position goes with the tangent */
} axis_kind;

typedef struct {
    box_side side;
    axis_kind kind;
    double low, high; /* at the left or bottom, and at the right or top */
    double inset;     /* of those two values from the box's edges, in units */
    const char *name; /* or NULL */
    uint32_t rule;    /* the colour of a line across the box at each tick on the left; 0 for none */
} axis;

void axis_draw(canvas *sheet, box area, axis scale, uint32_t colour);

/* `along` counts units from the left or the bottom. Returns how far the label reaches out. */
int axis_draw_tick(canvas *sheet, box area, box_side side, double along, const char *label,
                   uint32_t colour);

/* With a typeset minus sign, and none before a zero. Returns `text`. */
enum { NUMBER_SIZE = 32 };
const char *axis_format(char text[NUMBER_SIZE], double value, int decimals, const char *suffix);

#endif
