/* libbeamcam-toolkit: all that the beamcam program does, for other programs. docs/toolkit.md is its
 * manual.
 *
 * A session holds settings, an input and one job. Settings have the names and the values of the
 * program's options. Each job is one of the program's commands: it opens the input, does its work,
 * writes the files of the setting "output" if the command has -o, and takes the place of the job
 * before. Its result keeps the settings that the job had.
 *
 * One thread at a time may use a session. What a call returns belongs to the session, and is valid
 * until its next job or frame, or a change to a running job. Lists end with NULL. `session` must
 * not be NULL. The library neither prints, exits nor handles signals, and its text does not depend
 * on the locale. beamcam.h's rules for errors and for the growth of structs hold here too. */
#ifndef BEAMCAM_TOOLKIT_H
#define BEAMCAM_TOOLKIT_H

#include "beamcam.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bc_session bc_session;

/* `command` is NULL, or a name such as "map": the session then refuses the settings that this
 * command does not have, and passes over them in option files. */
BC_CHECKED bc_session *bc_session_create(const char *command, bc_error *error);
BC_API void bc_session_destroy(bc_session *session); /* accepts NULL */

/* Ends the job, drops its result and lets its input go. The settings stay. */
BC_API void bc_session_stop(bc_session *session);

/* Removes the file that is half written, if there is one. Call it from the handler of a signal that
 * ends the program: it is safe there, and on any thread. */
BC_API void bc_session_abandon(bc_session *session);

/* ---- Settings ---- */

typedef struct {
    size_t size;
    const char *name;     /* the option without its dashes; NULL where `help` is a heading */
    const char *form;     /* of the value; NULL for a switch, whose values are "on" and "off" */
    const char *fallback; /* the default, or NULL */
    const char *help;
    bool repeats; /* it takes several values */
    char reserved[7];
} bc_setting;

/* In the order of --help; NULL past the last. */
BC_API const bc_setting *bc_setting_describe(int index);

/* Whether a command has a setting. With no command, whether there is such a setting. */
BC_API bool bc_setting_applies(const char *name, const char *command);

/* Replaces a value; NULL brings the default back. A running track, view or imager follows at once,
 * or refuses a change that it cannot follow. After a failure, all is as it was. */
BC_CHECKED bool bc_session_set(bc_session *session, const char *name, const char *value,
                               bc_error *error);

/* The same for a list of name, value, name, value and so on: all apply, or none does. A
 * setting that may repeat, such as "output", gets all the values that this list has for it. */
BC_CHECKED bool bc_session_set_all(bc_session *session, const char *const *pairs, bc_error *error);

/* A setting's value, or "" if nothing has given it one; `index` is 0 except for the later values of
 * one that repeats. The text is valid until the next call. */
BC_CHECKED const char *bc_session_get(bc_session *session, const char *name, int index,
                                      bc_error *error);

/* Applies the first option of a command line: --NAME VALUE, --NAME=VALUE, --no-NAME, or @FILE for
 * an option file. An option that may repeat adds a value. Returns how many words it took. */
BC_CHECKED int bc_session_read_option(bc_session *session, int n_words, const char *const *words,
                                      bc_error *error);

/* The input is a file, "alsa:DEVICE", "-" for standard input, or NULL for none. The second function
 * adds a file, whose channels follow those of the files before. */
BC_CHECKED bool bc_session_set_input(bc_session *session, const char *name, bc_error *error);
BC_CHECKED bool bc_session_add_input(bc_session *session, const char *name, bc_error *error);

/* An array in the caller's memory, in any order. */
typedef struct {
    size_t size;
    const void *values; /* that at index 0 of every axis */
    const char *type; /* as NumPy writes it: "<f4" is float, "<i2" int16_t, "<c16" double complex */
    int n_axes;
    int64_t sizes[4], strides[4]; /* of each axis; strides are in bytes */
} bc_numbers;

/* Or the input is in memory, and borrowed until its job has ended. Samples are (frames, channels),
 * of floats; or of uint8, int16 or int32, whose full scale is 1. A rate of 0 takes the setting
 * "rate", which must then have been given. Matrices are (frequencies, channels, channels), and need
 * the setting "frequencies". */
