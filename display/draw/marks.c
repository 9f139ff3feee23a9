#include "display/draw/marks.h"

#include "display/draw/axis.h"
#include "display/draw/contours.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_CONTOURS = 64,
    CLEARANCE = 10, /* round a peak, where its marker leaves the map as it is */
    ARM = 6,
    TAG_HEIGHT = 16,
    TAG_MARGIN = 4,
    LEAST_TAG_ROOM = 180,
    LABEL_SIZE = 192,
    MAX_TAKEN = 128
};

static const uint32_t white = 0xFFFFFFFF, black = 0xFF000000, shadow = 0xC0000000, rim = 0x90000000;
static const uint32_t backing = 0xFF15161A; /* opaque, so that no line strikes a tag out */

/* Tags keep off the loudest peaks and off each other, as far as they can. */
typedef struct {
    canvas *sheet;
    box map;
    int n_taken;
    box taken[MAX_TAKEN];
} tag_board;

/* The contours lie so many steps below the top of the scale. */
static int count_contours(const picture *content)
{
    if (!content->power || content->contour_step_db == 0 || content->top_power == 0)
        return 0;
    const double above_floor_db = 10 * log10(content->top_power / content->scale->floor_power);
    const double depth_db = fmin(content->scale->range_db, above_floor_db);
    return (int)fmin(depth_db / content->contour_step_db + 1e-6, MAX_CONTOURS);
}

/* Dark on light colours, and light on dark ones. */
static uint32_t choose_contour_colour(const picture *content, double below_top_db)
{
    const double share = 1 - below_top_db / content->scale->range_db;
    const uint32_t under = content->scale->palette[1 + lround(share * (BC_N_COLOURS - 2))];
    const double lightness =
        0.3 * (under >> 16 & 0xFF) + 0.59 * (under >> 8 & 0xFF) + 0.11 * (under & 0xFF);
    return (lightness > 128 ? black : white) & 0xD0FFFFFF;
}

static void draw_contours(canvas *sheet, box map, const picture *content)
{
    const power_map powers = {content->info->width, content->info->height, content->power};
    for (int step = count_contours(content); step > 0; step--) {
        const double below_top_db = step * content->contour_step_db;
        contours_trace(sheet, map, &powers, content->top_power * pow(10, -below_top_db / 10));
        canvas_stroke(sheet, 1, choose_contour_colour(content, below_top_db), 0);
    }
}

void marks_draw_key(canvas *sheet, box bar, const picture *content)
{
    for (int step = count_contours(content); step > 0; step--) {
        const double below_top_db = step * content->contour_step_db;
        const double y = bar.y + (bar.height - 1) * below_top_db / content->scale->range_db;
        canvas_fill_between(sheet, (point){bar.x, y}, (point){bar.x + bar.width, y + 1},
                            choose_contour_colour(content, below_top_db));
    }
}

/* The outer pixels' middles lie on the bounds. A map of one line has no extent across it. */
static double find_share(double value, const double bounds[2], int n_pixels)
{
    if (n_pixels == 1 || bounds[0] == bounds[1])
        return 0.5 + 1e6 * (value - (bounds[0] + bounds[1]) / 2);
    return (0.5 + (n_pixels - 1) * (value - bounds[0]) / (bounds[1] - bounds[0])) / n_pixels;
}

/* Finds the part of the line to corner `index` that lies in the view, as shares of the map's width
 * and height from its bottom left. cairo could clip it, but only within a few million units. */
static bool cut_line(const point_table *model, int index, const bc_info *info, point ends[2])
{
    const table_point *from = &model->points[index - 1], *to = from + 1;
    const double start[2] = {find_share(from->x_m, info->across, info->width),
                             find_share(from->y_m, info->up, info->height)};
    const double way[2] = {find_share(to->x_m, info->across, info->width) - start[0],
                           find_share(to->y_m, info->up, info->height) - start[1]};
    double first = 0, last = 1;
    for (int i = 0; i < 2; i++) {
        if (way[i] == 0 && (start[i] < 0 || start[i] > 1))
            return false;
        if (way[i] == 0)
            continue;
        first = fmax(first, fmin(-start[i] / way[i], (1 - start[i]) / way[i]));
        last = fmin(last, fmax(-start[i] / way[i], (1 - start[i]) / way[i]));
    }
    ends[0] = (point){start[0] + first * way[0], start[1] + first * way[1]};
    ends[1] = (point){start[0] + last * way[0], start[1] + last * way[1]};
    return !to->begins_line && first <= last;
}

bool marks_show_outline(const point_table *model, const bc_info *info)
{
    point ends[2];
    for (int i = 1; i < model->count && !info->is_angular && info->focus != BC_FOCUS_POINTS; i++)
        if (cut_line(model, i, info, ends))
            return true;
    return false;
}

