/* Microphone arrays: presets, generated shapes, positions in memory, and files: tables, JSON,
 * Acoular's and HARK's XML, ODAS's configurations, and data files. */
#ifndef BEAMCAM_ARRAY_H
#define BEAMCAM_ARRAY_H

#include "src/common/notice.h"

/* What is done to an array's positions, in this order. */
typedef struct {
    bool is_centred;   /* their mean is moved to the origin */
    bool is_mirrored;  /* x is negated */
    double rotate_rad; /* from x towards y */
    double tilt_rad;   /* back about x: from y towards -z */
} array_pose;

typedef struct {
    const char *name; /* a preset, a shape such as ring:8:0.1, or a path */
    double unit_m;    /* 0: not stated */
    array_pose pose;
    /* Unless NULL, x, y and z of each microphone in turn, and `name` only serves for messages. */
    const double *positions;
    int n_positions;
    const notice_bunch *doubts; /* about those positions, or NULL */
} array_spec;

typedef struct {
    int n_mics;
    double positions_m[BC_MAX_MICS][3];
    array_pose pose;    /* that they have been given */
    double middle_m[3]; /* if they are centred: where their mean was before */
    /* Where the array knows its device, which gives n_channels, the microphones are on these; else
     * 0. */
    int n_channels, own_channels[BC_MAX_MICS];
    int listed_channels[BC_MAX_MICS]; /* a file's column of channels, if has_listed */
    bool has_listed;
    notice_bunch warnings;
} mic_array;

/* Whether a name is a preset or a shape, and so no path. */
bool array_is_built_in(const char *name);

bool array_load(const array_spec *spec, mic_array *array, bc_error *error);

/* For a reader: keeps the channel that a file lists for each microphone, if all are such numbers.
 */
void array_list_channels(mic_array *array, const double *channels);

/* Undoes the pose that the array has, and gives it another. */
void array_set_pose(mic_array *array, array_pose pose);

#endif
