#include "display/draw/timeline.h"

#include "display/draw/axis.h"
#include "display/draw/page.h"
#include "display/draw/plot.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

enum { ROW = 26, NAMES = 68, AXIS_HEIGHT = 46, LEAST_BAR = 5, TICK_PITCH = 96, DAY_S = 86400 };

int timeline_height(const timeline *events)
{
    return (events->n_rows > 0 ? events->n_rows : 1) * ROW + AXIS_HEIGHT;
}

static const char *format_time(double time_s, const char *form, char text[NUMBER_SIZE])
{
    const time_t whole = (time_t)time_s;
    struct tm parts = {0};
    gmtime_r(&whole, &parts);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    text[strftime(text, NUMBER_SIZE, form, &parts)] = '\0';
#pragma GCC diagnostic pop
    return text;
}

static void draw_clock(canvas *sheet, box area, const double span_s[2], char name[2 * NUMBER_SIZE])
{
    static const double steps_s[] = {1,   2,    5,    15,   30,    60,    120,   300,
                                     900, 1800, 3600, 7200, 10800, 21600, 43200, DAY_S};
    const double per_unit_s = (span_s[1] - span_s[0]) / area.width,
                 least_s = TICK_PITCH * per_unit_s;
    double step_s = DAY_S * ceil(least_s / DAY_S);
    for (int i = sizeof steps_s / sizeof *steps_s - 1; i >= 0 && steps_s[i] >= least_s; i--)
        step_s = steps_s[i];
    char label[NUMBER_SIZE];
    for (int i = 0; (ceil(span_s[0] / step_s) + i) * step_s <= span_s[1]; i++) {
        const double time_s = (ceil(span_s[0] / step_s) + i) * step_s;
        const char *form = fmod(time_s, DAY_S) == 0 ? "%d %b" : step_s < 60 ? "%H:%M:%S" : "%H:%M";
        axis_draw_tick(sheet, area, SIDE_BOTTOM, (time_s - span_s[0]) / per_unit_s,
                       format_time(time_s, form, label), on_paper.ink);
    }
    snprintf(name, (size_t)2 * NUMBER_SIZE, "time of day, from %s",
             format_time(span_s[0], "%Y-%m-%d", label));
}

static void draw_time(canvas *sheet, box area, const timeline *events, int most)
{
    const double *span_s = events->span_s;
    char name[2 * NUMBER_SIZE], text[4 * NUMBER_SIZE];
    if (events->has_clock) {
        draw_clock(sheet, area, span_s, name);
    } else {
        const double unit_s = span_s[1] > 18000 ? 3600 : span_s[1] > 300 ? 60 : 1;
        axis_draw(sheet, area, (axis){SIDE_BOTTOM, AXIS_LINEAR, 0, span_s[1] / unit_s},
                  on_paper.ink);
        snprintf(name, sizeof name, "time (%s)", unit_s == 1 ? "s" : unit_s == 60 ? "min" : "h");
    }
    snprintf(text, sizeof text, "%s; the tallest bar is %d events", name, most);
    canvas_text(sheet, area.x + area.width / 2.0, area.y + area.height + 24,
                (text_style){FONT_BODY, on_paper.ink, 0.5, 0, false}, most > 1 ? text : name);
}

void timeline_draw(canvas *sheet, int x, int y, int width, const timeline *events)
{
    const box area = {x + NAMES, y, width - NAMES, timeline_height(events) - AXIS_HEIGHT};
    const double pitch = (double)area.width / TIMELINE_COLUMNS;
    int most = 1;
    for (int row = 0; row < events->n_rows; row++)
        for (int col = 0; col < TIMELINE_COLUMNS; col++)
            most = (int)fmax(most, events->counts[row][col]);
    for (int row = 0; row < events->n_rows; row++) {
        const int bottom = y + (row + 1) * ROW;
        char name[NUMBER_SIZE];
        snprintf(name, sizeof name, "place %d", events->places[row]);
        canvas_text(sheet, area.x - 8, bottom - ROW / 2.0,
                    (text_style){FONT_SMALL, on_paper.ink, 1, 0.5, false},
                    events->places[row] > 0 ? name : "others");
        canvas_fill(sheet, (box){area.x, bottom, area.width, 1}, 0xFFD8D8D8);
        for (int col = 0; col < TIMELINE_COLUMNS; col++) {
            const double height = fmax(LEAST_BAR, (ROW - 5.0) * events->counts[row][col] / most);
            if (events->counts[row][col] > 0)
                canvas_fill_between(sheet, (point){area.x + col * pitch, bottom - height},
                                    (point){area.x + (col + 0.8) * pitch, bottom},
                                    plot_colour(row));
        }
    }
    canvas_frame(sheet, area, on_paper.ink);
    draw_time(sheet, area, events, most);
}
