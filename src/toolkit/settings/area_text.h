/* The text of --region and --at. */
#ifndef BEAMCAM_AREA_TEXT_H
#define BEAMCAM_AREA_TEXT_H

#include "src/common/error.h"

typedef enum { AREA_POINT, AREA_RECTANGLE, AREA_CIRCLE, AREA_POLYGON } area_shape;

/* A point or a part of the focus. */
typedef struct {
    const char *text; /* as typed: the name is its first name_length bytes */
    int name_length;
    area_shape shape;
    bool is_in_degrees, has_z;
    double across[2], up[2], z_m[2]; /* its bounds */
    bool is_from_file;               /* of options */
} area;

/* Borrows the text. Returns false if it has none of the forms. */
bool area_text_read(const char *text, bool is_point, area *part);

/* Fills across and up of each corner of its outline, in its own unit, and returns their count. A
 * circle gets a polygon that just holds it. */
int area_text_corners(const area *part, double corners[2 * BC_MAX_CORNERS]);

/* Refuses a polygon that is empty or crosses itself. */
bool area_text_check(const area *part, bc_error *error);

#endif
