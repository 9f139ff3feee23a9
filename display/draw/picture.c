#include "display/draw/picture.h"

#include "display/draw/axis.h"
#include "display/draw/marks.h"
#include "display/draw/peak_list.h"
#include "src/common/focus_kinds.h"

enum {
    EDGE = PAGE_EDGE,
    LEFT = 84,
    TOP = 104,
    BOTTOM = 54,
    BAR_GAP = 20,
    BAR_WIDTH = 16,
    BAR_LABELS = 74,
    REMARK_HEIGHT = 22,
    LEAST_WIDTH = 640,
    LEAST_HEIGHT = 480,
    LEAST_SIDE = 160,
    LEAST_PLANE_SIDE = 16,
    FILM_WARNINGS = 34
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
    if ((info->focus != BC_FOCUS_PLANE && info->focus != BC_FOCUS_CORNERS) || info->width < 2 ||
        info->height < 2 || !(up_m > 0))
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

static box place_on_paper(const picture *content)
{
    return place_map(content, (box){LEFT, TOP, larger(content->info->width, LEAST_WIDTH),
                                    larger(content->info->height, LEAST_HEIGHT)});
}

box picture_fit(box room, const bc_info *info)
{
    if (picture_find_proportion(info) > 0)
        return picture_fit_plane(room, info);
    const double factor = fmin(1.0 * room.width / info->width, 1.0 * room.height / info->height);
    return (box){room.x, room.y,
                 (int)fmin(room.width, fmax(round(factor * info->width), LEAST_SIDE)),
                 (int)fmin(room.height, fmax(round(factor * info->height), LEAST_SIDE))};
}

box picture_find_core(const picture *content)
{
    enum { BESIDE = 74, ABOVE = 40 };
    const box map = place_on_paper(content);
    if (content->is_bare)
        return map;
    return (box){map.x - BESIDE, map.y - ABOVE,
                 BESIDE + map.width + BAR_GAP + BAR_WIDTH + BAR_LABELS - 2,
                 ABOVE + larger(map.height, LEAST_SIDE) + BOTTOM - 8};
}

/* `which` is 0 across and 1 up. An edge of a slanted map may still run along x, y or z. */
static const char *name_axis(const picture *content, int which)
{
    static const char *const names[2][3] = {{"x (m)", "y (m)", "z (m)"},
                                            {"−x (m)", "−y (m)", "−z (m)"}};
    const bc_info *info = content->info;
    if (content->axis_names[which])
        return content->axis_names[which];
    if (info->is_angular)
        return which ? "elevation" : "azimuth";
    for (int i = 0; i < 3; i++)
        if (fabs(info->axes[which][i]) > 1 - 1e-12 && fabs(info->axes[!which][i]) < 1e-6)
            return names[info->axes[which][i] < 0][i];
    return which ? "up (m)" : "across (m)";
}

void picture_draw_axes(canvas *sheet, box map, const picture *content, const theme *look,
                       unsigned sides)
{
    const bc_info *info = content->info;
    const double *across = info->across, *up = info->up, z_m = info->distance_m;
    const double inset_x = 0.5 * map.width / info->width, inset_y = 0.5 * map.height / info->height;
    const axis_kind kind = info->is_angular ? AXIS_DEGREES : AXIS_LINEAR;
    const double unit = info->is_angular ? to_degrees(1) : 1;
    canvas_frame(sheet, map, look->ink);
    if (sides >> SIDE_BOTTOM & 1)
        axis_draw(sheet, map,
                  (axis){SIDE_BOTTOM, kind, unit * across[0], unit * across[1], inset_x,
                         name_axis(content, 0)},
                  look->ink);
    if (sides >> SIDE_LEFT & 1)
        axis_draw(
            sheet, map,
            (axis){SIDE_LEFT, kind, unit * up[0], unit * up[1], inset_y, name_axis(content, 1)},
            look->ink);
    if (sides >> SIDE_TOP & 1 && focus_kind_faces_array(info->focus) && z_m > 0)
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

static bool draw_surround(canvas *sheet, box map, const picture *content, bc_error *error)
{
    const box bar = {map.x + map.width + BAR_GAP, map.y, BAR_WIDTH, larger(map.height, LEAST_SIDE)};
    const box list = {bar.x + BAR_WIDTH + BAR_LABELS, map.y,
                      peak_list_has_space(content) ? PEAK_LIST_SPACE_WIDTH : PEAK_LIST_WIDTH,
                      bar.height + BOTTOM};
    const page frame = {content->title,
                        content->caption,
                        content->warnings,
                        &on_paper,
                        list.x + list.width + EDGE / 2,
                        list.y + list.height,
                        content->keeps_size ? FILM_WARNINGS : 0,
                        map};
    if (!page_start(sheet, &frame, error))
        return false;
    picture_draw_axes(sheet, map, content, &on_paper, ~0U);
    picture_draw_bar(sheet, bar, content, &on_paper);
    peak_list_draw(sheet, list, content, &on_paper);
    return true;
}

void picture_draw_map(canvas *sheet, box map, const picture *content)
{
    if (content->layer)
        (content->is_smooth ? canvas_paste_smoothly : canvas_paste)(
            sheet, map, content->layer, content->info->width, content->info->height);
    else
        canvas_fill(sheet, map, content->scale->palette[0] | 0xFF000000);
    if (content->talkers && content->talkers->is_all_round && !content->is_bare)
        compass_draw(sheet, map, content->talkers);
    marks_draw(sheet, map, content);
    if (!content->is_bare && content->badge && map.width >= LEAST_WIDTH / 2) {
        const box tag = {map.x, map.y,
                         canvas_text_width(sheet, FONT_SMALL, content->badge) + EDGE / 2, EDGE};
        canvas_fill(sheet, tag, BADGE_COLOUR);
        canvas_text(sheet, tag.x + tag.width / 2.0, tag.y + tag.height / 2.0,
                    (text_style){FONT_SMALL, 0xFF000000, 0.5, 0.5, false}, content->badge);
    }
    if (!content->is_bare && *content->remark) {
        const int width = canvas_text_width(sheet, FONT_BODY, content->remark) + EDGE,
                  x = map.x + map.width / 2;
        canvas_fill(sheet, (box){x - width / 2, map.y + EDGE, width, REMARK_HEIGHT}, shadow);
        canvas_text(sheet, x, map.y + EDGE + 3, (text_style){FONT_BODY, white, 0.5, 0, false},
                    content->remark);
    }
}

bool picture_draw(canvas *sheet, const picture *content, bc_error *error)
{
    const box map = place_on_paper(content);
    if (content->is_bare ? !canvas_start(sheet, map.width, map.height, error)
                         : !draw_surround(sheet, map, content, error))
        return false;
    picture_draw_map(sheet, map, content);
    return true;
}
