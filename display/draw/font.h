/* The font is part of the library, so that pictures look the same wherever they are made. */
#ifndef BEAMCAM_FONT_H
#define BEAMCAM_FONT_H

#include "src/common/error.h"

#include <cairo.h>

/* Any thread may ask. The face lasts as long as the process, and is only lent. */
cairo_font_face_t *font_find_face(bc_error *error);

#endif
