#include "display/draw/peak_list.h"

#include "display/draw/axis.h"

#include <stdio.h>

enum { LIST_ROW = 20, NOTE_ROW = 13, MAX_CELLS = 5, INSET = PAGE_EDGE - 8 };

bool peak_list_has_space(const picture *content)
{
    return content->lists_space || content->info->focus == BC_FOCUS_CORNERS;
}

/* The last cell is NULL unless there are three coordinates. */
static void draw_row(canvas *sheet, box list, int y, uint32_t colour,
                     const char *const cells[MAX_CELLS])
{
    static const int right_ends[][MAX_CELLS] = {{16, 78, 148, PEAK_LIST_WIDTH - INSET},
                                                {16, 78, 146, 214, PEAK_LIST_SPACE_WIDTH - INSET},
                                                {16, 68, 118, 168, PEAK_LIST_WIDTH - INSET}};
    const bool is_tight = cells[MAX_CELLS - 1] && list.width < PEAK_LIST_SPACE_WIDTH;
    const int *ends = right_ends[cells[MAX_CELLS - 1] ? 1 + is_tight : 0];
    for (int i = 0; i < MAX_CELLS && cells[i]; i++)
        canvas_text(sheet, list.x + ends[i], y,
                    (text_style){is_tight ? FONT_SMALL : FONT_BODY, colour, 1, 0, false}, cells[i]);
}

/* In a view and on a sphere the place is a direction, and elsewhere it is in metres. */
static int count_lengths(const picture *content)
{
    return peak_list_has_space(content) ? 3 : content->info->focus == BC_FOCUS_PLANE ? 2 : 0;
}

static void draw_peak(canvas *sheet, box list, int y, const picture *content, int index,
                      const theme *look)
{
    const bc_spot *peak = &content->peaks[index];
    const double place_m[] = {peak->x_m, peak->y_m, peak->z_m};
    const int n_lengths = count_lengths(content),
              decimals = fmax(fabs(peak->x_m), fabs(peak->y_m)) < 100 ? 3 : 1;
    char cells[MAX_CELLS][NUMBER_SIZE];
    axis_format(cells[0], content->tags[index].number, 0, "");
    axis_format(cells[1], level_from_power(content->unit, peak->power), 1, "");
    axis_format(cells[2], to_degrees(peak->azimuth_rad), 1, "°");
    axis_format(cells[3], to_degrees(peak->elevation_rad), 1, "°");
    for (int i = 0; i < n_lengths; i++)
        axis_format(cells[2 + i], round_to(place_m[i], 1e3), decimals, "");
    draw_row(
        sheet, list, y,
        peak->ghost_of > 0 || content->tags[index].echo_of > 0 ? look->faint : look->ink,
        (const char *[]){cells[0], cells[1], cells[2], cells[3], n_lengths == 3 ? cells[4] : NULL});
}

void peak_list_draw(canvas *sheet, box list, const picture *content, const theme *look)
{
    const text_style note = {FONT_SMALL, look->faint, 0, 0, false};
    const int n_lengths = count_lengths(content);
    draw_row(sheet, list, list.y - 2, look->faint,
             (const char *[]){"", content->unit.name, n_lengths ? "x (m)" : "azimuth",
                              n_lengths ? "y (m)" : "elevation", n_lengths == 3 ? "z (m)" : NULL});
    canvas_fill(sheet, (box){list.x, list.y + LIST_ROW - 2, list.width - INSET, 1}, look->faint);
    int y = list.y + LIST_ROW + 4, n_rows = 0;
    const int n_notes = list.height > 12 * LIST_ROW ? 4 : 1;
    bool has_edge = false, has_ghost = false, has_echo = false;
    for (; n_rows < content->n_peaks && y + LIST_ROW + n_notes * NOTE_ROW <= list.y + list.height;
         n_rows++, y += LIST_ROW) {
        const bc_spot *peak = &content->peaks[n_rows];
        draw_peak(sheet, list, y, content, n_rows, look);
        const bool is_echo = content->tags[n_rows].echo_of > 0;
        if (peak->ghost_of > 0 || is_echo || peak->edge)
            canvas_text(sheet, list.x + 17, y, note,
                        peak->ghost_of > 0 ? "?"
                        : is_echo          ? "e"
                                           : "*");
        has_echo |= is_echo;
        has_ghost |= peak->ghost_of > 0;
        has_edge |= peak->edge && peak->ghost_of == 0 && !is_echo;
    }
    char more[NUMBER_SIZE];
    snprintf(more, sizeof more, "and %d more", content->n_peaks - n_rows);
    const char *notes[] = {n_rows < content->n_peaks ? more
                           : n_rows == 0 && !content->hides_peaks
                               ? (content->talkers ? "nobody speaks" : "no peak")
                               : NULL,
                           has_ghost ? "? may be another's ghost" : NULL,
                           has_echo ? "e is the echo of a louder one" : NULL,
                           has_edge ? "* may lie outside the view" : NULL};
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        if (notes[i] && y + NOTE_ROW <= list.y + list.height) {
            canvas_text(sheet, list.x, y, note, notes[i]);
            y += NOTE_ROW;
        }
}
