#include "display/draw/diagram.h"

#include "display/draw/axis.h"
#include "display/draw/page.h"

#include <math.h>
#include <string.h>

enum {
    LEFT = 84,
    TOP = 84,
    SIDE = 560,
    BOTTOM = 58,
    PLOT_LEFT = LEFT + SIDE + 96,
    PLOT_WIDTH = 400,
    PLOT_HEIGHT = 236,
    MAX_LABELS = 200
};
enum { LEAST_LINES = 9, MOST_LINES = 37 };
static const uint32_t dot = 0xFF0072B2;

/* Of the square that holds them all. Returns half its side. */
static double find_frame(const array_view *array, double middle_m[2])
{
    double half_m = 1e-3;
    for (int i = 0; i < 2; i++) {
        double low_m = INFINITY, high_m = -INFINITY;
        for (int m = 0; m < array->n_mics; m++)
            low_m = fmin(low_m, array->positions_m[m][i]),
            high_m = fmax(high_m, array->positions_m[m][i]);
        middle_m[i] = (low_m + high_m) / 2;
        half_m = fmax(half_m, (high_m - low_m) / 2);
    }
    return half_m;
}

static void draw_mics(canvas *sheet, const array_view *array)
{
    const box area = {LEFT, TOP, SIDE, SIDE};
    double middle_m[2];
    const double half_m = 1.15 * find_frame(array, middle_m),
                 radius = array->n_mics > MAX_LABELS ? 2 : 4;
    canvas_frame(sheet, area, on_paper.ink);
    axis_draw(
        sheet, area,
        (axis){SIDE_BOTTOM, AXIS_LINEAR, middle_m[0] - half_m, middle_m[0] + half_m, 0, "x (m)"},
        on_paper.ink);
    axis_draw(
        sheet, area,
        (axis){SIDE_LEFT, AXIS_LINEAR, middle_m[1] - half_m, middle_m[1] + half_m, 0, "y (m)"},
        on_paper.ink);
    canvas_text(sheet, LEFT, TOP - 4, (text_style){FONT_BODY, on_paper.ink, 0, 1, false},
                "Channels, as seen from behind the array");
    for (int m = 0; m < array->n_mics; m++) {
        const double x = LEFT + SIDE * (1 + (array->positions_m[m][0] - middle_m[0]) / half_m) / 2;
        const double y = TOP + SIDE * (1 - (array->positions_m[m][1] - middle_m[1]) / half_m) / 2;
        char number[NUMBER_SIZE];
        canvas_dot(sheet, (point){x, y}, radius, dot);
        if (m % (1 + array->n_mics / MAX_LABELS) == 0)
            canvas_text(sheet, x + 4, y - 1, (text_style){FONT_SMALL, on_paper.ink, 0, 1, false},
                        axis_format(number, array->channels[m] + 1, 0, ""));
    }
}

bool diagram_draw(canvas *sheet, const array_view *array, const plot plots[2], bc_error *error)
{
    const page frame = {plots->title,
                        plots->caption,
                        plots->warnings,
                        &on_paper,
                        PLOT_LEFT + PLOT_WIDTH + 2 * PAGE_EDGE,
                        TOP + SIDE + BOTTOM};
    if (!page_start(sheet, &frame, error))
        return false;
    draw_mics(sheet, array);
    for (int i = 0; i < 2; i++) {
        const box area = {PLOT_LEFT, TOP + i * (SIDE - PLOT_HEIGHT), PLOT_WIDTH, PLOT_HEIGHT};
        plot_draw_curves(sheet, area, &plots[i]);
        for (int curve = 0, x = PLOT_LEFT; curve < plots[i].n_curves; curve++) {
            const char *name = plots[i].curves[curve].name;
            canvas_text(sheet, x, area.y - 4,
                        (text_style){FONT_BODY, plot_colour(curve), 0, 1, false}, name);
            x += canvas_text_width(sheet, FONT_BODY, name) + PAGE_EDGE;
        }
    }
    return true;
}

/* A letter is about twice as high as it is wide. */
static bool lay_out_letters(const array_view *array, int n_lines,
                            char lines[MOST_LINES][2 * MOST_LINES + 8])
{
    double middle_m[2];
    const double half_m = find_frame(array, middle_m);
    memset(lines, ' ', MOST_LINES * sizeof *lines);
    for (int m = 0; m < array->n_mics; m++) {
        const long line =
            lround((n_lines - 1) * (1 - (array->positions_m[m][1] - middle_m[1]) / half_m) / 2);
        char *at =
                 &lines[line][1 + lround((n_lines - 1) *
                                         (1 + (array->positions_m[m][0] - middle_m[0]) / half_m))],
             number[8];
        const size_t length =
            snprintf(number, sizeof number, "%d", array->channels[m] % BC_MAX_MICS + 1);
        if (memcmp(at - 1, "        ", length + 2) != 0)
            return false;
        memcpy(at, number, length);
    }
    return true;
}

bool diagram_print(FILE *file, const array_view *array)
{
    char lines[MOST_LINES][2 * MOST_LINES + 8];
    int n_lines = LEAST_LINES + 4 * (array->n_mics > 8);
    while (n_lines <= MOST_LINES && !lay_out_letters(array, n_lines, lines))
        n_lines += 6;
    for (int line = 0, n_blank = -MOST_LINES; n_lines <= MOST_LINES && line < n_lines; line++) {
        int length = sizeof *lines;
        while (length > 0 && lines[line][length - 1] == ' ')
            length--;
        for (; length > 0 && n_blank > 0; n_blank--)
            fputc('\n', file);
        n_blank = length > 0 ? 0 : n_blank + 1;
        if (length > 0)
            fprintf(file, "   %.*s\n", length, lines[line]);
    }
    return n_lines <= MOST_LINES;
}
