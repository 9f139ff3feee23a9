/* Pictures as PNG files, with what they say of themselves. */
#ifndef BEAMCAM_PNG_FILE_H
#define BEAMCAM_PNG_FILE_H

#include "src/common/error.h"

#include <stdio.h>

typedef enum {
    PNG_FILE_SOFTWARE,
    PNG_FILE_DESCRIPTION,
    PNG_FILE_SETTINGS,
    PNG_FILE_TITLE,
    PNG_FILE_FINDING,
    N_PNG_FILE_TEXTS
} png_file_text;

#define PNG_FILE_OUR_NAME "beamcam"

typedef struct {
    uint32_t *pixels; /* 0xAARRGGBB, with A left out; [height][width] */
    int width, height;
    char *texts[N_PNG_FILE_TEXTS]; /* in UTF-8; NULL or "" for none */
} png_file;

/* A write that fails may show only in the file's error flag. */
bool png_file_write(FILE *file, const png_file *content, bc_error *error);

/* The second frees what the first has read, after a failure too. Only the texts that come before
 * the pixels are read. */
bool png_file_read(const char *path, bool with_pixels, png_file *content, bc_error *error);
void png_file_free(png_file *content);

bool png_file_is_ours(const png_file *content);

#endif
