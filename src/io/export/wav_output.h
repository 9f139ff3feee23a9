/* A float WAV that appears whole or not at all. It becomes RF64 if it passes 4 GiB. */
#ifndef BEAMCAM_WAV_OUTPUT_H
#define BEAMCAM_WAV_OUTPUT_H

#include "src/io/export/output.h"

#include <sndfile.h>
#include <stdint.h>

typedef struct {
    output *out;
    SNDFILE *file;
    int n_channels;
} wav_output;

/* Whether a file that libsndfile opens as RF64 may be left a plain WAV while it is under 4 GiB.
 * Before 1.0.29 that ruins a file which passes 4 GiB. `version` is sf_version_string(). */
bool wav_may_stay_plain(const char *version, int64_t max_frames, int n_channels);

/* Starts a WAV of at most `max_frames` in an open file, which sf_close() leaves open. `encoding` is
 * one such as SF_FORMAT_FLOAT. After NULL, sf_strerror(NULL) gives the cause. */
SNDFILE *wav_start(FILE *file, int encoding, int n_channels, int rate_hz, int64_t max_frames);

/* Borrows `out` until closed. It will get at most `max_frames`. */
bool wav_output_open(wav_output *wav, output *out, const char *path, int n_channels, double rate_hz,
                     int64_t max_frames, bc_error *error);
bool wav_output_write(wav_output *wav, const float *samples, int64_t n_frames, bc_error *error);
/* As output_close. */
bool wav_output_close(wav_output *wav, bool is_whole, bc_error *error);

/* libsndfile labels 4, 6 and 8 channels as loudspeakers whenever it writes a header. Players would
 * then mix them, and encoders reorder them. This clears that label. */
void wav_clear_speakers(FILE *file, int n_channels);

/* The software tag of a simulated sound begins so. */
#define WAV_SIMULATOR "beamcam simulate"

#endif
