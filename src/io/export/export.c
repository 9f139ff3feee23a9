#include "src/io/export/export.h"

#include "src/io/export/npy.h"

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
