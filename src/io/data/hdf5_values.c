#include "src/io/data/hdf5_values.h"

#if HAS_HDF5

#include <math.h>
#include <unistd.h>

enum { LEAST_CACHE_BYTES = 16 << 20, SLOTS_A_CHUNK = 10 };
static const double max_share_of_memory = 0.5;

bool hdf5_values_open(hdf5_values *r, const char *path, bc_error *error)
{
    hdf5_silence();
    r->file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    return r->file >= 0 ||
           FAIL(error, BC_ERROR_INPUT,
                "cannot open %s as HDF5; it is damaged, of another format, or still open in the "
                "program that writes it",
                path);
}

void hdf5_values_close(const hdf5_values *r)
{
    hdf5_silence();
    for (int i = 0; i < r->n_parts; i++)
        H5Oclose(r->parts[i]);
    H5Fclose(r->file);
}

static bool check_filters(hid_t layout, const char *file_name, bc_error *error)
{
    for (int i = 0; i < H5Pget_nfilters(layout); i++) {
        char name[64] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(layout, i, NULL, &(size_t){0}, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return FAIL(
                error, BC_ERROR_INPUT,
                "%s has the compression %s (filter %d), which this HDF5 library lacks; install "
                "its plug-in and set HDF5_PLUGIN_PATH, or save the file again with gzip",
                file_name, *name ? name : "of a plug-in", (int)filter);
    }
    return true;
}

/* A chunk that does not fit the cache would be unpacked again for every read, or read value by
 * value. So the dataset is opened anew, with room for the chunks that lie side by side. */
static void enlarge_cache(hid_t file, hid_t *dataset, const hsize_t *chunk,
                          const number_view *whole, int along)
{
    char path[256];
    if (H5Iget_name(*dataset, path, sizeof path) < 1)
        return;
    const hid_t type = H5Dget_type(*dataset);
    double n_across = 1, chunk_bytes = (double)H5Tget_size(type);
    H5Tclose(type);
    for (int axis = 0; axis < whole->n_axes; axis++) {
        n_across *= axis == along ? 1 : ceil((double)whole->sizes[axis] / (double)chunk[axis]);
        chunk_bytes *= (double)chunk[axis];
    }
    const double most_bytes =
        max_share_of_memory * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 521 + SLOTS_A_CHUNK * (size_t)fmin(n_across, 1 << 20),
                       LEAST_CACHE_BYTES + (size_t)fmin(n_across * chunk_bytes, most_bytes), 1);
    H5Oclose(*dataset);
    *dataset = H5Dopen2(file, path, access);
    H5Pclose(access);
}

/* Plain chunks that are rows or columns are read straight from the disk, however long they are. */
static void plan_chunks(hdf5_values *r, hid_t *dataset, hid_t layout, const number_view *whole,
                        int along)
{
    hsize_t chunk[NUMBERS_MAX_AXES];
    if (H5Pget_layout(layout) != H5D_CHUNKED ||
        H5Pget_chunk(layout, NUMBERS_MAX_AXES, chunk) != whole->n_axes)
        return;
    const bool is_table = whole->n_axes == 2 && !whole->is_complex;
    r->has_columns = is_table && chunk[1] == 1 && whole->sizes[1] <= BC_MAX_MICS;
    const bool has_rows = is_table && (chunk[0] == 1 || chunk[1] == (hsize_t)whole->sizes[1]);
    if (H5Pget_nfilters(layout) > 0 || !(r->has_columns || has_rows))
        enlarge_cache(r->file, dataset, chunk, whole, along);
}

bool hdf5_values_prepare(hdf5_values *r, const number_view *whole, int axis, const char *name,
                         bc_error *error)
{
    int along = axis == AXIS_UNKNOWN ? 0 : axis;
    for (int other = 1; other < whole->n_axes && axis == AXIS_UNKNOWN; other++)
        along = whole->sizes[other] > whole->sizes[along] ? other : along;
    bool can_read = true;
    for (int i = 0; i < r->n_parts && can_read; i++) {
        const hid_t layout = H5Dget_create_plist(r->parts[i]);
        can_read = check_filters(layout, name, error);
        plan_chunks(r, &r->parts[i], layout, whole, along);
        H5Pclose(layout);
    }
    return can_read;
}