BC_CHECKED bool bc_session_set_samples(bc_session *session, const bc_numbers *samples,
                                       double rate_hz, bc_error *error);
BC_CHECKED bool bc_session_set_matrices(bc_session *session, const bc_numbers *matrices,
                                        bc_error *error);

/* Gives the setting "array" a copy of these positions: (microphones, 3), or else (3, microphones).
 */
BC_CHECKED bool bc_session_set_positions(bc_session *session, const bc_numbers *positions,
                                         bc_error *error);

/* ---- While a job runs ---- */

typedef struct {
    size_t size;
    const char *task;        /* a word or two, such as "reading" */
    double share;            /* that is done, from 0 to 1; NaN if the end is not known */
    double sound_s;          /* that has been dealt with; 0 for a task that takes no sound */
    bool runs_until_stopped; /* stopping it is no failure: the job ends with what it has */
    char reserved[7];
} bc_progress;

/* Each function may be NULL. They are called on the caller's thread, and may only get settings.
 * Any call that ends a job may call them, bc_session_destroy too. */
typedef struct {
    size_t size;
    void *context;
    /* Called often. Returning false stops the job, with BC_ERROR_CANCELLED. */
    bool (*progress)(void *context, const bc_progress *progress);
    void (*notice)(void *context, const bc_notice *notice); /* each one once, when it arises */
    void (*message)(void *context, const char *text);       /* says what was saved or played */
    /* Gets the sound of listen and simulate, [n_frames][n_channels], piece by piece; they then need
     * no "output". With "talkers", it gets the voices, a channel for each slot, if it is set before
     * the job starts. Returning false stops the job. */
    bool (*sound)(void *context, const float *samples, int64_t n_frames, int n_channels,
                  double rate_hz);
    double interval_s; /* `progress` is called no more often than this */
} bc_monitor;

/* NULL removes the monitor. */
BC_CHECKED bool bc_session_monitor(bc_session *session, const bc_monitor *monitor, bc_error *error);

/* All that the job has raised so far. In a view each frame has its own, and those of the last frame
 * are raised when it finishes. */
BC_API const bc_notice *const *bc_session_notices(const bc_session *session);

/* ---- Maps ---- */

enum { BC_MAX_TALKERS = 4 }; /* a later release may have more: go by the sound's n_channels */

typedef struct {
    size_t size;
    double level_db, x_m, y_m, z_m, azimuth_deg, elevation_deg;
    int col, row;
    int id;    /* from 1: it stays with a source in a track, a view or an imager; else 0 */
    bool edge; /* on the border: a source here may lie outside the view */
    char reserved[3];
    int ghost_of; /* the number, from 1, of the peak whose lobe it may be; else 0 */
    int slice;    /* of a volume. In a list, `col` is the point's index */
    int echo_of;  /* with the setting "echoes": the number of the peak whose echo it is; else 0 */
    /* With the setting "talkers": the channel of the voice, from 0, and how sure it is, above 0 and
     * up to 1. Else both are 0. */
    int slot;
    double confidence;
} bc_peak;

typedef struct {
    size_t size;
    const char *name;
    double level_db;         /* over the map's band; -INFINITY where there is no power */
    const bc_region *pixels; /* that count */
} bc_region_level;

typedef struct bc_map {
    size_t size;
    const bc_info *info;
    const char *unit;            /* "dB SPL", "dB FS" or "dB rel" */
    double reference_power;      /* the mean square at 0 dB */
    const char *summary;         /* one line on what was mapped, and how */
    const bc_peak *const *peaks; /* loudest first */
    const bc_notice *const *notices;
    double time_s, dropped_s;          /* of a frame of a track or a view */
    const struct bc_map *const *bands; /* with the setting "bands", a map for each; else NULL */
    double frequency_hz;               /* of such a band: its nominal middle, and a name for it */
    const char *band_name;
    const bc_region_level *const *regions; /* of bc_session_map, from the setting "region" */
    double range_db; /* how far below the top its colours and its peaks reach */
} bc_map;

/* One map, averaged over the input. Like a spectrum, its result holds no file, thread or GPU. */
BC_CHECKED const bc_map *bc_session_map(bc_session *session, bc_error *error);

