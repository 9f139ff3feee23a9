#include "src/io/sound.h"

#include <errno.h>
#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A chunk stays in the cache between decoding and its copy into the imager. */
enum { CHUNK_SAMPLES = 1 << 15 };
/* Tags and cover art can take up this much of a file, beside the sound. */
static const double max_metadata_bytes = 1 << 20;

struct sound {
    const char *path;
    SNDFILE *file;
    sound_facts facts;
    int64_t first_frame, n_read;
    float chunk[CHUNK_SAMPLES];
};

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
static void check_length(sound *input, const SF_INFO *info, double file_bytes)
{
    const double frame_bytes = (double)info->channels * count_sample_bytes(info->format);
    const double unread_bytes = file_bytes - (double)info->frames * frame_bytes;
    if (frame_bytes > 0 && unread_bytes > max_metadata_bytes)
        snprintf(input->facts.warning, sizeof input->facts.warning,
                 "the file's header counts %.6g s of sound, but about %.3g s more follow and are "
                 "left out; mend it with: ffmpeg -ignore_length 1 -i IN -c copy -rf64 auto OUT.wav",
                 (double)info->frames / info->samplerate,
                 unread_bytes / frame_bytes / info->samplerate);
}

static bool open_stretch(sound *input, double start_s, double duration_s, bc_error *error)
{
    struct stat status;
    if (stat(input->path, &status) != 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", input->path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, BC_ERROR_INPUT, "%s is a folder, a pipe or a device; give a sound file",
                    input->path);
    SF_INFO info = {0};
    input->file = sf_open(input->path, SFM_READ, &info);
    if (!input->file)
        return FAIL(error, BC_ERROR_INPUT,
                    "cannot read %s as sound; give a WAV, RF64, W64, CAF, AIFF or FLAC file "
                    "(libsndfile says: %s)",
                    input->path, sf_strerror(NULL));
    input->facts.n_channels = info.channels;
    input->facts.rate_hz = info.samplerate;
    check_length(input, &info, (double)status.st_size);
    const double first = round(start_s * info.samplerate), length = (double)info.frames;
    if (first >= length && input->facts.warning[0])
        return FAIL(error, BC_ERROR_INPUT, "%s: %s", input->path, input->facts.warning);
    if (first >= length && start_s > 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "--start is %g s, but %s is %g s long; give an earlier --start", start_s,
                    input->path, length / info.samplerate);
    input->first_frame = (int64_t)first;
    input->facts.n_frames = (int64_t)fmin(length - first, round(duration_s * info.samplerate));
    return first == 0 || sound_rewind(input, error);
}

sound *sound_open(const char *path, double start_s, double duration_s, bc_error *error)
{
    sound *input = calloc(1, sizeof *input);
    if (input)
        input->path = path;
    if (input ? open_stretch(input, start_s, duration_s, error) : FAIL_MEMORY(error))
        return input;
    sound_close(input);
    return NULL;
}

void sound_close(sound *input)
{
    if (input && input->file)
        sf_close(input->file);
    free(input);
}

const sound_facts *sound_describe(const sound *input)
{
    return &input->facts;
}

int64_t sound_read(sound *input, int64_t max_frames, const float **samples, bc_error *error)
{
    const int64_t n_left = input->facts.n_frames - input->n_read;
    int64_t count = CHUNK_SAMPLES / input->facts.n_channels;
    count = count < max_frames ? count : max_frames;
    count = count < n_left ? count : n_left;
    const int64_t n_got = sf_readf_float(input->file, input->chunk, count);
    input->n_read += n_got;
    *samples = input->chunk;
    if (n_got == count)
        return count;
    error_set(error, BC_ERROR_INPUT,
              "%s is damaged or cut short after %g s; --duration %g takes what comes before",
              input->path, (double)(input->first_frame + input->n_read) / input->facts.rate_hz,
              floor(100.0 * (double)input->n_read / input->facts.rate_hz) / 100);
    return -1;
}

bool sound_rewind(sound *input, bc_error *error)
{
    input->n_read = 0;
    return sf_seek(input->file, input->first_frame, SEEK_SET) >= 0 ||
           FAIL(error, BC_ERROR_INPUT, "cannot seek in %s: %s", input->path,
                sf_strerror(input->file));
}
