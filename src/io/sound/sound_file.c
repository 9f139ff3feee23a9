/* A sound file, through libsndfile. */

#include "src/io/export/wav_output.h"
#include "src/io/sound/sound_source.h"
#include "src/io/sound/take.h"
#include "src/io/sound/wav_header.h"
#include "src/io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Tags and cover art can take up this much of a file, beside the sound. */
static const double max_metadata_bytes = 1 << 20;

typedef struct {
    const sound_facts *facts;
    int descriptor;
    SNDFILE *file;
    int64_t position;
    packing layout; /* of a plain WAV, whose samples begin at data_offset */
    int64_t data_offset;
    short narrow[SOUND_CHUNK_SAMPLES];
} reader;

/* 0 for an encoding that packs its samples. */
static int count_sample_bytes(int format)
{
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_U8:
        return 1;
    case SF_FORMAT_PCM_16:
        return 2;
    case SF_FORMAT_PCM_24:
        return 3;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_FLOAT:
        return 4;
    case SF_FORMAT_DOUBLE:
        return 8;
    default:
        return 0;
    }
}

/* For the formats that wav_header.c does not know. */
static void check_length(sound_facts *facts, const wav_file *layout)
{
    const double frame_bytes = (double)layout->frame_bytes;
    const double unread_bytes = (double)layout->file_bytes - (double)facts->n_frames * frame_bytes;
    if (frame_bytes > 0 && unread_bytes > max_metadata_bytes)
        bunch_raise(
            &facts->warnings, NOTICE_DAMAGED_FILE,
            "the file's header counts %.6g s of sound, but about %.3g s more follow and are "
            "left out; mend the header with sndfile-salvage, or cut it off and give --raw",
            (double)facts->n_frames / facts->rate_hz, unread_bytes / frame_bytes / facts->rate_hz);
}

/* libsndfile takes the descriptor's place for the file's start, and closes its own copy. */
static bool open_as(reader *r, SF_INFO *info, bc_error *error)
{
    if (r->file)
        sf_close(r->file);
    r->file = lseek(r->descriptor, 0, SEEK_SET) == 0
                  ? sf_open_fd(fcntl(r->descriptor, F_DUPFD_CLOEXEC, 0), SFM_READ, info, SF_TRUE)
                  : NULL;
    return r->file ||
           FAIL(error, BC_ERROR_INPUT,
                "cannot read %s as sound; give a WAV, RF64, W64, CAF, AIFF or FLAC file, or "
                "describe "
                "bare samples with --raw, such as --raw s16le:8:16000 (libsndfile says: %s)",
                r->facts->name, sf_strerror(NULL));
}

static bool is_wav(int format)
{
    const int container = format & (SF_FORMAT_TYPEMASK | SF_FORMAT_ENDMASK);
    return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX ||
           container == SF_FORMAT_RF64;
}

