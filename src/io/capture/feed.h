/* A thread that reads an input into a ring of the sound just heard, and never waits for its readers
 * while the input is live. Frames count from the start. Any thread may call all but feed_destroy.
 */
#ifndef BEAMCAM_FEED_H
#define BEAMCAM_FEED_H

#include "src/io/sound/sound.h"

typedef struct feed feed;

typedef struct {
    int64_t first, end; /* the frames that the ring holds */
    int64_t n_lost;     /* by a card, so far */

    double started_s, arrived_s; /* on the clock: when the first and the newest frame came */
    bool has_ended;
    bc_error failure; /* why it ended, unless BC_OK */
} feed_state;

/* Takes over reading `input`, which it borrows. A pipe that is faster than real time is held to it,
 * or with `may_hurry` to the pace of feed_release. */
feed *feed_create(sound *input, double history_s, bool may_hurry, bc_error *error);
void feed_destroy(feed *sounds);

/* A feed that has ended, with a copy of what this one holds now. */
feed *feed_freeze(feed *sounds, bc_error *error);

const sound_facts *feed_describe(const feed *sounds);

/* Waits a short while for a frame at `position` or for the end, if `waits`. */
feed_state feed_look(feed *sounds, int64_t position, bool waits);

/* The frames that a card lost before one that it gave. `*next_gap` gets the next frame that follows
 * a loss, or INT64_MAX. */
int64_t feed_count_lost(feed *sounds, int64_t frame, int64_t *next_gap);

/* Copies up to max_frames, and at most SOUND_CHUNK_SAMPLES. Returns how many, or -1 if the ring has
 * passed `first` by. */
int64_t feed_copy(feed *sounds, int64_t first, int64_t max_frames, sample *to);

/* Pushes what the ring still holds of some frames into an imager. */
void feed_replay(feed *sounds, int64_t first, int64_t end, bc_imager *to);

/* Says that the frames before `position` have been dealt with. */
void feed_release(feed *sounds, int64_t position);

#endif
