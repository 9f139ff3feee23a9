/* Pictures as an encoder takes them: BT.709 in the limited range, as planes of Y, and of U and V at
 * half the size. ffmpeg would take as long to receive and convert RGB as to encode it. */
#ifndef BEAMCAM_YUV_H
#define BEAMCAM_YUV_H

#include <stddef.h>
#include <stdint.h>

/* Sides are even, so an odd picture repeats its last row or column. */
int yuv_side(int n_pixels);
size_t yuv_size(int width, int height);
void yuv_convert(const uint32_t *pixels, int width, int height, uint8_t *planes);

#endif
