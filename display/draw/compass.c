#include "display/draw/compass.h"

#include <math.h>
#include <stdio.h>

enum { MARGIN = 4, LEAST_SIDE = 96, MOST_SIDE = 260, TALKER_RADIUS = 11, N_TICKS = 12 };
static const uint32_t face = 0xF0181A20, rim = 0xFF8A909C, white = 0xFFFFFFFF, black = 0xFF000000;
static const uint32_t speaking = 0xFFFFD24A, silent = 0xFF4A505C, chosen = 0xFF5CF2B0;

static box place_dial(box map)
{
    const int side = (int)fmin(fmax(map.height / 2.0 - MARGIN, LEAST_SIDE), MOST_SIDE);
    return (box){map.x + (map.width - side) / 2, map.y + map.height - MARGIN - side, side, side};
}

static point find_point(box dial, double azimuth_rad, double radius)
{
    return (point){dial.x + dial.width / 2.0 + radius * sin(azimuth_rad),
                   dial.y + dial.height / 2.0 - radius * cos(azimuth_rad)};
}

static void draw_ray(canvas *sheet, box dial, double azimuth_rad, double from, double to,
                     double thickness, uint32_t colour)
{
    canvas_move_to(sheet, find_point(dial, azimuth_rad, from));
    canvas_line_to(sheet, find_point(dial, azimuth_rad, to));
    canvas_stroke(sheet, thickness, colour, 0);
}

static void write_at(canvas *sheet, point at, uint32_t colour, const char *text)
{
    canvas_text(sheet, at.x, at.y, (text_style){FONT_SMALL, colour, 0.5, 0.5, false}, text);
}

void compass_draw(canvas *sheet, box map, const compass *known)
{
    const box dial = place_dial(map);
    const double radius = dial.width / 2.0, orbit = radius - TALKER_RADIUS - MARGIN;
    canvas_dot(sheet, find_point(dial, 0, 0), radius, rim);
    canvas_dot(sheet, find_point(dial, 0, 0), radius - 1, face);
    for (int i = 0; i < N_TICKS; i++)
        draw_ray(sheet, dial, 2 * M_PI * i / N_TICKS, radius - (i % 3 ? 4 : 8), radius, 1, rim);
    write_at(sheet, find_point(dial, 0, radius - 16), rim, "0°");
    write_at(sheet, find_point(dial, M_PI / 2, radius - 22), rim, "90°");
    for (int i = 0; i < known->count; i++) {
        const bool is_speaking = known->talkers[i].is_speaking;
        const point at = find_point(dial, known->talkers[i].azimuth_rad, orbit);
        char id[16];
        snprintf(id, sizeof id, "%d", known->talkers[i].id);
        if (is_speaking)
            draw_ray(sheet, dial, known->talkers[i].azimuth_rad, 0, orbit, 2, speaking);
        if (known->talkers[i].id == known->chosen_id)
            canvas_dot(sheet, at, TALKER_RADIUS + 3, chosen);
        canvas_dot(sheet, at, TALKER_RADIUS, is_speaking ? speaking : silent);
        write_at(sheet, at, is_speaking ? black : white, id);
    }
    canvas_dot(sheet, find_point(dial, 0, 0), 3, white);
}

double compass_find_azimuth(box map, int x, int y)
{
    const box dial = place_dial(map);
    const point middle = find_point(dial, 0, 0);
    const double right = x - middle.x, ahead = middle.y - y;
    return hypot(right, ahead) <= dial.width / 2.0 ? atan2(right, ahead) : NAN;
}
