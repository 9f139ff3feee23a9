#include "src/io/export/wav_output.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static bool fail_to_write(const wav_output *wav, const char *cause, bc_error *error)
{
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", wav->out->name, cause);
}

bool wav_may_stay_plain(const char *version, int64_t max_frames, int n_channels)
{
    return (double)max_frames * n_channels * sizeof(float) < 4e9 ||
           strverscmp(version, "libsndfile-1.0.29") >= 0;
}

SNDFILE *wav_start(FILE *file, int encoding, int n_channels, int rate_hz, int64_t max_frames)
{
    SF_INFO format = {
        .samplerate = rate_hz, .channels = n_channels, .format = SF_FORMAT_RF64 | encoding};
    SNDFILE *sound = sf_open_fd(fileno(file), SFM_WRITE, &format, SF_FALSE);
    if (sound)
        sf_command(sound, SFC_RF64_AUTO_DOWNGRADE, NULL,
                   wav_may_stay_plain(sf_version_string(), max_frames, n_channels));
    return sound;
}

void wav_clear_speakers(FILE *file, int n_channels)
{
    enum { MASK_AFTER_ID = 28 };
    static const uint32_t no_speakers = 0;
    char start[128];
    if (n_channels <= 2 || pread(fileno(file), start, sizeof start, 0) != sizeof start)
        return;
    const char *id = memmem(start, sizeof start, "fmt \x28\0\0\0\xFE\xFF", 10);
    if (id &&
        pwrite(fileno(file), &no_speakers, sizeof no_speakers, id - start + MASK_AFTER_ID) < 0)
        return; /* the sound is whole all the same */
}

bool wav_output_open(wav_output *wav, output *out, const char *path, int n_channels, double rate_hz,
                     int64_t max_frames, bc_error *error)
{
    wav->out = out;
    wav->n_channels = n_channels;
    if (!output_open(out, path, error))
        return false;
    wav->file = wav_start(out->file, SF_FORMAT_FLOAT, n_channels, (int)lround(rate_hz), max_frames);
    if (!wav->file)
        return output_close(wav->out, fail_to_write(wav, sf_strerror(NULL), error), error);
    return true;
}

bool wav_output_write(wav_output *wav, const float *samples, int64_t n_frames, bc_error *error)
{
    return sf_writef_float(wav->file, samples, n_frames) == n_frames ||
           fail_to_write(wav, sf_strerror(wav->file), error);
}

bool wav_output_close(wav_output *wav, bool is_whole, bc_error *error)
{
    const int status = sf_close(wav->file);
    wav_clear_speakers(wav->out->file, wav->n_channels);
    return output_close(
        wav->out, is_whole && (status == 0 || fail_to_write(wav, sf_error_number(status), error)),
        error);
}
