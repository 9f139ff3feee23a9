/* The map laid over a photograph. The photograph is moved to fit the map, so that the axes, the
 * peaks and the cursor keep their meaning. */
#ifndef BEAMCAM_OVERLAY_H
#define BEAMCAM_OVERLAY_H

#include "display/draw/lens.h"
#include "src/common/error.h"

typedef struct overlay overlay;

/* For maps of this size. */
overlay *overlay_create(int width, int height, bc_error *error);
void overlay_destroy(overlay *over);

/* Call for each frame. It does work only if the photograph is new, or the lens or the focus has
 * changed. A photograph of no size shows as none. Returns whether it did. */
bool overlay_set_photo(overlay *over, const bc_info *info, const lens *optics, bool is_new,
                       const uint32_t *photo, int width, int height);

/* Opaque pixels, valid until the next call. `layer` is 0xAARRGGBB, or NULL for none. */
const uint32_t *overlay_compose(overlay *over, const uint32_t *layer);

#endif
