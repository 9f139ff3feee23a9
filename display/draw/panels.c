#include "display/draw/panels.h"

#include "display/draw/axis.h"
#include "display/draw/peak_list.h"
#include "display/draw/sound_panels.h"

#include <stdio.h>
#include <string.h>

enum { GAP = 8, LINE = 14, TRACK_TOP = 9, TRACK_HEIGHT = 8, LEAST_SMOOTH_SIDE = 120 };
static const uint32_t well = PANEL_WELL, face = PANEL_FACE, lit = 0xFF2F6FB5, shadow = 0xC8000000;

/* One line, or two if `second` is not empty. */
static void write_middle(canvas *sheet, box area, const char *first, uint32_t colour,
                         const char *second)
{
    const double x = area.x + area.width / 2.0, y = area.y + area.height / 2.0;
    canvas_text(sheet, x, y - (*second ? LINE / 2.0 : 0),
                (text_style){FONT_SMALL, colour, 0.5, 0.5, false}, first);
    if (*second)
        canvas_text(sheet, x, y + LINE / 2.0,
                    (text_style){FONT_SMALL, on_screen.ink, 0.5, 0.5, false}, second);
}

static void draw_button(canvas *sheet, box area, const char *label, bool is_on)
{
    char first[PANEL_TEXT_SIZE];
    snprintf(first, sizeof first, "%s", label);
    char *space = strchr(first, ' ');
    const bool is_split = space && canvas_text_width(sheet, FONT_SMALL, label) > area.width - GAP;
    if (is_split)
        *space = '\0';
    canvas_fill(sheet, area, is_on ? lit : face);
    write_middle(sheet, area, first, on_screen.ink, is_split ? space + 1 : "");
}

static void draw_control(canvas *sheet, const box pair[2], control_id id, const dashboard *board)
{
    const char *label = controls[id].label;
    if (id < N_STEPPERS) {
        const int left = pair[0].x + pair[0].width;
        const box between = {left, pair[0].y, pair[1].x - left, pair[0].height};
        canvas_fill(sheet, between, well);
        write_middle(sheet, between, label, on_screen.faint, board->values[id]);
    }
    if (pair[0].x == pair[1].x) {
        const bool shows_again = id == CONTROL_HIDE_PANELS && board->is_on[id];
        draw_button(sheet, pair[0], shows_again ? "Show panels" : label, board->is_on[id]);
        return;
    }
    for (int i = 0; i < 2; i++) {
        canvas_fill(sheet, pair[i], face);
        if (id < N_STEPPERS)
            canvas_text(sheet, pair[i].x + pair[i].width / 2.0, pair[i].y + pair[i].height / 2.0,
                        (text_style){FONT_TITLE, on_screen.ink, 0.5, 0.5, false}, i ? "+" : "−");
        else
            write_middle(sheet, pair[i], i ? "▶" : "◀",
                         id == CONTROL_EVENT ? PANEL_EVENT_COLOUR : on_screen.ink, label);
    }
}

static void draw_controls(canvas *sheet, const screen_layout *at, const dashboard *board)
{
    for (control_id id = 0; id < N_CONTROLS; id++)
        if (at->buttons[id][0].width > 0 && *controls[id].label)
            draw_control(sheet, at->buttons[id], id, board);
    for (int index = 0; at->n_pages > 1 && index < at->n_pages; index++) {
        const box tab = at->tabs[index];
        canvas_fill(sheet, (box){tab.x, tab.y + tab.height - 3, tab.width, 3},
                    index == at->page ? lit : face);
        canvas_text(sheet, tab.x + tab.width / 2.0, tab.y + tab.height / 2.0,
                    (text_style){FONT_BODY, index == at->page ? on_screen.ink : on_screen.faint,
                                 0.5, 0.5, false},
                    at->page_names[index]);
    }
}

