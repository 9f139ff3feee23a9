#include "src/io/export/png_file.h"

#include <errno.h>
#include <png.h>
#include <string.h>

enum { MAX_SIDE = 32767 };
static const char *const keys[N_PNG_FILE_TEXTS] = {"Software", "Description", "Settings", "Title",
                                                   "Finding"};

static void stop(png_structp png, png_const_charp cause)
{
    error_set(png_get_error_ptr(png), BC_ERROR_SYSTEM, "%s", cause);
    png_longjmp(png, 1);
}

static void pass_over(png_structp png, png_const_charp cause)
{
    (void)png;
    (void)cause;
}

/* tEXt is Latin-1, and more widely read than iTXt, which is UTF-8. */
static void put_texts(png_structp png, png_infop header, const png_file *content)
{
    for (int i = 0; i < N_PNG_FILE_TEXTS; i++) {
        png_text text = {PNG_TEXT_COMPRESSION_NONE, (char *)keys[i], content->texts[i]};
        for (const char *at = text.text; at && *at; at++)
            if ((unsigned char)*at >= 0x80)
                text.compression = PNG_ITXT_COMPRESSION_NONE;
        if (text.text && *text.text)
            png_set_text(png, header, &text, 1);
    }
}

static bool write_all(png_structp png, png_infop header, const png_file *content)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_IHDR(png, header, content->width, content->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    put_texts(png, header, content);
    /* Trying every filter would take longer than making the map. */
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_level(png, 3);
    png_write_info(png, header);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    png_set_bgr(png);
    for (int row = 0; row < content->height; row++)
        png_write_row(png, (png_const_bytep)(content->pixels + (size_t)row * content->width));
    png_write_end(png, NULL);
    return true;
}

bool png_file_write(FILE *file, const png_file *content, bc_error *error)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, stop, NULL);
    png_infop header = png_create_info_struct(png);
    if (header)
        png_init_io(png, file);
    const bool is_whole = header ? write_all(png, header, content) : FAIL_MEMORY(error);
    png_destroy_write_struct(&png, &header);
    return is_whole;
}

static void take_texts(png_structp png, png_infop header, png_file *content)
{
    png_text *texts = NULL;
    const int count = png_get_text(png, header, &texts, NULL);
    for (int k = 0; k < count; k++)
        for (int i = 0; i < N_PNG_FILE_TEXTS; i++) {
            if (content->texts[i] || strcmp(texts[k].key, keys[i]) != 0)
                continue;
            content->texts[i] = strdup(texts[k].text);
            if (!content->texts[i])
                png_error(png, "out of memory");
        }
}

static void take_pixels(png_structp png, png_file *content)
{
    content->pixels = malloc(sizeof *content->pixels * content->width * content->height);
    if (!content->pixels)
        png_error(png, "out of memory");
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_set_filler(png, 0xFF, PNG_FILLER_AFTER);
    png_set_bgr(png);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--)
        for (int row = 0; row < content->height; row++)
            png_read_row(png, (png_bytep)(content->pixels + (size_t)row * content->width), NULL);
}

static bool read_all(png_structp png, png_infop header, bool with_pixels, png_file *content)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, MAX_SIDE, MAX_SIDE);
    png_read_info(png, header);
    content->width = (int)png_get_image_width(png, header);
    content->height = (int)png_get_image_height(png, header);
    take_texts(png, header, content);
    if (with_pixels)
        take_pixels(png, content);
    return true;
}

bool png_file_read(const char *path, bool with_pixels, png_file *content, bc_error *error)
{
    *content = (png_file){0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, stop, pass_over);
    png_infop header = png_create_info_struct(png);
    if (header)
        png_init_io(png, file);
    const bool is_read = header ? read_all(png, header, with_pixels, content) : FAIL_MEMORY(error);
    png_destroy_read_struct(&png, &header, NULL);
    fclose(file);
    if (is_read)
        return true;
    error->status = BC_ERROR_INPUT;
    error_prefix(error, "cannot read %s as a PNG", path);
    return false;
}

void png_file_free(png_file *content)
{
    free(content->pixels);
    for (int i = 0; i < N_PNG_FILE_TEXTS; i++)
        free(content->texts[i]);
}

bool png_file_is_ours(const png_file *content)
{
    const char *software = content->texts[PNG_FILE_SOFTWARE];
    return software && strcmp(software, PNG_FILE_OUR_NAME) == 0;
}
