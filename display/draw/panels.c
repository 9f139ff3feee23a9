#include "display/draw/panels.h"

#include "display/draw/axis.h"
#include "display/draw/colormap.h"
#include "src/common/wide.h"

#include <stdio.h>
#include <string.h>

enum {
    ROW = 24,
    BUTTON = 22,
    GAP = 8,
    BAR_HEIGHT = 10,
    METERS_HEIGHT = 44,
    SPECTRUM_DB = 50,
    METER_DB = 100
};
static const uint32_t well = 0xFF15161A, face = 0xFF363A42, lit = 0xFF2F6FB5, trace = 0xFF6FB7FF;
static const uint32_t good = 0xFF4FAF6A, bad = 0xFFFF5544;

typedef struct {
    box buttons, meters, spectrogram, spectrum, bar;
} places;

static places place_panels(const picture_layout *layout)
{
    const box side = layout->side, below = layout->below;
    const int buttons_height = (FIRST_BUTTON + (FIRST_KEY_ALONE - FIRST_BUTTON) / 2) * ROW;
    const box spectrogram = {below.x, below.y, PANEL_COLUMNS, PANEL_ROWS};
    const int spectrum_x = below.x + PANEL_COLUMNS + 20;
    return (places){
        .buttons = {side.x, side.y, side.width, buttons_height},
        .meters = {side.x, side.y + buttons_height + ROW, side.width, METERS_HEIGHT},
        .spectrogram = spectrogram,
        .spectrum = {spectrum_x, below.y, side.x + side.width - spectrum_x, PANEL_ROWS},
        .bar = {below.x, below.y + PANEL_ROWS + 5, PANEL_COLUMNS, BAR_HEIGHT},
    };
}

static box place_button(box area, control_id id, int direction)
{
    const int index = (int)id - FIRST_BUTTON, half = area.width / 2;
    if (index < 0)
        return (box){direction < 0 ? area.x + 62 : area.x + area.width - BUTTON,
                     area.y + (int)id * ROW, BUTTON, BUTTON - 2};
    return (box){area.x + index % 2 * (half + 2), area.y + (FIRST_BUTTON + index / 2) * ROW + 2,
                 half - 2, BUTTON - 2};
}

static void draw_button(canvas *sheet, box area, const char *label, bool is_on)
{
    canvas_fill(sheet, area, is_on ? lit : face);
    canvas_text(sheet, area.x + area.width / 2.0, area.y + area.height / 2.0,
                (text_style){FONT_SMALL, on_screen.ink, 0.5, 0.5, false}, label);
}

static void draw_buttons(canvas *sheet, box area, const dashboard *board)
{
    for (control_id id = 0; id < FIRST_BUTTON; id++) {
        const box down = place_button(area, id, -1), up = place_button(area, id, 1);
        const int y = down.y + down.height / 2;
        canvas_text(sheet, area.x, y, (text_style){FONT_SMALL, on_screen.faint, 0, 0.5, false},
                    controls[id].label);
        canvas_text(sheet, (down.x + down.width + up.x) / 2.0, y,
                    (text_style){FONT_SMALL, on_screen.ink, 0.5, 0.5, false}, board->values[id]);
        draw_button(sheet, down, "−", false);
        draw_button(sheet, up, "+", false);
    }
    for (control_id id = FIRST_BUTTON; id < FIRST_KEY_ALONE; id++)
        draw_button(sheet, place_button(area, id, 1), controls[id].label, board->is_on[id]);
}

