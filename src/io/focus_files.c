#include "src/io/focus_files.h"

#include "src/io/data/datafile.h"
#include "src/io/point_table.h"

#include <unistd.h>

/* The file's own copy, and the imager's. */
static const double copies_of_times = 3;

static double *read_table(const char *path, int *n_points, bc_error *error)
{
    point_table *table = point_table_read_list(path, error);
    double *points_m = table ? allocate(table->count * sizeof(double[3]), error) : NULL;
    for (size_t i = 0; points_m && i < (size_t)table->count; i++) {
        points_m[3 * i] = table->points[i].x_m;
        points_m[3 * i + 1] = table->points[i].y_m;
        points_m[3 * i + 2] = table->points[i].z_m;
    }
    *n_points = points_m ? table->count : 0;
    free(table);
    return points_m;
}

/* All the values, with `axis` first and the last axis running fastest. */
static double *read_values(datafile *file, int axis, size_t count, bc_error *error)
{
    number_view all;
    if (!datafile_view(file, axis, 0, datafile_describe(file)->whole.sizes[axis], &all, error))
        return NULL;
    double *values = allocate(count * sizeof *values, error);
    int64_t index[NUMBERS_MAX_AXES] = {0};
    for (size_t i = 0; values && i < count; i++) {
        values[i] = numbers_real(&all, index);
        for (int last = all.n_axes - 1; last >= 0 && ++index[last] == all.sizes[last]; last--)
            index[last] = 0;
    }
    return values;
}

static bool is_real(const number_view *view)
{
    return view->type != NUMBER_OTHER && !view->is_complex;
}

static double *read_positions(datafile *file, int *n_points, bc_error *error)
{
    const data_facts *facts = datafile_describe(file);
    const number_view *table = &facts->whole;
    const int axis = table->n_axes == 2 && table->sizes[1] != 3;
    if (!is_real(table) || table->n_axes != 2 || table->sizes[!axis] != 3 ||
        table->sizes[axis] < 1 || table->sizes[axis] > BC_MAX_POINTS) {
        error_set(error, BC_ERROR_INPUT,
                  "there are %s; give real numbers in the shape (points, 3), for 1 to %d points",
                  facts->found, BC_MAX_POINTS);
        return NULL;
    }
    *n_points = (int)table->sizes[axis];
    return read_values(file, axis, (size_t)3 * *n_points, error);
}

double *focus_files_read_points(const char *name, int *n_points, bc_error *error)
{
    if (!datafile_is_named(name))
        return read_table(name, n_points, error);
    datafile *file = datafile_open(name, DATA_POSITIONS, error);
    double *points_m = file ? read_positions(file, n_points, error) : NULL;
    if (file && !points_m)
        error_prefix(error, "the points %s", name);
    datafile_close(file);
    return points_m;
}

/* The points may also have the shape of the map. */
static bool has_shape(const number_view *table, const bc_info *info, int n_mics)
{
    const int n_axes = table->n_axes;
    if (n_axes < 2 || table->sizes[n_axes - 1] != n_mics)
        return false;
    if (n_axes == 2)
        return table->sizes[0] == info->n_pixels;
    return table->sizes[n_axes - 2] == info->width && table->sizes[n_axes - 3] == info->height &&
           (n_axes == 4 ? table->sizes[0] : 1) == info->depth;
}

static bool check_times(const data_facts *facts, const bc_info *info, int n_mics, bc_error *error)
{
    const number_view *table = &facts->whole;
    if (is_real(table) && table->n_axes == 3 && table->sizes[2] == n_mics && info->depth == 1 &&
        info->focus != BC_FOCUS_POINTS && !has_shape(table, info, n_mics))
        return FAIL(error, BC_ERROR_INPUT,
                    "there are %s, and this map is %dx%d; give --size %lldx%lld", facts->found,
                    info->width, info->height, (long long)table->sizes[1],
                    (long long)table->sizes[0]);
    if (!is_real(table) || !has_shape(table, info, n_mics))
        return FAIL(
            error, BC_ERROR_INPUT,
            "there are %s; this map needs real numbers in the shape (%d, %d): a row for each of "
            "its points, and a column for each microphone%s",
            facts->found, info->n_pixels, n_mics,
            table->n_axes == 2 && table->sizes[0] == n_mics && table->sizes[1] == info->n_pixels
                ? ". Is it transposed?"
                : "");
    const double needed_bytes = copies_of_times * sizeof(double) * info->n_pixels * n_mics;
    const double memory_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return needed_bytes <= memory_bytes ||
           FAIL(error, BC_ERROR_SYSTEM,
                "they need %.1f GB, and this machine has %.1f GB; map fewer points",
                needed_bytes / 1e9, memory_bytes / 1e9);
}

double *focus_files_read_times(const char *name, const bc_info *info, int n_mics, bc_error *error)
{
    datafile *file = datafile_open(name, DATA_POSITIONS, error);
    if (!file)
        return NULL;
    double *times_s = check_times(datafile_describe(file), info, n_mics, error)
                          ? read_values(file, 0, (size_t)info->n_pixels * n_mics, error)
                          : NULL;
    if (!times_s)
        error_prefix(error, "the travel times %s", name);
    datafile_close(file);
    return times_s;
}
