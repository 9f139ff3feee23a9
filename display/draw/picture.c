#include "display/draw/picture.h"

#include "display/draw/axis.h"

#include <stdio.h>

enum {
    EDGE = PAGE_EDGE,
    LEFT = 84,
    TOP = 104,
    BOTTOM = 54,
    BAR_GAP = 20,
    BAR_WIDTH = 16,
    BAR_LABELS = 74,
    LIST_WIDTH = 226,
    LIST_ROW = 20,
    NOTE_ROW = 13,
    LEAST_WIDTH = 640,
    LEAST_HEIGHT = 480,
    LEAST_SIDE = 160,
    SCREEN_LIST = 176,
    SCREEN_PANELS = 172,
    SCREEN_WARNINGS = 34,
    SCREEN_STATUS = 20
};

static const uint32_t white = 0xFFFFFFFF, shadow = 0xC0000000;

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* A small map is magnified by a whole factor, and a thin one is stretched into a strip. */
static box place_map(const picture *content)
{
    const int width = content->info->width, height = content->info->height;
    if (content->is_bare)
        return (box){0, 0, width, height};
    const int factor = larger(1, (int)fmin(1.0 * LEAST_WIDTH / width, 1.0 * LEAST_HEIGHT / height));
    return (box){LEFT, TOP, width * larger(factor, (LEAST_SIDE + width - 1) / width),
                 height * larger(factor, (LEAST_SIDE + height - 1) / height)};
}

picture_layout picture_lay_out(const picture *content)
{
    const box map = place_map(content);
    const int width = larger(map.width, content->is_on_screen ? LEAST_WIDTH : 0);
    const int height = larger(map.height, content->is_on_screen ? LEAST_HEIGHT : 0);
    const int side_x = LEFT + width + BAR_GAP + BAR_WIDTH + BAR_LABELS;
    return (picture_layout){
        map,
        {side_x, TOP + SCREEN_LIST, LIST_WIDTH - EDGE / 2, height + BOTTOM - SCREEN_LIST},
        {LEFT, TOP + height + BOTTOM, width, content->is_on_screen ? SCREEN_PANELS : 0}};
}

void picture_draw_axes(canvas *sheet, box map, const bc_info *info, const theme *look,
                       unsigned sides)
{
    const double *across = info->across, *up = info->up, z_m = info->distance_m;
    const double inset_x = 0.5 * map.width / info->width, inset_y = 0.5 * map.height / info->height;
    const axis_kind kind = info->is_angular ? AXIS_DEGREES : AXIS_LINEAR;
    const double unit = info->is_angular ? to_degrees(1) : 1;
    canvas_frame(sheet, map, look->ink);
    if (sides >> SIDE_BOTTOM & 1)
        axis_draw(sheet, map,
                  (axis){SIDE_BOTTOM, kind, unit * across[0], unit * across[1], inset_x,
                         info->is_angular ? "azimuth" : "x (m)"},
                  look->ink);
    if (sides >> SIDE_LEFT & 1)
        axis_draw(sheet, map,
                  (axis){SIDE_LEFT, kind, unit * up[0], unit * up[1], inset_y,
                         info->is_angular ? "elevation" : "y (m)"},
                  look->ink);
    if (sides >> SIDE_TOP & 1 && !info->is_angular && z_m > 0)
        axis_draw(sheet, map,
                  (axis){SIDE_TOP, AXIS_TANGENT, to_degrees(atan(across[0] / z_m)),
                         to_degrees(atan(across[1] / z_m)), inset_x, "azimuth"},
                  look->faint);
}

void picture_draw_bar(canvas *sheet, box bar, const picture *content, const theme *look)
{
    const bc_scale *scale = content->scale;
    const double top_db = level_from_power(content->unit, content->top_power);
    for (int y = 0; y < bar.height; y++) {
        const double share = 1 - y / (bar.height - 1.0);
        const double power = level_to_power(content->unit, top_db - (1 - share) * scale->range_db);
        const bool is_drawn = content->top_power == 0 || power >= scale->floor_power;
        canvas_fill(sheet, (box){bar.x, bar.y + y, bar.width, 1},
                    0xFF000000 |
                        scale->palette[is_drawn ? 1 + lround(share * (BC_N_COLOURS - 2)) : 0]);
    }
    canvas_frame(sheet, bar, look->ink);
    if (content->top_power > 0)
        axis_draw(sheet, bar,
                  (axis){SIDE_RIGHT, AXIS_LINEAR, top_db - scale->range_db, top_db, 0.5,
                         content->unit.name},
                  look->ink);
}

static void mark_peak(canvas *sheet, box map, const picture *content, int index)
{
    const bc_spot *peak = &content->peaks[index];
    const double x = map.x + (peak->col + 0.5) * map.width / content->info->width - 0.5;
    const double y = map.y + (peak->row + 0.5) * map.height / content->info->height - 0.5;
    canvas_ring(sheet, x, y, 7, 3.5, shadow);
    canvas_ring(sheet, x, y, 7, 1.5, white);
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "%d%s", index + 1, peak->ghost_of > 0 ? "?" : "");
    /* The tag goes above and to the right, unless that is outside the map. */
    box tag = {(int)x + 9, (int)y - 24, canvas_text_width(sheet, FONT_SMALL, number) + 8, 16};
    tag.x = tag.x + tag.width > map.x + map.width ? (int)x - 8 - tag.width : tag.x;
    tag.y = tag.y < map.y ? (int)y + 9 : tag.y;
    canvas_fill(sheet, tag, shadow);
    canvas_text(sheet, tag.x + 4, tag.y + tag.height / 2,
                (text_style){FONT_SMALL, white, 0, 0.5, false}, number);
}