/* Bad channels are drawn last, so that they show where there are more channels than pixels. */
static void draw_meters(canvas *sheet, box area, const dashboard *board)
{
    static const char *const faults[] = {
        [METER_DEAD] = "dead", [METER_NOISY] = "noisy", [METER_CLIPPED] = "clipped"};
    char heading[64] = "";
    canvas_fill(sheet, area, well);
    for (int i = 0; i < 2 * board->n_meters; i++) {
        const int m = i % board->n_meters, left = m * area.width / board->n_meters;
        const meter *gauge = &board->meters[m];
        const bool is_bad = gauge->state != METER_GOOD && gauge->state != METER_EXCLUDED;
        if (is_bad != (i >= board->n_meters))
            continue;
        const int pitch = (m + 1) * area.width / board->n_meters - left, width = pitch > 2
                                                                                     ? pitch - 1
                                                                                 : pitch > 1 ? 2
                                                                                             : 1;
        const int height = (int)fmax(2, area.height * fmin(1, 1 + gauge->level_db / METER_DB));
        if (is_bad)
            canvas_fill(sheet, (box){area.x + left, area.y, width, area.height}, bad & 0x60FFFFFF);
        canvas_fill(sheet, (box){area.x + left, area.y + area.height - height, width, height},
                    is_bad                       ? bad
                    : gauge->state == METER_GOOD ? good
                                                 : face);
        const size_t length = strlen(heading);
        if (is_bad && length < 24)
            snprintf(heading + length, sizeof heading - length, "%s%d %s",
                     length ? ", " : "Channel ", gauge->channel, faults[gauge->state]);
        else if (is_bad && heading[length - 1] != '+')
            snprintf(heading + length, sizeof heading - length, " +");
    }
    canvas_text(sheet, area.x, area.y - 2,
                (text_style){FONT_SMALL, *heading ? bad : on_screen.faint, 0, 1, false},
                *heading ? heading : "Channel levels, −100 to 0 dB FS");
}

WIDE_VECTORS static void draw_spectrogram(canvas *sheet, box area, const dashboard *board)
{
    /* The quietest level is dark, unless that would leave no colours for the loudest. */
    uint8_t top = 0, below_least = UINT8_MAX;
    for (int row = 0; row < PANEL_ROWS; row++)
        for (int col = 0; col < PANEL_COLUMNS; col++) {
            const uint8_t level = board->spectrogram[row][col], below = level - 1;
            top = level > top ? level : top;
            below_least = below < below_least ? below : below_least;
        }
    const int bottom = (int)fmax(below_least, top - SPECTRUM_DB),
              span = (int)fmax(top - bottom, SPECTRUM_DB / 2.0);
    uint32_t palette[BC_N_COLOURS], colours[UINT8_MAX + 1];
    colormap_fill(COLORMAP_MAGMA, palette);
    for (int level = 0; level <= top; level++) {
        const int index = (BC_N_COLOURS - 1) * (level - bottom) / span;
        colours[level] = level == 0 ? well : palette[index > 0 ? index : 0];
    }
    uint32_t *pixels = canvas_borrow(sheet, sizeof(uint32_t[PANEL_ROWS][PANEL_COLUMNS]));
    if (!pixels)
        return;
    uint32_t *to = pixels;
    for (int row = PANEL_ROWS - 1; row >= 0; row--) {
        for (int col = board->first_column; col < PANEL_COLUMNS; col++)
            *to++ = colours[board->spectrogram[row][col]];
        for (int col = 0; col < board->first_column; col++)
            *to++ = colours[board->spectrogram[row][col]];
    }
    canvas_paste(sheet, area, pixels, PANEL_COLUMNS, PANEL_ROWS);
    axis_draw(sheet, area, (axis){SIDE_LEFT, AXIS_LINEAR, 0, board->top_hz / 1000, 0, "kHz"},
              on_screen.ink);
}

static void draw_bars(canvas *sheet, box area, const double *levels_db, double top_db,
                      uint32_t colour)
{
    box bars[PANEL_ROWS];
    for (int row = 0; row < PANEL_ROWS; row++) {
        const double share = fmin(1, fmax(0, 1 + (levels_db[row] - top_db) / SPECTRUM_DB));
        bars[row] = (box){area.x, area.y + PANEL_ROWS - 1 - row, (int)(share * area.width), 1};
    }
    canvas_fill_all(sheet, bars, PANEL_ROWS, colour);
}

