/* What the jobs that make maps share: an input, its rig and screening, and the imager that hears.
 */
#ifndef BEAMCAM_IMAGING_H
#define BEAMCAM_IMAGING_H

#include "src/io/capture/player.h"
#include "src/toolkit/maps/echoes.h"
#include "src/toolkit/maps/focusing.h"
#include "src/toolkit/maps/mapping.h"
#include "src/toolkit/maps/relay.h"
#include "src/toolkit/maps/steady.h"
#include "src/toolkit/rig/screening.h"
#include "src/toolkit/session.h"
#include "src/toolkit/talkers/conversation.h"

/* Of a track and a video. */
#define DEFAULT_FPS 30.0

/* Starts as zeros. */
typedef struct {
    bc_session *session;
    settings *set; /* the job's own */
    rig microphones;
    screening channels;
    const char *name; /* of the input, for messages; this one is for pictures: */
    char title[NAME_MAX + 1];
    sound *input; /* these two are NULL for an input of matrices */
    player *place;
    relay *ahead; /* NULL unless the input reads anywhere */
    matrix_file *given;
    double fixed_band_hz[2]; /* unless 0, in place of the settings' band */
    focus_tables tables;
    steady_sound *steady; /* or NULL */
    echoes *echo_search;  /* or NULL */
    conversation *talk;   /* or NULL */
    mapping map;          /* a track of talkers has no imager */
    notice of_depth;      /* from --distance auto */
    double frame_s;       /* of sound, from one frame to the next; 0 for a single map */
    /* If set, it is shown all the sound that goes to the imager. */
    void (*tap)(void *context, const player_piece *piece);
    void *tap_context;
} imaging;

/* The first opens the input and checks the rig; map.info then describes the array. The second makes
 * the imager. The third is called after a failure too. */
bool imaging_open(imaging *job, bc_session *session, bc_error *error);
bool imaging_start(imaging *job, bc_error *error);
void imaging_close(imaging *job);

/* Lets the input and the imager go. What mapping_keep has copied stays. */
void imaging_release(imaging *job);

/* Takes over new settings, which may be the job's own. After a failure, all is as it was. */
bool imaging_reconfigure(imaging *job, const settings *next, bc_error *error);

/* The same, with a baseline that the job takes over whatever comes of it. NULL is none. */
bool imaging_subtract(imaging *job, const settings *next, steady_sound *steady, bc_error *error);
steady_use imaging_describe_use(const imaging *job);

/* job_kind's functions, for a job whose state begins with its imaging. */
bool imaging_follow(void *job, const settings *next, following how, bc_error *error);
const float *imaging_power(void *job, bc_error *error);

/* Gives the imager samples that have been screened. */
void imaging_push(imaging *job, const float *samples, int64_t n_frames);

/* Says that the next samples do not follow the last. */
void imaging_gap(imaging *job, int64_t n_lost);

/* Pushes up to max_frames of the input. Returns how many, or -1 on failure. They are fewer at its
 * end, and where a pipe or a card has no more yet. */
int64_t imaging_listen(imaging *job, int64_t max_frames, bc_error *error);

/* Refuses an input of so many frames if they make no block. */
bool imaging_check_length(const imaging *job, int64_t n_frames, bc_error *error);

/* Leaves out the channels that have turned out dead or noisy. An update does it too. */
bool imaging_screen(imaging *job, bc_error *error);

/* Talkers cannot wait for an update to be rid of a dead channel. So they are given at most so many
 * frames at a time, and imaging_screen follows each piece. Else it returns `n_frames`. */
int64_t imaging_limit_piece(const imaging *job, int64_t n_frames);

/* Settles --distance auto, if that is still to do. An update does it too, once an earlier one has
 * found a source in enough sound. */
bool imaging_focus(imaging *job, bc_error *error);
bool imaging_update(imaging *job, bc_error *error);

/* Puts the notices of the input, the rig and the channels before a map's own. */
void imaging_add_notices(const imaging *job, mapping *map);

/* What a PNG of the last picture says of itself. */
void imaging_describe(const imaging *job, char description[DESCRIPTION_SIZE]);

#endif
