/* Samples that are an array of numbers, in a data file or in the caller's memory. Whole numbers are
 * scaled as in a WAV, so that the full scale of their type becomes 1. */
#include "src/io/sound/sound_source.h"

#include <math.h>
#include <string.h>

typedef struct {
    const sound_facts *facts;
    datafile *file;
    int time_axis;
    int64_t position;
} reader;

static bool take_type(const data_facts *data, sound_facts *facts, bc_error *error)
{
    const number_type type = data->whole.type;
    const bool is_narrow = type == NUMBER_UINT8 || type == NUMBER_INT16;
    facts->kind = is_narrow ? SAMPLES_16 : type == NUMBER_INT32 ? SAMPLES_32 : SAMPLES_FLOAT;
    facts->loses_precision = type == NUMBER_FLOAT64;
    return facts->kind != SAMPLES_FLOAT || type == NUMBER_FLOAT32 || type == NUMBER_FLOAT64 ||
           FAIL(error, BC_ERROR_INPUT,
                "%s holds %s; samples are float32 or float64, or else int16, int32 or uint8, whose "
                "full scale is known",
                facts->name, data->found);
}

static bool take_shape(reader *r, const data_facts *data, sound_facts *facts, bc_error *error)
{
    const int n_axes = data->whole.n_axes;
    const int64_t sizes[2] = {data->whole.sizes[0], n_axes == 2 ? data->whole.sizes[1] : 1};
    if (n_axes == 0 || (data->axis == AXIS_UNKNOWN && (sizes[0] == 0 || sizes[1] == 0)))
        return FAIL(error, BC_ERROR_INPUT, "%s holds %s; sound is samples by channels", facts->name,
                    data->found);
    if (data->axis == AXIS_UNKNOWN && sizes[0] == sizes[1])
        return FAIL(error, BC_ERROR_INPUT,
                    "%s holds %s, so either axis could be time; the longer one is taken for it, so "
                    "give more samples than there are channels",
                    facts->name, data->found);
    r->time_axis = data->axis == AXIS_UNKNOWN ? sizes[1] > sizes[0] : data->axis;
    facts->n_frames = sizes[r->time_axis];
    const int64_t n_channels = sizes[!r->time_axis];
    if (n_channels < 1 || n_channels > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has %lld samples of %lld channels, and 1 to %d channels are allowed%s",
                    facts->name, (long long)facts->n_frames, (long long)n_channels, BC_MAX_MICS,
                    n_channels > facts->n_frames ? "; is it transposed?" : "");
    facts->n_channels = (int)n_channels;
    return true;
}

static bool take_rate(const data_facts *data, const sound_spec *spec, sound_facts *facts,
                      bc_error *error)
{
    const bool is_stated = data->rate_hz >= 1 && data->rate_hz <= BC_MAX_RATE_HZ;
    facts->rate_hz = is_stated ? data->rate_hz : spec->rate_hz;
    if (is_stated || spec->is_rate_given || spec->samples.values)
        return true;
    if (isnan(data->rate_hz))
        return FAIL(error, BC_ERROR_INPUT, "%s states no sample rate, since %s; give --rate",
                    facts->name, data->no_rate);
    return FAIL(error, BC_ERROR_INPUT, "%s has a %s of %g; give its true --rate, from 1 to %d Hz",
                facts->name, data->rate_name, data->rate_hz, BC_MAX_RATE_HZ);
}

static bool open_data(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    reader *r = state;
    r->facts = facts;
    r->file = spec->samples.values ? datafile_wrap(facts->name, &spec->samples, error)
                                   : datafile_open(facts->name, DATA_SOUND, error);
    if (!r->file)
        return false;
    const data_facts *data = datafile_describe(r->file);
    if (datafile_has_matrices(r->file))
        return FAIL(error, BC_ERROR_SETTING,
                    "%s holds %s, and this needs sound, which is real samples by channels; map and "
                    "spectrum take matrices",
                    facts->name, data->found);
    facts->origin = SOUND_FILE;
    facts->reads_anywhere = data->reads_anywhere;
    facts->warnings = data->warnings;
    facts->measured = data->measured;
    return take_type(data, facts, error) && take_shape(r, data, facts, error) &&
           take_rate(data, spec, facts, error);
}

