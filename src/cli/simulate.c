/* beamcam simulate: writes a scene as a float WAV in which 1 is 1 Pa. */
#include "src/cli/commands.h"
#include "src/cli/progress.h"
#include "src/cli/report.h"
#include "src/io/export/wav_output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_FRAMES = 4096 };
static const double default_duration_s = 2;

/* Channels that no microphone is on stay silent. */
static bool write_frames(scene *sim, const take_rig *mics, int64_t n_frames, wav_output *wav,
                         int n_channels, bc_error *error)
{
    const int n_mics = mics->array.n_mics;
    float *pressures = malloc(sizeof *pressures * CHUNK_FRAMES * n_mics);
    float *frames = calloc((size_t)CHUNK_FRAMES * n_channels, sizeof *frames);
    bool is_written = (pressures && frames) || FAIL_MEMORY(error);
    progress bar = progress_start("simulating");
    for (int64_t first = 0; is_written && first < n_frames; first += CHUNK_FRAMES) {
        const int count = n_frames - first < CHUNK_FRAMES ? (int)(n_frames - first) : CHUNK_FRAMES;
        is_written = scene_render(sim, first, count, pressures, error);
        for (int frame = 0; is_written && frame < count; frame++)
            for (int m = 0; m < n_mics; m++)
                frames[frame * n_channels + mics->channels[m]] = pressures[frame * n_mics + m];
        is_written = is_written && wav_output_write(wav, frames, count, error);
        progress_show(&bar, first, n_frames);
    }
    progress_end(&bar);
    free(pressures);
    free(frames);
    return is_written;
}

static bool count_channels(const take_rig *mics, int *n_channels, bc_error *error)
{
    bool taken[BC_MAX_MICS] = {false};
    for (int m = 0; m < mics->array.n_mics; m++) {
        const int channel = mics->channels[m];
        if (channel >= BC_MAX_MICS || taken[channel])
            return FAIL(error, BC_ERROR_SETTING,
                        "--channels names channel %d; each microphone needs its own, from 1 to %d",
                        channel + 1, BC_MAX_MICS);
        taken[channel] = true;
        *n_channels = channel < *n_channels ? *n_channels : channel + 1;
    }
    return true;
}

bool command_simulate(options *opts, bc_error *error)
{
    if (opts->n_outputs != 1 || !has_extension(opts->outputs[0], ".wav"))
        return FAIL(error, BC_ERROR_SETTING, "simulate needs one output: -o FILE.wav");
    scene_spec spec = opts->scene;
    if (spec.n_sources == 0 && isinf(spec.noise_db))
        return FAIL(error, BC_ERROR_SETTING,
                    "simulate needs something to hear, such as --source 0.5,0.2,2 or --noise 40");
    spec.duration_s = isfinite(opts->duration_s) ? opts->duration_s : default_duration_s;
    spec.speed_m_s = opts->config.speed_m_s;
    memcpy(spec.mach, opts->config.mach, sizeof spec.mach);
    rig r;
    int n_channels = 1;
    if (!rig_load(&r, opts, error) || !count_channels(&r.mics, &n_channels, error) ||
        !options_check_outputs(opts, error))
        return false;
    report_warning(r.mics.array.warning);
    scene *sim = scene_create(&spec, &r.mics.array, error);
    wav_output wav;
    const bool is_done =
        sim && wav_output_open(&wav, opts->outputs[0], n_channels, spec.rate_hz, error) &&
        wav_output_close(&wav,
                         write_frames(sim, &r.mics, llround(spec.duration_s * spec.rate_hz), &wav,
                                      n_channels, error),
                         error);
    scene_destroy(sim);
    return is_done;
}
