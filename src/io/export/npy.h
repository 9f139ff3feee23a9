/* NumPy's .npy files. */
#ifndef BEAMCAM_NPY_H
#define BEAMCAM_NPY_H

#include "src/common/error.h"

#include <stdio.h>

enum { NPY_MAX_AXES = 4 };

typedef struct {
    char type[16]; /* such as "<f4" */
    int n_axes;
    int64_t sizes[NPY_MAX_AXES];
    bool is_fortran; /* the first axis runs fastest */
} npy_layout;

typedef struct {
    npy_layout layout;
    const char *values;
    size_t n_value_bytes;
    void *mapping;
    size_t n_mapped_bytes;
} npy_file;

/* Maps a file into memory. `npy_close` is called after a failure too. */
bool npy_open(npy_file *file, const char *path, bc_error *error);
void npy_close(npy_file *file);

/* As Python prints it: "(4, 54, 54)". Returns `text`. */
enum { NPY_SHAPE_SIZE = 96 };
const char *npy_format_shape(const npy_layout *layout, char text[NPY_SHAPE_SIZE]);

/* The values follow it, last axis fastest. */
void npy_write_header(FILE *file, const npy_layout *layout);

#endif
