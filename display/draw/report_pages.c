#include "display/draw/report_pages.h"

#include "display/draw/axis.h"
#include "display/draw/page.h"

#include <math.h>
#include <stdio.h>

enum {
    WIDTH = 794,
    HEIGHT = 1123,
    MARGIN = 52,
    INNER = WIDTH - 2 * MARGIN,
    FOOT = HEIGHT - 58,
    GAP = 10,
    PICTURE_WIDTH = 410,
    PICTURE_HEIGHT = 280,
    FACTS_X = MARGIN + PICTURE_WIDTH + GAP,
    NAME_WIDTH = 70,
    PLOT_HEIGHT = 88,
    PLOT_ROOM = PLOT_HEIGHT + 50,
    NUMBER_WIDTH = 30,
    N_COLUMNS = 5
};
static const uint32_t accent = 0xFF1F4E79, stripe = 0xFFF1F4F8, rule = 0xFFC8CED6,
                      white = 0xFFFFFFFF;
static const int column_widths[N_COLUMNS] = {36, 256, 156, 136, 106};

typedef struct {
    canvas *sheet;
    const report_content *content;
    int page, y;
} writer;

/* Returns its height; with `draws` false it only measures. */
static int write_text(const writer *w, box area, font_size size, uint32_t colour, const char *text,
                      bool draws)
{
    area.height = draws ? HEIGHT : 0;
    return canvas_paragraph(w->sheet, area, (text_style){size, colour, 0, 0, false}, text);
}

static void write_foot(const writer *w)
{
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "page %d", w->page);
    canvas_fill(w->sheet, (box){MARGIN, FOOT + 10, INNER, 1}, rule);
    canvas_text_within(w->sheet, MARGIN, FOOT + 16, INNER - 80,
                       (text_style){FONT_SMALL, on_paper.faint, 0, 0, false}, w->content->title);
    canvas_text(w->sheet, WIDTH - MARGIN, FOOT + 16,
                (text_style){FONT_SMALL, on_paper.faint, 1, 0, false}, number);
}

/* Returns whether that took a new page. */
static bool make_room(writer *w, int height)
{
    if (w->y + height <= FOOT || w->y == MARGIN)
        return false;
    write_foot(w);
    canvas_turn_page(w->sheet);
    w->page++;
    w->y = MARGIN;
    return true;
}

static int write_cells(const writer *w, const char *const cells[N_COLUMNS], uint32_t colour,
                       bool draws)
{
    int height = 0;
    for (int i = 0, x = MARGIN; i < N_COLUMNS; x += column_widths[i++]) {
        const box cell = {x + 6, w->y + 5, column_widths[i] - 10};
        height = (int)fmax(height, write_text(w, cell, FONT_SMALL, colour, cells[i], draws));
    }
    return height + 8;
}

static void write_row(writer *w, const char *const cells[N_COLUMNS], uint32_t paper, uint32_t ink)
{
    canvas_fill(w->sheet, (box){MARGIN, w->y, INNER, write_cells(w, cells, ink, false)}, paper);
    w->y += write_cells(w, cells, ink, true);
}

static void write_table(writer *w)
{
    const char *const headings[] = {"No.", "Finding", "Time", "Place", w->content->level_name};
    write_row(w, headings, accent, white);
    for (int i = 0; i < w->content->n_entries; i++) {
        const report_entry *entry = w->content->entries[i];
        char number[NUMBER_SIZE];
        const char *const cells[] = {axis_format(number, i + 1, 0, ""), entry->heading, entry->time,
                                     entry->place, entry->level};
        if (make_room(w, write_cells(w, cells, 0, false)))
            write_row(w, headings, accent, white);
        write_row(w, cells, i % 2 ? stripe : white, on_paper.ink);
    }
    canvas_fill(w->sheet, (box){MARGIN, w->y, INNER, 1}, rule);
    w->y += 3 * GAP;
}

