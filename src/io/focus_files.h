/* The files of --points and --travel-times. What they return is freed by free(). */
#ifndef BEAMCAM_FOCUS_FILES_H
#define BEAMCAM_FOCUS_FILES_H

#include "src/common/error.h"

/* x, y, z of each point, from a text table or a data file. */
double *focus_files_read_points(const char *name, int *n_points, bc_error *error);

/* [pixels][n_mics], from a data file, for the map that `info` describes. */
double *focus_files_read_times(const char *name, const bc_info *info, int n_mics, bc_error *error);

#endif
