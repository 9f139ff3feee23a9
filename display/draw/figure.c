#include "display/draw/figure.h"

#include "display/draw/axis.h"
#include "display/draw/peak_list.h"
#include "display/draw/projection.h"

enum {
    LEFT = 84,
    TOP = 96,
    GAP_X = 84,
    GAP_Y = 84,
    BOTTOM = 54,
    ROOM_WIDTH = 760,
    ROOM_HEIGHT = 600,
    LEAST_SIDE = 130,
    BAR_GAP = 20,
    BAR_WIDTH = 16,
    BAR_LABELS = 74,
    LEAST_LIST = 230
};

/* The outer pixels reach half their size beyond the bounds. */
static double find_extent_m(const double bounds_m[2], int count)
{
    return count > 1 ? (bounds_m[1] - bounds_m[0]) * count / (count - 1) : 0;
}

/* All three have one scale, but no side is a sliver. */
static void place_projections(const bc_info *info, box maps[N_PROJECTIONS])
{
    const double extents_m[3] = {find_extent_m(info->across, info->width),
                                 find_extent_m(info->up, info->height),
                                 find_extent_m(info->z_m, info->depth)};
    const double unit_m = fmax(fmax((extents_m[0] + extents_m[2]) / ROOM_WIDTH,
                                    (extents_m[1] + extents_m[2]) / ROOM_HEIGHT),
                               1e-12);
    int sides[3];
    for (int i = 0; i < 3; i++)
        sides[i] = (int)fmax(round(extents_m[i] / unit_m), LEAST_SIDE);
    maps[FROM_THE_FRONT] = (box){LEFT, TOP, sides[0], sides[1]};
    maps[FROM_THE_SIDE] = (box){LEFT + sides[0] + GAP_X, TOP, sides[2], sides[1]};
    maps[FROM_ABOVE] = (box){LEFT, TOP + sides[1] + GAP_Y, sides[0], sides[2]};
}

static bool draw_volume(canvas *sheet, const picture *content, const projection *views,
                        bc_error *error)
{
    static const char *const headings[] = {"from the array", "from the right", "from above"};
    box maps[N_PROJECTIONS];
    place_projections(content->info, maps);
    const box side = maps[FROM_THE_SIDE], above = maps[FROM_ABOVE];
    const box bar = {side.x + side.width + BAR_GAP, side.y, BAR_WIDTH, side.height};
    const box list = {side.x - GAP_X / 2, above.y, PEAK_LIST_SPACE_WIDTH,
                      (int)fmax(above.height + BOTTOM, LEAST_LIST)};
    const page frame = {content->title,
                        content->caption,
                        content->warnings,
                        &on_paper,
                        (int)fmax(bar.x + BAR_WIDTH + BAR_LABELS, list.x + list.width) +
                            PAGE_EDGE / 2,
                        list.y + list.height};
    if (!page_start(sheet, &frame, error))
        return false;
    for (int way = 0; way < N_PROJECTIONS; way++) {
        canvas_text(sheet, maps[way].x, maps[way].y - 4,
                    (text_style){FONT_BODY, on_paper.faint, 0, 1, false}, headings[way]);
        picture_draw_map(sheet, maps[way], &views[way].flat);
        picture_draw_axes(sheet, maps[way], &views[way].flat, &on_paper,
                          1 << SIDE_LEFT | 1 << SIDE_BOTTOM);
    }
    picture_draw_bar(sheet, bar, &views->flat, &on_paper);
    peak_list_draw(sheet, list, &views->flat, &on_paper);
    return true;
}

bool figure_draw(canvas *sheet, const picture *content, bc_error *error)
{
    if (!projection_is_needed(content->info))
        return picture_draw(sheet, content, error);
    const int count =
        content->info->focus == BC_FOCUS_VOLUME && !content->is_bare ? N_PROJECTIONS : 1;
    projection views[N_PROJECTIONS] = {{{0}}};
    bool is_drawn = true;
    for (int way = 0; way < count && is_drawn; way++)
        is_drawn = projection_make(&views[way], content, (projection_way)way, error);
    if (is_drawn)
        is_drawn = count > 1 ? draw_volume(sheet, content, views, error)
                             : picture_draw(sheet, &views->flat, error);
    for (int way = 0; way < count; way++)
        projection_end(&views[way]);
    return is_drawn;
}