static void draw_list_row(canvas *sheet, int x, int y, uint32_t colour, const char *const cells[4])
{
    static const int right_ends[4] = {16, 78, 148, LIST_WIDTH - EDGE + 8};
    for (int i = 0; i < 4; i++)
        canvas_text(sheet, x + right_ends[i], y, (text_style){FONT_BODY, colour, 1, 0, false},
                    cells[i]);
}

static void draw_list(canvas *sheet, box list, const picture *content, const theme *look)
{
    const text_style note = {FONT_SMALL, look->faint, 0, 0, false};
    draw_list_row(sheet, list.x, list.y - 2, look->faint,
                  (const char *[]){"", content->unit.name, "azimuth", "elevation"});
    canvas_fill(sheet, (box){list.x, list.y + LIST_ROW - 2, list.width - EDGE + 8, 1}, look->faint);
    int y = list.y + LIST_ROW + 4, n_rows = 0;
    bool has_edge = false, has_ghost = false;
    for (; n_rows < content->n_peaks && y + 2 * LIST_ROW < list.y + list.height;
         n_rows++, y += LIST_ROW) {
        const bc_spot *peak = &content->peaks[n_rows];
        char cells[4][NUMBER_SIZE];
        draw_list_row(
            sheet, list.x, y, peak->ghost_of > 0 ? look->faint : look->ink,
            (const char *[]){
                axis_format(cells[0], n_rows + 1, 0, ""),
                axis_format(cells[1], level_from_power(content->unit, peak->power), 1, ""),
                axis_format(cells[2], to_degrees(peak->azimuth_rad), 1, "°"),
                axis_format(cells[3], to_degrees(peak->elevation_rad), 1, "°")});
        if (peak->ghost_of > 0 || peak->edge)
            canvas_text(sheet, list.x + 17, y, note, peak->ghost_of > 0 ? "?" : "*");
        has_ghost |= peak->ghost_of > 0;
        has_edge |= peak->edge && peak->ghost_of == 0;
    }
    char more[NUMBER_SIZE];
    snprintf(more, sizeof more, "and %d more", content->n_peaks - n_rows);
    const char *notes[] = {n_rows < content->n_peaks              ? more
                           : n_rows == 0 && !content->hides_peaks ? "no peak"
                                                                  : NULL,
                           has_ghost ? "? may be another's ghost" : NULL,
                           has_edge ? "* may lie outside the view" : NULL};
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        if (notes[i]) {
            canvas_text(sheet, list.x, y, note, notes[i]);
            y += NOTE_ROW;
        }
}

static bool draw_surround(canvas *sheet, const picture *content, bc_error *error)
{
    const picture_layout at = picture_lay_out(content);
    const bool is_on_screen = content->is_on_screen;
    const theme *look = is_on_screen ? &on_screen : &on_paper;
    const box map = at.map, bar = {map.x + map.width + BAR_GAP, map.y, BAR_WIDTH, map.height};
    const box list = {at.side.x, map.y, LIST_WIDTH,
                      is_on_screen ? SCREEN_LIST : map.height + BOTTOM};
    const page frame = {content->title,
                        content->caption,
                        content->warnings,
                        look,
                        list.x + list.width + EDGE / 2,
                        at.below.y + at.below.height,
                        is_on_screen || content->keeps_size ? SCREEN_WARNINGS : 0,
                        is_on_screen ? SCREEN_STATUS : 0};
    if (!page_start(sheet, &frame, error))
        return false;
    picture_draw_axes(sheet, map, content->info, look, ~0U);
    picture_draw_bar(sheet, bar, content, look);
    draw_list(sheet, list, content, look);

    return true;
}

void picture_draw_map(canvas *sheet, box map, const picture *content)
{
    if (content->layer)
        canvas_paste(sheet, map, content->layer, content->info->width, content->info->height);
    else
        canvas_fill(sheet, map, content->scale->palette[0]);
    if (!content->is_bare && *content->remark) {
        const int width = canvas_text_width(sheet, FONT_BODY, content->remark) + EDGE,
                  x = map.x + map.width / 2;
        canvas_fill(sheet, (box){x - width / 2, map.y + EDGE, width, LIST_ROW + 2}, shadow);
        canvas_text(sheet, x, map.y + EDGE + 3, (text_style){FONT_BODY, white, 0.5, 0, false},
                    content->remark);
    }
    for (int i = content->n_peaks - 1; i >= 0 && !content->is_bare; i--)
        mark_peak(sheet, map, content, i);
}

bool picture_draw(canvas *sheet, const picture *content, bc_error *error)
{
    const box map = place_map(content);
    if (content->is_bare ? !canvas_resize(sheet, map.width, map.height, error)
                         : !draw_surround(sheet, content, error))
        return false;
    picture_draw_map(sheet, map, content);
    return true;
}
