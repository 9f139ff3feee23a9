#include "display/draw/sheet.h"

#include "display/draw/axis.h"
#include "display/draw/projection.h"

#include <assert.h>
#include <stdio.h>

enum {
    TILE_WIDTH = 320,
    TILE_HEIGHT = 240,
    LEAST_SIDE = 80,
    HEADING_WIDTH = 190,
    LEAST_BAR = 200,
    LEFT = 84,
    TOP = 92,
    GAP_X = 32,
    GAP_Y = 34,
    BOTTOM = 20,
    BAR_GAP = 20,
    BAR_ROOM = 94,
    BAR_WIDTH = 16
};

static box place_first(const picture *tile)
{
    const int width = tile->info->width, height = tile->info->height;
    const double factor = fmin(1.0 * TILE_WIDTH / width, 1.0 * TILE_HEIGHT / height);
    if (tile->is_bare)
        return (box){0, 0, width, height};
    if (picture_find_proportion(tile->info) > 0)
        return picture_fit_plane((box){LEFT, TOP, TILE_WIDTH, TILE_HEIGHT}, tile->info);
    return (box){LEFT, TOP, (int)fmax(round(factor * width), 2 * LEAST_SIDE),
                 (int)fmax(round(factor * height), LEAST_SIDE)};
}

static void draw_heading(canvas *paper, box map, const picture *tile)
{
    char level[NUMBER_SIZE], text[2 * NUMBER_SIZE];
    canvas_text(paper, map.x, map.y - 4, (text_style){FONT_BODY, on_paper.ink, 0, 1, false},
                tile->title);
    if (tile->n_peaks == 0 || tile->unit.is_relative)
        return;
    snprintf(text, sizeof text, "peak %s %s",
             axis_format(level, level_from_power(tile->unit, tile->peaks[0].power), 1, ""),
             tile->unit.name);
    canvas_text(paper, map.x + map.width, map.y - 4,
                (text_style){FONT_BODY, on_paper.faint, 1, 1, false}, text);
}

static void draw_bar(canvas *paper, box bar, picture tile)
{
    bc_scale scale = *tile.scale;
    if (scale.top_power == 0) {
        scale.floor_power = 0;
        tile.scale = &scale;
        tile.unit = (level_unit){"dB against each band's peak", tile.top_power = 1};
    }
    picture_draw_bar(paper, bar, &tile, &on_paper);
}

static bool draw_flat(canvas *paper, const map_sheet *content, bc_error *error)
{
    const picture *tiles = content->tiles;
    const box first = place_first(tiles);
    const int n_cols = (int)fmin(ceil(sqrt(content->n_tiles)) + (content->n_tiles == 3), 4),
              n_rows = (content->n_tiles + n_cols - 1) / n_cols;
    const int tile_width = (int)fmax(first.width, HEADING_WIDTH);
    const int step_x = tiles->is_bare ? first.width : tile_width + GAP_X,
              step_y = first.height + (tiles->is_bare ? 0 : GAP_Y);
    const int bar_height =
        (int)fmin(fmax(n_rows * step_y - GAP_Y, LEAST_BAR), 2 * TILE_HEIGHT + GAP_Y);
    const page frame = {content->title,
                        content->caption,
                        content->warnings,
                        &on_paper,
                        LEFT + n_cols * step_x + BAR_ROOM,
                        TOP + (int)fmax(n_rows * step_y, bar_height) + BOTTOM};
    if (tiles->is_bare ? !canvas_start(paper, n_cols * step_x, n_rows * step_y, error)
                       : !page_start(paper, &frame, error))
        return false;
    if (tiles->is_bare)
        canvas_fill(paper, (box){0, 0, paper->width, paper->height}, on_paper.paper);
    else
        draw_bar(paper, (box){LEFT + n_cols * step_x - GAP_X + BAR_GAP, TOP, BAR_WIDTH, bar_height},
                 *tiles);
    for (int i = 0; i < content->n_tiles; i++) {
        const box map = {first.x + i % n_cols * step_x, first.y + i / n_cols * step_y, first.width,
                         first.height};
        picture_draw_map(paper, map, &tiles[i]);
        if (tiles->is_bare)
            continue;
        draw_heading(paper, (box){map.x, map.y, tile_width}, &tiles[i]);
        picture_draw_axes(paper, map, &tiles[i], &on_paper,
                          (i % n_cols == 0) << SIDE_LEFT | (i + n_cols >= content->n_tiles)
                                                               << SIDE_BOTTOM);
    }
    return true;
}

bool sheet_draw(canvas *paper, const map_sheet *content, bc_error *error)
{
    if (!projection_is_needed(content->tiles->info))
        return draw_flat(paper, content, error);
    projection *views = calloc(content->n_tiles, sizeof *views);
    picture *tiles = calloc(content->n_tiles, sizeof *tiles);
    bool is_made = (views && tiles) || FAIL_MEMORY(error);
    assert(content->n_tiles > 0);
    for (int i = 0; is_made && i < content->n_tiles; i++) {
        is_made = projection_make(&views[i], &content->tiles[i], FROM_THE_FRONT, error);
        tiles[i] = views[i].flat;
    }
    map_sheet flat = *content;
    flat.tiles = tiles;
    const bool is_drawn = is_made && draw_flat(paper, &flat, error);
    for (int i = 0; views && i < content->n_tiles; i++)
        projection_end(&views[i]);
    free(views);
    free(tiles);
    return is_drawn;
}
