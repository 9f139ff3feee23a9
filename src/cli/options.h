/* What the user asked for, from the command line and from option files. */
#ifndef BEAMCAM_OPTIONS_H
#define BEAMCAM_OPTIONS_H

#include "display/draw/lens.h"
#include "src/io/sound/scene.h"
#include "src/io/sound/sound.h"
#include "src/io/text.h"

enum { MAX_OUTPUTS = 16, MAX_FILES_READ = 256, MAX_OPTIONS = 96, MAX_PEAKS = 1000, MAX_AREAS = 32 };

#define METHOD_NAMES "das|capon|functional|music|orthogonal|clean-sc|damas"
#define BACKEND_NAMES "auto|cuda|cpu|reference"
#define WEIGHTING_NAMES "none|a|c|phat"

typedef enum {
    MAP = 1,
    VIEW = 2,
    TRACK = 4,
    RECORD = 8,
    SIMULATE = 16,
    BENCH = 32,
    DEVICES = 64,
    SPECTRUM = 128,
    CALIBRATE = 256,
    VIDEO = 512,
    LISTEN = 1024,
    CHECK_SETUP = 2048,
    ARRAY = 4096,
    SELFTEST = 8192
} command_id;
enum {
    PICTURING = MAP | VIEW | VIDEO,
    MOVING = VIEW | VIDEO | TRACK,
    AVERAGING = MAP | SPECTRUM, /* over the whole input */
    IMAGING = PICTURING | TRACK | SPECTRUM,
    FOCUSING = IMAGING | LISTEN,
    RIGGED = FOCUSING | RECORD | CHECK_SETUP, /* they join an array to an input */
    LISTENING = RIGGED | CALIBRATE
};

typedef struct {
    int count;
    int channels[BC_MAX_MICS]; /* from 0 */
} channel_list;

/* A point or a rectangle of the focus surface. */
typedef struct {
    const char *text; /* as typed: the name is its first name_length bytes */
    int name_length;
    bool is_point, is_in_degrees;
    double across[2], up[2];
} area;

/* The last value of one row of the option table. */
typedef struct {
    const char *text; /* of a switch: "" for on, and "no-" for off */
    int order;        /* from 1; 0 if it has no value */
    bool is_default;
} given_value;

typedef struct {
    command_id command;
    const char *command_name;
    bool wants_help;
    bool has_found_fault; /* set by a command that ran well and must say so in its exit status */
    int n_inputs;
    const char *inputs[BC_MAX_MICS]; /* the first is NULL if there is none */
    raw_format raw;
    const char *frequencies; /* of an input of matrices */
    int n_outputs;
    const char *outputs[MAX_OUTPUTS];
    const char *csm_output;

    array_spec array;
    channel_list channels, excluded, inverted;
    bool keeps_bad_channels;
    double aim_m[3];
    double gain_pa; /* 0: not given */
    const char *calibration;
    double calibrator_db;
    double start_s, duration_s, fps, slow;
    int bands;           /* 0 is one map, 1 third octaves and 2 octaves */
    bc_config config;    /* without the array and the sound's format */
    bc_focus flat_focus; /* the one that --no-sphere goes back to */
    bool finds_distance, acts_as_nano;

    int n_areas;
    area areas[MAX_AREAS];
    int resolution; /* 0 is lines, and 1 third octaves */

    double range_db, max_db, floor_db; /* the last two may be -INFINITY: not given */
    int colormap, max_peaks;
    bool is_bare, is_json, is_csv, loops;

    const char *camera, *background;
    double background_start_s;
    lens optics; /* with a fov_rad of 0 until one is given */

    scene_spec scene;             /* its sources, rate, noise and seed */
    int workload, stage, variant; /* of bench; -1 is all */

    given_value given[MAX_OPTIONS];
    int n_given;
    int n_files_read; /* option files; no output may replace one */
    const char *files_read[MAX_FILES_READ];
    struct kept_text *kept;
} options;

/* Reads the words that follow the command, and borrows them. */
options *options_read(command_id command, const char *command_name, int n_words, char **words,
                      bc_error *error);
void options_destroy(options *opts);

/* Applies one more option, as if it came last on the command line. */
bool options_set(options *opts, const char *name, const char *value, bc_error *error);

/* Takes an option's value out of the settings. The caller restores the field. */
void options_forget(options *opts, const char *name);

/* With the view's angle if it has none of its own. */
lens options_lens(const options *opts);

/* Whether the user gave an option, such as "size". */
bool options_has(const options *opts, const char *name);

/* Whether the first option was given after the second. */
bool options_is_later(const options *opts, const char *name, const char *other);

/* The settings that shape a picture, defaults too, as an option file; `with_stretch` keeps --start
 * and --duration. Freed by free(). */
char *options_write(const options *opts, bool with_stretch);

/* Checks that each output can be written and would replace nothing that is read. */
bool options_check_outputs(const options *opts, bc_error *error);

/* Refuses an output that has none of the extensions, which are listed as ".png|.csv". */
bool options_check_kinds(const options *opts, const char *extensions, bc_error *error);

#endif
