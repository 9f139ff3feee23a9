#include "src/toolkit/jobs/sound_result.h"

bool sound_result_check(const bc_session *session, bc_error *error)
{
    return (session->monitor.sound && session->used.outputs.count == 0) ||
           outputs_check_one_wav(&session->used, error);
}

bool sound_result_open(sound_result *result, bc_session *session, int n_channels, double rate_hz,
                       int64_t max_frames, bc_error *error)
{
    const text_list *outputs = &session->used.outputs;
    *result = (sound_result){session, n_channels, rate_hz};
    return outputs->count == 0 || wav_output_open(&result->wav, &session->out, outputs->items[0],
                                                  n_channels, rate_hz, max_frames, error);
}

bool sound_result_write(sound_result *result, const float *samples, int64_t n_frames,
                        bc_error *error)
{
    if (result->wav.file && !wav_output_write(&result->wav, samples, n_frames, error))
        return false;
    return session_play(result->session, samples, n_frames, result->n_channels, result->rate_hz,
                        error);
}

bool sound_result_close(sound_result *result, bool is_whole, bc_error *error)
{
    return result->wav.file ? wav_output_close(&result->wav, is_whole, error) : is_whole;
}
