/* Pixels in memory, and the few things that are drawn on them. It needs no display.
 * Colours are 0xAARRGGBB, and drawing is cut off at the canvas's edge. */
#ifndef BEAMCAM_CANVAS_H
#define BEAMCAM_CANVAS_H

#include "src/common/error.h"

typedef struct {
    int x, y, width, height;
} box;

typedef enum { FONT_SMALL, FONT_BODY, FONT_TITLE, N_FONTS } font_size;

typedef struct {
    int width, height;
    uint32_t *pixels; /* [height][width] */
    struct canvas_fonts *fonts;
} canvas;

/* Text is placed by a point of its bounding box: (0, 0) is the top left, (1, 1) the bottom right.
 */
typedef struct {
    font_size size;
    uint32_t colour;
    double anchor_x, anchor_y;
    bool reads_upwards;
} text_style;

canvas *canvas_create(bc_error *error);
void canvas_destroy(canvas *sheet);

/* Leaves the pixels undefined. */
bool canvas_resize(canvas *sheet, int width, int height, bc_error *error);

void canvas_fill(canvas *sheet, box area, uint32_t colour);
/* A line of one pixel just outside the area. */
void canvas_frame(canvas *sheet, box area, uint32_t colour);
void canvas_ring(canvas *sheet, double x, double y, double radius, double thickness,
                 uint32_t colour);
/* Smooth, and two pixels thick. */
void canvas_line(canvas *sheet, double x0, double y0, double x1, double y1, uint32_t colour);
/* Stretches opaque pixels [height][width] over an area that lies inside the canvas. */
void canvas_paste(canvas *sheet, box area, const uint32_t *pixels, int width, int height);

void canvas_text(canvas *sheet, int x, int y, text_style style, const char *text);
int canvas_text_width(const canvas *sheet, font_size size, const char *text);
int canvas_line_height(const canvas *sheet, font_size size);

/* Breaks text at its spaces, and draws the lines that fit the area. Returns the height that all of
 * them need, so an area of no height only measures. */
int canvas_paragraph(canvas *sheet, box area, text_style style, const char *text);

#endif
