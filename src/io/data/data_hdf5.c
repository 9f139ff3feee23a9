/* HDF5, as Acoular writes its recordings or in the benchmark format. Whole numbers keep their
 * values, since both formats hold physical units. */
#include "src/io/data/data_format.h"

#if HAS_HDF5

#include "src/io/data/benchmark.h"
#include "src/io/data/hdf5_values.h"

#include <string.h>

typedef struct {
    data_kind kind;
    const char *paths[2]; /* of the real and the imaginary parts */
    bool is_benchmark;
} content;

/* Acoular's is /time_data, of samples by channels, with the attribute sample_freq. */
static const content contents[] = {
    {DATA_SOUND, {"time_data"}, false},
    {DATA_SOUND, {BENCHMARK_SOUND}, true},
    {DATA_MATRICES, {BENCHMARK_REAL, BENCHMARK_IMAGINARY}, true},
    {DATA_POSITIONS, {BENCHMARK_POSITIONS}, true},
};

typedef struct {
    hdf5_values values;
    benchmark kept;
} reader;

/* Sound and matrices stand in for each other, so that the caller can say which it has got. */
static const content *find_content(hid_t file, data_kind wanted)
{
    const content *other = NULL;
    for (const content *c = contents; c < contents + sizeof contents / sizeof *contents; c++) {
        if (H5Oclose(hdf5_open(file, c->paths[0])) < 0)
            continue;
        if (c->kind == wanted)
            return c;
        if (!other && c->kind != DATA_POSITIONS && wanted != DATA_POSITIONS)
            other = c;
    }
    return other;
}

static bool open_parts(hdf5_values *r, const content *found, data_facts *facts, bc_error *error)
{
    for (; r->n_parts < 2 && found->paths[r->n_parts]; r->n_parts++)
        r->parts[r->n_parts] = hdf5_open(r->file, found->paths[r->n_parts]);
    number_view *whole = &facts->whole;
    *whole = hdf5_describe(r->parts[0]);
    whole->is_complex = r->n_parts == 2;
    datafile_name_values(facts, numbers_type_name(whole));
    if (!whole->is_complex)
        return true;
    const number_view imaginary = hdf5_describe(r->parts[1]);
    return (imaginary.n_axes == whole->n_axes &&
            memcmp(imaginary.sizes, whole->sizes, sizeof whole->sizes) == 0) ||
           FAIL(error, BC_ERROR_INPUT, "%s has no /%s of the same shape as its /%s; it needs both",
                facts->name, found->paths[1], found->paths[0]);
}

static bool describe_acoular(hid_t file, data_facts *facts, bc_error *error)
{
    facts->axis = 0;
    facts->rate_name = "sample_freq";
    facts->no_rate = "its /time_data has no attribute sample_freq";
    facts->rate_hz = hdf5_read_number(file, "time_data", facts->rate_name);
    return facts->whole.n_axes == 2 ||
           FAIL(error, BC_ERROR_INPUT, "%s has a /time_data of %s; it needs samples by channels",
                facts->name, facts->found);
}

static bool open_hdf5(void *state, const data_request *request, data_facts *facts, bc_error *error)
{
    reader *r = state;
    if (!hdf5_values_open(&r->values, request->path, error))
        return false;
    const hid_t file = r->values.file;
    const content *found = find_content(file, request->wanted);
    if (!found)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has no %s; docs/python.md shows how to read other files in a few lines",
                    facts->name,
                    request->wanted == DATA_POSITIONS
                        ? "/" BENCHMARK_POSITIONS ", as the benchmark format has"
                        : "/time_data of samples by channels, as Acoular writes it, and neither "
                          "/" BENCHMARK_SOUND " nor /" BENCHMARK_REAL " of the benchmark format");
    if (!open_parts(&r->values, found, facts, error))
        return false;
    const bool is_described = found->is_benchmark
                                  ? benchmark_describe(file, found->kind, &r->kept, facts, error)
                                  : describe_acoular(file, facts, error);
    return is_described &&
           hdf5_values_prepare(&r->values, &facts->whole, facts->axis, facts->name, error);
}

static void close_hdf5(void *state)
{
    hdf5_values_close(&((const reader *)state)->values);
}

static bool fetch_hdf5(const void *state, const int64_t *first, void *room, number_view *part,
                       bc_error *error)
{
    return hdf5_values_fetch(&((const reader *)state)->values, first, room, part, error);
}

const data_format format_hdf5 = {sizeof(reader), HDF5_WINDOW_BYTES, open_hdf5, close_hdf5,
                                 fetch_hdf5};

#else

static bool refuse(void *state, const data_request *request, data_facts *facts, bc_error *error)
{
    (void)state, (void)request;
    return FAIL(error, BC_ERROR_SYSTEM, "cannot read %s: this beamcam was built with HDF5=0",
                facts->name);
}

const data_format format_hdf5 = {.open = refuse}, format_mat73 = {.open = refuse};

#endif