static void draw_spectrum(canvas *sheet, box area, const dashboard *board)
{
    double top_db = -INFINITY;
    for (int row = 0; row < PANEL_ROWS; row++)
        top_db = board->spectrum_db[row] > top_db ? board->spectrum_db[row] : top_db;
    canvas_fill(sheet, area, well);
    if (isinf(top_db))
        return;
    top_db = 10 * ceil(top_db / 10 + 0.7); /* with room for the unit's name */
    draw_bars(sheet, area, board->spectrum_db, top_db, board->has_region ? face : trace);
    if (board->has_region)
        draw_bars(sheet, area, board->region_db, top_db, REGION_COLOUR);
    axis_draw(sheet, area, (axis){SIDE_BOTTOM, AXIS_LINEAR, top_db - SPECTRUM_DB, top_db, 0, NULL},
              on_screen.faint);
}

static void mark_band(canvas *sheet, box area, const dashboard *board)
{
    int y[2];
    for (int edge = 0; edge < 2; edge++) {
        y[edge] = area.y + area.height - 1 -
                  (int)fmin(board->band_hz[edge] / board->top_hz * area.height, area.height - 1);
        canvas_fill(sheet, (box){area.x, y[edge], area.width, 1}, 0xFFFFFFFF);
    }
    canvas_fill(sheet, (box){area.x - 4, y[1], 3, y[0] - y[1] + 1}, 0xFFFFFFFF);
}

static void draw_time(canvas *sheet, const places *at, const dashboard *board)
{
    const double share =
        (board->position_s - board->span_s[0]) / (board->span_s[1] - board->span_s[0]);
    const int x = at->bar.x + (int)(fmin(fmax(share, 0), 1) * (at->bar.width - 1));
    canvas_fill(sheet, at->bar, face);
    canvas_fill(sheet, (box){at->bar.x, at->bar.y, x - at->bar.x, at->bar.height}, lit);
    canvas_fill(sheet, (box){x, at->spectrogram.y, 1, at->bar.y - at->spectrogram.y}, 0xC0FFFFFF);
    canvas_fill(sheet, (box){x - 2, at->bar.y - 1, 5, at->bar.height + 2}, on_screen.ink);
    axis_draw(sheet, at->bar,
              (axis){SIDE_BOTTOM, AXIS_LINEAR, board->span_s[0], board->span_s[1], 0, NULL},
              on_screen.faint);
    canvas_text(sheet, at->bar.x - GAP, at->bar.y + 5,
                (text_style){FONT_SMALL, on_screen.faint, 1, 0.2, false}, "time (s)");
}

static void draw_help(canvas *sheet, box map)
{
    enum { LINE = 19, MARGIN = 10 };
    const box panel = {map.x + MARGIN, map.y + MARGIN, 560, N_CONTROLS * LINE + 2 * MARGIN};
    canvas_fill(sheet, panel, well);
    canvas_frame(sheet, panel, on_screen.faint);
    for (int id = 0; id < N_CONTROLS; id++) {
        const int y = panel.y + MARGIN + id * LINE;
        canvas_text(sheet, panel.x + 96, y, (text_style){FONT_BODY, on_screen.alarm, 1, 0, false},
                    controls[id].key_names);
        canvas_text(sheet, panel.x + 112, y, (text_style){FONT_BODY, on_screen.ink, 0, 0, false},
                    controls[id].help);
    }
}

