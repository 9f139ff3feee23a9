/* What every figure has round its content: the paper, a title, a caption and the warnings. */
#ifndef BEAMCAM_PAGE_H
#define BEAMCAM_PAGE_H

#include "display/draw/canvas.h"

enum { PAGE_EDGE = 16, PAGE_MAX_COVERED = 4 };

typedef struct {
    uint32_t paper, ink, faint, alarm;
} theme;

extern const theme on_paper, on_screen;

typedef struct {
    const char *title, *caption;
    const char *const *warnings; /* ends with NULL; NULL for none */
    const theme *look;
    int width, height; /* that the content needs; the warnings come below */
    /* Unless 0, the page keeps its size: the warnings get so much, and `foot` is left free below.
     */
    int warnings_height, foot;
    /* What the content covers needs no paper, which would be a third of a frame's cost. The boxes
     * must not overlap. */
    box covered[PAGE_MAX_COVERED];
} page;

/* Starts the canvas too. */
bool page_start(canvas *sheet, const page *frame, bc_error *error);

#endif
