/* An output file that appears whole or not at all. */
#ifndef BEAMCAM_OUTPUT_H
#define BEAMCAM_OUTPUT_H

#include "src/common/error.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    const char *name;
    char path[PATH_MAX]; /* what a symbolic link points to */
    char partial_path[PATH_MAX + 32];
    atomic_bool has_partial;
} output;

/* Whether `path` can be written, and is none of the inputs. Ask before long work. */
bool output_check(const char *path, const char *const *inputs, int n_inputs, bc_error *error);

/* Writing goes to a hidden file beside `path`. Borrows `path`. */
bool output_open(output *out, const char *path, bc_error *error);

/* Gives the file its name if `is_whole` and every write succeeded; else removes it. */
bool output_close(output *out, bool is_whole, bc_error *error);

/* Removes the hidden file, if there is one. A signal handler may call this. */
void output_abandon(output *out);

/* A file with no name in the folder of `path`, where there is room for such an output. */
FILE *output_open_scratch(output *out, const char *path, bc_error *error);

#endif
