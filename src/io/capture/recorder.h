/* A thread that writes a feed into a take, so that a slow disk holds up nothing else. */
#ifndef BEAMCAM_RECORDER_H
#define BEAMCAM_RECORDER_H

#include "src/io/capture/feed.h"
#include "src/io/sound/take.h"

typedef struct recorder recorder;

typedef struct {
    double recorded_s, lost_s; /* the card lost the latter, and the take goes on without it */
    bool is_done;              /* it or the feed has ended, or writing has failed */
} recorder_state;

/* If there is one, it is shown what has been written, on the recorder's thread. */
typedef struct {
    void (*hear)(void *context, const sample *samples, int64_t n_frames);
    void *context;
} recorder_tap;

/* Records from a frame on, and at most up to `end_frame`. Borrows the feed until finished. */
recorder *recorder_start(feed *sounds, int64_t first_frame, int64_t end_frame, const char *path,
                         const take_rig *mics, recorder_tap tap, bc_error *error);

recorder_state recorder_look(recorder *rec);

/* Writes what the feed holds by now, closes the file and frees the recorder. */
bool recorder_finish(recorder *rec, recorder_state *last, bc_error *error);

#endif
