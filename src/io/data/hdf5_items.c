/* HDF5's functions fail harmlessly on the id of a call that failed, so only the last is checked. */
#include "src/io/data/hdf5_items.h"

#if HAS_HDF5

#include "src/io/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 128, MAX_TEXT_BYTES = 256 };

typedef struct {
    const char *wanted;
    char found[NAME_SIZE];
} name_search;

typedef struct {
    hid_t id, type, space;
    bool is_attribute;
} item;

void hdf5_silence(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

/* Above 0 ends the iteration. */
static herr_t match_name(name_search *search, const char *name)
{
    char bare[NAME_SIZE];
    snprintf(bare, sizeof bare, "%s", name);
    snprintf(search->found, sizeof search->found, "%s", name);
    return strcasecmp(text_trim(bare), search->wanted) == 0;
}

static herr_t match_link(hid_t group, const char *name, const H5L_info_t *info, void *search)
{
    (void)group, (void)info;
    return match_name(search, name);
}

static herr_t match_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *search)
{
    (void)owner, (void)info;
    return match_name(search, name);
}

static hid_t open_member(hid_t group, const char *name)
{
    name_search search = {name};
    if (strcmp(name, ".") == 0 || H5Lexists(group, name, H5P_DEFAULT) > 0)
        return H5Oopen(group, name, H5P_DEFAULT);
    return H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, match_link, &search) > 0
               ? H5Oopen(group, search.found, H5P_DEFAULT)
               : -1;
}

hid_t hdf5_open(hid_t file, const char *path)
{
    char names[NAME_SIZE], *rest = names;
    snprintf(names, sizeof names, "%s", path);
    hid_t object = H5Oopen(file, "/", H5P_DEFAULT);
    while (rest && object >= 0) {
        const hid_t group = object;
        object = open_member(group, strsep(&rest, "/"));
        H5Oclose(group);
    }
    return object;
}

static number_view describe(hid_t type, hid_t space)
{
    const int n_axes = H5Sget_simple_extent_ndims(space);
    if (n_axes < 0 || n_axes > NUMBERS_MAX_AXES)
        return (number_view){0};
    hsize_t sizes[NUMBERS_MAX_AXES];
    H5Sget_simple_extent_dims(space, sizes, NULL);
    number_view whole = {.n_axes = n_axes};
    for (int axis = 0; axis < n_axes; axis++)
        whole.sizes[axis] = sizes[axis] < INT64_MAX / 2 ? (int64_t)sizes[axis] : INT64_MAX / 2;
    const H5T_class_t kind = H5Tget_class(type);
    const bool is_fine = H5Tget_size(type) > (kind == H5T_FLOAT ? 4 : 3);
    if (kind == H5T_FLOAT || kind == H5T_INTEGER)
        whole.type = is_fine ? NUMBER_FLOAT64 : NUMBER_FLOAT32;
    return whole;
}

number_view hdf5_describe(hid_t dataset)
{
    const hid_t type = H5Dget_type(dataset), space = H5Dget_space(dataset);
    const number_view whole = describe(type, space);
    H5Sclose(space);
    H5Tclose(type);
    return whole;
}

static item open_item(hid_t file, const char *path, const char *name)
{
    const hid_t owner = hdf5_open(file, path);
    name_search search = {name};
    const bool is_attribute =
        H5Aiterate2(owner, H5_INDEX_NAME, H5_ITER_INC, NULL, match_attribute, &search) > 0;
    const hid_t id =
        is_attribute ? H5Aopen(owner, search.found, H5P_DEFAULT) : open_member(owner, name);
    H5Oclose(owner);
    if (is_attribute)
        return (item){id, H5Aget_type(id), H5Aget_space(id), true};
    return (item){id, H5Dget_type(id), H5Dget_space(id), false};
}

static bool read_item(const item *it, hid_t type, void *to)
{
    if (it->is_attribute)
        return H5Aread(it->id, type, to) >= 0;
    return H5Dread(it->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, to) >= 0;
}

static void close_item(const item *it)
{
    H5Sclose(it->space);
    H5Tclose(it->type);
    if (it->is_attribute)
        H5Aclose(it->id);
    else
        H5Oclose(it->id);
}

number_view hdf5_read_numbers(hid_t file, const char *path, const char *name, double *to,
                              int max_count)
{
    const item it = open_item(file, path, name);
    number_view shape = describe(it.type, it.space);
    const hssize_t count = H5Sget_simple_extent_npoints(it.space);
    const bool is_read = shape.type != NUMBER_OTHER && count >= 1 && count <= max_count &&
                         read_item(&it, H5T_NATIVE_DOUBLE, to);
    close_item(&it);
    shape.type = is_read ? NUMBER_FLOAT64 : NUMBER_OTHER;
    return numbers_lay_out(shape, LAST_AXIS_FASTEST, to, NULL);
}

double hdf5_read_number(hid_t file, const char *path, const char *name)
{
    double value = NAN;
    return hdf5_read_numbers(file, path, name, &value, 1).type == NUMBER_OTHER ? NAN : value;
}

void hdf5_read_text(hid_t file, const char *path, const char *name, char *text, size_t size)
{
    const item it = open_item(file, path, name);
    char fixed[MAX_TEXT_BYTES] = "", *variable = NULL;
    if (H5Tget_class(it.type) == H5T_STRING && H5Sget_simple_extent_npoints(it.space) == 1) {
        if (H5Tis_variable_str(it.type) > 0)
            read_item(&it, it.type, &variable);
        else if (H5Tget_size(it.type) < sizeof fixed)
            read_item(&it, it.type, fixed);
    }
    snprintf(text, size, "%s", text_trim(variable ? variable : fixed));
    H5free_memory(variable);
    close_item(&it);
}

#endif
