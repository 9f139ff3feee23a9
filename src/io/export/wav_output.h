/* A float WAV that appears whole or not at all. It becomes RF64 if it passes 4 GiB. */
#ifndef BEAMCAM_WAV_OUTPUT_H
#define BEAMCAM_WAV_OUTPUT_H

#include "src/io/export/output.h"

#include <sndfile.h>

typedef struct {
    output *out;
    SNDFILE *file;
} wav_output;

/* Borrows `out` until closed. */
bool wav_output_open(wav_output *wav, output *out, const char *path, int n_channels, double rate_hz,
                     bc_error *error);
bool wav_output_write(wav_output *wav, const float *samples, int64_t n_frames, bc_error *error);
/* As output_close. */
bool wav_output_close(wav_output *wav, bool is_whole, bc_error *error);

#endif