static void draw_outline(canvas *sheet, box map, const point_table *model, const bc_info *info)
{
    point pen = {INFINITY, INFINITY}, ends[2];
    for (int i = 1; i < model->count; i++) {
        if (!cut_line(model, i, info, ends))
            continue;
        for (point *end = ends; end < ends + 2; end++)
            *end = (point){map.x + end->x * map.width, map.y + (1 - end->y) * map.height};
        if (hypot(ends[0].x - pen.x, ends[0].y - pen.y) > 1e-3)
            canvas_move_to(sheet, ends[0]);
        canvas_line_to(sheet, ends[1]);
        pen = ends[1];
    }
    canvas_stroke(sheet, 1.5, white, rim);
}

static double measure_overlap(box a, box b)
{
    return fmax(0, fmin(a.x + a.width, b.x + b.width) - fmax(a.x, b.x)) *
           fmax(0, fmin(a.y + a.height, b.y + b.height) - fmax(a.y, b.y));
}

static box grow(box area, int margin)
{
    return (box){area.x - margin, area.y - margin, area.width + 2 * margin,
                 area.height + 2 * margin};
}

static void take(tag_board *board, box area)
{
    if (board->n_taken < MAX_TAKEN)
        board->taken[board->n_taken++] = area;
}

static box move_inside(box tag, box map)
{
    tag.x = (int)fmax(fmin(tag.x, map.x + map.width - tag.width), map.x);
    tag.y = (int)fmax(fmin(tag.y, map.y + map.height - tag.height), map.y);
    return tag;
}

/* Takes the first of four places that hides least. */
static void draw_tag(tag_board *board, const box places[4], const char *text, uint32_t colour)
{
    box tag = places[0];
    double least = INFINITY;
    for (int i = 0; i < 4 && least > 0; i++) {
        const box trial = move_inside(places[i], board->map);
        double hidden = 0;
        for (int k = 0; k < board->n_taken; k++)
            hidden += measure_overlap(trial, board->taken[k]);
        if (hidden < least) {
            least = hidden;
            tag = trial;
        }
    }
    take(board, tag);
    canvas_fill(board->sheet, tag, backing);
    canvas_text(board->sheet, tag.x + tag.width / 2.0, tag.y + tag.height / 2.0,
                (text_style){FONT_SMALL, colour, 0.5, 0.5, false}, text);
}

static box place_region(box map, const bc_info *info, const bc_region *region)
{
    const double across = (double)map.width / info->width, down = (double)map.height / info->height;
    const int left = (int)lround(region->first_col * across),
              top = (int)lround(region->first_row * down);
    return (box){map.x + left, map.y + top, (int)lround((region->last_col + 1) * across) - left,
                 (int)lround((region->last_row + 1) * down) - top};
}

/* cairo clips it only within a few million units. */
static void draw_polygon(canvas *sheet, box map, const bc_info *info, const bc_region *region)
{
    for (int i = 0; i <= region->n_corners; i++) {
        const double *corner = region->corners + (size_t)2 * (i % region->n_corners);
        const double across =
                         fmin(fmax(find_share(corner[0], info->across, info->width), -1e3), 1e3),
                     up = fmin(fmax(find_share(corner[1], info->up, info->height), -1e3), 1e3);
        (i == 0 ? canvas_move_to : canvas_line_to)(
            sheet, (point){map.x + across * map.width, map.y + (1 - up) * map.height});
    }
    canvas_stroke(sheet, 1.2, REGION_COLOUR, rim);
}

static void frame_region(canvas *sheet, box map, const bc_info *info, const marked_region *region)
{
    if (region->is_polygon) {
        draw_polygon(sheet, map, info, &region->pixels);
        return;
    }
    const box area = place_region(map, info, &region->pixels);
    canvas_frame(sheet, grow(area, 1), rim);
    canvas_frame(sheet, area, REGION_COLOUR);
}

/* A name that is too long for the map is cut short, between two characters. */
static void label_region(const tag_board *board, const marked_region *region,
                         char label[LABEL_SIZE])
{
    const double room = fmax(board->map.width - 2 * TAG_MARGIN, LEAST_TAG_ROOM);
    snprintf(label, LABEL_SIZE, "%s", region->level);
    for (int length = region->name ? (int)strlen(region->name) : 0; length > 0; length--) {
        const char next = region->name[length];
        if ((next & 0xC0) == 0x80)
            continue;
        snprintf(label, LABEL_SIZE, "%.*s%s: %s", length, region->name, next ? "…" : "",
                 region->level);
        if (canvas_text_width(board->sheet, FONT_SMALL, label) <= room)
            return;
    }
}

