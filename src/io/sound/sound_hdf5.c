/* Acoular's HDF5: /time_data, of samples by channels, with the attribute sample_freq. */
#include "src/io/sound/sound_source.h"

#if HAS_HDF5

#include <hdf5.h>

/* A chunk that does not fit would be unpacked again for every read. */
enum { CACHE_BYTES = 16 << 20 };

typedef struct {
    const sound_facts *facts;
    hid_t file, samples, space;
    hsize_t position;
} reader;

static double read_rate_hz(hid_t samples)
{
    double rate_hz = 0;
    const hid_t attribute = H5Aopen(samples, "sample_freq", H5P_DEFAULT),
                space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, H5T_NATIVE_DOUBLE, &rate_hz);
    H5Sclose(space);
    H5Aclose(attribute);
    return rate_hz;
}

static bool open_hdf5(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    reader *r = state;
    r->facts = facts;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    r->file = H5Fopen(spec->names[0], H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, CACHE_BYTES, 1);
    r->samples = H5Dopen2(r->file, "time_data", access);
    H5Pclose(access);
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
    facts->rate_hz = read_rate_hz(r->samples);
    return (facts->rate_hz >= 1 && facts->rate_hz <= BC_MAX_RATE_HZ) ||
           FAIL(error, BC_ERROR_INPUT,
                "%s has a sample_freq of %g; give /time_data that attribute, from 1 to %d Hz",
                facts->name, facts->rate_hz, BC_MAX_RATE_HZ);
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
                           "cannot read %s after %g s: it is damaged, holds no real numbers, or "
                           "has a compression other than zlib",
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
