/* What every figure has round its content: the paper, a title, a caption and the warnings. */
#ifndef BEAMCAM_PAGE_H
#define BEAMCAM_PAGE_H

#include "display/draw/canvas.h"

enum { PAGE_EDGE = 16 };

typedef struct {
    uint32_t paper, ink, faint, alarm;
} theme;

extern const theme on_paper, on_screen;

typedef struct {
    const char *title, *caption;
    const char *const *warnings; /* ends with NULL; NULL for none */
    const theme *look;
    int width, height;   /* that the content needs; the warnings come below */
    int warnings_height; /* unless 0, the page keeps its size, and the warnings get so much */
    box covered; /* by the content: it needs no paper, which would be a third of a frame's cost */
} page;

/* Starts the canvas too. */
bool page_start(canvas *sheet, const page *frame, bc_error *error);

#endif