static void tag_region(tag_board *board, box area, const marked_region *region)
{
    char label[LABEL_SIZE];
    label_region(board, region, label);
    const int width = canvas_text_width(board->sheet, FONT_SMALL, label) + 2 * TAG_MARGIN;
    const int left = area.x - 2, right = area.x + area.width + 2 - width;
    const int above = area.y - 2 - TAG_HEIGHT, below = area.y + area.height + 2;
    const box places[] = {{left, below, width, TAG_HEIGHT},
                          {left, above, width, TAG_HEIGHT},
                          {right, below, width, TAG_HEIGHT},
                          {right, above, width, TAG_HEIGHT}};
    draw_tag(board, places, label, REGION_COLOUR);
}

/* The square round a peak that stays clear. It holds the whole of a magnified pixel. */
static box place_peak(box map, const bc_info *info, const bc_spot *peak)
{
    const double across = (double)map.width / info->width, down = (double)map.height / info->height;
    const int reach = CLEARANCE + (int)fmin(fmin(across, down) / 2, CLEARANCE);
    return (box){map.x + (int)((peak->col + 0.5) * across) - reach,
                 map.y + (int)((peak->row + 0.5) * down) - reach, 2 * reach + 1, 2 * reach + 1};
}

/* Shrinking a map leaves pixels out, and a narrow lobe's top could be among them. */
static void keep_top(canvas *sheet, box map, const picture *content, const bc_spot *peak)
{
    const bc_info *info = content->info;
    const box clear = place_peak(map, info, peak);
    if (content->layer && (map.width < info->width || map.height < info->height))
        canvas_fill(sheet, (box){clear.x + clear.width / 2, clear.y + clear.height / 2, 1, 1},
                    content->layer[peak->row * info->width + peak->col] | black);
}

/* Four arms point at the peak. One that would cover another peak is left out. */
static void draw_arms(const tag_board *board, box clear)
{
    const int x = clear.x + clear.width / 2, y = clear.y + clear.height / 2;
    const box arms[] = {{clear.x - 1 - ARM, y, ARM, 1},
                        {clear.x + clear.width + 1, y, ARM, 1},
                        {x, clear.y - 1 - ARM, 1, ARM},
                        {x, clear.y + clear.height + 1, 1, ARM}};
    for (const box *arm = arms; arm < arms + 4; arm++) {
        bool is_free = true;
        for (int k = 0; k < board->n_taken; k++)
            is_free &= measure_overlap(*arm, board->taken[k]) == 0;
        if (!is_free)
            continue;
        canvas_fill(board->sheet, grow(*arm, 1), shadow);
        canvas_fill(board->sheet, *arm, white);
    }
}

static void tag_peak(tag_board *board, box clear, const picture *content, int index)
{
    const peak_tag *tag = &content->tags[index];
    char text[2 * NUMBER_SIZE];
    snprintf(text, sizeof text, "%d%s", tag->number, content->peaks[index].ghost_of > 0 ? "?" : "");
    if (tag->echo_of > 0)
        snprintf(text, sizeof text, "%d: echo of %d", tag->number,
                 content->tags[tag->echo_of - 1].number);
    const int width = canvas_text_width(board->sheet, FONT_SMALL, text) + 2 * TAG_MARGIN;
    const int left = clear.x - width, right = clear.x + clear.width;
    const int above = clear.y + TAG_MARGIN - TAG_HEIGHT,
              below = clear.y + clear.height - TAG_MARGIN;
    const box places[] = {{right, above, width, TAG_HEIGHT},
                          {left, above, width, TAG_HEIGHT},
                          {right, below, width, TAG_HEIGHT},
                          {left, below, width, TAG_HEIGHT}};
    draw_tag(board, places, text, white);
}

void marks_draw(canvas *sheet, box map, const picture *content)
{
    const bc_info *info = content->info;
    const int n_peaks = content->is_bare ? 0 : content->n_peaks;
    tag_board board = {sheet, map};
    canvas_clip(sheet, map);
    for (int i = 0; i < n_peaks; i++)
        keep_top(sheet, map, content, &content->peaks[i]);
    draw_contours(sheet, map, content);
    if (content->model && !info->is_angular)
        draw_outline(sheet, map, content->model, info);
    for (int i = 0; i < content->n_regions; i++)
        frame_region(sheet, map, info, &content->regions[i]);
    for (int i = 0; i < n_peaks && i < MAX_TAKEN / 4; i++)
        take(&board, place_peak(map, info, &content->peaks[i]));
    for (int i = 0; i < n_peaks; i++)
        draw_arms(&board, place_peak(map, info, &content->peaks[i]));
    for (int i = 0; i < n_peaks; i++)
        tag_peak(&board, place_peak(map, info, &content->peaks[i]), content, i);
    canvas_unclip(sheet);
    for (int i = 0; i < n_peaks; i++)
        take(&board, grow(place_peak(map, info, &content->peaks[i]), ARM + 2));
    for (const marked_region *region = content->regions;
         region && region < content->regions + content->n_regions; region++)
        if (*region->level)
            tag_region(&board, place_region(map, info, &region->pixels), region);
}
