/* A large dataset of an HDF5 file, which is read a part at a time. */
#ifndef BEAMCAM_HDF5_VALUES_H
#define BEAMCAM_HDF5_VALUES_H

#include "src/io/data/datafile.h"
#include "src/io/data/hdf5_items.h"

#if HAS_HDF5

enum { HDF5_WINDOW_BYTES = 4 << 20 };

/* Starts as zeros. Complex numbers are two datasets, or one of records {real, imag}. */
typedef struct {
    hid_t file, parts[2];
    int n_parts;
    bool has_columns; /* each chunk is a stretch of one */
} hdf5_values;

/* Opens the file; the caller then opens the parts. The second is called after a failure too. */
bool hdf5_values_open(hdf5_values *r, const char *path, bc_error *error);
void hdf5_values_close(const hdf5_values *r);

/* For reading along an axis of the shape that is stored, or AXIS_UNKNOWN for the longest. */
bool hdf5_values_prepare(hdf5_values *r, const number_view *whole, int axis, const char *name,
                         bc_error *error);

/* As data_format's `fetch`. */
bool hdf5_values_fetch(const hdf5_values *r, const int64_t *first, void *room, number_view *part,
                       bc_error *error);

#endif

#endif
