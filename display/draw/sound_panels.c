#include "display/draw/sound_panels.h"

#include "display/draw/axis.h"
#include "display/draw/colormap.h"
#include "src/common/wide.h"

#include <stdio.h>
#include <string.h>

enum { METER_DB = 100, LEAST_COLOUR_DB = 25 };
static const uint32_t well = PANEL_WELL, face = PANEL_FACE, trace = 0xFF6FB7FF;
static const uint32_t good = 0xFF4FAF6A, bad = 0xFFFF5544;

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
    canvas_text_within(sheet, area.x, area.y - 2, area.width,
                       (text_style){FONT_SMALL, *heading ? bad : on_screen.faint, 0, 1, false},
                       *heading ? heading : "Channel levels, −100 to 0 dB FS");
}

/* The quietest level is dark, unless that would leave no colours for the loudest. */
WIDE_VECTORS static void choose_colours(const dashboard *board, uint32_t colours[UINT8_MAX + 1])
{
    uint8_t top = 0, below_least = UINT8_MAX;
    for (int row = 0; row < PANEL_ROWS; row++)
        for (int col = 0; col < PANEL_COLUMNS; col++) {
            const uint8_t level = board->spectrogram[row][col], below = level - 1;
            top = level > top ? level : top;
            below_least = below < below_least ? below : below_least;
        }
    const int bottom = (int)fmax(below_least, top - (board->scale_db[1] - board->scale_db[0])),
              span = (int)fmax(top - bottom, LEAST_COLOUR_DB);
    uint32_t palette[BC_N_COLOURS];
    colormap_fill(COLORMAP_MAGMA, palette);
    for (int level = 0; level <= top; level++) {
        const int index = (BC_N_COLOURS - 1) * (level - bottom) / span;
        colours[level] = level == 0 ? well : palette[index > 0 ? index : 0];
    }
}

void sound_panels_choose_colours(const dashboard *board, uint32_t colours[UINT8_MAX + 1])
{
    memset(colours, 0, sizeof(uint32_t[UINT8_MAX + 1]));
    choose_colours(board, colours);
}

/* Where columns or rows are joined, the loudest counts, so that no click and no tone is lost. */
WIDE_VECTORS static void draw_spectrogram(canvas *sheet, box area, const dashboard *board)
{
    const int n_cols = (int)fmin(area.width * sheet->scale, PANEL_COLUMNS),
              n_rows = (int)fmin(area.height * sheet->scale, PANEL_ROWS);
    const int n_joined = (PANEL_COLUMNS + n_cols - 1) / n_cols, first = board->first_column;
    uint32_t colours[UINT8_MAX + 1],
        *pixels = canvas_borrow(sheet, sizeof *pixels * n_cols * n_rows);
    if (!pixels)
        return;
    choose_colours(board, colours);
    int starts[PANEL_COLUMNS];
    for (int col = 0; col < n_cols; col++)
        starts[col] = col * PANEL_COLUMNS / n_cols;
    for (int y = 0; y < n_rows; y++) {
        uint8_t line[2 * PANEL_COLUMNS] = {0}, joined[PANEL_COLUMNS] = {0};
        for (int row = y * PANEL_ROWS / n_rows; row < (y + 1) * PANEL_ROWS / n_rows; row++) {
            memcpy(line, board->spectrogram[row] + first, PANEL_COLUMNS - first);
            memcpy(line + PANEL_COLUMNS - first, board->spectrogram[row], first);
            for (int step = 0; step < n_joined; step++)
                for (int col = 0; col < PANEL_COLUMNS; col++)
                    joined[col] = line[col + step] > joined[col] ? line[col + step] : joined[col];
        }
        for (int col = 0; col < n_cols; col++)
            pixels[(n_rows - 1 - y) * n_cols + col] = colours[joined[starts[col]]];
    }
    canvas_paste(sheet, area, pixels, n_cols, n_rows);
}

static void draw_bars(canvas *sheet, box area, const double *levels_db, const double scale_db[2],
                      uint32_t colour)
{
    box bars[PANEL_ROWS];
    for (int row = 0; row < PANEL_ROWS; row++) {
        const double share =
            fmin(1, fmax(0, (levels_db[row] - scale_db[0]) / (scale_db[1] - scale_db[0])));
        const int low = row * area.height / PANEL_ROWS,
                  high = (int)fmax(low + 1, floor((row + 1.0) * area.height / PANEL_ROWS));
        bars[row] =
            (box){area.x, area.y + area.height - high, (int)(share * area.width), high - low};
    }
    canvas_fill_all(sheet, bars, PANEL_ROWS, colour);
}

/* The two ends of an axis, within a narrow panel's own width. */
static void name_ends(canvas *sheet, box area, const double ends[2], int decimals,
                      const char *suffix)
{
    char text[NUMBER_SIZE];
    for (int end = 0; end < 2; end++)
        canvas_text(sheet, area.x + end * (area.width - 2), area.y + area.height + 3,
                    (text_style){FONT_SMALL, on_screen.faint, end, 0, false},
                    axis_format(text, ends[end], decimals, suffix));
}

static void draw_spectrum(canvas *sheet, box area, const dashboard *board)
{
    canvas_fill(sheet, area, well);
    canvas_text(sheet, area.x + area.width, area.y - 2,
                (text_style){FONT_SMALL, on_screen.faint, 1, 1, false}, board->spectrum_unit);
    if (board->scale_db[0] == board->scale_db[1])
        return;
    draw_bars(sheet, area, board->spectrum_db, board->scale_db, board->has_region ? face : trace);
    if (board->has_region)
        draw_bars(sheet, area, board->region_db, board->scale_db, REGION_COLOUR);
    name_ends(sheet, area, board->scale_db, 0, "");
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

void sound_panels_draw(canvas *sheet, const screen_layout *at, const dashboard *board)
{
    const box past = at->spectrogram;
    const double *span_s = board->span_s;
    if (at->meters.width > 0)
        draw_meters(sheet, at->meters, board);
    if (past.width == 0)
        return;
    draw_spectrogram(sheet, past, board);
    axis_draw(sheet, past, (axis){SIDE_LEFT, AXIS_LINEAR, 0, board->top_hz / 1000}, on_screen.ink);
    canvas_text(sheet, past.x - 2, past.y - 2,
                (text_style){FONT_SMALL, on_screen.faint, 0, 1, false}, "kHz over time");
    name_ends(sheet, past, span_s, span_s[1] - span_s[0] < 10, " s");
    const double share =
        fmin(fmax((board->position_s - span_s[0]) / (span_s[1] - span_s[0]), 0), 1);
    canvas_fill(sheet, (box){past.x + (int)(share * (past.width - 1)), past.y, 1, past.height},
                0xC0FFFFFF);
    draw_spectrum(sheet, at->spectrum, board);
    mark_band(sheet, past, board);
    mark_band(sheet, at->spectrum, board);
}
