#include "display/draw/canvas.h"

#include "display/draw/font.h"
#include "display/draw/utf8.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LINE_SIZE = 512, MAX_SIDE = 32767 /* cairo's limit */ };

static bool check_status(cairo_status_t status, bc_error *error)
{
    if (status == CAIRO_STATUS_SUCCESS)
        return true;
    return FAIL(error, BC_ERROR_SYSTEM, "cannot draw the picture: %s",
                cairo_status_to_string(status));
}

/* Letters are fitted to the pixels where there are any. The desktop's wishes count for nothing. */
static bool open_fonts(canvas *sheet, bc_error *error)
{
    static const double heights[N_FONTS] = {
        [FONT_SMALL] = 12, [FONT_BODY] = 13, [FONT_TITLE] = 17, [FONT_HEADLINE] = 26};
    const bool is_fitted = !sheet->open_page;
    cairo_font_face_t *face = font_find_face(error);
    if (!face)
        return false;
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options,
                                      is_fitted ? CAIRO_HINT_STYLE_SLIGHT : CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options,
                                        is_fitted ? CAIRO_HINT_METRICS_ON : CAIRO_HINT_METRICS_OFF);
    cairo_matrix_t to_units, to_pixels;
    cairo_matrix_init_scale(&to_pixels, sheet->scale, sheet->scale);
    bool is_open = true;
    for (int size = 0; is_open && size < N_FONTS; size++) {
        cairo_matrix_init_scale(&to_units, heights[size], heights[size]);
        sheet->fonts[size] = cairo_scaled_font_create(face, &to_units, &to_pixels, options);
        is_open = check_status(cairo_scaled_font_status(sheet->fonts[size]), error);
    }
    cairo_font_options_destroy(options);
    return is_open;
}

canvas *canvas_create_page(page_opener *open_page, void *context, double scale, bc_error *error)
{
    canvas *sheet = allocate(sizeof *sheet, error);
    if (!sheet)
        return NULL;
    *sheet = (canvas){open_page, context, scale};
    if (open_fonts(sheet, error))
        return sheet;
    canvas_destroy(sheet);
    return NULL;
}

canvas *canvas_create(double scale, bc_error *error)
{
    return canvas_create_page(NULL, NULL, scale, error);
}

void canvas_destroy(canvas *sheet)
{
    if (!sheet)
        return;
    cairo_destroy(sheet->pen);
    for (int size = 0; size < N_FONTS; size++)
        cairo_scaled_font_destroy(sheet->fonts[size]);
    free(sheet->scratch);
    free(sheet->pixels);
    free(sheet);
}

static bool resize_pixels(canvas *sheet, int n_cols, int n_rows, bc_error *error)
{
    if (n_cols > MAX_SIDE || n_rows > MAX_SIDE)
        return FAIL(error, BC_ERROR_SETTING,
                    "the picture would have %dx%d pixels, and %d on a side is the limit; give a "
                    "smaller --size",
                    n_cols, n_rows, MAX_SIDE);
    if (n_cols == sheet->n_cols && n_rows == sheet->n_rows)
        return true;
    uint32_t *pixels = realloc(sheet->pixels, sizeof *pixels * n_cols * n_rows);
    if (!pixels)
        return FAIL_MEMORY(error);
    sheet->pixels = pixels;
    sheet->n_cols = n_cols;
    sheet->n_rows = n_rows;
    return true;
}

static cairo_surface_t *wrap_pixels(const uint32_t *pixels, int width, int height)
{
    return cairo_image_surface_create_for_data((unsigned char *)pixels, CAIRO_FORMAT_RGB24, width,
                                               height, width * (int)sizeof *pixels);
}

