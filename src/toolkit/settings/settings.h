/* All that a user can ask for, as one typed value. It may be copied: its texts are borrowed from
 * the session. Values are in the units in which people type them. table.c names each. */
#ifndef BEAMCAM_SETTINGS_H
#define BEAMCAM_SETTINGS_H

#include "display/draw/lens.h"
#include "src/io/sound/scene.h"
#include "src/io/sound/sound.h"
#include "src/io/text.h"
#include "src/toolkit/settings/area_text.h"

enum {
    MAX_OUTPUTS = 16,
    MAX_FILES_READ = 256,
    MAX_ROWS = 160,
    MAX_PEAKS = 1000,
    MAX_AREAS = 32,
    AREA_NAME_SIZE = 128,
    MAX_TITLE_BYTES = 255,
    MAX_NOTE_BYTES = 500,
    MAX_FPS = 1000
};

#define METHOD_NAMES "das|capon|functional|music|orthogonal|clean-sc|damas|cmf"
#define BACKEND_NAMES "auto|cuda|cpu|reference"
#define WEIGHTING_NAMES "none|a|c|phat"
#define WORKLOAD_NAMES "spiral32|uma16|tunnel64|ultra128"
#define STAGE_NAMES "steer|frame|replan|track"
#define VARIANT_NAMES "lattice|exact|exact-half|exact-half-unpadded|exact-matrix"

/* Each command has the bit of its place in this list. */
#define COMMAND_NAMES                                                                              \
    "map|view|track|record|simulate|bench|devices|spectrum|calibrate|video|listen|check|array|"    \
    "selftest|imager|watch|report|serve"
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
    SELFTEST = 8192,
    IMAGER = 16384, /* of the library alone: its caller pushes the samples */
    WATCH = 32768,
    REPORT = 65536,
    SERVE = 131072
} command_id;
enum {
    VIEWING = VIEW | SERVE, /* the live instrument */
    PICTURING = MAP | VIEWING | VIDEO | IMAGER | WATCH,
    DRAWING = PICTURING | SPECTRUM | ARRAY,
    MOVING = VIEWING | VIDEO | TRACK,
    AVERAGING = MAP | SPECTRUM, /* over the whole input */
    IMAGING = PICTURING | TRACK | SPECTRUM,
    SOLID = IMAGING & ~(VIEWING | VIDEO | WATCH), /* they take a volume or a list */
    FOCUSING = IMAGING | LISTEN,
    RIGGED = FOCUSING | RECORD | CHECK_SETUP, /* they join an array to an input */
    LISTENING = RIGGED | CALIBRATE,
    READING = LISTENING & ~IMAGER /* they have an input */
};

typedef struct {
    int count;
    int channels[BC_MAX_MICS]; /* from 0 */
} channel_list;

typedef struct {
    int count;
    area items[MAX_AREAS];
} area_list;

/* The texts of a setting that may repeat. */
typedef struct {
    int count;
    const char *items[SCENE_MAX_SOURCES];
} text_list;

typedef enum { BAND_USEFUL, BAND_LINE, BAND_THIRD, BAND_OCTAVE, BAND_RANGE } band_form;

typedef struct {
    band_form form;
    double hz[2]; /* only a range has the second */
} band_choice;

typedef struct {
    unsigned commands;                   /* whose settings count */
    char command_name[TEXT_CHOICE_SIZE]; /* or "" for all of them */
    bool is_given[MAX_ROWS];             /* by the user, for each row of the table */
    bool is_typed[MAX_ROWS]; /* of those, last on the command line itself, and not turned off */
    bool is_from_file[MAX_ROWS];
    int n_files_read; /* option files; no output may replace one */
    const char *files_read[MAX_FILES_READ];

    int n_inputs;
    const char *inputs[BC_MAX_MICS];
    sound_spec buffer;    /* used if its samples have values; only they and the rate are read */
    number_view matrices; /* likewise */
    raw_format raw;
    double rate_hz;
    const char *frequencies; /* of an input of matrices */
    text_list outputs;
    const char *csm_output;

    const char *array;
    const mic_array *positions; /* used while `array` is settings_positions_name */
    int unit;                   /* -1: not stated */
    bool is_centred, is_mirrored, keeps_bad_channels;
    double rotate_deg, tilt_deg;
    channel_list channels, excluded, inverted;
    double aim_m[3];
    double gain_pa; /* 0: not given */
    const char *calibration;
    double calibrator_db;
    double start_s, duration_s, fps, slow;

    /* Only the fields that no other one here stands for. settings_config gives the whole. */
    bc_config config;
    band_choice band;
    int bands;   /* 0 is one map, 1 third octaves and 2 octaves */
    int size[3]; /* the last is 0 unless it is given; settings_size has those that count */
    double fov_deg;
    struct {
        bool is_used;
        double bounds_m[4];
    } plane;
    struct {
        bool is_used;
        double m[9];
    } corners;
    struct {
        bool is_used;
        double bounds_m[6];
    } volume;
    const char *points;
    struct {
        double m;
        bool is_auto;     /* it is still to be found */
        bool is_replaced; /* by a later plane's, which differs */
    } distance;
    bool is_sphere, acts_as_nano;
    double temperature_c;                                /* NaN: config.speed_m_s counts */
    double shear_layer_m, humidity_percent, reference_m; /* NaN: none */
    const char *travel_times;
    int keeps_diagonal;

    const char *subtract;
    bool seeks_echoes, shifts;
    double trigger_db; /* 0: it follows the sound */
    double before_s, after_s, keep_bytes;
    const char *note; /* or NULL */

    bool follows_talkers;
    const char *sounds, *stream;

    area_list areas;
    int integration; /* a bc_integration */
    bool adds_microphones;
    int resolution;                    /* 0 is lines, and 1 third octaves */
    double range_db, max_db, floor_db; /* the last two may be -INFINITY: not given */
    int colormap, max_peaks;
    bool is_bare, is_json, is_csv, loops;
    const char *title; /* NULL: the input's name */
    bool draws_warnings;
    double contour_step_db; /* 0: none */
    const char *outline;

    const char *camera, *background; /* the camera wins */
    double opacity, background_start_s;
    double camera_fov_deg; /* 0: as the view's */
    double camera_offset_m[2], camera_turn_deg[3];
    bool is_camera_mirrored;

    const char *bind, *origin, *token_file;
    int port;

    struct {
        text_list texts;
        scene_source items[SCENE_MAX_SOURCES];
    } sources;
    double noise_db, seed;
    int workload, stage, variant; /* of bench; -1 is all */
} settings;

extern const char settings_positions_name[];

/* The settings in the forms that other parts take. The first lacks the array, the sound, and what
 * files hold of the focus. */
bc_config settings_config(const settings *set);
bc_focus settings_focus(const settings *set);
const int *settings_size(const settings *set);
array_spec settings_array(const settings *set);
lens settings_lens(const settings *set);

/* Whether such a setting has a value other than "none". */
bool settings_names_file(const char *value);

/* A picture's title, which is `name` unless the user has given one. */
const char *settings_title(const settings *set, const char *name);

#endif
