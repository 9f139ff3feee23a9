/* The spots that a log's events came from. */
#ifndef BEAMCAM_PLACES_H
#define BEAMCAM_PLACES_H

#include "display/draw/timeline.h"
#include "src/toolkit/events/event_log.h"

typedef struct {
    int number;
    int64_t count, n_on_edge;
    double position_m[3]; /* the mean of its events' */
    /* These count in the log. `pictured` is the loudest that still has its picture, or -1. */
    int64_t first, last, loudest, pictured;
} event_place;

/* Starts as zeros. */
typedef struct {
    int count, last_number;
    event_place *items;
    int64_t n_taken; /* of the log's events */
} place_list;

/* Takes in the events that the log has gained. */
bool places_update(place_list *places, const event_log *log, bc_error *error);
void places_end(place_list *places);

/* The number of the nearest place within an angle of a position's direction, or else a new one. */
int places_choose(const place_list *places, const double position_m[3], double within_rad);

/* Puts those with the most events first. */
void places_rank(place_list *places);

/* In degrees, as a peak has them. */
void places_find_angles(const event_place *place, double *azimuth_deg, double *elevation_deg);

/* With a row for each of the first places. */
void places_fill_timeline(const place_list *places, const event_log *log, timeline *to);

#endif