/* For H5Tclose. */
static hid_t make_type(number_type type, bool is_record)
{
    const hid_t natives[N_NUMBER_TYPES] = {
        [NUMBER_INT8] = H5T_NATIVE_INT8,     [NUMBER_UINT8] = H5T_NATIVE_UINT8,
        [NUMBER_INT16] = H5T_NATIVE_INT16,   [NUMBER_UINT16] = H5T_NATIVE_UINT16,
        [NUMBER_INT32] = H5T_NATIVE_INT32,   [NUMBER_UINT32] = H5T_NATIVE_UINT32,
        [NUMBER_INT64] = H5T_NATIVE_INT64,   [NUMBER_UINT64] = H5T_NATIVE_UINT64,
        [NUMBER_FLOAT32] = H5T_NATIVE_FLOAT, [NUMBER_FLOAT64] = H5T_NATIVE_DOUBLE};
    if (!is_record)
        return H5Tcopy(natives[type]);
    const size_t part_bytes = numbers_part_bytes(type);
    const hid_t record = H5Tcreate(H5T_COMPOUND, 2 * part_bytes);
    H5Tinsert(record, "real", 0, natives[type]);
    H5Tinsert(record, "imag", part_bytes, natives[type]);
    return record;
}

static bool read_box(const hdf5_values *r, int which, const int64_t *first, const number_view *part,
                     void *to)
{
    hsize_t starts[NUMBERS_MAX_AXES], counts[NUMBERS_MAX_AXES];
    for (int axis = 0; axis < part->n_axes; axis++) {
        starts[axis] = first[axis];
        counts[axis] = part->sizes[axis];
    }
    const hid_t stored = H5Dget_space(r->parts[which]),
                memory = H5Screate_simple(part->n_axes, counts, NULL),
                type = make_type(part->type, part->is_complex && r->n_parts == 1);
    const bool is_read =
        H5Sselect_hyperslab(stored, H5S_SELECT_SET, starts, NULL, counts, NULL) >= 0 &&
        H5Dread(r->parts[which], type, memory, stored, H5P_DEFAULT, to) >= 0;
    H5Tclose(type);
    H5Sclose(memory);
    H5Sclose(stored);
    return is_read;
}

static bool read_columns(const hdf5_values *r, const int64_t *first, number_view *part, char *room)
{
    *part = numbers_lay_out(*part, FIRST_AXIS_FASTEST, room, NULL);
    const number_view column = numbers_slice(*part, 1, 0, 1);
    for (int64_t col = 0; col < part->sizes[1]; col++)
        if (!read_box(r, 0, (const int64_t[NUMBERS_MAX_AXES]){first[0], first[1] + col}, &column,
                      room + col * part->strides[1]))
            return false;
    return true;
}

static bool read_parts(const hdf5_values *r, const int64_t *first, number_view *part, char *room)
{
    char *second = r->n_parts == 2 ? room + (size_t)numbers_count_bytes(part) / 2 : NULL;
    *part = numbers_lay_out(*part, LAST_AXIS_FASTEST, room, second);
    return read_box(r, 0, first, part, room) && (!second || read_box(r, 1, first, part, second));
}

bool hdf5_values_fetch(const hdf5_values *r, const int64_t *first, void *room, number_view *part,
                       bc_error *error)
{
    /* Another thread than the opener may read. */
    hdf5_silence();
    const bool is_read =
        r->has_columns ? read_columns(r, first, part, room) : read_parts(r, first, part, room);
    return is_read || FAIL(error, BC_ERROR_INPUT, "it is damaged");
}

#endif
