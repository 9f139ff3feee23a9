#include "display/draw/axis.h"

#include <math.h>
#include <stdio.h>

enum { TICK = 5, GAP = 3, MAX_TICKS = 200 };

const char *axis_format(char text[NUMBER_SIZE], double value, int decimals, const char *suffix)
{
    const bool is_negative = round(value * pow(10, decimals)) < 0;
    snprintf(text, NUMBER_SIZE, "%s%.*f%s", is_negative ? "−" : "", decimals, fabs(value), suffix);
    return text;
}

static double warp(const axis *scale, double value)
{
    return scale->kind == AXIS_TANGENT ? tan(value * M_PI / 180) : value;
}

/* The least round step that is no smaller than `least`. */
static double round_step(const axis *scale, double least)
{
    static const double degrees[] = {15, 30, 45, 90, 180};
    for (size_t i = 0;
         scale->kind != AXIS_LINEAR && least > 10 && i < sizeof degrees / sizeof *degrees; i++)
        if (degrees[i] >= least)
            return degrees[i];
    const double decade = pow(10, floor(log10(least))), digit = least / decade;
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

int axis_draw_tick(canvas *sheet, box area, box_side side, double along, const char *label,
                   uint32_t colour)
{
    const int x = area.x + (int)fmin(along, area.width - 1);
    const int y = area.y + area.height - 1 - (int)fmin(along, area.height - 1);
    const int right = area.x + area.width, bottom = area.y + area.height;
    const struct {
        box tick;
        int x, y;
        double anchor_x, anchor_y;
    } of_side[] = {
        [SIDE_BOTTOM] = {{x, bottom, 1, TICK}, x, bottom + TICK + GAP, 0.5, 0},
        [SIDE_TOP] = {{x, area.y - TICK, 1, TICK}, x, area.y - TICK - 1, 0.5, 1},
        [SIDE_LEFT] = {{area.x - TICK, y, TICK, 1}, area.x - TICK - GAP, y, 1, 0.5},
        [SIDE_RIGHT] = {{right, y, TICK, 1}, right + TICK + GAP, y, 0, 0.5},
    };
    canvas_fill(sheet, of_side[side].tick, colour);
    canvas_text(
        sheet, of_side[side].x, of_side[side].y,
        (text_style){FONT_SMALL, colour, of_side[side].anchor_x, of_side[side].anchor_y, false},
        label);
    return TICK + GAP +
           (side < SIDE_LEFT ? canvas_line_height(sheet, FONT_SMALL)
                             : canvas_text_width(sheet, FONT_SMALL, label));
}

static void draw_name(canvas *sheet, box area, const axis *scale, int reach, uint32_t colour)
{
    const int middle_x = area.x + area.width / 2, middle_y = area.y + area.height / 2;
    if (scale->side == SIDE_BOTTOM)
        canvas_text(sheet, middle_x, area.y + area.height + reach + 1,
                    (text_style){FONT_BODY, colour, 0.5, 0, false}, scale->name);
    else if (scale->side == SIDE_TOP)
        canvas_text(sheet, middle_x, area.y - reach + GAP,
                    (text_style){FONT_SMALL, colour, 0.5, 1, false}, scale->name);
    else if (scale->side == SIDE_LEFT)
        canvas_text(sheet, area.x - reach - 2 * GAP, middle_y,
                    (text_style){FONT_BODY, colour, 1, 0.5, true}, scale->name);
    else
        canvas_text(sheet, area.x + area.width + reach + 2 * GAP, middle_y,
                    (text_style){FONT_BODY, colour, 0, 0.5, true}, scale->name);
}

void axis_draw(canvas *sheet, box area, axis scale, uint32_t colour)
{
    const bool is_level = scale.side < SIDE_LEFT;
    const double length = (is_level ? area.width : area.height) - 2 * scale.inset;
    const double start = warp(&scale, scale.low), span = warp(&scale, scale.high) - start;
    const char *suffix = scale.kind == AXIS_LINEAR ? "" : "°";
    char label[NUMBER_SIZE];
    int reach = 0;
    if (length < 1 || !(span > 0)) {
        axis_format(label, (scale.low + scale.high) / 2, scale.kind == AXIS_LINEAR ? 2 : 0, suffix);
        reach = axis_draw_tick(sheet, area, scale.side, scale.inset + length / 2, label, colour);
    } else {
        /* Over a flat picture, degrees are closest together where they are nearest to 0. */
        const double tightest = fmin(fmax(0, scale.low), scale.high);
        const double stretch = (warp(&scale, tightest + 1e-3) - warp(&scale, tightest)) / 1e-3;
        const double step = round_step(&scale, (is_level ? 54 : 36) * span / length / stretch);
        const double first = ceil(scale.low / step - 1e-6), last = floor(scale.high / step + 1e-6);
        for (int i = 0; i <= last - first && i < MAX_TICKS; i++) {
            const double value = (first + i) * step;
            const double along = scale.inset + length * (warp(&scale, value) - start) / span;
            axis_format(label, value, (int)fmax(0, -floor(log10(step) + 1e-6)), suffix);
            const int own = axis_draw_tick(sheet, area, scale.side, fmax(along, 0), label, colour);
            reach = own > reach ? own : reach;
        }
    }
    if (scale.name)
        draw_name(sheet, area, &scale, reach, colour);
}
