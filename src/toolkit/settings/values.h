/* The kinds of value that a setting can have: how each is read from text, and written back. */
#ifndef BEAMCAM_VALUES_H
#define BEAMCAM_VALUES_H

#include "src/beamcam_toolkit.h"
#include "src/toolkit/settings/settings.h"

enum { VALUE_TEXT_SIZE = 12 * BC_MAX_MICS };

typedef struct setting_row setting_row;

typedef struct {
    const setting_row *row;
    const settings *from;
    const void *field;
    int index;  /* of the value, where a setting repeats */
    char *room; /* [VALUE_TEXT_SIZE] */
} value_writing;

typedef struct {
    /* Returns false if the text is not what the row's `form` and `expected` describe. */
    bool (*read)(const setting_row *row, const char *text, settings *to);
    /* Returns the text, which may lie in the room; or NULL if there is no value. */
    const char *(*write)(const value_writing *job);
    bool borrows_text;
} value_kind;

/* What a running track or view must do to follow a change. */
typedef enum { FOLLOWS_NEVER, FOLLOWS_BY_DRAWING, FOLLOWS_BY_MAPPING } following;

struct setting_row {
    bc_setting facts;
    unsigned commands;
    const value_kind *kind;
    size_t offset, size; /* of its field in `settings` */
    following follows;
    double least, most;   /* of a number; with none, the imager checks it */
    const char *expected; /* where the form and those bounds do not say enough */
    bool is_path;         /* in an option file, it is relative to that file */
    bool is_unstored;     /* it does not shape the picture */
    /* The commands that gained it after release 1.0, and so pass over it in option files: those may
     * hold it for another command. */
    unsigned not_from_files;
};

/* A choice is stored as its place in the form, and `numbers` fill an array of doubles. */
extern const value_kind as_switch, as_text, as_choice, as_integer, as_number, as_numbers,
    as_frequency, as_whole_number, as_channels;
/* "none" gives NaN, and 0. */
extern const value_kind as_number_or_none, as_number_or_off;
/* Text of up to `most` bytes, which may be empty; and a size such as 2G. */
extern const value_kind as_line, as_bytes;

/* Each of these serves one setting. */
extern const value_kind as_output, as_band, as_size, as_fov, as_plane, as_corners, as_volume,
    as_points, as_distance, as_speed, as_aim, as_exact, as_source, as_raw, as_background, as_region,
    as_point;

#endif