/* The first starts a track, and the second waits for each frame. At the input's end it gives NULL
 * with error->status BC_OK. A failure ends the track, and so does bc_session_stop. */
BC_CHECKED bool bc_session_track(bc_session *session, bc_error *error);
BC_CHECKED const bc_map *bc_track_next(bc_session *session, bc_error *error);

/* A moving map of samples that the caller brings. It needs the settings "array" and "rate", and no
 * input. The first samples settle the count of channels. An update maps all that was pushed.
 * Finishing lets the threads and the GPU go, and keeps the last map. */
BC_CHECKED bool bc_session_imager(bc_session *session, bc_error *error);
BC_CHECKED bool bc_session_push(bc_session *session, const bc_numbers *samples, bc_error *error);
BC_CHECKED const bc_map *bc_session_update(bc_session *session, bc_error *error);
BC_CHECKED bool bc_session_finish(bc_session *session, bc_error *error);

/* The levels of the settings "region", "at" and "microphones", a column for each. */
typedef struct {
    size_t size;
    const bc_map *map;
    int n_columns, n_rows;
    const char *const *names;     /* [n_columns] */
    const double *frequencies_hz; /* [n_rows] */
    const double *levels_db;      /* [n_columns][n_rows]; -INFINITY where there is no power */
} bc_spectrum;

BC_CHECKED const bc_spectrum *bc_session_spectrum(bc_session *session, bc_error *error);

/* ---- Hunting ---- */

typedef struct {
    size_t size;
    int64_t number;            /* from 1; it counts on from that of the folder's last event */
    double time_s, duration_s; /* the first is its onset */
    double rise_db;
    const char *clock;        /* the time of day in ISO 8601; NULL for a file */
    const bc_map *map;        /* of its first blocks, less the sound before */
    const char *const *files; /* its take and its picture, if they were saved */
    int place;                /* from 1, and the same for events from one spot; 0 with no peak */
    char reserved[4];
} bc_event;

/* The first starts a watch, whose "output" is a folder or none. The second waits for each event.
 * When the input ends, or the monitor stops it, that gives NULL with error->status BC_OK. The
 * result is then the summary. */
BC_CHECKED bool bc_session_watch(bc_session *session, bc_error *error);
BC_CHECKED const bc_event *bc_watch_next(bc_session *session, bc_error *error);

/* Makes the PDF of the setting "output". Its inputs are PNGs and folders. */
BC_CHECKED bool bc_session_report(bc_session *session, bc_error *error);

/* ---- The last job's result in other forms ---- */

/* The mean squares of a map or a frame, as its .npy holds them: [depth][height][width] for each
 * band. */
BC_CHECKED const float *bc_session_power(bc_session *session, bc_error *error);

/* Turns mean squares into decibels, where they lie. No power becomes -INFINITY. */
BC_API void bc_levels_from_powers(float *values, size_t count, double reference_power);

typedef struct {
    size_t size;
    int width, height;
    const uint32_t *pixels; /* [height][width], 0xAARRGGBB; pass over AA */
} bc_picture;

/* `scale` is 1 for the PNG's size, and may be from 0.1 to 10. The next call replaces it. */
BC_CHECKED const bc_picture *bc_session_draw(bc_session *session, double scale, bc_error *error);

/* The first makes a file, whose extension is its format. The second takes a format such as ".json",
 * and leaves a failed write in the stream's error flag. Before a track's first frame, its ".csv" is
 * the heading. docs/toolkit.md lists each job's formats. */
BC_CHECKED bool bc_session_save(bc_session *session, const char *path, bc_error *error);
BC_CHECKED bool bc_session_write(bc_session *session, const char *format, FILE *stream,
                                 bc_error *error);

/* The same in memory, which is valid until the next such call too. */
BC_CHECKED const char *bc_session_bytes(bc_session *session, const char *format, size_t *size,
                                        bc_error *error);

/* ---- Set-ups ---- */

typedef struct {
    size_t size;
    const char *summary;
    const bc_notice *const *faults; /* their codes are the kinds of docs/checking.md */
    const bc_notice *const *doubts; /* what could not be judged */
    bool is_judged; /* else the set-up has not passed, even with no fault; doubts[0] says why */
    char reserved[7];
} bc_check;

