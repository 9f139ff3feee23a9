/* One picture as an SVG or a PDF file, at 96 units to the inch. A write that fails shows in the
 * file's error flag. */
#ifndef BEAMCAM_DOCUMENT_H
#define BEAMCAM_DOCUMENT_H

#include "display/draw/canvas.h"

#include <stdio.h>

typedef enum { DOCUMENT_SVG, DOCUMENT_PDF } document_format;

/* The caller fills in the first two, and leaves the rest zero. */
typedef struct {
    document_format format;
    FILE *file;
    int n_tags_to_drop;
} document;

/* What a picture's file says of itself. The texts may hold any bytes. */
typedef enum { LABEL_TITLE, LABEL_DESCRIPTION, LABEL_SETTINGS, N_LABELS } label_kind;

/* The canvas borrows the document until it is destroyed. */
canvas *document_create_canvas(document *to, bc_error *error);

/* Writes the picture that has been finished on that canvas. */
bool document_write(document *to, const canvas *sheet, const char *const labels[N_LABELS],
                    bc_error *error);

#endif
