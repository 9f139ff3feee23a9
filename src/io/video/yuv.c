#include "src/io/video/yuv.h"

#include "src/common/wide.h"

int yuv_side(int n_pixels)
{
    return n_pixels + n_pixels % 2;
}

size_t yuv_size(int width, int height)
{
    return (size_t)yuv_side(width) * yuv_side(height) * 3 / 2;
}

/* The factors here and below are in 65536ths. */
WIDE_VECTORS static void find_luma(const uint32_t *restrict row, int width, uint8_t *restrict y)
{
    for (int x = 0; x < width; x++)
        y[x] = (uint8_t)((11966 * (row[x] >> 16 & 255) + 40254 * (row[x] >> 8 & 255) +
                          4064 * (row[x] & 255) + (33 << 15)) >>
                         16);
    y[yuv_side(width) - 1] = y[width - 1];
}

static inline void mix_four(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint8_t *u, uint8_t *v)
{
    const uint32_t mask = 0xFF00FF, red_blue = (a & mask) + (b & mask) + (c & mask) + (d & mask);
    const uint32_t red = red_blue >> 16, blue = red_blue & 0xFFFF,
                   green = ((a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00)) >> 8;
    *u = (uint8_t)(((257 << 17) + 28784 * blue - 6596 * red - 22188 * green) >> 18);
    *v = (uint8_t)(((257 << 17) + 28784 * red - 26145 * green - 2639 * blue) >> 18);
}

WIDE_VECTORS static void find_chroma(const uint32_t *upper, const uint32_t *lower, size_t width,
                                     uint8_t *restrict u, uint8_t *restrict v)
{
    for (size_t x = 0; x < width / 2; x++)
        mix_four(upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1], u + x, v + x);
    if (width % 2)
        mix_four(upper[width - 1], upper[width - 1], lower[width - 1], lower[width - 1],
                 u + width / 2, v + width / 2);
}

void yuv_convert(const uint32_t *pixels, int width, int height, uint8_t *planes)
{
    const size_t stride = yuv_side(width), n_luma = stride * yuv_side(height);
    for (size_t row = 0; row < (size_t)height; row += 2) {
        const uint32_t *upper = pixels + row * width,
                       *lower = row + 1 < (size_t)height ? upper + width : upper;
        uint8_t *u = planes + n_luma + row * stride / 4;
        find_luma(upper, width, planes + row * stride);
        find_luma(lower, width, planes + (row + 1) * stride);
        find_chroma(upper, lower, width, u, u + n_luma / 4);
    }
}
