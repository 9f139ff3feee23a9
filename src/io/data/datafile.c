/* Chooses the format, and keeps a window of the file in memory. */
#include "src/io/data/data_format.h"
#include "src/io/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_SIZE = 129 };

struct datafile {
    const data_format *format; /* NULL for the caller's memory */
    data_facts facts;
    number_view window; /* its values are NULL while it is empty */
    int window_axis;
    int64_t window_first;
    void *room;
    size_t room_bytes;
    max_align_t state[];
};

const char *datafile_split_name(const char *name, char path[PATH_MAX])
{
    const char *colon = strrchr(name, ':');
    if (colon && access(name, F_OK) != 0) {
        snprintf(path, PATH_MAX, "%.*s", (int)(colon - name), name);
        if (has_extension(path, ".mat"))
            return colon + 1;
    }
    snprintf(path, PATH_MAX, "%s", name);
    return NULL;
}

/* A pipe is never looked into, since that would take its bytes. */
static void read_start(const char *path, char start[START_SIZE])
{
    memset(start, 0, START_SIZE);
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (file) {
        start[fread(start, 1, START_SIZE - 1, file)] = '\0';
        fclose(file);
    }
}

/* It writes whole numbers into a variable of the class double, so only it knows their full scale.
 * Version 5 names it in the header, and version 4 is known by its two variables. */
static bool is_mat_of_libsndfile(const char *path)
{
    char start[START_SIZE];
    read_start(path, start);
    const char *at = start;
    return text_take(&at, "MATLAB 5.0 MAT-file, written by libsndfile") ||
           (strcmp(start + 20, "samplerate") == 0 && strcmp(start + 59, "wavedata") == 0);
}

static const data_format *choose_format(const char *path)
{
    char start[START_SIZE];
    read_start(path, start);
    const char *at = start;
    if (text_take(&at, "\x93NUMPY"))
        return &format_npy;
    if (text_take(&at, "\x89HDF\r\n"))
        return &format_hdf5;
    /* MATLAB's header is a text, then a version, and then "IM" in the file's byte order. */
    if (memcmp(start + 124, "\0\2IM", 4) == 0 &&
        (text_take(&at, "MATLAB") || has_extension(path, ".mat")))
        return &format_mat73;
    if (text_take(&at, "MATLAB 5.0 MAT-file") || has_extension(path, ".mat"))
        return &format_mat;
    if (has_any_extension(path, ".h5|.hdf5"))
        return &format_hdf5;
    return has_extension(path, ".npy") ? &format_npy : NULL;
}

bool datafile_is_named(const char *name)
{
    char path[PATH_MAX];
    const char *variable = datafile_split_name(name, path);
    return choose_format(path) && (variable || !is_mat_of_libsndfile(path));
}

void datafile_name_values(data_facts *facts, const char *type_name)
{
    char shape[NUMBERS_SHAPE_SIZE];
    snprintf(facts->found, sizeof facts->found, "values of type %.24s in the shape %s", type_name,
             numbers_format_shape(facts->whole.n_axes, facts->whole.sizes, shape));
}

static datafile *create(const char *name, const data_format *format, bc_error *error)
{
    datafile *file = allocate(sizeof *file + (format ? format->state_size : 0), error);
    if (!file)
        return NULL;
    file->format = format;
    file->facts = (data_facts){.name = name, .axis = AXIS_UNKNOWN, .rate_hz = NAN, .scale = 1};
    return file;
}

datafile *datafile_open(const char *name, data_kind wanted, bc_error *error)
{
    char path[PATH_MAX];
    const char *variable = datafile_split_name(name, path);
    const data_format *format = choose_format(path);
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        error_set(error, BC_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    if (!format || !S_ISREG(status.st_mode)) {
        error_set(error, BC_ERROR_INPUT,
                  "%s is no .npy, .mat or HDF5 file; these cannot be read from a folder or a pipe",
                  path);
        return NULL;
    }
    datafile *file = create(name, format, error);
    if (file &&
        format->open(file->state, &(data_request){path, variable, wanted}, &file->facts, error))
        return file;
    datafile_close(file);
    return NULL;
}

datafile *datafile_wrap(const char *name, const number_view *values, bc_error *error)
{
    datafile *file = create(name, NULL, error);
    if (!file)
        return NULL;
    file->facts.whole = *values;
    file->facts.axis = 0;
    file->facts.reads_anywhere = true;
    datafile_name_values(&file->facts, numbers_type_name(values));
    return file;
}

void datafile_close(datafile *file)
{
    if (!file)
        return;
    if (file->format && file->format->close)
        file->format->close(file->state);
    free(file->room);
    free(file);
}

const data_facts *datafile_describe(const datafile *file)
{
    return &file->facts;
}

bool datafile_has_matrices(const datafile *file)
{
    return file->facts.whole.is_complex || file->facts.whole.n_axes > 2;
}

static bool fetch(const datafile *file, int axis, int64_t first, int64_t count, void *room,
                  number_view *part, bc_error *error)
{
    int64_t index[NUMBERS_MAX_AXES] = {0};
    index[axis] = first;
    *part = file->facts.whole;
    if (part->values) {
        *part = numbers_slice(*part, axis, first, count);
        return true;
    }
    part->sizes[axis] = count;
    return file->format->fetch(file->state, index, room, part, error);
}

bool datafile_read(const datafile *file, int axis, int64_t first, int64_t count, void *room,
                   number_view *part, bc_error *error)
{
    if (!fetch(file, axis, first, count, room, part, error))
        return false;
    *part = numbers_move_to_front(*part, axis);
    return true;
}

static bool move_window(datafile *file, int axis, int64_t first, int64_t count, bc_error *error)
{
    number_view step = file->facts.whole;
    step.sizes[axis] = 1;
    const double step_bytes = numbers_count_bytes(&step);
    const double n_left = (double)(file->facts.whole.sizes[axis] - first);
    const int64_t n_best =
        (int64_t)fmax(fmin((double)file->format->window_bytes / step_bytes, n_left), (double)count);
    const size_t n_bytes = n_best * (size_t)step_bytes;
    file->window.values = NULL;
    if (n_bytes > file->room_bytes) {
        free(file->room);
        file->room = allocate(n_bytes, error);
        file->room_bytes = file->room ? n_bytes : 0;
        if (!file->room)
            return false;
    }
    /* Damage that lies ahead must not spoil what comes before it. */
    number_view window;
    bc_error ahead;
    if (!fetch(file, axis, first, n_best, file->room, &window, &ahead) &&
        !fetch(file, axis, first, count, file->room, &window, error))
        return false;
    file->window = window;
    file->window_axis = axis;
    file->window_first = first;
    return true;
}

bool datafile_view(datafile *file, int axis, int64_t first, int64_t count, number_view *part,
                   bc_error *error)
{
    if (file->facts.whole.values)
        return datafile_read(file, axis, first, count, NULL, part, error);
    const bool is_held = file->window.values && axis == file->window_axis &&
                         first >= file->window_first &&
                         first + count <= file->window_first + file->window.sizes[axis];
    if (!is_held && !move_window(file, axis, first, count, error))
        return false;
    *part = numbers_move_to_front(
        numbers_slice(file->window, axis, first - file->window_first, count), axis);
    return true;
}
