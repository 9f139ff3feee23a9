/* A place in an input, from which the imager is fed: in a file, at the edge of a live input, or in
 * the frozen past of one. Where it falls behind a live input, it drops old sound and counts it. */
#ifndef BEAMCAM_PLAYER_H
#define BEAMCAM_PLAYER_H

#include "src/io/capture/feed.h"

typedef struct player player;

typedef struct {
    const float *samples; /* valid until the next take */
    int64_t n_frames;
    int64_t n_lost;      /* before these */
    int64_t first_frame; /* from the start, with all that was lost */
} player_piece;

typedef struct {
    int64_t first, position, end; /* what can be reached, and the place in it */
    double time_s;                /* of that place, with lost sound counted */
    double share;                 /* of a known length that lies before it; else NaN */
    double dropped_s;
    double heard_s; /* on the clock: when the newest frame that was taken had arrived */
    bool is_live, is_frozen;
    bool has_ended; /* there is no more to take */
} player_state;

/* Borrows the input, and reads it directly: nothing is dropped, and taking waits for sound. A card
 * is read by a thread, from the first take on, since its own buffer may be small. */
player *player_create(sound *input, bc_error *error);
void player_destroy(player *p);

/* Hands a pipe or a card to a feed, as in feed_create; does nothing for a file. From then on,
 * taking waits only with `may_hurry`, and not for long. */
bool player_go_live(player *p, double history_s, bool may_hurry, bc_error *error);

/* A live input that fails only ends here, after its last sound; player_check_input tells why. */
bool player_take(player *p, int64_t max_frames, player_piece *piece, bc_error *error);
/* Moves past frames of a file that have been read by sound_read_at. A take must then follow a seek.
 */
void player_pass(player *p, int64_t n_frames);

player_state player_look(const player *p);

/* In a file, or while frozen. */
bool player_seek(player *p, int64_t frame, bc_error *error);

/* Freezing keeps the past while capture goes on. Thawing goes to `n_before` frames before the edge.
 */
bool player_freeze(player *p, bc_error *error);
void player_thaw(player *p, int64_t n_before);

/* Fails if the live input has, even while frozen. */
bool player_check_input(const player *p, bc_error *error);

/* The frozen feed, else the live one, else NULL. */
feed *player_feed(const player *p);

#endif
