#include "src/io/export/wav_output.h"

#include <math.h>
#include <string.h>

static bool fail_to_write(const wav_output *wav, const char *cause, bc_error *error)
{
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", wav->out->name, cause);
}

bool wav_may_stay_plain(const char *version, int64_t max_frames, int n_channels)
{
    return (double)max_frames * n_channels * sizeof(float) < 4e9 ||
           strverscmp(version, "libsndfile-1.0.29") >= 0;
}

bool wav_output_open(wav_output *wav, output *out, const char *path, int n_channels, double rate_hz,
                     int64_t max_frames, bc_error *error)
{
    wav->out = out;
    if (!output_open(out, path, error))
        return false;
    SF_INFO format = {.samplerate = (int)lround(rate_hz),
                      .channels = n_channels,
                      .format = SF_FORMAT_RF64 | SF_FORMAT_FLOAT};
    wav->file = sf_open_fd(fileno(wav->out->file), SFM_WRITE, &format, SF_FALSE);
    if (!wav->file)
        return output_close(wav->out, fail_to_write(wav, sf_strerror(NULL), error), error);
    sf_command(wav->file, SFC_RF64_AUTO_DOWNGRADE, NULL,
               wav_may_stay_plain(sf_version_string(), max_frames, n_channels));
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
    return output_close(
        wav->out, is_whole && (status == 0 || fail_to_write(wav, sf_error_number(status), error)),
        error);
}