static void draw_time(canvas *sheet, box area, const dashboard *board)
{
    const double *span_s = board->span_s;
    const box track = {area.x, area.y + TRACK_TOP, area.width, TRACK_HEIGHT};
    const double share = (board->position_s - span_s[0]) / (span_s[1] - span_s[0]);
    const int x = track.x + (int)(fmin(fmax(share, 0), 1) * (track.width - 1));
    box marks[PANEL_COLUMNS];
    int n_marks = 0;
    for (int col = 0; col < PANEL_COLUMNS; col++)
        if (board->has_event[col])
            marks[n_marks++] = (box){track.x + col * (track.width - 1) / (PANEL_COLUMNS - 1) - 1,
                                     area.y + 2, 2, TRACK_TOP + TRACK_HEIGHT - 2};
    canvas_fill(sheet, track, face);
    canvas_fill(sheet, (box){track.x, track.y, x - track.x, track.height}, lit);
    canvas_fill_all(sheet, marks, n_marks, PANEL_EVENT_COLOUR);
    canvas_fill(sheet, (box){x - 2, track.y - 2, 5, track.height + 4}, on_screen.ink);
    axis_draw(sheet, track, (axis){SIDE_BOTTOM, AXIS_LINEAR, span_s[0], span_s[1]},
              on_screen.faint);
}

static void draw_heading(canvas *sheet, box area, const picture *content, const dashboard *board)
{
    const int of_status =
        (int)fmin(canvas_text_width(sheet, FONT_SMALL, board->status), 0.85 * area.width);
    const double y = area.y + area.height / 2.0;
    canvas_text_within(sheet, area.x, y, area.width - of_status - 2 * GAP,
                       (text_style){FONT_BODY, on_screen.ink, 0, 0.5, false}, content->title);
    canvas_text_within(sheet, area.x + area.width, y, of_status,
                       (text_style){FONT_SMALL, on_screen.faint, 1, 0.5, false}, board->status);
}

/* The gravest warning, or else the caption. */
static void draw_foot(canvas *sheet, box area, const picture *content)
{
    int count = 0;
    while (content->warnings && content->warnings[count])
        count++;
    char text[2 * sizeof(bc_error)];
    if (count > 1)
        snprintf(text, sizeof text, "Warning 1 of %d (click for all): %s.", count,
                 content->warnings[0]);
    else
        snprintf(text, sizeof text, count ? "Warning: %s." : "%s",
                 count ? content->warnings[0] : content->caption);
    area.y += 4;
    canvas_paragraph(
        sheet, area,
        (text_style){FONT_SMALL, count ? on_screen.alarm : on_screen.faint, 0, 0, false}, text);
}

static void draw_scales(canvas *sheet, const screen_layout *at, const picture *content)
{
    picture bare = *content;
    bare.axis_names[0] = bare.axis_names[1] = bare.unit.name = "";
    picture_draw_axes(sheet, at->map, &bare, &on_screen,
                      at->has_axes << SIDE_LEFT | at->has_axes << SIDE_BOTTOM);
    picture_draw_bar(sheet, at->colour_bar, &bare, &on_screen);
    if (at->has_axes && !content->info->is_angular)
        canvas_text(sheet, at->map.x - 2 * GAP, at->map.y + at->map.height + GAP,
                    (text_style){FONT_SMALL, on_screen.faint, 1, 0, false}, "m");
    canvas_text(sheet, at->colour_bar.x, at->colour_bar.y - 1,
                (text_style){FONT_SMALL, on_screen.faint, 0, 1, false}, "dB");
}

/* Returns where it begins. */
static int draw_banner(canvas *sheet, box map, const char *words, uint32_t colour)
{
    const text_style style = {FONT_BODY, on_screen.ink, 0, 0, false};
    box text = {map.x + GAP, 0, (int)fmax(map.width - 2 * GAP, 25 * GAP), 0};
    text.height = canvas_paragraph(sheet, text, style, words);
    text.y = map.y + map.height - text.height - GAP / 2;
    canvas_fill(sheet, (box){map.x, text.y - GAP / 2, text.width + 2 * GAP, text.height + GAP},
                colour);
    canvas_paragraph(sheet, text, style, words);
    return text.y - GAP / 2;
}

static void draw_lines(canvas *sheet, box map, const picture *content, const dashboard *board)
{
    if (board->is_on[CONTROL_NOTE]) {
        char field[PANEL_NOTE_SIZE + 16];
        snprintf(field, sizeof field, "Note: %s|", board->note);
        map.height = draw_banner(sheet, map, field, well) - map.y;
    }
    if (*board->message)
        map.height = draw_banner(sheet, map, board->message, lit & 0xE0FFFFFF) - map.y;
    if (!*board->readout || content->is_bare)
        return;
    const int width = canvas_text_width(sheet, FONT_SMALL, board->readout) + GAP;
    const box tag = {map.x, map.y + map.height - LINE - 4, width, LINE + 4};
    canvas_fill(sheet, tag, shadow);
    write_middle(sheet, tag, board->readout, on_screen.ink, "");
}

