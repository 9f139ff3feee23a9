#include "display/draw/picture.h"

#include "display/draw/axis.h"
#include "display/draw/marks.h"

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
    LEAST_PLANE_SIDE = 16,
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

/* The outer pixels reach half their size beyond the bounds. */
double picture_find_proportion(const bc_info *info)
{
    const double across_m = info->across[1] - info->across[0], up_m = info->up[1] - info->up[0];
    if (info->focus != BC_FOCUS_PLANE || info->width < 2 || info->height < 2 || !(up_m > 0))
        return 0;
    return across_m * info->width / (info->width - 1) / (up_m * info->height / (info->height - 1));
}

box picture_fit_plane(box room, const bc_info *info)
{
    const double proportion = picture_find_proportion(info);
    const double width = fmin(room.width, room.height * proportion),
                 height = fmin(room.height, room.width / proportion);
    return (box){room.x, room.y, larger((int)lround(width), LEAST_PLANE_SIDE),
                 larger((int)lround(height), LEAST_PLANE_SIDE)};
}

/* A small map is magnified, by a whole factor if its pixels are square. A thin one is stretched
 * into a strip, unless it is a plane with two sides. */
static box place_map(const picture *content, box room)
{
    const int width = content->info->width, height = content->info->height;
    if (content->is_bare)
        return (box){0, 0, width, height};
    const int factor = larger(1, (int)fmin(1.0 * LEAST_WIDTH / width, 1.0 * LEAST_HEIGHT / height));
    const double proportion = picture_find_proportion(content->info);
    if (proportion == 0)
        return (box){LEFT, TOP, width * larger(factor, (LEAST_SIDE + width - 1) / width),
                     height * larger(factor, (LEAST_SIDE + height - 1) / height)};
    const bool is_square = fabs(proportion * height - width) * factor < 0.5;
    return picture_fit_plane(is_square ? (box){LEFT, TOP, width * factor, height * factor} : room,
                             content->info);
}

/* On a screen the room depends on the map's size alone, which cannot change while it is shown. */
picture_layout picture_lay_out(const picture *content)
{
    box room = {LEFT, TOP, larger(content->info->width, LEAST_WIDTH),
                larger(content->info->height, LEAST_HEIGHT)};
    const box map = place_map(content, room);
    if (content->is_bare)
        room = map;
    else if (!content->is_on_screen)
        room = (box){LEFT, TOP, map.width, larger(map.height, LEAST_SIDE)};
    const int side_x = LEFT + room.width + BAR_GAP + BAR_WIDTH + BAR_LABELS;
    return (picture_layout){
        map,
        room,
        {side_x, TOP + SCREEN_LIST, LIST_WIDTH - EDGE / 2, room.height + BOTTOM - SCREEN_LIST},
        {LEFT, TOP + room.height + BOTTOM, room.width, content->is_on_screen ? SCREEN_PANELS : 0}};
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
    uint32_t *colours = canvas_borrow(sheet, sizeof *colours * bar.height);
    if (!colours)
        return;
    for (int y = 0; y < bar.height; y++) {
        const double share = 1 - y / (bar.height - 1.0);
        const double power = level_to_power(content->unit, top_db - (1 - share) * scale->range_db);
        const bool is_drawn = content->top_power == 0 || power >= scale->floor_power;
        colours[y] = scale->palette[is_drawn ? 1 + lround(share * (BC_N_COLOURS - 2)) : 0];
    }
    canvas_paste(sheet, bar, colours, 1, bar.height);
    marks_draw_key(sheet, bar, content);
    canvas_frame(sheet, bar, look->ink);
    if (content->top_power > 0)
        axis_draw(sheet, bar,
                  (axis){SIDE_RIGHT, AXIS_LINEAR, top_db - scale->range_db, top_db, 0.5,
                         content->unit.name},
                  look->ink);
}

