#include "display/draw/summary.h"

#include "display/draw/axis.h"
#include "display/draw/plot.h"

#include <stdio.h>

enum {
    LEFT = 84,
    TOP = 104,
    WIDTH = 640,
    HEIGHT = 480,
    BOTTOM = 64,
    GAP = 24,
    ROW = 21,
    N_CELLS = 5
};
static const int right_ends[N_CELLS] = {54, 110, 178, 246, 320};
static const uint32_t white = 0xFFFFFFFF, blank = 0xFFF2F2F2, shadow = 0xD0000000;

static uint32_t choose_colour(const watch_summary *content, int index)
{
    const int n_rows = content->events.n_rows;
    return plot_colour(index < n_rows ? index : n_rows - 1);
}

/* A ring leaves the part itself in sight. */
static void mark_place(canvas *sheet, box map, const watch_summary *content, int index)
{
    enum { N_SIDES = 40 };
    const summary_place *place = &content->places[index];
    const double radius = 12 + 16 * sqrt((double)place->count / (double)content->places[0].count);
    const point at = {map.x + place->across * map.width, map.y + place->down * map.height};
    for (int i = 0; i <= N_SIDES; i++)
        canvas_line_to(sheet, (point){at.x + radius * cos(2 * M_PI * i / N_SIDES),
                                      at.y + radius * sin(2 * M_PI * i / N_SIDES)});
    canvas_stroke(sheet, 3, choose_colour(content, index), white);
    char text[2 * NUMBER_SIZE];
    snprintf(text, sizeof text, "place %d: %lld×", place->number, (long long)place->count);
    const int width = canvas_text_width(sheet, FONT_SMALL, text) + 10;
    const box tag = {(int)fmin(fmax(at.x - width / 2.0, map.x), map.x + map.width - width),
                     (int)(place->down < 0.5 ? at.y + radius + 5 : at.y - radius - 23), width, 18};
    canvas_fill(sheet, tag, shadow);
    canvas_text(sheet, tag.x + width / 2.0, tag.y + 9,
                (text_style){FONT_SMALL, white, 0.5, 0.5, false}, text);
}

static void draw_row(canvas *sheet, int x, int y, uint32_t colour, const char *const cells[N_CELLS])
{
    for (int i = 0; i < N_CELLS; i++)
        canvas_text(sheet, x + right_ends[i], y, (text_style){FONT_BODY, colour, 1, 0, false},
                    cells[i]);
}

static void draw_table(canvas *sheet, int x, const watch_summary *content)
{
    char cells[N_CELLS][NUMBER_SIZE];
    int y = TOP + ROW + 4;
    draw_row(sheet, x, TOP - 2, on_paper.faint,
             (const char *[]){"place", "events", content->view->unit.name, "azimuth", "elevation"});
    canvas_fill(sheet, (box){x, TOP + ROW - 2, right_ends[N_CELLS - 1], 1}, on_paper.faint);
    for (int i = 0; i < content->n_places; i++, y += ROW) {
        const summary_place *place = &content->places[i];
        canvas_dot(sheet, (point){x + 8, y + 8}, 5, choose_colour(content, i));
        draw_row(sheet, x, y, on_paper.ink,
                 (const char *[]){axis_format(cells[0], place->number, 0, ""),
                                  axis_format(cells[1], (double)place->count, 0, ""),
                                  axis_format(cells[2], place->level_db, 1, ""),
                                  axis_format(cells[3], place->azimuth_deg, 1, "°"),
                                  axis_format(cells[4], place->elevation_deg, 1, "°")});
    }
    char note[96];
    canvas_text(sheet, x, y + 4, (text_style){FONT_SMALL, on_paper.faint, 0, 0, false},
                content->n_places == 0 ? "no place" : "each level is that of the loudest event");
    snprintf(note, sizeof note, "%d more places are not listed", content->n_more);
    if (content->n_more > 0)
        canvas_text(sheet, x, y + 20, (text_style){FONT_SMALL, on_paper.faint, 0, 0, false}, note);
}

bool summary_draw(canvas *sheet, const watch_summary *content, bc_error *error)
{
    const picture *view = content->view;
    const box map = picture_fit((box){LEFT, TOP, WIDTH, HEIGHT}, view->info);
    const int width = LEFT + WIDTH + GAP + right_ends[N_CELLS - 1], y = TOP + HEIGHT + BOTTOM;
    const page frame = {view->title, view->caption,     view->warnings,
                        &on_paper,   width + PAGE_EDGE, y + timeline_height(&content->events)};
    if (!page_start(sheet, &frame, error))
        return false;
    if (view->layer)
        canvas_paste(sheet, map, view->layer, view->info->width, view->info->height);
    else
        canvas_fill(sheet, map, blank);
    picture_draw_axes(sheet, map, view, &on_paper, ~0U);
    canvas_clip(sheet, map);
    for (int i = content->n_places - 1; i >= 0; i--)
        mark_place(sheet, map, content, i);
    canvas_unclip(sheet);
    draw_table(sheet, LEFT + WIDTH + GAP, content);
    timeline_draw(sheet, PAGE_EDGE, y, width - PAGE_EDGE, &content->events);
    return true;
}
