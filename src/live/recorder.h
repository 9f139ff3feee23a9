/* A thread that writes a feed into a take, so that a slow disk holds up nothing else. */
#ifndef BEAMCAM_RECORDER_H
#define BEAMCAM_RECORDER_H

#include "src/io/take.h"
#include "src/live/feed.h"

typedef struct recorder recorder;

typedef struct {
    double recorded_s, lost_s; /* the card lost the latter, and the take goes on without it */
    bool is_done;              /* the feed has ended, or writing has failed */
} recorder_state;

/* Records from a frame on. Borrows the feed until finished. */
recorder *recorder_start(feed *sounds, int64_t first_frame, const char *path, const take_rig *mics,
                         bc_error *error);

recorder_state recorder_look(recorder *rec);

/* Writes what the feed holds by now, closes the file and frees the recorder. */
bool recorder_finish(recorder *rec, recorder_state *last, bc_error *error);

#endif
