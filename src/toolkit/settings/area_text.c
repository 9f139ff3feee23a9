#include "src/toolkit/settings/area_text.h"

#include "src/common/polygon.h"
#include "src/io/text.h"

#include <math.h>
#include <string.h>

enum { CIRCLE_CORNERS = 128 };
/* Of the square of its extent: a polygon with less area has none. */
static const double least_area_share = 1e-9;

/* Any of the numbers may have the unit, but then the last must. */
typedef struct {
    const char *at;
    bool has_unit, is_in_degrees;
} scanner;

static bool take_number(scanner *s, const char *mark_before, double *value)
{
    s->at += strspn(s->at, " ");
    if ((mark_before && !text_take_mark(&s->at, mark_before)) || !text_take_number(&s->at, value))
        return false;
    s->is_in_degrees = text_take_mark(&s->at, "deg");
    s->has_unit |= s->is_in_degrees;
    return true;
}

static bool take_bounds(scanner *s, const char *mark_before, bool is_point, double bounds[2])
{
    if (!take_number(s, mark_before, &bounds[0]))
        return false;
    bounds[1] = bounds[0];
    return is_point || (take_number(s, ":", &bounds[1]) && bounds[0] <= bounds[1]);
}

static bool take_box(scanner *s, area *part)
{
    const bool is_point = part->shape == AREA_POINT;
    if (!take_bounds(s, NULL, is_point, part->across) || !take_bounds(s, ",", is_point, part->up))
        return false;
    part->has_z = *s->at != '\0';
    return !part->has_z || (take_bounds(s, ",", is_point, part->z_m) && !s->has_unit);
}

static bool take_circle(scanner *s, area *part)
{
    double x, y, radius;
    if (!take_number(s, NULL, &x) || !take_number(s, ",", &y) || !take_number(s, ",", &radius))
        return false;
    part->across[0] = x - radius, part->across[1] = x + radius;
    part->up[0] = y - radius, part->up[1] = y + radius;
    return radius > 0;
}

/* A corner that repeats the one before, or closes the outline, is dropped. Returns 0 on failure. */
static int take_corners(scanner *s, double corners[2 * BC_MAX_CORNERS])
{
    size_t count = 0;
    do {
        double x, y;
        if (!take_number(s, count > 0 ? ":" : NULL, &x) || !take_number(s, ",", &y))
            return 0;
        if (count > 0 && ((x == corners[2 * count - 2] && y == corners[2 * count - 1]) ||
                          (!*s->at && x == corners[0] && y == corners[1])))
            continue;
        if (count == BC_MAX_CORNERS)
            return 0;
        corners[2 * count] = x, corners[2 * count + 1] = y;
        count++;
    } while (*s->at);
    return (int)count;
}

static bool take_polygon(scanner *s, area *part)
{
    double corners[2 * BC_MAX_CORNERS], bounds[2][2];
    const int count = take_corners(s, corners);
    if (count == 0)
        return false;
    polygon_find_bounds(corners, count, bounds);
    memcpy(part->across, bounds[0], sizeof part->across);
    memcpy(part->up, bounds[1], sizeof part->up);
    return true;
}

/* Leaves the scanner at the first number. */
static area_shape take_shape(scanner *s, const char *text)
{
    const char *equals = strrchr(text, '=');
    *s = (scanner){equals ? equals + 1 : text};
    return text_take_mark(&s->at, "circle:") ? AREA_CIRCLE
           : text_take_mark(&s->at, "poly:") ? AREA_POLYGON
                                             : AREA_RECTANGLE;
}

bool area_text_read(const char *text, bool is_point, area *part)
{
    const char *equals = strrchr(text, '=');
    scanner s;
    const area_shape shape = take_shape(&s, text);
    if (is_point && shape != AREA_RECTANGLE)
        return false;
    *part = (area){text, equals ? (int)(equals - text) : 0, is_point ? AREA_POINT : shape,
                   .z_m = {-INFINITY, INFINITY}};
    const bool is_taken = shape == AREA_CIRCLE    ? take_circle(&s, part)
                          : shape == AREA_POLYGON ? take_polygon(&s, part)
                                                  : take_box(&s, part);
    part->is_in_degrees = s.is_in_degrees;
    return is_taken && !*s.at && s.has_unit == s.is_in_degrees;
}

int area_text_corners(const area *part, double corners[2 * BC_MAX_CORNERS])
{
    const double *across = part->across, *up = part->up;
    scanner s;
    if (take_shape(&s, part->text) == AREA_POLYGON)
        return take_corners(&s, corners);
    if (part->shape != AREA_CIRCLE) {
        const double box[] = {across[0], up[0], across[1], up[0],
                              across[1], up[1], across[0], up[1]};
        memcpy(corners, box, sizeof box);
        return 4;
    }
    const double step_rad = 2 * M_PI / CIRCLE_CORNERS,
                 reach = (up[1] - up[0]) / 2 / cos(step_rad / 2);
    for (size_t i = 0; i < CIRCLE_CORNERS; i++) {
        corners[2 * i] = (across[0] + across[1]) / 2 + reach * cos(((double)i + 0.5) * step_rad);
        corners[2 * i + 1] = (up[0] + up[1]) / 2 + reach * sin(((double)i + 0.5) * step_rad);
    }
    return CIRCLE_CORNERS;
}

/* Twice the area of a triangle, which is positive if it turns to the left. */
static double find_turn(const double *a, const double *b, const double *c)
{
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static bool lies_on(const double *from, const double *to, const double *corner)
{
    return polygon_holds((const double[]){from[0], from[1], to[0], to[1]}, 2, corner[0], corner[1],
                         least_area_share * hypot(to[0] - from[0], to[1] - from[1]));
}

static bool edges_meet(const double *a, const double *b, const double *c, const double *d)
{
    return (find_turn(a, b, c) * find_turn(a, b, d) < 0 &&
            find_turn(c, d, a) * find_turn(c, d, b) < 0) ||
           lies_on(a, b, c) || lies_on(a, b, d) || lies_on(c, d, a) || lies_on(c, d, b);
}

bool area_text_check(const area *part, bc_error *error)
{
    if (part->shape != AREA_POLYGON)
        return true;
    double corners[BC_MAX_CORNERS][2], widest = 0;
    const int count = area_text_corners(part, (double *)corners);
    for (int i = 2; i < count; i++)
        widest = fmax(widest, fabs(find_turn(corners[0], corners[1], corners[i])));
    if (widest <=
        least_area_share * pow(part->across[1] - part->across[0] + part->up[1] - part->up[0], 2))
        return FAIL(
            error, BC_ERROR_SETTING,
            "the polygon '%.200s' is empty; give three or more corners that do not lie in a line",
            part->text);
    for (int i = 0; i < count; i++)
        for (int k = i + 2; k < count - (i == 0); k++)
            if (edges_meet(corners[i], corners[i + 1], corners[k], corners[(k + 1) % count]))
                return FAIL(
                    error, BC_ERROR_SETTING,
                    "the polygon '%.200s' crosses itself, in the edges after corners %d and %d; "
                    "give its corners in their order round it",
                    part->text, i + 1, k + 1);
    return true;
}