BC_CHECKED const bc_check *bc_session_check(bc_session *session, bc_error *error);

/* The setting "array", and how it draws a distant source straight ahead. It needs no input. */
typedef struct {
    size_t size;
    const bc_info *info; /* only what it says of the array counts */
    const char *summary;
    const double *positions_m; /* x, y, z of each microphone */
    const int *channels;       /* of each, from 0 */
    int n_rows;                /* of the next four; NaN stands for none */
    const double *frequencies_hz, *widths_across_deg, *widths_up_deg, *side_lobes_db;
} bc_array;

BC_CHECKED const bc_array *bc_session_array(bc_session *session, bc_error *error);

/* These only make the file of the setting "output", or the monitor's sound. */
BC_CHECKED bool bc_session_calibrate(bc_session *session, bc_error *error);
BC_CHECKED bool bc_session_listen(bc_session *session, bc_error *error);
BC_CHECKED bool bc_session_record(bc_session *session, bc_error *error);
BC_CHECKED bool bc_session_simulate(bc_session *session, bc_error *error);
BC_CHECKED bool bc_session_video(bc_session *session, bc_error *error);

/* ---- The live instrument: commands in, frames out. It needs no screen. ---- */

typedef struct {
    size_t size;
    const char *name; /* such as "distance" or "freeze" */
    /* By SDL's names, or "". Only a control that goes down and up has the second. */
    const char *key, *down_key;
} bc_control;

BC_API const bc_control *bc_control_describe(int index); /* NULL past the last */

typedef struct {
    size_t size;
    const bc_map *map;
    const char *status, *readout, *message; /* the three lines of text in the picture, or "" */
    const char *region; /* the level of the region that is dragged on the map, or "" */
    double period_s;    /* the time wanted between frames */
    bool is_over;       /* the sound has ended, or the user has quit */
    char reserved[7];
} bc_frame;

/* Plays one channel. It is tried with no samples when listening begins, and may fail then. */
typedef bool bc_speaker(void *context, const float *samples, size_t count, double rate_hz,
                        bc_error *error);

/* Starts a view; `speaker` may be NULL. bc_session_draw then draws the picture with its panels. */
BC_CHECKED bool bc_session_view(bc_session *session, bc_speaker *speaker, void *context,
                                bc_error *error);

/* Plays a file for so long, or takes what a live input has heard, and makes the next frame. Capture
 * begins with the second step or the first command, so a client has time to show the first. */
BC_CHECKED const bc_frame *bc_view_step(bc_session *session, double elapsed_s, bc_error *error);

/* Uses a control, down (-1) or up (1); "step" goes further with -2 and 2. What cannot be done now
 * is no error, and the next frame's message says why. */
BC_CHECKED bool bc_view_use(bc_session *session, const char *name, int direction, bc_error *error);
BC_API bool bc_view_is_on(const bc_session *session, const char *name);

/* While the control "note" is on, adds UTF-8 to the note; a backspace takes a character away. Using
 * that control again stores it, and "back" drops it. */
BC_CHECKED bool bc_view_type(bc_session *session, const char *text, bc_error *error);

/* With the setting "talkers", chooses the one whom the control "listen" plays. */
BC_CHECKED bool bc_view_choose_talker(bc_session *session, int id, bc_error *error);

/* Lays the picture and its panels out for this size at scale 1. It may be upright. */
enum { BC_VIEW_LONG_SIDE = 800, BC_VIEW_SHORT_SIDE = 480 }; /* the least */
BC_CHECKED bool bc_view_resize(bc_session *session, int width, int height, bc_error *error);

typedef enum { BC_POINTER_MOVE, BC_POINTER_PRESS, BC_POINTER_RELEASE, BC_POINTER_LEAVE } bc_pointer;

/* At a pixel of the picture at scale 1. The second finds x, y, width and height of a control's
 * button for a direction, or of the panel "map", "spectrum", "spectrogram", "time-bar" or "meters".
 * It fails for one that is not shown now; the control "page" brings the other panels. */