static void write_opening(writer *w)
{
    const report_content *content = w->content;
    w->y +=
        write_text(w, (box){MARGIN, w->y, INNER}, FONT_HEADLINE, accent, content->title, true) + 4;
    w->y += write_text(w, (box){MARGIN, w->y, INNER}, FONT_BODY, on_paper.faint, content->subtitle,
                       true);
    w->y += 2 * GAP;
    write_table(w);
    if (!content->events)
        return;
    make_room(w, 30 + timeline_height(content->events));
    write_text(w, (box){MARGIN, w->y, INNER}, FONT_TITLE, accent, "Events over time", true);
    timeline_draw(w->sheet, MARGIN, w->y + 30, INNER, content->events);
    w->y += 30 + timeline_height(content->events) + 2 * GAP;
}

static int write_facts(const writer *w, int top, const report_entry *entry, bool draws)
{
    const int text_x = FACTS_X + NAME_WIDTH;
    int y = top;
    for (int i = 0; i < entry->n_facts; i++) {
        write_text(w, (box){FACTS_X, y, NAME_WIDTH}, FONT_SMALL, on_paper.faint,
                   entry->facts[i].name, draws);
        y += 5 + write_text(w, (box){text_x, y, WIDTH - MARGIN - text_x}, FONT_SMALL, on_paper.ink,
                            entry->facts[i].text, draws);
    }
    return y - top;
}

static void draw_spectrum(const writer *w, int y, const plot *spectrum)
{
    enum { LEFT = 56, LEGEND = 124 };
    const box area = {MARGIN + LEFT, y, INNER - LEFT - LEGEND, PLOT_HEIGHT};
    plot_draw_curves(w->sheet, area, spectrum);
    for (int i = 0; i < spectrum->n_curves; i++) {
        const int x = area.x + area.width + 14;
        canvas_fill(w->sheet, (box){x, y + 18 * i + 6, 14, 3}, plot_colour(i));
        canvas_text(w->sheet, x + 20, y + 18 * i,
                    (text_style){FONT_SMALL, on_paper.ink, 0, 0, false}, spectrum->curves[i].name);
    }
}

/* Returns its height. */
static int write_entry(const writer *w, int index, const report_figures *figures, bool draws)
{
    const report_entry *entry = w->content->entries[index];
    char number[NUMBER_SIZE];
    int y = w->y;
    write_text(w, (box){MARGIN, y, 2 * NUMBER_WIDTH}, FONT_TITLE, accent,
               axis_format(number, index + 1, 0, ""), draws);
    const int indent =
        (int)fmax(NUMBER_WIDTH, canvas_text_width(w->sheet, FONT_TITLE, number) + GAP);
    y += write_text(w, (box){MARGIN + indent, y, INNER - indent}, FONT_TITLE, accent,
                    entry->heading, draws);
    if (draws)
        canvas_fill(w->sheet, (box){MARGIN, y + 1, INNER, 1}, accent);
    y += GAP;
    int height = write_facts(w, y + 4, entry, draws) + 4;
    if (figures->pixels) {
        const double scale =
            fmin(1.0 * PICTURE_WIDTH / figures->width, 1.0 * PICTURE_HEIGHT / figures->height);
        const box area = {MARGIN, y, (int)fmax(1, scale * figures->width),
                          (int)fmax(1, scale * figures->height)};
        if (draws)
            canvas_paste_smoothly(w->sheet, area, figures->pixels, figures->width, figures->height);
        height = (int)fmax(height, area.height);
    }
    y += height + 6;
    if (draws && figures->spectrum.n_rows > 0)
        draw_spectrum(w, y, &figures->spectrum);
    y += figures->spectrum.n_rows > 0 ? PLOT_ROOM - 6 : 0;
    y += write_text(w, (box){MARGIN, y, INNER}, FONT_SMALL, on_paper.faint, entry->remarks, draws);
    y += write_text(w, (box){MARGIN, y, INNER}, FONT_SMALL, on_paper.alarm, entry->warnings, draws);
    return y - w->y;
}

bool report_pages_draw(canvas *sheet, const report_content *content, bc_error *error)
{
    writer w = {sheet, content, 1, MARGIN};
    if (!canvas_start(sheet, WIDTH, HEIGHT, error))
        return false;
    write_opening(&w);
    for (int i = 0; i < content->n_entries; i++) {
        report_figures figures = {0};
        if (!content->fetch(content->context, i, &figures, error))
            return false;
        make_room(&w, write_entry(&w, i, &figures, false));
        w.y += write_entry(&w, i, &figures, true) + 2 * GAP;
    }
    write_foot(&w);
    return true;
}
