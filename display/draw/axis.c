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
    const double x = area.x + fmin(fmax(along, 0.5), area.width - 0.5);
    const double y = area.y + area.height - fmin(fmax(along, 0.5), area.height - 0.5);
    const int right = area.x + area.width, bottom = area.y + area.height;
    const struct {
        point from, to, label, anchor;
    } of_side[] =
        {
            [SIDE_BOTTOM] = {{x - 0.5, bottom},
                             {x + 0.5, bottom + TICK},
                             {x, bottom + TICK + GAP},
                             {0.5, 0}},
            [SIDE_TOP] = {{x - 0.5, area.y - TICK},
                          {x + 0.5, area.y},
                          {x, area.y - TICK - 1},
                          {0.5, 1}},
            [SIDE_LEFT] = {{area.x - TICK, y - 0.5},
                           {area.x, y + 0.5},
                           {area.x - TICK - GAP, y},
                           {1, 0.5}},
            [SIDE_RIGHT] = {{right, y - 0.5},
                            {right + TICK, y + 0.5},
                            {right + TICK + GAP, y},
                            {0, 0.5}},
        },
      *tick = &of_side[side];
    canvas_fill_between(sheet, tick->from, tick->to, colour);
    canvas_text(sheet, tick->label.x, tick->label.y,
                (text_style){FONT_SMALL, colour, tick->anchor.x, tick->anchor.y, false}, label);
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
    if (length >= 1 && span > 0) {
        /* Over a flat picture, degrees are closest together where they are nearest to 0. */
        const double tightest = fmin(fmax(0, scale.low), scale.high);
        const double stretch = (warp(&scale, tightest + 1e-3) - warp(&scale, tightest)) / 1e-3;
        const double step = round_step(&scale, (is_level ? 54 : 36) * span / length / stretch);
        const double first = ceil(scale.low / step - 1e-6), last = floor(scale.high / step + 1e-6);
        for (int i = 0; i <= last - first && i < MAX_TICKS; i++) {
            const double value = (first + i) * step;
            const double along = scale.inset + length * (warp(&scale, value) - start) / span;
            axis_format(label, value, (int)fmax(0, -floor(log10(step) + 1e-6)), suffix);
            const double y = area.y + area.height - along;
            if (scale.rule && along > 1 && along < area.height - 1)
                canvas_fill_between(sheet, (point){area.x, y - 0.5},
                                    (point){area.x + area.width, y + 0.5}, scale.rule);
            const int own = axis_draw_tick(sheet, area, scale.side, along, label, colour);
            reach = own > reach ? own : reach;
        }
    }
    /* An axis with no length, or too short for a round value, names its middle. */
    if (reach == 0) {
        axis_format(label, (scale.low + scale.high) / 2, scale.kind == AXIS_LINEAR ? 2 : 0, suffix);
        reach = axis_draw_tick(sheet, area, scale.side, scale.inset + length / 2, label, colour);
    }
    if (scale.name && *scale.name)
        draw_name(sheet, area, &scale, reach, colour);
}