bool canvas_start(canvas *sheet, int width, int height, bc_error *error)
{
    const int n_cols = (int)lround(width * sheet->scale),
              n_rows = (int)lround(height * sheet->scale);
    cairo_destroy(sheet->pen);
    sheet->pen = NULL;
    if (!sheet->open_page && !resize_pixels(sheet, n_cols, n_rows, error))
        return false;
    cairo_surface_t *surface =
        sheet->open_page
            ? sheet->open_page(sheet->page_context, width * sheet->scale, height * sheet->scale)
            : wrap_pixels(sheet->pixels, n_cols, n_rows);
    sheet->pen = cairo_create(surface);
    cairo_surface_destroy(surface);
    sheet->width = width;
    sheet->height = height;
    sheet->failure = CAIRO_STATUS_SUCCESS;
    cairo_scale(sheet->pen, sheet->scale, sheet->scale);
    cairo_set_line_cap(sheet->pen, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(sheet->pen, CAIRO_LINE_JOIN_ROUND);
    return check_status(cairo_status(sheet->pen), error);
}

bool canvas_finish(canvas *sheet, bc_error *error)
{
    cairo_surface_flush(cairo_get_target(sheet->pen));
    return check_status(sheet->failure, error) && check_status(cairo_status(sheet->pen), error);
}

void canvas_turn_page(canvas *sheet)
{
    cairo_show_page(sheet->pen);
}

void *canvas_borrow(canvas *sheet, size_t n_bytes)
{
    if (n_bytes > sheet->scratch_size) {
        free(sheet->scratch);
        sheet->scratch = malloc(n_bytes);
        sheet->scratch_size = sheet->scratch ? n_bytes : 0;
    }
    if (!sheet->scratch)
        sheet->failure = CAIRO_STATUS_NO_MEMORY;
    return sheet->scratch;
}

static void set_colour(canvas *sheet, uint32_t colour)
{
    cairo_set_source_rgba(sheet->pen, (colour >> 16 & 0xFF) / 255.0, (colour >> 8 & 0xFF) / 255.0,
                          (colour & 0xFF) / 255.0, (colour >> 24) / 255.0);
}

static double snap(const canvas *sheet, double place)
{
    return sheet->open_page ? place : floor(place * sheet->scale + 0.5) / sheet->scale;
}

static void add_rectangle(canvas *sheet, point top_left, point bottom_right)
{
    const double x = snap(sheet, top_left.x), y = snap(sheet, top_left.y);
    cairo_rectangle(sheet->pen, x, y, snap(sheet, bottom_right.x) - x,
                    snap(sheet, bottom_right.y) - y);
}

static void add_box(canvas *sheet, box area)
{
    add_rectangle(sheet, (point){area.x, area.y},
                  (point){area.x + area.width, area.y + area.height});
}

static void fill_path(canvas *sheet, uint32_t colour)
{
    set_colour(sheet, colour);
    cairo_fill(sheet->pen);
}

void canvas_clip(canvas *sheet, box area)
{
    cairo_save(sheet->pen);
    add_box(sheet, area);
    cairo_clip(sheet->pen);
}

void canvas_unclip(canvas *sheet)
{
    cairo_restore(sheet->pen);
}

void canvas_fill(canvas *sheet, box area, uint32_t colour)
{
    add_box(sheet, area);
    fill_path(sheet, colour);
}

void canvas_fill_all(canvas *sheet, const box *areas, int count, uint32_t colour)
{
    for (int i = 0; i < count; i++)
        add_box(sheet, areas[i]);
    fill_path(sheet, colour);
}

void canvas_fill_between(canvas *sheet, point top_left, point bottom_right, uint32_t colour)
{
    add_rectangle(sheet, top_left, bottom_right);
    fill_path(sheet, colour);
}

/* It runs the other way round. */
box canvas_make_hole(box area)
{
    return (box){area.x + area.width, area.y, -area.width, area.height};
}

void canvas_frame(canvas *sheet, box area, uint32_t colour)
{
    add_box(sheet, (box){area.x - 1, area.y - 1, area.width + 2, area.height + 2});
    add_box(sheet, canvas_make_hole(area));
    fill_path(sheet, colour);
}

void canvas_dot(canvas *sheet, point middle, double radius, uint32_t colour)
{
    cairo_arc(sheet->pen, middle.x, middle.y, radius, 0, 2 * M_PI);
    fill_path(sheet, colour);
}

void canvas_move_to(canvas *sheet, point at)
{
    cairo_move_to(sheet->pen, at.x, at.y);
}

void canvas_line_to(canvas *sheet, point at)
{
    cairo_line_to(sheet->pen, at.x, at.y);
}

void canvas_stroke(canvas *sheet, double thickness, uint32_t colour, uint32_t rim)
{
    if (rim) {
        set_colour(sheet, rim);
        cairo_set_line_width(sheet->pen, thickness + 1.5);
        cairo_stroke_preserve(sheet->pen);
    }
    set_colour(sheet, colour);
    cairo_set_line_width(sheet->pen, thickness);
    cairo_stroke(sheet->pen);
}

/* Takes the image over. Finishing it makes a page keep its own copy of the pixels. */
static void paint_image(cairo_t *pen, cairo_surface_t *image, point at, point size,
                        cairo_filter_t filter)
{
    cairo_save(pen);
    cairo_translate(pen, at.x, at.y);
    cairo_rectangle(pen, 0, 0, size.x, size.y);
    cairo_clip(pen);
    if (cairo_surface_status(image) == CAIRO_STATUS_SUCCESS)
        cairo_scale(pen, size.x / cairo_image_surface_get_width(image),
                    size.y / cairo_image_surface_get_height(image));
    cairo_set_source_surface(pen, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(pen), filter);
    /* Among pixels the factor is rounded, and the image could stop short of the edge. */
    if (cairo_surface_get_type(cairo_get_target(pen)) == CAIRO_SURFACE_TYPE_IMAGE)
        cairo_pattern_set_extend(cairo_get_source(pen), CAIRO_EXTEND_PAD);
    cairo_paint(pen);
    cairo_restore(pen);
    cairo_surface_finish(image);
    cairo_surface_destroy(image);
}

/* Many viewers of documents blur an image as they stretch it, so its pixels are repeated first. */
static cairo_surface_t *repeat_pixels(canvas *sheet, cairo_surface_t *image, int width, int height)
{
    cairo_surface_t *larger = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    cairo_t *pen = cairo_create(larger);
    paint_image(pen, image, (point){0, 0}, (point){width, height}, CAIRO_FILTER_NEAREST);
    if (cairo_status(pen) != CAIRO_STATUS_SUCCESS)
        sheet->failure = cairo_status(pen);
    cairo_destroy(pen);
    return larger;
}

static void paste(canvas *sheet, box area, cairo_surface_t *image, cairo_filter_t filter)
{
    const point at = {snap(sheet, area.x), snap(sheet, area.y)};
    paint_image(
        sheet->pen, image, at,
        (point){snap(sheet, area.x + area.width) - at.x, snap(sheet, area.y + area.height) - at.y},
        filter);
}

void canvas_paste(canvas *sheet, box area, const uint32_t *pixels, int width, int height)
{
    cairo_surface_t *image = wrap_pixels(pixels, width, height);
    if (sheet->open_page && (width < area.width || height < area.height))
        image = repeat_pixels(sheet, image, width * ((area.width + width - 1) / width),
                              height * ((area.height + height - 1) / height));
    paste(sheet, area, image, CAIRO_FILTER_NEAREST);
}

void canvas_paste_smoothly(canvas *sheet, box area, const uint32_t *pixels, int width, int height)
{
    paste(sheet, area, wrap_pixels(pixels, width, height), CAIRO_FILTER_BILINEAR);
}

typedef struct {
    int n_glyphs;
    cairo_glyph_t glyphs[LINE_SIZE];
    double length;
} glyph_line;

/* cairo allocates nothing here, since no glyph has less than a byte. A failure stays in the font.
 */
static void set_line(cairo_scaled_font_t *font, const char *text, glyph_line *line)
{
    char cut[LINE_SIZE], mended[UTF8_GROWTH * LINE_SIZE];
    cairo_glyph_t *glyphs = line->glyphs;
    cairo_text_extents_t extents;
    snprintf(cut, sizeof cut, "%s", text);
    line->n_glyphs = LINE_SIZE;
    if (cairo_scaled_font_text_to_glyphs(font, 0, 0, utf8_mend(cut, mended, sizeof mended), -1,
                                         &glyphs, &line->n_glyphs, NULL, NULL,
                                         NULL) != CAIRO_STATUS_SUCCESS)
        line->n_glyphs = 0;
    line->length = 0;
    if (line->n_glyphs == 0)
        return;
    const cairo_glyph_t *last = &line->glyphs[line->n_glyphs - 1];
    cairo_scaled_font_glyph_extents(font, last, 1, &extents);
    line->length = last->x + extents.x_advance;
}

void canvas_text(canvas *sheet, double x, double y, text_style style, const char *text)
{
    cairo_scaled_font_t *font = sheet->fonts[style.size];
    cairo_font_extents_t room;
    glyph_line line;
    cairo_scaled_font_extents(font, &room);
    set_line(font, text, &line);
    const double depth = room.ascent + room.descent;
    cairo_save(sheet->pen);
    if (style.reads_upwards) {
        cairo_translate(sheet->pen, snap(sheet, x - style.anchor_x * depth + room.ascent),
                        snap(sheet, y + (1 - style.anchor_y) * line.length));
        cairo_rotate(sheet->pen, -M_PI / 2);
    } else {
        cairo_translate(sheet->pen, snap(sheet, x - style.anchor_x * line.length),
                        snap(sheet, y - style.anchor_y * depth + room.ascent));
    }
    cairo_set_scaled_font(sheet->pen, font);
    set_colour(sheet, style.colour);
    cairo_show_glyphs(sheet->pen, line.glyphs, line.n_glyphs);
    cairo_restore(sheet->pen);
}

int canvas_text_width(const canvas *sheet, font_size size, const char *text)
{
    glyph_line line;
    set_line(sheet->fonts[size], text, &line);
    return (int)ceil(line.length);
}

/* Between two characters; the first always stays. Returns the length that is left. */
static size_t cut_line(const canvas *sheet, font_size size, int width, char *line)
{
    size_t length = strlen(line);
    for (int now; length > 1 && (now = canvas_text_width(sheet, size, line)) > width;) {
        size_t shorter =
            (size_t)fmin((double)length - 1, fmax(1, 1.1 * (double)length * width / now));
        while (shorter > 0 && (line[shorter] & 0xC0) == 0x80)
            shorter--;
        if (shorter == 0)
            break;
        length = shorter;
        line[length] = '\0';
    }
    return length;
}

void canvas_text_within(canvas *sheet, double x, double y, int width, text_style style,
                        const char *text)
{
    static const char dots[] = "…";
    char line[LINE_SIZE];
    snprintf(line, sizeof line - sizeof dots, "%s", text);
    if (canvas_text_width(sheet, style.size, line) > width)
        memcpy(line + cut_line(sheet, style.size,
                               width - canvas_text_width(sheet, style.size, dots), line),
               dots, sizeof dots);
    canvas_text(sheet, x, y, style, line);
}

int canvas_line_height(const canvas *sheet, font_size size)
{
    cairo_font_extents_t room;
    cairo_scaled_font_extents(sheet->fonts[size], &room);
    return (int)lround(room.height) + 2;
}

int canvas_paragraph(canvas *sheet, box area, text_style style, const char *text)
{
    const int line_height = canvas_line_height(sheet, style.size);
    int height = 0;
    for (char line[LINE_SIZE]; *text; height += line_height) {
        snprintf(line, sizeof line, "%s", text);
        const size_t length = cut_line(sheet, style.size, area.width, line);
        char *space = strrchr(line, ' ');
        if (space && text[length] && text[length] != ' ')
            *space = '\0';
        if (height + line_height <= area.height)
            canvas_text(sheet, area.x, area.y + height, style, line);
        text += strlen(line);
        text += strspn(text, " ");
    }
    return height;
}
