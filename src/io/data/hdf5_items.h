/* The small items of an HDF5 file, as various writers leave them: a name may have capitals or end
 * in a tab, and a value may be an attribute or a dataset. */
#ifndef BEAMCAM_HDF5_ITEMS_H
#define BEAMCAM_HDF5_ITEMS_H

#include "src/io/data/numbers.h"

#if HAS_HDF5

#include <hdf5.h>

/* Keeps the library from printing its errors. Each thread has this setting of its own. */
void hdf5_silence(void);

/* Opens the group or dataset at a path such as "MetaData/dataLayout", for H5Oclose; or below 0. */
hid_t hdf5_open(hid_t file, const char *path);

/* The shape of a dataset, and the type of float that holds its values. */
number_view hdf5_describe(hid_t dataset);

/* Reads the item `name` of the group or dataset at `path`, and returns its shape. That has the type
 * NUMBER_OTHER if the item is missing, or is not 1 to max_count numbers. */
number_view hdf5_read_numbers(hid_t file, const char *path, const char *name, double *to,
                              int max_count);

/* The same for one number, or NaN; and for a text, or "". */
double hdf5_read_number(hid_t file, const char *path, const char *name);
void hdf5_read_text(hid_t file, const char *path, const char *name, char *text, size_t size);

#endif

#endif
