/* A map's places in the palette, in few bytes. page/map_code.js reads them.
 *
 * The map is padded to whole tiles. The tiles' corners come first, each predicted by the one
 * before. Then the step is halved again and again: first along the rows, then down the columns,
 * each new point is predicted by the mean of its two neighbours. Only a point whose prediction is
 * off by more than the tolerance is written: how many points were passed over before it, in groups
 * of seven bits from the low end, and then its correction modulo 256. So every pixel is within the
 * tolerance, and a smooth map costs little. */
#ifndef BEAMCAM_MAP_CODE_H
#define BEAMCAM_MAP_CODE_H

#include "src/common/error.h"

typedef struct map_coder map_coder;

map_coder *map_coder_create(int width, int height, bc_error *error);
void map_coder_destroy(map_coder *coder);

/* The tolerance keeps each level within 0.5 dB. The bytes are valid until the next call. */
const uint8_t *map_coder_encode(map_coder *coder, const uint32_t *places, double range_db,
                                size_t *size);

#endif
