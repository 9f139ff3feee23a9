#include "src/io/export/vti.h"

/* VTK has no use for an infinite level, so none lies further below the top. */
static const double least_share = 1e-10;

bool vti_check(const bc_info *info, bc_error *error)
{
    return info->focus == BC_FOCUS_VIEW || info->focus == BC_FOCUS_PLANE ||
           info->focus == BC_FOCUS_VOLUME ||
           FAIL(error, BC_ERROR_SETTING,
                "a .vti file holds a --volume, a --plane or a view; for this focus write a .csv, "
                "which has each point's x, y and z");
}

static double find_least_power(const bc_info *info, const float *map, level_unit unit)
{
    float top = 0;
    for (int pixel = 0; pixel < info->n_pixels; pixel++)
        top = map[pixel] > top ? map[pixel] : top;
    return least_share * (top > 0 ? top : unit.reference_power);
}

/* VTK's rows go upwards. */
static void write_array(FILE *file, const map_stack *stack, int index, bool has_levels)
{
    const bc_info *info = stack->info;
    const float *map = stack->maps + (size_t)index * info->n_pixels;
    const double least = find_least_power(info, map, stack->units[index]);
    fprintf(file, "<DataArray type=\"Float32\" format=\"ascii\" Name=\"%s",
            has_levels ? "level_db" : "power");
    if (stack->frequencies_hz)
        fprintf(file, "_%ghz", stack->frequencies_hz[index]);
    fputs("\">\n", file);
    for (int slice = 0; slice < info->depth; slice++)
        for (int row = info->height - 1; row >= 0 && !ferror(file); row--) {
            const float *powers = map + ((size_t)slice * info->height + row) * info->width;
            for (int col = 0; col < info->width; col++)
                if (has_levels)
                    fprintf(file, "%.3f ",
                            level_from_power(stack->units[index], fmax(powers[col], least)));
                else
                    fprintf(file, "%.9g ", powers[col]);
            fputc('\n', file);
        }
    fputs("</DataArray>\n", file);
}

void vti_write(FILE *file, const map_stack *stack)
{
    const bc_info *info = stack->info;
    const int counts[3] = {info->width, info->height, info->depth};
    const double *const bounds_m[3] = {info->across, info->up, info->z_m};
    double origin_m[3], spacing_m[3];
    for (int axis = 0; axis < 3; axis++) {
        const double extent_m = bounds_m[axis][1] - bounds_m[axis][0];
        origin_m[axis] = bounds_m[axis][0] + (counts[axis] > 1 ? 0 : extent_m / 2);
        spacing_m[axis] = counts[axis] > 1 ? extent_m / (counts[axis] - 1) : 1;
    }
    char extent[64];
    snprintf(extent, sizeof extent, "0 %d 0 %d 0 %d", counts[0] - 1, counts[1] - 1, counts[2] - 1);
    fprintf(file,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\">\n"
            "<ImageData WholeExtent=\"%s\" Origin=\"%.12g %.12g %.12g\" Spacing=\"%.12g %.12g "
            "%.12g\">\n"
            "<Piece Extent=\"%s\">\n<PointData%s>\n",
            extent, origin_m[0], origin_m[1], origin_m[2], spacing_m[0], spacing_m[1], spacing_m[2],
            extent, stack->frequencies_hz ? "" : " Scalars=\"level_db\"");
    for (int index = 0; index < stack->n_maps; index++) {
        write_array(file, stack, index, true);
        write_array(file, stack, index, false);
    }
    fputs("</PointData>\n</Piece>\n</ImageData>\n</VTKFile>\n", file);
}
