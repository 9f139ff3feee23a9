#include "src/io/export/export.h"

#include "src/io/export/npy.h"

#include <png.h>
#include <string.h>

void export_npy(FILE *file, const map_stack *stack)
{
    const bc_info *info = stack->info;
    npy_layout layout = {"<f4"};
    if (stack->frequencies_hz)
        layout.sizes[layout.n_axes++] = stack->n_maps;
    if (info->focus == BC_FOCUS_VOLUME)
        layout.sizes[layout.n_axes++] = info->depth;
    if (info->focus != BC_FOCUS_POINTS)
        layout.sizes[layout.n_axes++] = info->height;
    layout.sizes[layout.n_axes++] = info->width;
    npy_write_header(file, &layout);
    fwrite(stack->maps, sizeof *stack->maps, (size_t)stack->n_maps * info->n_pixels, file);
}

void export_csv_lines(FILE *file, const map_stack *stack, int index, int first, int count)
{
    const bc_info *info = stack->info;
    if (index == 0 && first == 0)
        fprintf(file, "%sx_m,y_m,z_m,level_db\n", stack->frequencies_hz ? "frequency_hz," : "");
    const float *powers = stack->maps + (size_t)index * info->n_pixels;
    for (int pixel = first; pixel < first + count && pixel < info->n_pixels; pixel++) {
        double at_m[3];
        bc_info_pixels(info, pixel, 1, at_m);
        if (stack->frequencies_hz)
            fprintf(file, "%g,", stack->frequencies_hz[index]);
        fprintf(file, "%.6f,%.6f,%.6f,", at_m[0], at_m[1], at_m[2]);
        if (powers[pixel] > 0)
            fprintf(file, "%.3f", level_from_power(stack->units[index], powers[pixel]));
        fputc('\n', file);
    }
}

void export_csv_text(FILE *file, const char *text)
{
    const char *quote = strpbrk(text, ",;\"\r\n\t") ? "\"" : "";
    fprintf(file, "%s%s", quote, strspn(text + strspn(text, " "), "=+-@\t\r") > 0 ? "'" : "");
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quote, file);
}

static void stop_png(png_structp png, png_const_charp cause)
{
    error_set(png_get_error_ptr(png), BC_ERROR_SYSTEM, "%s", cause);
    png_longjmp(png, 1);
}

/* tEXt is Latin-1, and more widely read than iTXt, which is UTF-8. */
static png_text make_text(const char *key, const char *text)
{
    bool is_ascii = true;
    for (const char *at = text; *at; at++)
        is_ascii &= (unsigned char)*at < 0x80;
    return (png_text){.compression =
                          is_ascii ? PNG_TEXT_COMPRESSION_NONE : PNG_ITXT_COMPRESSION_NONE,
                      .key = (char *)key,
                      .text = (char *)text};
}

static bool write_png(png_structp png, png_infop header, const png_content *content)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_text texts[] = {
        make_text("Software", "beamcam"), make_text("Description", content->description),
        make_text("Settings", content->settings), make_text("Title", content->title)};
    png_set_IHDR(png, header, content->width, content->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_text(png, header, texts, (int)(sizeof texts / sizeof *texts) - !*content->title);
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

bool export_png(FILE *file, const png_content *content, bc_error *error)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, stop_png, NULL);
    png_infop header = png_create_info_struct(png);
    if (header)
        png_init_io(png, file);
    const bool is_whole = header ? write_png(png, header, content) : FAIL_MEMORY(error);
    png_destroy_write_struct(&png, &header);
    return is_whole;
}
