#include "display/window/speaker.h"

#include <SDL.h>

/* Sound comes a frame at a time, so playing starts only when a few frames of it are queued. */
static const double start_s = 0.06, max_queue_s = 0.4;

static bool open_device(speaker *out, double rate_hz, bc_error *error)
{
    const SDL_AudioSpec wanted = {
        .freq = (int)rate_hz, .format = AUDIO_F32SYS, .channels = 1, .samples = 512};
    out->device =
        SDL_InitSubSystem(SDL_INIT_AUDIO) == 0 ? SDL_OpenAudioDevice(NULL, 0, &wanted, NULL, 0) : 0;
    return out->device != 0 ||
           FAIL(error, BC_ERROR_SYSTEM, "cannot play sound: %s", SDL_GetError());
}

void speaker_close(speaker *out)
{
    if (out->device != 0)
        SDL_CloseAudioDevice(out->device);
    out->device = 0;
}

bool speaker_play(void *context, const float *samples, size_t count, double rate_hz,
                  bc_error *error)
{
    speaker *out = context;
    if (rate_hz != out->rate_hz)
        speaker_close(out);
    out->rate_hz = rate_hz;
    if (out->device == 0 && !open_device(out, rate_hz, error))
        return false;
    const double queued_s = (double)SDL_GetQueuedAudioSize(out->device) / sizeof *samples / rate_hz;
    if (queued_s == 0 || queued_s >= start_s)
        SDL_PauseAudioDevice(out->device, queued_s == 0);
    if (queued_s < max_queue_s)
        SDL_QueueAudio(out->device, samples, count * sizeof *samples);
    return true;
}
