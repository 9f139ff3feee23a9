/* What the viewers are sent. Each part of the picture remembers the frame in which it last changed,
 * so a viewer gets just what is newer than the frame that it has, however many it has missed.
 *
 * A message is gzipped, and holds the length of a JSON header in four bytes, low end first; that
 * header; and the parts whose names and sizes the header lists. page/link.js reads it. */
#ifndef BEAMCAM_BROADCAST_H
#define BEAMCAM_BROADCAST_H

#include "src/beamcam_toolkit.h"

typedef struct broadcast broadcast;

typedef struct {
    const void *bytes; /* NULL: there is none, or no memory for it */
    size_t size;
} byte_span;

broadcast *broadcast_create(bc_error *error);
void broadcast_destroy(broadcast *cast);

/* A bc_speaker, whose sound goes out with the next frame. */
bool broadcast_hear(void *cast, const float *samples, size_t count, double rate_hz,
                    bc_error *error);

/* Takes the served view's frame. Only a page needs its layers. */
bool broadcast_update(broadcast *cast, bc_session *view, bool has_pages, bc_error *error);

/* Frames are numbered on from the time of day in milliseconds, so a restart never goes back. */
int64_t broadcast_frame_number(const broadcast *cast);

/* These are valid until the next call or update. The first has none unless the last update was for
 * pages, and is newer. The last is a line of `track`, with the frame in which it changed. */
byte_span broadcast_message(broadcast *cast, int64_t after_frame, bool with_sound);
byte_span broadcast_photo(const broadcast *cast);
const char *broadcast_line(const broadcast *cast, int64_t *frame_number);

#endif