static box draw_cover(canvas *sheet, int width, int height)
{
    const box cover = {(sheet->width - (int)fmin(width, sheet->width)) / 2,
                       (sheet->height - (int)fmin(height, sheet->height)) / 2,
                       (int)fmin(width, sheet->width), (int)fmin(height, sheet->height)};
    canvas_fill(sheet, cover, well);
    canvas_frame(sheet, cover, on_screen.faint);
    return (box){cover.x + GAP, cover.y + GAP, cover.width - 2 * GAP, cover.height - 2 * GAP};
}

static void draw_help(canvas *sheet)
{
    enum { ROW = 22, COLUMN = 388, KEYS = 78 };
    const int n_cols = sheet->width >= 2 * COLUMN + 2 * GAP ? 2 : 1,
              n_rows = (N_CONTROLS + n_cols - 1) / n_cols;
    const box room = draw_cover(sheet, n_cols * COLUMN + 2 * GAP, n_rows * ROW + 2 * GAP);
    for (int id = 0; id < N_CONTROLS; id++) {
        const int x = room.x + id / n_rows * COLUMN + KEYS, y = room.y + id % n_rows * ROW + 4;
        canvas_text(sheet, x, y, (text_style){FONT_SMALL, on_screen.alarm, 1, 0, false},
                    controls[id].key_names);
        canvas_text(sheet, x + GAP, y, (text_style){FONT_SMALL, on_screen.ink, 0, 0, false},
                    controls[id].help);
    }
}

static void draw_warnings(canvas *sheet, const picture *content)
{
    box room = draw_cover(sheet, BC_VIEW_LONG_SIDE - 4 * GAP, BC_VIEW_SHORT_SIDE - 4 * GAP);
    int used = canvas_paragraph(sheet, room, (text_style){FONT_BODY, on_screen.ink, 0, 0, false},
                                content->caption);
    for (const char *const *warning = content->warnings; warning && *warning; warning++) {
        char text[2 * sizeof(bc_error)];
        snprintf(text, sizeof text, "Warning: %s.", *warning);
        room.y += used + GAP;
        room.height -= used + GAP;
        used = canvas_paragraph(sheet, room, (text_style){FONT_BODY, on_screen.alarm, 0, 0, false},
                                text);
    }
}

bool panels_draw(canvas *sheet, const picture *content, const dashboard *board, bc_error *error)
{
    const screen_layout at = layout_make(content, board);
    picture whole = *content;
    whole.regions = &board->region;
    whole.n_regions = board->has_region;
    whole.is_smooth = fmin(content->info->width, content->info->height) >= LEAST_SMOOTH_SIDE;
    if (!canvas_start(sheet, at.width, at.height, error))
        return false;
    /* What is covered needs no paper, which would be a third of a frame's cost. */
    canvas_fill_all(sheet,
                    (const box[]){{0, 0, at.width, at.height},
                                  canvas_make_hole(at.map),
                                  canvas_make_hole(at.spectrogram)},
                    3, on_screen.paper);
    picture_draw_map(sheet, at.map, &whole);
    if (!content->is_bare) {
        draw_heading(sheet, at.heading, content, board);
        draw_scales(sheet, &at, content);
        draw_foot(sheet, at.foot, content);
        sound_panels_draw(sheet, &at, board);
    }
    if (at.peaks.width > 0)
        peak_list_draw(sheet,
                       (box){at.peaks.x, at.peaks.y + 4, at.peaks.width, at.peaks.height - 4},
                       content, &on_screen);
    if (at.time_bar.width > 0)
        draw_time(sheet, at.time_bar, board);
    draw_lines(sheet, at.map, content, board);
    draw_controls(sheet, &at, board);
    if (board->is_on[CONTROL_HELP])
        draw_help(sheet);
    if (board->is_on[CONTROL_WARNINGS])
        draw_warnings(sheet, content);
    return true;
}
