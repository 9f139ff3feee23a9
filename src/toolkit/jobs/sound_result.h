/* The sound that a job makes: for its one WAV, for the monitor, or for both. */
#ifndef BEAMCAM_SOUND_RESULT_H
#define BEAMCAM_SOUND_RESULT_H

#include "src/io/export/wav_output.h"
#include "src/toolkit/session.h"

typedef struct {
    bc_session *session;
    int n_channels;
    double rate_hz;
    wav_output wav; /* its file is NULL where there is no output */
} sound_result;

/* Ask before long work. */
bool sound_result_check(const bc_session *session, bc_error *error);

/* As those of wav_output.h. */
bool sound_result_open(sound_result *result, bc_session *session, int n_channels, double rate_hz,
                       int64_t max_frames, bc_error *error);
bool sound_result_write(sound_result *result, const float *samples, int64_t n_frames,
                        bc_error *error);
bool sound_result_close(sound_result *result, bool is_whole, bc_error *error);

#endif