bool panels_draw(canvas *sheet, const picture *content, const dashboard *board, bc_error *error)
{
    const picture_layout layout = picture_lay_out(content);
    const places at = place_panels(&layout);
    picture whole = *content;
    whole.regions = &board->region;
    whole.n_regions = board->has_region;
    memcpy(whole.under_panels, (const box[]){at.spectrogram, at.spectrum, at.meters},
           sizeof whole.under_panels);
    if (!picture_draw(sheet, &whole, error))
        return false;
    if (!content->is_bare) {
        draw_buttons(sheet, at.buttons, board);
        draw_meters(sheet, at.meters, board);
        draw_spectrogram(sheet, at.spectrogram, board);
        draw_spectrum(sheet, at.spectrum, board);
        mark_band(sheet, at.spectrogram, board);
        mark_band(sheet, at.spectrum, board);
        draw_time(sheet, &at, board);
        const int right = at.spectrum.x + at.spectrum.width;
        canvas_text(sheet, right - 4, at.spectrum.y + 2,
                    (text_style){FONT_SMALL, on_screen.ink, 1, 0, false}, board->spectrum_unit);
        canvas_text(sheet, right, 14, (text_style){FONT_BODY, on_screen.ink, 1, 0, false},
                    board->readout);
        canvas_text(sheet, 2 * GAP, sheet->height - GAP,
                    (text_style){FONT_BODY, on_screen.ink, 0, 1, false}, board->status);
    }
    if (*board->message) {
        const text_style style = {FONT_BODY, on_screen.ink, 0, 0, false};
        box text = {layout.room.x + GAP, 0, layout.room.width - 2 * GAP, 0};
        text.height = canvas_paragraph(sheet, text, style, board->message);
        text.y = layout.room.y + layout.room.height - text.height - GAP / 2;
        canvas_fill(sheet,
                    (box){layout.room.x, text.y - GAP / 2, layout.room.width, text.height + GAP},
                    lit & 0xE0FFFFFF);
        canvas_paragraph(sheet, text, style, board->message);
    }
    if (board->is_on[CONTROL_HELP])
        draw_help(sheet, layout.map);
    return true;
}

static bool holds(box area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

box panels_locate(const picture *content, const char *name, int direction)
{
    const picture_layout layout = picture_lay_out(content);
    const places at = place_panels(&layout);
    static const char *const names[] = {"map", "spectrum", "spectrogram", "time-bar", "meters"};
    const box boxes[] = {layout.map, at.spectrum, at.spectrogram, at.bar, at.meters};
    for (size_t i = 0; i < (content->is_bare ? 1 : sizeof names / sizeof *names); i++)
        if (strcmp(name, names[i]) == 0)
            return boxes[i];
    for (control_id id = 0; id < FIRST_KEY_ALONE && !content->is_bare; id++)
        if (strcmp(name, controls[id].facts.name) == 0)
            return place_button(at.buttons, id, direction);
    return (box){0};
}

hit panels_find(const picture *content, const dashboard *board, int x, int y)
{
    const picture_layout layout = picture_lay_out(content);
    const places at = place_panels(&layout);
    const box map = layout.map, wide_bar = {at.bar.x - GAP, at.bar.y - 4, at.bar.width + 2 * GAP,
                                            at.bar.height + ROW};
    hit found = {
        .kind = holds(map, x, y) ? HIT_MAP : HIT_NOTHING,
        .col = (int)fmin(fmax(x - map.x, 0), map.width - 1) * content->info->width / map.width,
        .row = (int)fmin(fmax(y - map.y, 0), map.height - 1) * content->info->height / map.height,
        .frequency_hz =
            board->top_hz * fmin(fmax((at.spectrum.y + PANEL_ROWS - y - 0.5) / PANEL_ROWS, 0), 1),
        .share_of_bar = fmin(fmax((x - at.bar.x) / (at.bar.width - 1.0), 0), 1),
    };
    if (content->is_bare)
        return found;
    if (holds(at.spectrogram, x, y) || holds(at.spectrum, x, y))
        found.kind = HIT_SPECTRUM;
    if (holds(wide_bar, x, y))
        found.kind = HIT_BAR;
    if (holds(at.meters, x, y))
        found.kind = HIT_METER, found.meter = (x - at.meters.x) * board->n_meters / at.meters.width;
    /* Not a loop over both directions: gcc 12 at -O3 turns its -1 into 0. */
    found.direction = x < at.buttons.x + at.buttons.width / 2 ? -1 : 1;
    for (control_id id = 0; id < FIRST_KEY_ALONE && found.kind == HIT_NOTHING; id++)
        if (holds(place_button(at.buttons, id, found.direction), x, y))
            found.kind = HIT_CONTROL, found.control = id;
    return found;
}
