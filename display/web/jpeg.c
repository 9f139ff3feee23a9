#include "display/web/jpeg.h"

#include <setjmp.h>
#include <stdio.h>

/* It needs stdio.h before it. */
#include <jpeglib.h>

enum { QUALITY = 70 };

/* libjpeg would end the program. */
static void give_up(j_common_ptr coder)
{
    longjmp(*(jmp_buf *)coder->client_data, 1);
}

static bool write_rows(struct jpeg_compress_struct *coder, const uint32_t *pixels, int width,
                       int height, FILE *file)
{
    if (setjmp(*(jmp_buf *)coder->client_data) != 0)
        return false;
    jpeg_create_compress(coder);
    jpeg_stdio_dest(coder, file);
    coder->image_width = width;
    coder->image_height = height;
    coder->input_components = 4;
    coder->in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(coder);
    jpeg_set_quality(coder, QUALITY, TRUE);
    jpeg_start_compress(coder, TRUE);
    while (coder->next_scanline < coder->image_height)
        jpeg_write_scanlines(coder, &(JSAMPROW){(JSAMPROW)(pixels + coder->next_scanline * width)},
                             1);
    jpeg_finish_compress(coder);
    return true;
}

unsigned char *jpeg_encode(const uint32_t *pixels, int width, int height, size_t *size)
{
    char *bytes = NULL;
    FILE *file = open_memstream(&bytes, size);
    if (!file)
        return NULL;
    jmp_buf failure;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct coder = {.err = jpeg_std_error(&errors), .client_data = &failure};
    errors.error_exit = give_up;
    const bool is_written = write_rows(&coder, pixels, width, height, file);
    jpeg_destroy_compress(&coder);
    if (fclose(file) == 0 && is_written)
        return (unsigned char *)bytes;
    free(bytes);
    return NULL;
}
