/* Microphone arrays: presets, generated shapes, and files: tables, Acoular's XML and ODAS's
 * configurations. */
#ifndef BEAMCAM_ARRAY_H
#define BEAMCAM_ARRAY_H

#include "src/common/notice.h"

typedef struct {
    const char *name; /* a preset, a shape such as ring:8:0.1, or a path */
    double unit_m;    /* 0: not stated */
    bool mirror;
    double rotate_rad;
} array_spec;

typedef struct {
    int n_mics;
    double positions_m[BC_MAX_MICS][3];
    /* Where the array knows its device, which gives n_channels, the microphones are on these; else
     * 0. */
    int n_channels, own_channels[BC_MAX_MICS];
    int listed_channels[BC_MAX_MICS]; /* a file's column of channels, if has_listed */
    bool has_listed;
    notice warning;
} mic_array;

/* Whether a name is a preset or a shape, and so no path. */
bool array_is_built_in(const char *name);

bool array_load(const array_spec *spec, mic_array *array, bc_error *error);

/* Negates x if asked, and then turns from x towards y. */
void array_orient(mic_array *array, bool mirror, double rotate_rad);

#endif