static void draw_list_row(canvas *sheet, int x, int y, uint32_t colour, const char *const cells[4])
{
    static const int right_ends[4] = {16, 78, 148, LIST_WIDTH - EDGE + 8};
    for (int i = 0; i < 4; i++)
        canvas_text(sheet, x + right_ends[i], y, (text_style){FONT_BODY, colour, 1, 0, false},
                    cells[i]);
}

/* On a plane the place is in metres, and elsewhere it is a direction. */
static void draw_peak_row(canvas *sheet, int x, int y, const picture *content, int index,
                          const theme *look)
{
    const bc_spot *peak = &content->peaks[index];
    char cells[4][NUMBER_SIZE];
    axis_format(cells[0], index + 1, 0, "");
    axis_format(cells[1], level_from_power(content->unit, peak->power), 1, "");
    if (content->info->focus == BC_FOCUS_PLANE) {
        const int decimals = fmax(fabs(peak->x_m), fabs(peak->y_m)) < 100 ? 3 : 1;
        axis_format(cells[2], round_to(peak->x_m, 1e3), decimals, "");
        axis_format(cells[3], round_to(peak->y_m, 1e3), decimals, "");
    } else {
        axis_format(cells[2], to_degrees(peak->azimuth_rad), 1, "°");
        axis_format(cells[3], to_degrees(peak->elevation_rad), 1, "°");
    }
    draw_list_row(sheet, x, y, peak->ghost_of > 0 ? look->faint : look->ink,
                  (const char *[]){cells[0], cells[1], cells[2], cells[3]});
}

static void draw_list(canvas *sheet, box list, const picture *content, const theme *look)
{
    const text_style note = {FONT_SMALL, look->faint, 0, 0, false};
    const bool is_plane = content->info->focus == BC_FOCUS_PLANE;
    draw_list_row(sheet, list.x, list.y - 2, look->faint,
                  (const char *[]){"", content->unit.name, is_plane ? "x (m)" : "azimuth",
                                   is_plane ? "y (m)" : "elevation"});
    canvas_fill(sheet, (box){list.x, list.y + LIST_ROW - 2, list.width - EDGE + 8, 1}, look->faint);
    int y = list.y + LIST_ROW + 4, n_rows = 0;
    bool has_edge = false, has_ghost = false;
    for (; n_rows < content->n_peaks && y + 2 * LIST_ROW < list.y + list.height;
         n_rows++, y += LIST_ROW) {
        const bc_spot *peak = &content->peaks[n_rows];
        draw_peak_row(sheet, list.x, y, content, n_rows, look);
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
    const box map = at.map,
              bar = {map.x + map.width + BAR_GAP, map.y, BAR_WIDTH, larger(map.height, LEAST_SIDE)};
    const box list = {at.side.x, map.y, LIST_WIDTH,
                      is_on_screen ? SCREEN_LIST : at.room.height + BOTTOM};
    const page frame = {
        content->title,
        content->caption,
        content->warnings,
        look,
        list.x + list.width + EDGE / 2,
        at.below.y + at.below.height,
        is_on_screen || content->keeps_size ? SCREEN_WARNINGS : 0,
        is_on_screen ? SCREEN_STATUS : 0,
        {map, content->under_panels[0], content->under_panels[1], content->under_panels[2]}};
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
        canvas_fill(sheet, map, content->scale->palette[0] | 0xFF000000);
    marks_draw(sheet, map, content);
    if (!content->is_bare && *content->remark) {
        const int width = canvas_text_width(sheet, FONT_BODY, content->remark) + EDGE,
                  x = map.x + map.width / 2;
        canvas_fill(sheet, (box){x - width / 2, map.y + EDGE, width, LIST_ROW + 2}, shadow);
        canvas_text(sheet, x, map.y + EDGE + 3, (text_style){FONT_BODY, white, 0.5, 0, false},
                    content->remark);
    }
}

bool picture_draw(canvas *sheet, const picture *content, bc_error *error)
{
    const box map = picture_lay_out(content).map;
    if (content->is_bare ? !canvas_start(sheet, map.width, map.height, error)
                         : !draw_surround(sheet, content, error))
        return false;
    picture_draw_map(sheet, map, content);
    return true;
}
