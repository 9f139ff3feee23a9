/* Reads a file ahead: while the imager works on one stretch, other threads read and screen the
 * next. */
#ifndef BEAMCAM_RELAY_H
#define BEAMCAM_RELAY_H

#include "src/io/capture/player.h"
#include "src/toolkit/checks/health.h"

typedef struct relay relay;

/* Borrows an input that reads anywhere, and its health. 0 threads are one for each core. */
relay *relay_create(const sound *input, health *channels, int n_threads, bc_error *error);
void relay_destroy(relay *r);

/* Takes up to max_frames from a frame on, and the health hears them. It expects to be asked for
 * about as many again, and is just as right if it is not. The piece is valid until the next call.
 */
bool relay_take(relay *r, int64_t frame, int64_t max_frames, player_piece *piece, bc_error *error);

#endif
