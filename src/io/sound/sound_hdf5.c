/* Acoular's HDF5: /time_data, of samples by channels, with the attribute sample_freq. */
#include "src/io/sound/sound_source.h"

#if HAS_HDF5

#include <hdf5.h>

#include <math.h>
#include <unistd.h>

enum { LEAST_CACHE_BYTES = 16 << 20, SLOTS_A_CHUNK = 10 };
static const double max_share_of_memory = 0.5;

typedef struct {
    const sound_facts *facts;
    hid_t file, samples, space;
    hsize_t position;
} reader;

/* NaN if the file states none. */
static double read_rate_hz(hid_t samples)
{
    double rate_hz = NAN;
    const hid_t attribute = H5Aopen(samples, "sample_freq", H5P_DEFAULT),
                space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, H5T_NATIVE_DOUBLE, &rate_hz);
    H5Sclose(space);
    H5Aclose(attribute);
    return rate_hz;
}

static bool take_rate(const reader *r, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    facts->rate_hz = read_rate_hz(r->samples);
    if (facts->rate_hz >= 1 && facts->rate_hz <= BC_MAX_RATE_HZ)
        return true;
    if (spec->is_rate_given) {
        facts->rate_hz = spec->rate_hz;
        return true;
    }
    if (isnan(facts->rate_hz))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s states no sample rate, since its /time_data has no attribute sample_freq; "
                    "give --rate",
                    facts->name);
    return FAIL(error, BC_ERROR_INPUT,
                "%s has a sample_freq of %g; give its true --rate, from 1 to %d Hz", facts->name,
                facts->rate_hz, BC_MAX_RATE_HZ);
}

static bool check_filters(hid_t layout, const sound_facts *facts, bc_error *error)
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
                facts->name, *name ? name : "of a plug-in", (int)filter);
    }
    return true;
}

/* A chunk that does not fit the cache would be unpacked again for every read. So the samples are
 * opened anew, with room for the chunks that lie side by side. */
static void enlarge_cache(reader *r, hid_t layout, size_t sample_bytes)
{
    hsize_t chunk[2];
    if (H5Pget_layout(layout) != H5D_CHUNKED || H5Pget_chunk(layout, 2, chunk) != 2)
        return;
    const double n_across = ceil(r->facts->n_channels / (double)chunk[1]);
    const double row_bytes = n_across * (double)chunk[0] * (double)chunk[1] * (double)sample_bytes;
    const double most_bytes =
        max_share_of_memory * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 521 + SLOTS_A_CHUNK * (size_t)n_across,
                       LEAST_CACHE_BYTES + (size_t)fmin(row_bytes, most_bytes), 1);
    H5Dclose(r->samples);
    r->samples = H5Dopen2(r->file, "time_data", access);
    H5Pclose(access);
}

static bool prepare_reading(reader *r, sound_facts *facts, bc_error *error)
{
    const hid_t type = H5Dget_type(r->samples), layout = H5Dget_create_plist(r->samples);
    const size_t sample_bytes = H5Tget_size(type);
    facts->loses_precision = sample_bytes > (H5Tget_class(type) == H5T_FLOAT ? 4 : 3);
    const bool can_read = check_filters(layout, facts, error);
    enlarge_cache(r, layout, sample_bytes);
    H5Pclose(layout);
    H5Tclose(type);
    return can_read;
}

static bool open_hdf5(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    reader *r = state;
    r->facts = facts;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    r->file = H5Fopen(spec->names[0], H5F_ACC_RDONLY, H5P_DEFAULT);
    r->samples = H5Dopen2(r->file, "time_data", H5P_DEFAULT);
    r->space = H5Dget_space(r->samples);
    if (r->file < 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "cannot open %s as HDF5; it is damaged, of another format, or still open in "
                    "the program that writes it",
                    facts->name);
    if (r->samples < 0 || H5Sget_simple_extent_ndims(r->space) != 2)
        return FAIL(
            error, BC_ERROR_INPUT,
            "%s has no /time_data of samples by channels; give a recording as Acoular writes it",
            facts->name);
    hsize_t sizes[2];
    H5Sget_simple_extent_dims(r->space, sizes, NULL);
    if (sizes[1] < 1 || sizes[1] > BC_MAX_MICS || sizes[0] > INT64_MAX / 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has %llu samples of %llu channels, and 1 to %d channels are allowed; is "
                    "/time_data transposed?",
                    facts->name, (unsigned long long)sizes[0], (unsigned long long)sizes[1],
                    BC_MAX_MICS);
    facts->kind = SAMPLES_FLOAT;
    facts->n_frames = (int64_t)sizes[0];
    facts->n_channels = (int)sizes[1];
    return take_rate(r, spec, facts, error) && prepare_reading(r, facts, error);
}

static void close_hdf5(void *state)
{
    const reader *r = state;
    H5Sclose(r->space);
    H5Dclose(r->samples);
    H5Fclose(r->file);
}

static bool read_hdf5(void *state, int64_t max_frames, sample *to, sound_piece *piece,
                      bc_error *error)
{
    reader *r = state;
    /* Each thread has this setting of its own, and another than the opener may read. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hsize_t first[2] = {r->position, 0}, sizes[2] = {max_frames, r->facts->n_channels};
    const hid_t memory = H5Screate_simple(2, sizes, NULL);
    const bool is_read =
        H5Sselect_hyperslab(r->space, H5S_SELECT_SET, first, NULL, sizes, NULL) >= 0 &&
        H5Dread(r->samples, H5T_NATIVE_FLOAT, memory, r->space, H5P_DEFAULT, to) >= 0;
    H5Sclose(memory);
    r->position += max_frames;
    piece->n_frames = max_frames;
    return is_read || FAIL(error, BC_ERROR_INPUT,
                           "cannot read %s after %g s: it is damaged, or holds no real numbers",
                           r->facts->name, (double)first[0] / r->facts->rate_hz);
}

static bool seek_hdf5(void *state, int64_t frame, bc_error *error)
{
    (void)error;
    ((reader *)state)->position = frame;
    return true;
}

const sound_source source_hdf5 = {sizeof(reader), open_hdf5, close_hdf5, read_hdf5, seek_hdf5};

#else

static bool refuse(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    (void)state, (void)spec;
    return FAIL(error, BC_ERROR_SYSTEM, "cannot read %s: this beamcam was built with HDF5=0",
                facts->name);
}

static void close_nothing(void *state)
{
    (void)state;
}

const sound_source source_hdf5 = {0, refuse, close_nothing};

#endif