/* Where there is more sound than the header counts, it is all read as bare samples. */
static bool check_header(reader *r, SF_INFO info, sound_facts *facts, bc_error *error)
{
    struct stat status;
    if (fstat(r->descriptor, &status) != 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", facts->name, strerror(errno));
    wav_file wav = {r->file, r->descriptor, status.st_size,
                    (int64_t)info.channels * count_sample_bytes(info.format)};
    if (!is_wav(info.format) || wav.frame_bytes == 0) {
        check_length(facts, &wav);
        return true;
    }
    sf_count_t offset = wav.data_offset =
        sf_seek(r->file, 0, SEEK_SET) == 0 ? lseek(r->descriptor, 0, SEEK_CUR) : 0;
    if (!wav_check_layout(&wav, facts, error))
        return false;
    wav_check_length(&wav, facts);
    r->data_offset = offset;
    for (r->layout = 0; r->layout < N_PACKINGS &&
                        samples_packed_encoding(r->layout) != (info.format & SF_FORMAT_SUBMASK);)
        r->layout++;
    facts->reads_anywhere = r->layout < N_PACKINGS && offset > 0;
    if (facts->n_frames <= info.frames)
        return true;
    info.format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | (info.format & SF_FORMAT_SUBMASK);
    return open_as(r, &info, error) &&
           ((sf_command(r->file, SFC_SET_RAW_START_OFFSET, &offset, sizeof offset) == 0 &&
             sf_seek(r->file, 0, SEEK_SET) == 0) ||
            FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", facts->name, sf_strerror(r->file)));
}

/* A FLAC that was written to a pipe states no length, and libsndfile gives the largest count. */
static bool count_frames(reader *r, SF_INFO *info, sound_facts *facts, bc_error *error)
{
    float skipped[SOUND_CHUNK_SAMPLES];
    const sf_count_t step = SOUND_CHUNK_SAMPLES / info->channels;
    info->frames = 0;
    for (sf_count_t count = step; count == step; info->frames += count)
        count = sf_readf_float(r->file, skipped, step);
    if (sf_error(r->file) != SF_ERR_NO_ERROR)
        bunch_raise(&facts->warnings, NOTICE_DAMAGED_FILE,
                    "the file is damaged or cut short after %g s, and is read to there",
                    (double)info->frames / info->samplerate);
    return open_as(r, &(SF_INFO){0}, error);
}

static bool open_file(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    reader *r = state;
    const raw_format *raw = &spec->raw;
    SF_INFO info = {0};
    r->facts = facts;
    r->descriptor = open(spec->names[0], O_RDONLY | O_CLOEXEC);
    if (r->descriptor < 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", facts->name, strerror(errno));
    bool is_open = open_as(r, &info, error);
    if (is_open && raw->n_channels && is_wav(info.format))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has a header, which would shift the channels; leave --raw out",
                    facts->name);
    /* Bare samples can look like the start of some other format. */
    if (raw->n_channels) {
        info = (SF_INFO){.samplerate = (int)raw->rate_hz,
                         .channels = raw->n_channels,
                         .format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE |
                                   samples_packed_encoding(raw->layout)};
        is_open = open_as(r, &info, error);
    }
    if (!is_open || (info.frames == SF_COUNT_MAX && !count_frames(r, &info, facts, error)))
        return false;
    const int encoding = info.format & SF_FORMAT_SUBMASK;
    facts->origin = SOUND_FILE;
    facts->kind = encoding == SF_FORMAT_PCM_16   ? SAMPLES_16
                  : encoding == SF_FORMAT_PCM_24 ? SAMPLES_24
                  : encoding == SF_FORMAT_PCM_32 ? SAMPLES_32
                                                 : SAMPLES_FLOAT;
    facts->n_channels = info.channels;
    facts->rate_hz = info.samplerate;
    facts->n_frames = info.frames;
    facts->stored_rig = take_read_rig(r->file);
    facts->loses_precision = encoding == SF_FORMAT_DOUBLE;
    facts->has_vorbis_order = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG;
    const char *software = sf_get_string(r->file, SF_STR_SOFTWARE);
    facts->is_simulated = software && text_take(&software, WAV_SIMULATOR);
    return check_header(r, info, facts, error);
}

static void close_file(void *state)
{
    const reader *r = state;
    if (r->file)
        sf_close(r->file);
    if (r->descriptor >= 0)
        close(r->descriptor);
}

static bool refuse_rest(const reader *r, int64_t frame, bc_error *error)
{
    return FAIL(
        error, BC_ERROR_INPUT,
        "%s is damaged or cut short after %g s; a --duration that ends before then takes the rest",
        r->facts->name, (double)frame / r->facts->rate_hz);
}

static bool read_file(void *state, int64_t max_frames, sample *to, sound_piece *piece,
                      bc_error *error)
{
    reader *r = state;
    const sample_kind kind = r->facts->kind;
    piece->n_frames = kind == SAMPLES_FLOAT ? sf_readf_float(r->file, &to->real, max_frames)
                      : kind == SAMPLES_16  ? sf_readf_short(r->file, r->narrow, max_frames)
                                            : sf_readf_int(r->file, &to->whole, max_frames);
    const int64_t n_narrow = kind == SAMPLES_16 ? piece->n_frames * r->facts->n_channels : 0;
    for (int64_t i = 0; i < n_narrow; i++)
        to[i].whole = r->narrow[i] * 65536;
    r->position += piece->n_frames;
    return piece->n_frames == max_frames || refuse_rest(r, r->position, error);
}

/* libsndfile reads from one place at a time, and more slowly than a GPU maps the sound. */
static bool read_at(const void *state, int64_t frame, int64_t n_frames, float *to, bc_error *error)
{
    const reader *r = state;
    const int64_t n_channels = r->facts->n_channels,
                  frame_bytes = n_channels * samples_packed_size(r->layout);
    for (int64_t end = frame + n_frames, count; frame < end; frame += count) {
        sample packed[SOUND_CHUNK_SAMPLES];
        count = end - frame < SOUND_CHUNK_SAMPLES / n_channels ? end - frame
                                                               : SOUND_CHUNK_SAMPLES / n_channels;
        const ssize_t n_bytes =
            pread(r->descriptor, packed, count * frame_bytes, r->data_offset + frame * frame_bytes);
        if (n_bytes != count * frame_bytes)
            return refuse_rest(r, frame + (n_bytes > 0 ? n_bytes / frame_bytes : 0), error);
        samples_unpack_floats(r->layout, packed, count * n_channels, to);
        to += count * n_channels;
    }
    return true;
}

static bool seek_file(void *state, int64_t frame, bc_error *error)
{
    reader *r = state;
    r->position = frame;
    return sf_seek(r->file, frame, SEEK_SET) >= 0 ||
           FAIL(error, BC_ERROR_INPUT, "cannot seek in %s: %s", r->facts->name,
                sf_strerror(r->file));
}

const sound_source source_file = {sizeof(reader), open_file, close_file,
                                  read_file,      seek_file, read_at};

bool sound_is_file(const char *name)
{
    struct stat status;
    if (stat(name, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    SF_INFO info = {0};
    SNDFILE *file = sf_open(name, SFM_READ, &info);
    if (file)
        sf_close(file);
    /* An Ogg file may hold a video too. */
    return file ? (info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_OGG : datafile_is_named(name);
}
