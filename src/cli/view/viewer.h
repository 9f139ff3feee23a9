/* The state of `beamcam view`, shared by the files of this folder. Each has one part of the work.
 * What fails at a user's request becomes a notice, and the window lives on. */
#ifndef BEAMCAM_VIEWER_H
#define BEAMCAM_VIEWER_H

#include "display/draw/overlay.h"
#include "display/draw/panels.h"
#include "display/window/speaker.h"
#include "display/window/window.h"
#include "src/cli/imaging.h"
#include "src/io/capture/recorder.h"
#include "src/io/video/camera.h"

enum { HISTORY_S = 30, MAX_PAIRS = 32 };

typedef struct {
    bool is_playing;   /* in a file or the frozen past */
    bool is_rehearing; /* sound is being pushed only to rebuild the average */
    bool has_ended;
    int64_t wanted_position; /* or -1 */
    double owed_s, played_s;

    bc_error failure; /* of a live input */
} transport;

typedef struct {
    int64_t last_column; /* counted from the start of the input */

    double region_due_s; /* on the clock */
} gauges;

typedef struct {
    bc_beam *beam; /* NULL: not listening */
    speaker out;
    double aim_m[3];
    double stages[4], envelope;
} listening;

typedef struct {
    camera *cam; /* NULL: there is no photograph */
    overlay *over;
    bool is_live, has_moved, has_reported;
    double fresh_s; /* on the clock: when the last new picture came */
    int n_pairs;
    lens_pair pairs[MAX_PAIRS];
} backdrop;

typedef struct {
    recorder *rec; /* or NULL */
    char path[64];
} saving;

/* The loudest map since peak hold was switched on or a setting changed. */
typedef struct {
    double power;
    picture content;
    uint32_t *layer;
    bc_spot peaks[MAX_PEAKS];
    char caption[sizeof((imaging){0}.caption) + 8];
} held_map;

typedef struct {
    options *opts;
    imaging *job;
    canvas *sheet;
    window *screen;
    picture content; /* as last shown */
    dashboard board;
    double notice_until_s;
    bool must_quit;
    hit pressed; /* while the mouse button is down */

    transport time;
    gauges levels;
    listening ear;
    backdrop photo;
    saving recording, stretch;
    bool has_lost_take;
    held_map held;
} viewer;

/* view.c: a few words over the map, for a few seconds. */
PRINTF_LIKE(2) void viewer_notify(viewer *v, const char *format, ...);

/* transport.c: the place in the sound. */
bool transport_start(viewer *v, bc_error *error);
bool transport_advance(viewer *v, double step_s, bc_error *error);
bool transport_toggle_freeze(viewer *v, bc_error *error);
void transport_toggle_play(viewer *v);
bool transport_step(viewer *v, double step_s, bc_error *error);
bool transport_seek(viewer *v, double share_of_bar, bc_error *error);
/* The frames that the bar and the spectrogram stand for. */
void transport_span(const viewer *v, int64_t span[2]);

/* actions.c: what keys and the mouse do. */
bool actions_obey(viewer *v, bc_error *error);

/* gauges.c: fills the dashboard's spectra and meters. */
void gauges_start(viewer *v);

bool gauges_update(viewer *v, bc_error *error);

/* The bins that a row of the spectrum stands for: from the first to before the second. */
void gauges_find_bins(const viewer *v, int row, int bins[2]);

/* selection.c: a region that is dragged on the map, and its spectrum. */
void selection_drag(viewer *v, hit at);
bool selection_release(viewer *v, bc_error *error);
void selection_update(viewer *v);

/* listening.c */
void listening_toggle(viewer *v);
/* Takes over a change in which microphones are left out. */
void listening_renew(viewer *v);
void listening_aim(viewer *v, int col, int row);
void listening_hear(viewer *v, const player_piece *piece);

/* backdrop.c: the photograph, and lining it up. */
bool backdrop_start(viewer *v, bc_error *error);
void backdrop_lay_under(viewer *v, picture *content);
void backdrop_toggle_line_up(viewer *v);
void backdrop_end_line_up(viewer *v, bool applies);
bool backdrop_line_up(viewer *v, int col, int row, bc_error *error);

/* saving.c: files, which are named for the time and go into the working folder. */
void saving_snapshot(viewer *v);
void saving_setup(viewer *v);
void saving_toggle_recording(viewer *v);
/* Closes a take that has ended, or any take if `at_once`. */
void saving_finish(viewer *v, saving *take, bool at_once);

#endif
