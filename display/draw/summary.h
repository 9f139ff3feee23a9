/* A watch's summary: its places in the view, each with its count, and the events over time. */
#ifndef BEAMCAM_SUMMARY_H
#define BEAMCAM_SUMMARY_H

#include "display/draw/picture.h"
#include "display/draw/timeline.h"

enum { SUMMARY_MAX_PLACES = 20 };

typedef struct {
    int number;
    int64_t count;
    double level_db, azimuth_deg, elevation_deg;
    double across, down; /* as shares of the view */
} summary_place;

typedef struct {
    const picture *view; /* with the photo, if there is one, as its layer */
    int n_places, n_more;
    summary_place places[SUMMARY_MAX_PLACES];
    timeline events;
} watch_summary;

/* Starts the canvas too. */
bool summary_draw(canvas *sheet, const watch_summary *content, bc_error *error);

#endif
