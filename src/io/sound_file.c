/* A sound file, through libsndfile. */
#include "src/io/sound_source.h"
#include "src/io/take.h"

#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <sys/stat.h>

/* Tags and cover art can take up this much of a file, beside the sound. */
static const double max_metadata_bytes = 1 << 20;

typedef struct {
    const sound_facts *facts;
    SNDFILE *file;
    int64_t position;
} reader;

/* 0 for an encoding that packs its samples. */
static int count_sample_bytes(int format)
{
    switch (format & SF_FORMAT_SUBMASK) {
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

/* libsndfile believes a header that a killed recorder left unfinished, or whose size wrapped at
 * 4 GiB. */
static void check_length(sound_facts *facts, const SF_INFO *info, double file_bytes)
{
    const double frame_bytes = (double)info->channels * count_sample_bytes(info->format);
    const double unread_bytes = file_bytes - (double)info->frames * frame_bytes;
    if (frame_bytes > 0 && unread_bytes > max_metadata_bytes)
        snprintf(facts->warning, sizeof facts->warning,
                 "the file's header counts %.6g s of sound, but about %.3g s more follow and are "
                 "left out; mend it with: ffmpeg -ignore_length 1 -i IN -c copy -rf64 auto OUT.wav",
                 (double)info->frames / info->samplerate,
                 unread_bytes / frame_bytes / info->samplerate);
}

static bool open_file(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    reader *r = state;
    SF_INFO info = {0};
    struct stat status;
    r->facts = facts;
    r->file = sf_open(spec->name, SFM_READ, &info);
    const raw_format *raw = &spec->raw;
    const int container = info.format & SF_FORMAT_TYPEMASK;
    if (r->file && raw->n_channels &&
        (container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has a header, which would shift the channels; leave --raw out", spec->name);
    if (raw->n_channels) {
        /* Bare samples can look like the start of some other format. */
        if (r->file)
            sf_close(r->file);
        info = (SF_INFO){.samplerate = (int)raw->rate_hz,
                         .channels = raw->n_channels,
                         .format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE |
                                   samples_packed_encoding(raw->layout)};
        r->file = sf_open(spec->name, SFM_READ, &info);
    }
    if (!r->file || stat(spec->name, &status) != 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "cannot read %s as sound; give a WAV, RF64, W64, CAF, AIFF or FLAC file "
                    "(libsndfile says: %s)",
                    spec->name, sf_strerror(NULL));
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
    check_length(facts, &info, (double)status.st_size);
    return true;
}

static void close_file(void *state)
{
    const reader *r = state;
    if (r->file)
        sf_close(r->file);
}

static bool read_file(void *state, int64_t max_frames, sample *to, sound_piece *piece,
                      bc_error *error)
{
    reader *r = state;
    piece->n_frames = r->facts->kind == SAMPLES_FLOAT
                          ? sf_readf_float(r->file, &to->real, max_frames)
                          : sf_readf_int(r->file, &to->whole, max_frames);
    r->position += piece->n_frames;
    return piece->n_frames == max_frames ||
           FAIL(error, BC_ERROR_INPUT,
                "%s is damaged or cut short after %g s; a --duration that ends before then takes "
                "the rest",
                r->facts->name, (double)r->position / r->facts->rate_hz);
}

static bool seek_file(void *state, int64_t frame, bc_error *error)
{
    reader *r = state;
    r->position = frame;
    return sf_seek(r->file, frame, SEEK_SET) >= 0 ||
           FAIL(error, BC_ERROR_INPUT, "cannot seek in %s: %s", r->facts->name,
                sf_strerror(r->file));
}

const sound_source source_file = {sizeof(reader), open_file, close_file, read_file, seek_file};
