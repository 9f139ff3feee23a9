/* NumPy's .npy. Matrices are mapped into memory, where only their band is touched. Sound is read
 * piece by piece, since a mapping would come to hold all of it. */
#include "src/io/data/data_format.h"
#include "src/io/export/npy.h"
#include "src/io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC_BYTES = sizeof NPY_MAGIC - 1, LENGTH_AT = MAGIC_BYTES + 2, MAX_HEADER_BYTES = 4096 };

typedef struct {
    const data_facts *facts;
    int descriptor;
    npy_layout layout;
    int64_t values_at, file_bytes;
    void *mapping;
} reader;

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
        if (layout->n_axes == NUMBERS_MAX_AXES || size < 0 || size > 1e15)
            return false;
        layout->sizes[layout->n_axes++] = (int64_t)size;
    }
    return text_take_mark(&at, ")");
}

static bool read_header(reader *r)
{
    char bytes[LENGTH_AT + sizeof(uint32_t) + MAX_HEADER_BYTES];
    uint32_t length = 0;
    const ssize_t n_read = pread(r->descriptor, bytes, sizeof bytes, 0);
    if (n_read < LENGTH_AT + (ssize_t)sizeof length || memcmp(bytes, NPY_MAGIC, MAGIC_BYTES) != 0)
        return false;
    const size_t start = LENGTH_AT + (bytes[MAGIC_BYTES] == 1 ? sizeof(uint16_t) : sizeof length);
    memcpy(&length, bytes + LENGTH_AT, start - LENGTH_AT);
    r->values_at = (int64_t)(start + length);
    if (length >= MAX_HEADER_BYTES || r->values_at > n_read)
        return false;
    bytes[r->values_at] = '\0';
    return read_layout(bytes + start, &r->layout);
}

static number_view describe_layout(const npy_layout *layout)
{
    number_view whole = numbers_read_type(layout->type);
    whole.n_axes = layout->n_axes;
    memcpy(whole.sizes, layout->sizes, sizeof whole.sizes);
    return whole;
}

static axis_order find_order(const reader *r)
{
    return r->layout.is_fortran ? FIRST_AXIS_FASTEST : LAST_AXIS_FASTEST;
}

static bool map_whole(reader *r, data_facts *facts, bc_error *error)
{
    void *mapping = mmap(NULL, r->file_bytes, PROT_READ, MAP_PRIVATE, r->descriptor, 0);
    if (mapping == MAP_FAILED)
        return FAIL(error, BC_ERROR_SYSTEM, "cannot read %s: %s", facts->name, strerror(errno));
    r->mapping = mapping;
    facts->whole =
        numbers_lay_out(facts->whole, find_order(r), (const char *)mapping + r->values_at, NULL);
    return true;
}

static bool open_npy(void *state, const data_request *request, data_facts *facts, bc_error *error)
{
    reader *r = state;
    struct stat status;
    r->facts = facts;
    r->descriptor = open(request->path, O_RDONLY | O_CLOEXEC);
    if (r->descriptor < 0 || fstat(r->descriptor, &status) != 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", facts->name, strerror(errno));
    r->file_bytes = status.st_size;
    if (!read_header(r))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s is no .npy file of one array with up to %d axes; write it with numpy.save",
                    facts->name, NUMBERS_MAX_AXES);
    facts->whole = describe_layout(&r->layout);
    facts->reads_anywhere = true;
    facts->no_rate = "a .npy has no place for one";
    datafile_name_values(facts, r->layout.type);
    const double n_bytes = numbers_count_bytes(&facts->whole);
    if (n_bytes > (double)(r->file_bytes - r->values_at))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s is cut short: its %s need %.0f bytes, and it has %lld; save it again",
                    facts->name, facts->found, n_bytes, (long long)(r->file_bytes - r->values_at));
    if (facts->whole.n_axes == 3)
        facts->axis = 0;
    const bool may_be_sound = !facts->whole.is_complex && facts->whole.n_axes <= 2;
    return may_be_sound || map_whole(r, facts, error);
}

static void close_npy(void *state)
{
    const reader *r = state;
    if (r->mapping)
        munmap(r->mapping, r->file_bytes);
    if (r->descriptor >= 0)
        close(r->descriptor);
}

/* The part has one or two axes. It is one run of bytes, or a run for each step of the slower. */
static bool fetch_npy(const void *state, const int64_t *first, void *room, number_view *part,
                      bc_error *error)
{
    const reader *r = state;
    const number_view stored = numbers_lay_out(r->facts->whole, find_order(r), NULL, NULL);
    *part = numbers_lay_out(*part, find_order(r), room, NULL);
    const int slow = part->n_axes == 2 && r->layout.is_fortran;
    const int64_t n_runs = part->strides[slow] == stored.strides[slow] ? 1 : part->sizes[slow],
                  run_bytes = (int64_t)numbers_count_bytes(part) / n_runs,
                  start =
                      r->values_at + first[0] * stored.strides[0] + first[1] * stored.strides[1];
    for (int64_t run = 0; run < n_runs; run++) {
        const ssize_t n_read = pread(r->descriptor, (char *)room + run * run_bytes, run_bytes,
                                     start + run * stored.strides[slow]);
        if (n_read != run_bytes)
            return FAIL(error, BC_ERROR_INPUT, "%s",
                        n_read < 0 ? strerror(errno) : "it was cut short while it was being read");
    }
    return true;
}

const data_format format_npy = {sizeof(reader), 1 << 20, open_npy, close_npy, fetch_npy};
