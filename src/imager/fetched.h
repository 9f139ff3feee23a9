/* A map of the device, whose pixels come to the host only if somebody needs them. */
#ifndef BEAMCAM_FETCHED_H
#define BEAMCAM_FETCHED_H

#include "src/imager/engine.h"
#include "src/imager/focus/peaks.h"

typedef struct {
    const engine *e;
    map_shape shape;
    const buffer *on_device, *survey;
    bool has_pixels;
    float *pixels; /* NULL where the host reads the buffer itself */
    /* These need a survey. */
    survey_tile *tiles;
    summit top;
    peak_search *search;
} fetched_map;

/* It borrows the focus and the buffers, and `survey` may be NULL. Returns NULL for want of memory.
 */
fetched_map *fetched_create(const engine *e, const focus *points, const buffer *map,
                            const buffer *survey);
void fetched_destroy(fetched_map *map);

/* A failure of these is left for engine_wait. The first must follow each change of the map, and
 * takes its survey if that has come already. */
void fetched_renew(fetched_map *map, const float *sent_survey);
const float *fetched_pixels(fetched_map *map);
/* Starts the search for the peaks that lie within a range of the top. */
void fetched_seek_peaks(fetched_map *map, double range_db);

#endif
