/* What all pictures are drawn on, through cairo. It needs no display.
 *
 * Places are in units from the top left corner, and a unit is `scale` pixels. Colours are
 * 0xAARRGGBB. A call that fails makes the later ones do nothing, and canvas_finish reports it. */
#ifndef BEAMCAM_CANVAS_H
#define BEAMCAM_CANVAS_H

#include "src/common/error.h"

#include <cairo.h>

typedef struct {
    int x, y, width, height;
} box;

typedef struct {
    double x, y;
} point;

typedef enum { FONT_SMALL, FONT_BODY, FONT_TITLE, FONT_HEADLINE, N_FONTS } font_size;

/* Makes the surface of a document's page, of so many of its own units. */
typedef cairo_surface_t *page_opener(void *context, double width, double height);

/* Only the functions below change it. */
typedef struct {
    page_opener *open_page; /* NULL for a canvas of pixels */
    void *page_context;
    double scale;
    int width, height;  /* in units */
    int n_cols, n_rows; /* of the pixels */
    uint32_t *pixels;   /* NULL for a page */

    cairo_t *pen;
    cairo_status_t failure; /* of what the pen does not know of */
    cairo_scaled_font_t *fonts[N_FONTS];
    void *scratch;
    size_t scratch_size;
} canvas;

/* Text is placed by a point of its bounding box: (0, 0) is the top left, (1, 1) the bottom right.
 */
typedef struct {
    font_size size;
    uint32_t colour;
    double anchor_x, anchor_y;
    bool reads_upwards;
} text_style;

/* The first draws into pixels, and the second onto a page. */
canvas *canvas_create(double scale, bc_error *error);
canvas *canvas_create_page(page_opener *open_page, void *context, double scale, bc_error *error);
void canvas_destroy(canvas *sheet);

/* Each picture lies between these two, and must cover the whole canvas. Text can be measured at any
 * time. */
bool canvas_start(canvas *sheet, int width, int height, bc_error *error);
bool canvas_finish(canvas *sheet, bc_error *error);

/* In a PDF, begins another page of the same size. */
void canvas_turn_page(canvas *sheet);

/* Memory to work in, until the next call; or NULL, which counts as a failure. */
void *canvas_borrow(canvas *sheet, size_t n_bytes);

/* Nothing is drawn outside the area, until the second is called. */
void canvas_clip(canvas *sheet, box area);
void canvas_unclip(canvas *sheet);

/* Among pixels, the edges of these four move to the nearest boundary, and so stay sharp. A frame
 * is a line of one unit just outside the area. */
void canvas_fill(canvas *sheet, box area, uint32_t colour);
void canvas_fill_all(canvas *sheet, const box *areas, int count, uint32_t colour);
void canvas_fill_between(canvas *sheet, point top_left, point bottom_right, uint32_t colour);
void canvas_frame(canvas *sheet, box area, uint32_t colour);

/* For canvas_fill_all: a box that cuts this area out of another. */
box canvas_make_hole(box area);

void canvas_dot(canvas *sheet, point middle, double radius, uint32_t colour);

/* The first two add to a path. The third draws and ends it, with a border in the colour `rim`
 * unless that is 0. */
void canvas_move_to(canvas *sheet, point at);
void canvas_line_to(canvas *sheet, point at);
void canvas_stroke(canvas *sheet, double thickness, uint32_t colour, uint32_t rim);

/* Stretches pixels [height][width] over an area, without blurring them. They count as opaque. */
void canvas_paste(canvas *sheet, box area, const uint32_t *pixels, int width, int height);
/* The same, with a blend between neighbours. */
void canvas_paste_smoothly(canvas *sheet, box area, const uint32_t *pixels, int width, int height);

/* Text may hold any bytes. */
void canvas_text(canvas *sheet, double x, double y, text_style style, const char *text);
/* Cuts it short where it is wider. */
void canvas_text_within(canvas *sheet, double x, double y, int width, text_style style,
                        const char *text);
int canvas_text_width(const canvas *sheet, font_size size, const char *text);
int canvas_line_height(const canvas *sheet, font_size size);

/* Breaks text at its spaces, or in a word that is too long, and draws the lines that fit the area.
 * Returns the height that all of them need, so an area of no height only measures. */
int canvas_paragraph(canvas *sheet, box area, text_style style, const char *text);

#endif
