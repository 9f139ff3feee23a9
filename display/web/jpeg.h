/* The camera's picture as a JPEG in memory. */
#ifndef BEAMCAM_JPEG_H
#define BEAMCAM_JPEG_H

#include "src/common/error.h"

/* Pixels are 0xAARRGGBB. The result is freed by free(); NULL stands for no memory. */
unsigned char *jpeg_encode(const uint32_t *pixels, int width, int height, size_t *size);

#endif
