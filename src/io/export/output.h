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

/* That of a file in a folder. Returns `path`. */
const char *output_join(const char *folder, const char *name, char path[PATH_MAX]);

/* Whether two paths name one file, which need not exist yet. */
bool output_is_same(const char *one, const char *other);

/* Whether `path` can be written, is none of the inputs, and is not being recorded. Ask before long
 * work. An input may be FILE.mat:NAME. */
bool output_check(const char *path, const char *const *inputs, int n_inputs, bc_error *error);

/* Writing goes to a hidden file beside `path`. Borrows `path`. */
bool output_open(output *out, const char *path, bc_error *error);

/* Gives the file its name now, for one that must outlive a crash. It stays open, and is then
 * closed by fclose(). */
bool output_publish(output *out, bc_error *error);

/* Marks an open file as being recorded, until it is closed. Fails if another recorder has done so,
 * or has replaced the file at `path` since it was opened. */
bool output_claim(int descriptor, const char *path, bc_error *error);

/* Gives the file its name if `is_whole` and every write succeeded; else removes it. */
bool output_close(output *out, bool is_whole, bc_error *error);

/* Removes the hidden file, if there is one. A signal handler may call this. */
void output_abandon(output *out);

/* A file with no name in the folder of `path`, where there is room for such an output. */
FILE *output_open_scratch(output *out, const char *path, bc_error *error);

#endif
