#include "display/draw/plot.h"

#include "display/draw/axis.h"
#include "display/draw/page.h"

#include <math.h>
#include <stdio.h>

enum {
    LEFT = 84,
    TOP = 76,
    WIDTH = 720,
    HEIGHT = 420,
    BOTTOM = 54,
    GAP = 20,
    ROW = 20,
    SWATCH = 22,
    TOTAL_WIDTH = 64
};
static const double least_span_db = 20, most_span_db = 60;
/* Okabe and Ito's, which people with colour blindness can tell apart. */
static const uint32_t colours[] = {0xFF0072B2, 0xFFD55E00, 0xFF009E73, 0xFFCC79A7,
                                   0xFFE69F00, 0xFF56B4E9, 0xFF000000};
enum { N_COLOURS = sizeof colours / sizeof *colours };
static const uint32_t rule = 0xFFE4E4E4;

/* Once the colours are used up, they come again, paler. */
uint32_t plot_colour(int curve)
{
    const uint32_t alpha = 0xFF / (1 + curve / N_COLOURS);
    return alpha << 24 | (colours[curve % N_COLOURS] & 0xFFFFFF);
}

static void find_span(const plot *content, double span_db[2])
{
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < content->n_curves * content->n_rows; i++) {
        const double level_db = content->curves[i / content->n_rows].levels_db[i % content->n_rows];
        if (isfinite(level_db))
            least = fmin(least, level_db), most = fmax(most, level_db);
    }
    span_db[1] = isfinite(most) ? 5 * ceil((most + 1) / 5) : 5;
    span_db[0] = content->starts_at_zero
                     ? 0
                     : fmax(fmin(5 * floor((least - 1) / 5), span_db[1] - least_span_db),
                            span_db[1] - most_span_db);
}

static double find_x(box area, const plot *content, int row)
{
    const double *frequencies_hz = content->frequencies_hz;
    if (content->has_bands || content->n_rows == 1)
        return area.x + area.width * (row + 0.5) / content->n_rows;
    return area.x + 0.5 +
           (area.width - 1) * (frequencies_hz[row] - frequencies_hz[0]) /
               (frequencies_hz[content->n_rows - 1] - frequencies_hz[0]);
}

/* What is too quiet for the plot, or has no power, leaves a gap. */
static void draw_curve(canvas *sheet, box area, const plot *content, int index,
                       const double span_db[2])
{
    const double half =
        content->has_bands || content->n_rows == 1 ? area.width / 2.0 / content->n_rows : 0;
    bool is_joined = false;
    for (int row = 0; row < content->n_rows; row++) {
        const double share =
            (content->curves[index].levels_db[row] - span_db[0]) / (span_db[1] - span_db[0]);
        const bool is_shown = share >= 0;
        const point start = {find_x(area, content, row) - half, area.y + area.height * (1 - share)};
        if (is_shown && is_joined)
            canvas_line_to(sheet, start);
        else if (is_shown)
            canvas_move_to(sheet, start);
        /* A line of no length shows as a dot. */
        if (is_shown && (half > 0 || !is_joined))
            canvas_line_to(sheet, (point){start.x + 2 * half, start.y});
        is_joined = is_shown;
    }
    canvas_stroke(sheet, 2, plot_colour(index), 0);
}

static void draw_frequencies(canvas *sheet, box area, const plot *content)
{
    const double *frequencies_hz = content->frequencies_hz;
    if (!content->has_bands) {
        axis_draw(sheet, area,
                  (axis){SIDE_BOTTOM, AXIS_LINEAR, frequencies_hz[0],
                         frequencies_hz[content->n_rows - 1], 0.5, "frequency (Hz)"},
                  on_paper.ink);
        return;
    }
    for (int row = 0; row < content->n_rows; row += 1 + 38 * content->n_rows / area.width) {
        char label[NUMBER_SIZE];
        snprintf(label, sizeof label, frequencies_hz[row] < 1000 ? "%g" : "%gk",
                 frequencies_hz[row] / (frequencies_hz[row] < 1000 ? 1 : 1000));
        axis_draw_tick(sheet, area, SIDE_BOTTOM, find_x(area, content, row) - area.x, label,
                       on_paper.ink);
    }
    canvas_text(sheet, area.x + area.width / 2.0, area.y + area.height + 24,
                (text_style){FONT_BODY, on_paper.ink, 0.5, 0, false}, "band (Hz)");
}

void plot_draw_curves(canvas *sheet, box area, const plot *content)
{
    double span_db[2];
    find_span(content, span_db);
    axis_draw(sheet, area,
              (axis){SIDE_LEFT, AXIS_LINEAR, span_db[0], span_db[1], 0, content->level_name, rule},
              on_paper.ink);
    for (int i = content->n_curves - 1; i >= 0; i--)
        draw_curve(sheet, area, content, i, span_db);
    canvas_frame(sheet, area, on_paper.ink);
    draw_frequencies(sheet, area, content);
}

static void draw_legend(canvas *sheet, const plot *content, int x, int right)
{
    canvas_text(sheet, right, TOP - 2, (text_style){FONT_BODY, on_paper.faint, 1, 0, false},
                "total dB");
    canvas_fill(sheet, (box){x, TOP + ROW - 2, right - x, 1}, on_paper.faint);
    for (int i = 0, y = TOP + ROW + 4; i < content->n_curves; i++, y += ROW) {
        const plot_curve *curve = &content->curves[i];
        char total[NUMBER_SIZE];
        canvas_fill(sheet, (box){x, y + 7, SWATCH - 6, 3}, plot_colour(i));
        canvas_text(sheet, x + SWATCH, y, (text_style){FONT_BODY, on_paper.ink, 0, 0, false},
                    curve->name);
        canvas_text(sheet, right, y, (text_style){FONT_BODY, on_paper.ink, 1, 0, false},
                    isfinite(curve->total_db) ? axis_format(total, curve->total_db, 1, "")
                                              : "none");
    }
}

bool plot_draw(canvas *sheet, const plot *content, bc_error *error)
{
    const box area = {LEFT, TOP, WIDTH, HEIGHT};
    int right = LEFT + WIDTH + GAP + SWATCH + 2 * TOTAL_WIDTH;
    for (int i = 0; i < content->n_curves; i++)
        right = (int)fmax(right, LEFT + WIDTH + GAP + SWATCH +
                                     canvas_text_width(sheet, FONT_BODY, content->curves[i].name) +
                                     TOTAL_WIDTH);
    const page frame = {
        content->title,    content->caption,
        content->warnings, &on_paper,
        right + PAGE_EDGE, TOP + (int)fmax(HEIGHT + BOTTOM, (content->n_curves + 2) * ROW)};
    if (!page_start(sheet, &frame, error))
        return false;
    plot_draw_curves(sheet, area, content);
    draw_legend(sheet, content, LEFT + WIDTH + GAP, right);
    return true;
}
