#include "src/io/export/npy.h"

#include "src/io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are used as memory holds them");

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_AT = MAGIC_BYTES + 2, MAX_HEADER_BYTES = 4096 };

/* What follows a key of the header, which is a Python dictionary. */
static const char *find_value(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    at = at ? at + strlen(key) + (at[strlen(key)] != '\0') : "";
    return text_take_mark(&at, ":") ? at : "";
}

static bool read_layout(const char *header, npy_layout *layout)
{
    const char *type = find_value(header, "descr"), *at = find_value(header, "shape");
    const bool is_quoted = text_take(&type, "'") || text_take(&type, "\"");
    snprintf(layout->type, sizeof layout->type, "%.*s", is_quoted ? (int)strcspn(type, "'\"") : 7,
             is_quoted ? type : "records");
    layout->is_fortran = find_value(header, "fortran_order")[0] == 'T';
    if (!text_take_mark(&at, "("))
        return false;
    for (double size; text_take_number(&at, &size); text_take(&at, "L"), text_take_mark(&at, ",")) {
        if (layout->n_axes == NPY_MAX_AXES || size < 0 || size > 1e15)
            return false;
        layout->sizes[layout->n_axes++] = (int64_t)size;
    }
    return text_take_mark(&at, ")");
}

static bool read_header(npy_file *file)
{
    const char *bytes = file->mapping;
    uint32_t length = 0;
    if (file->n_mapped_bytes < LENGTH_AT + sizeof length || memcmp(bytes, magic, MAGIC_BYTES) != 0)
        return false;
    const size_t start = LENGTH_AT + (bytes[MAGIC_BYTES] == 1 ? sizeof(uint16_t) : sizeof length);
    memcpy(&length, bytes + LENGTH_AT, start - LENGTH_AT);
    if (length >= MAX_HEADER_BYTES || start + length > file->n_mapped_bytes)
        return false;
    char header[MAX_HEADER_BYTES] = "";
    memcpy(header, bytes + start, length);
    file->values = bytes + start + length;
    file->n_value_bytes = file->n_mapped_bytes - start - length;
    return read_layout(header, &file->layout);
}

bool npy_open(npy_file *file, const char *path, bc_error *error)
{
    *file = (npy_file){0};
    struct stat status;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    void *mapping = fstat(descriptor, &status) == 0
                        ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                        : MAP_FAILED;
    close(descriptor);
    if (mapping != MAP_FAILED)
        file->mapping = mapping, file->n_mapped_bytes = status.st_size;
    return (file->mapping && read_header(file)) ||
           FAIL(error, BC_ERROR_INPUT,
                "%s is no .npy file of one array with up to %d axes; write it with numpy.save",
                path, NPY_MAX_AXES);
}

void npy_close(npy_file *file)
{
    if (file->mapping)
        munmap(file->mapping, file->n_mapped_bytes);
}

const char *npy_format_shape(const npy_layout *layout, char text[NPY_SHAPE_SIZE])
{
    int length = snprintf(text, NPY_SHAPE_SIZE, "(");
    for (int axis = 0; axis < layout->n_axes; axis++)
        length += snprintf(text + length, NPY_SHAPE_SIZE - length, "%s%lld", axis ? ", " : "",
                           (long long)layout->sizes[axis]);
    snprintf(text + length, NPY_SHAPE_SIZE - length, layout->n_axes == 1 ? ",)" : ")");
    return text;
}

/* Version 1.0: ten bytes, then a header that is padded so that the values start at 128. */
void npy_write_header(FILE *file, const npy_layout *layout)
{
    enum { HEADER_BYTES = 118 };
    char shape[NPY_SHAPE_SIZE];
    fprintf(file, "%s%c%c%c%c", magic, 1, 0, HEADER_BYTES, 0);
    const int length = fprintf(file, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }",
                               layout->type, npy_format_shape(layout, shape));
    fprintf(file, "%*s\n", HEADER_BYTES - 1 - length, "");
}
