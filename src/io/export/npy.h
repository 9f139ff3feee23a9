/* The header of NumPy's .npy files. data/data_npy.c reads them. */
#ifndef BEAMCAM_NPY_H
#define BEAMCAM_NPY_H

#include "src/common/error.h"
#include "src/io/data/numbers.h"

#include <stdio.h>

#define NPY_MAGIC "\x93NUMPY"

typedef struct {
    char type[16]; /* such as "<f4" */
    int n_axes;
    int64_t sizes[NUMBERS_MAX_AXES];
    bool is_fortran; /* the first axis runs fastest */
} npy_layout;

/* The values follow it, last axis fastest. */
void npy_write_header(FILE *file, const npy_layout *layout);

#endif
