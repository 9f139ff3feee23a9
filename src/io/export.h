/* Maps and pictures as files. */
#ifndef BEAMCAM_EXPORT_H
#define BEAMCAM_EXPORT_H

#include "src/error.h"
#include "src/level.h"

#include <stdio.h>

/* float32, [height][width]. */
bool export_npy(const char *path, bc_imager *imager, bc_error *error);

/* x_m,y_m,z_m,level_db, a pixel to a row. */
bool export_csv(const char *path, bc_imager *imager, level_unit unit, bc_error *error);

/* One cell of text. A spreadsheet would run one that begins like a formula, so that gets a ' first.
 */
void export_csv_text(FILE *file, const char *text);

typedef struct {
    const uint32_t *pixels; /* 0xAARRGGBB, with A left out; [height][width] */
    int width, height;
    const char *description, *settings;
} png_content;

bool export_png(const char *path, const png_content *content, bc_error *error);

#endif