BC_CHECKED bool bc_view_point(bc_session *session, bc_pointer action, int x, int y,
                              bc_error *error);
BC_CHECKED bool bc_view_locate(bc_session *session, const char *name, int direction, int place[4],
                               bc_error *error);

/* Closes recordings, writes the outputs and ends the view, of which no result stays. Fails if the
 * input or a take did. */
BC_CHECKED bool bc_view_finish(bc_session *session, bc_error *error);

/* ---- The instrument for viewers elsewhere, as serve uses it. docs/serve.md has its limits. ----
 */

/* Starts a view with serve's settings, which its client draws from layers. The bc_view functions
 * work on it. Its ".json" is the state, and its ".png" a snapshot. Its "output" is the folder that
 * it saves to, or none. */
BC_CHECKED bool bc_session_serve(bc_session *session, bc_speaker *speaker, void *context,
                                 bc_error *error);

typedef struct {
    size_t size;
    int width, height;       /* of the next two */
    const uint32_t *map;     /* places in the palette, as in bc_scale; NULL if nothing is shown */
    const uint32_t *photo;   /* lined up with the map; or NULL */
    int64_t photo_number;    /* rises whenever that changes */
    const uint32_t *palette; /* [BC_N_COLOURS], 0xAARRGGBB */
    /* Levels in whole dB, [n_rows][n_columns], where 0 is none. The rows run evenly from 0 Hz to
     * the state's `top_hz`. The columns are a ring, whose oldest is first_column. */
    const uint8_t *spectrogram;
    const uint32_t *spectrogram_palette; /* for each of the 256 levels */
    int n_rows, n_columns, first_column;
    char reserved[4];
} bc_layers;

/* They are valid until the next call that takes the session. */
BC_CHECKED const bc_layers *bc_serve_layers(bc_session *session, bc_error *error);

/* Takes a JSON object of settings from a viewer: all apply, or none does. It refuses one that names
 * a file, a device or an address, or with which a frame takes too long. A later step undoes it if
 * that happens then. */
BC_CHECKED bool bc_serve_change(bc_session *session, const char *json, size_t size,
                                bc_error *error);

/* The first goes to a share of the time bar. The second chooses the pixel to read and listen at;
 * -1, -1 is none. Among talkers, it chooses the nearest too. */
BC_CHECKED bool bc_serve_seek(bc_session *session, double share, bc_error *error);
BC_CHECKED bool bc_serve_aim(bc_session *session, int col, int row, bc_error *error);

/* Opens one of the state's `files`, and no other. The caller closes the descriptor. */
BC_CHECKED int bc_serve_open(bc_session *session, const char *name, bc_error *error);

/* ---- This machine ---- */

/* One row of docs/speed.md. */
typedef struct {
    size_t size;
    const char *workload, *stage, *variant, *method, *backend, *device;
    int n_mics, n_bins, n_cols, n_rows, n_runs;
    double median_ms, p99_ms, error, error_limit;
    double sound_ms; /* that is new in a frame */
} bc_bench_row;

/* These lend each row to `read` as it comes. A selftest's row that names no operation is about a
 * back end as a whole. */
typedef void bc_bench_reader(void *context, const bc_bench_row *row);
BC_CHECKED bool bc_session_bench(bc_session *session, bc_bench_reader *read, void *context,
                                 bc_error *error);
BC_CHECKED bool bc_session_selftest(bc_session *session, bc_verdict_reader *read, void *context,
                                    bc_error *error);

typedef struct {
    size_t size;
    const char *setting;     /* that chooses it; NULL for a card, which is an input */
    const char *value;       /* of that setting or input; NULL if the device cannot be used */
    const char *description; /* what it is, or why it cannot be used */
} bc_device;

/* Lends each device to `read`, and returns their count. */
typedef enum { BC_DEVICE_CARD, BC_DEVICE_CAMERA, BC_DEVICE_BACKEND } bc_device_kind;
typedef void bc_device_reader(void *context, const bc_device *device);
BC_API int bc_devices_list(bc_device_kind kind, bc_device_reader *read, void *context);

/* A few lines for a bug report: the release, the system and the libraries. */
BC_API void bc_machine_describe(char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
