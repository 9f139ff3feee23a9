/* Maps as files. A write that fails shows in the file's error flag. */
#ifndef BEAMCAM_EXPORT_H
#define BEAMCAM_EXPORT_H

#include "src/common/error.h"
#include "src/common/level.h"

#include <stdio.h>

/* One map, or one for each band of a series. */
typedef struct {
    const bc_info *info;
    int n_maps;
    const float *maps; /* [n_maps][n_pixels] */
    const level_unit *units;
    const double *frequencies_hz; /* NULL for a single map, which then has no such axis or column */
} map_stack;

/* float32. */
void export_npy(FILE *file, const map_stack *stack);

/* frequency_hz,x_m,y_m,z_m,level_db, a pixel to a line. It writes up to `count` pixels of one map,
 * and the heading before the very first. */
void export_csv_lines(FILE *file, const map_stack *stack, int index, int first, int count);

/* One cell of text. A spreadsheet would run one that begins like a formula, so that gets a ' first.
 */
void export_csv_text(FILE *file, const char *text);

#endif