static void close_data(void *state)
{
    datafile_close(((reader *)state)->file);
}

static inline sample convert(const char *from, number_type type, bool is_swapped)
{
    if (type == NUMBER_UINT8)
        return (sample){.whole = ((uint8_t)*from - 128) * 0x1000000};
    if (type == NUMBER_INT16) {
        uint16_t bits;
        memcpy(&bits, from, sizeof bits);
        return (sample){.whole = (int16_t)(is_swapped ? __builtin_bswap16(bits) : bits) * 0x10000};
    }
    if (type == NUMBER_FLOAT64) {
        union {
            uint64_t bits;
            double real;
        } wide;
        memcpy(&wide, from, sizeof wide);
        wide.bits = is_swapped ? __builtin_bswap64(wide.bits) : wide.bits;
        return (sample){.real = (float)wide.real};
    }
    uint32_t bits; /* of an int32 or a float32 */
    memcpy(&bits, from, sizeof bits);
    return (sample){.whole = (int32_t)(is_swapped ? __builtin_bswap32(bits) : bits)};
}

/* The inner loop follows the axis whose values lie closer together. */
static inline void convert_all(const number_view *part, number_type type, sample *to)
{
    const int64_t sizes[2] = {part->sizes[0], part->n_axes == 2 ? part->sizes[1] : 1},
                  steps[2] = {sizes[1], 1};
    const int inner = sizes[1] > 1 && llabs(part->strides[1]) <= llabs(part->strides[0]);
    const int64_t stride = part->strides[inner], step = steps[inner], count = sizes[inner];
    const bool is_swapped = part->is_swapped;
    for (int64_t line = 0; line < sizes[!inner]; line++) {
        const char *from = (const char *)part->values + line * part->strides[!inner];
        sample *line_to = to + line * steps[!inner];
        for (int64_t i = 0; i < count; i++)
            line_to[i * step] = convert(from + i * stride, type, is_swapped);
    }
}

/* From frames by channels. Each type gets a loop of its own. */
static void take_samples(const number_view *part, sample *to)
{
    if (part->type == NUMBER_UINT8)
        convert_all(part, NUMBER_UINT8, to);
    else if (part->type == NUMBER_INT16)
        convert_all(part, NUMBER_INT16, to);
    else if (part->type == NUMBER_FLOAT64)
        convert_all(part, NUMBER_FLOAT64, to);
    else
        convert_all(part, NUMBER_INT32, to);
}

static bool blame_time(const reader *r, int64_t frame, bc_error *error)
{
    if (error->status == BC_ERROR_INPUT)
        error_prefix(error, "cannot read %s after %g s", r->facts->name,
                     (double)frame / r->facts->rate_hz);
    return false;
}

static bool read_data(void *state, int64_t max_frames, sample *to, sound_piece *piece,
                      bc_error *error)
{
    reader *r = state;
    number_view part;
    if (!datafile_view(r->file, r->time_axis, r->position, max_frames, &part, error))
        return blame_time(r, r->position, error);
    take_samples(&part, to);
    r->position += max_frames;
    piece->n_frames = max_frames;
    return true;
}

static bool seek_data(void *state, int64_t frame, bc_error *error)
{
    (void)error;
    ((reader *)state)->position = frame;
    return true;
}

static bool read_at(const void *state, int64_t frame, int64_t n_frames, float *to, bc_error *error)
{
    const reader *r = state;
    const int64_t n_channels = r->facts->n_channels, most = SOUND_CHUNK_SAMPLES / n_channels;
    for (int64_t end = frame + n_frames, count; frame < end; frame += count) {
        double room[SOUND_CHUNK_SAMPLES];
        sample taken[SOUND_CHUNK_SAMPLES];
        number_view part;
        count = end - frame < most ? end - frame : most;
        if (!datafile_read(r->file, r->time_axis, frame, count, room, &part, error))
            return blame_time(r, frame, error);
        take_samples(&part, taken);
        samples_to_float(r->facts->kind, taken, count * n_channels, to);
        to += count * n_channels;
    }
    return true;
}

const sound_source source_data = {sizeof(reader), open_data, close_data,
                                  read_data,      seek_data, read_at};
