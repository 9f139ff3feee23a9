/* The state of the live instrument. Each other file of this folder does one part of its work, and
 * view.c gives them to the public. What fails at a user's request becomes a message in the picture,
 * and the instrument lives on. */
#ifndef BEAMCAM_CONTROLLER_H
#define BEAMCAM_CONTROLLER_H

#include "display/draw/overlay.h"
#include "display/draw/panels.h"
#include "src/io/capture/recorder.h"
#include "src/io/video/camera.h"
#include "src/io/video/take_video.h"
#include "src/live/folder.h"
#include "src/toolkit/events/detector.h"
#include "src/toolkit/maps/imaging.h"
#include "src/toolkit/tuner.h"

enum { HISTORY_S = 30, MAX_PAIRS = 32, MAX_MARKS = 4096 };

typedef struct {
    bool has_started;
    bool is_playing;   /* in a file or the frozen past */
    bool is_rehearing; /* sound is being pushed only to rebuild the average */
    bool has_ended;
    int64_t wanted_position; /* or -1 */
    double owed_s, played_s;
    notice failure; /* of a live input */
    bc_status failure_status;
} transport;

typedef struct {
    bc_speaker *play;
    void *context;
    bool is_on;
    bc_beam *beam; /* NULL unless it is on, and for talkers */
    tuner *band;   /* made when sound comes */
    tuner_spec tuned;
    double aim_m[3], envelope;
    int64_t n_muted; /* samples still to come */
} listening;

typedef struct {
    camera *cam; /* NULL: there is no photograph */
    overlay *over;
    bool is_live;
    notice failure;
    double fresh_s; /* on the clock: when the last new picture came */
    int n_pairs;
    lens_pair pairs[MAX_PAIRS];
    int64_t n_changes; /* of the lined-up picture */
} backdrop;

typedef struct {
    recorder *rec;     /* or NULL */
    take_video *video; /* or NULL */
    double most_s;     /* that it may last */
    char path[PATH_MAX];
} saving;

/* The events on the time bar. */
typedef struct {
    sound *input; /* a file has a second reader, which runs ahead; else these are NULL */
    player *place;
    detector *ear;
    double band_hz[2]; /* that the detector was made for, and so many microphones */
    int n_mics, count;
    int64_t frames[MAX_MARKS]; /* of their onsets, rising */
} scouting;

/* The loudest map since peak hold was switched on or a setting changed. */
typedef struct {
    double power;
    picture content;
    uint32_t *layer;
    float *map; /* for its contours */
    bc_spot peaks[MAX_PEAKS];
    peak_tag tags[MAX_PEAKS];
    char caption[CAPTION_SIZE + 8];
} held_map;

/* The first two count the frames in which sound went by. The others are smoothed over about a
 * second, for the status line. */
typedef struct {
    int64_t n_frames;
    double spent_s, period_s, delay_s;
} pace;

/* What only a view for viewers elsewhere has. */
typedef struct {
    saved_folder folder;
    bc_layers layers;
    uint32_t spectrogram_palette[UINT8_MAX + 1];
    uint32_t *coloured; /* the layer of a snapshot */
    bool has_aim;
    bc_spot aim;
    /* To go back to: the owner's settings, and those before the last change. */
    settings earlier[2];
    int n_earlier, n_late_frames;
    char title[MAX_TITLE_BYTES + 1], note[MAX_NOTE_BYTES + 1]; /* that viewers have given */
} serving;

typedef struct {
    imaging job;
    bc_frame frame;
    picture content;
    dashboard board;
    bool is_stale; /* a command has come since those three were made */
    bool has_stepped, must_quit, draws_snapshot, has_lost_take;
    pace run;
    double message_until_s, region_due_s; /* on the clock */
    double scale_due_s;  /* in sound played: from then the spectrum's scale may shrink */
    int64_t last_column; /* of the spectrogram, from the start of the input */

    bool has_pointer;
    int pointer_x, pointer_y;
    hit pressed; /* while the mouse button is down */

    transport time;
    listening ear;
    backdrop photo;
    saving recording, stretch;
    char snapshot_path[PATH_MAX]; /* whose note is being typed */
    scouting scout;
    identities sources;
    held_map held;
    serving *remote; /* or NULL */
} controller;

/* A few words over the map, for a few seconds. */
PRINTF_LIKE(2) void controller_say(controller *c, const char *format, ...);

/* The same for a failure, which the session is told of too. */
void controller_warn(controller *c, const notice *failure);

#endif
