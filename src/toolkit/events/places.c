#include "src/toolkit/events/places.h"

#include "src/common/aperture.h"
#include "src/common/level.h"

#include <string.h>

static int find_index(const place_list *places, int number)
{
    int index = 0;
    while (index < places->count && places->items[index].number != number)
        index++;
    return index;
}

/* A later run may have read an earlier part of a file. */
static bool is_earlier(const logged_event *one, const logged_event *other)
{
    return isnan(one->clock_s) && isnan(other->clock_s) ? one->time_s < other->time_s
                                                        : one->clock_s < other->clock_s;
}

static void take_event(event_place *place, const event_log *log, int64_t index)
{
    const logged_event *event = &log->events[index];
    place->count++;
    place->n_on_edge += event->is_on_edge;
    if (is_earlier(event, &log->events[place->first]))
        place->first = index;
    if (!is_earlier(event, &log->events[place->last]))
        place->last = index;
    for (int i = 0; i < 3; i++)
        place->position_m[i] +=
            (event->position_m[i] - place->position_m[i]) / (double)place->count;
    if (event->level_db > log->events[place->loudest].level_db)
        place->loudest = index;
    if (event->sizes[EVENT_PICTURE] > 0 &&
        (place->pictured < 0 || event->level_db > log->events[place->pictured].level_db))
        place->pictured = index;
}

bool places_update(place_list *places, const event_log *log, bc_error *error)
{
    for (; places->n_taken < log->count; places->n_taken++) {
        const int64_t at = places->n_taken;
        const int number = log->events[at].place, index = find_index(places, number);
        if (number == 0)
            continue;
        if (index == places->count) {
            event_place *grown = realloc(places->items, sizeof *grown * (index + 1));
            if (!grown)
                return FAIL_MEMORY(error);
            places->items = grown;
            grown[places->count++] =
                (event_place){number, .first = at, .last = at, .loudest = at, .pictured = -1};
            places->last_number = number > places->last_number ? number : places->last_number;
        }
        take_event(&places->items[index], log, at);
    }
    return true;
}

void places_end(place_list *places)
{
    free(places->items);
}

int places_choose(const place_list *places, const double position_m[3], double within_rad)
{
    static const double origin[3] = {0};
    double wanted[3], direction[3];
    int number = places->last_number + 1;
    aperture_find_direction(origin, position_m, wanted);
    for (int i = 0; i < places->count; i++) {
        aperture_find_direction(origin, places->items[i].position_m, direction);
        const double angle_rad = aperture_distance(direction, wanted);
        if (angle_rad < within_rad) {
            within_rad = angle_rad;
            number = places->items[i].number;
        }
    }
    return number;
}

static int busier_first(const void *one, const void *other)
{
    const event_place *a = one, *b = other;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : a->number - b->number;
}

void places_rank(place_list *places)
{
    if (places->count > 0)
        qsort(places->items, places->count, sizeof *places->items, busier_first);
}

void places_find_angles(const event_place *place, double *azimuth_deg, double *elevation_deg)
{
    const double *at = place->position_m;
    *azimuth_deg = to_degrees(atan2(at[0], at[2]));
    *elevation_deg = to_degrees(atan2(at[1], hypot(at[0], at[2])));
}

/* The time of day counts only if every event has one. */
void places_fill_timeline(const place_list *places, const event_log *log, timeline *to)
{
    memset(to, 0, sizeof *to);
    to->has_clock = log->count > 0;
    for (int64_t i = 0; i < log->count; i++)
        to->has_clock &= !isnan(log->events[i].clock_s);
    to->span_s[0] = to->has_clock ? INFINITY : 0;
    for (int64_t i = 0; i < log->count; i++) {
        const logged_event *event = &log->events[i];
        const double time_s = to->has_clock ? event->clock_s + event->zone_s : event->time_s;
        to->span_s[0] = fmin(to->span_s[0], time_s);
        to->span_s[1] = fmax(to->span_s[1], time_s);
    }
    const double margin_s = fmax(1, (to->span_s[1] - to->span_s[0]) / 40);
    to->span_s[0] -= to->has_clock ? margin_s : 0;
    to->span_s[1] += margin_s;
    to->n_rows = places->count < TIMELINE_ROWS ? places->count : TIMELINE_ROWS - 1;
    const int others = to->n_rows;
    for (int row = 0; row < others; row++)
        to->places[row] = places->items[row].number;
    for (int64_t i = 0; i < log->count; i++) {
        const logged_event *event = &log->events[i];
        const double time_s = to->has_clock ? event->clock_s + event->zone_s : event->time_s;
        const int row = (int)fmin(find_index(places, event->place), others);
        const double share = (time_s - to->span_s[0]) / (to->span_s[1] - to->span_s[0]);
        to->counts[row][(int)fmin(fmax(share * TIMELINE_COLUMNS, 0), TIMELINE_COLUMNS - 1)]++;
        to->n_rows = row < to->n_rows ? to->n_rows : row + 1;
    }
}
