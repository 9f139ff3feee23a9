/* beamcam simulate: writes a scene as a float WAV in which 1 is 1 Pa. */
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/io/output.h"

#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_FRAMES = 4096 };
static const double default_duration_s = 2;

/* Channels that no microphone is on stay silent. */
static bool write_frames(scene *sim, const take_rig *mics, int64_t n_frames, SNDFILE *file,
                         int n_channels, bc_error *error)
{
    const int n_mics = mics->array.n_mics;
    float *pressures = malloc(sizeof *pressures * CHUNK_FRAMES * n_mics);
    float *frames = calloc((size_t)CHUNK_FRAMES * n_channels, sizeof *frames);
    bool is_written = (pressures && frames) || FAIL_MEMORY(error);
    for (int64_t first = 0; is_written && first < n_frames; first += CHUNK_FRAMES) {
        const int count = n_frames - first < CHUNK_FRAMES ? (int)(n_frames - first) : CHUNK_FRAMES;
        is_written = scene_render(sim, first, count, pressures, error);
        for (int frame = 0; is_written && frame < count; frame++)
            for (int m = 0; m < n_mics; m++)
                frames[frame * n_channels + mics->channels[m]] = pressures[frame * n_mics + m];
        is_written = is_written && (sf_writef_float(file, frames, count) == count ||
                                    FAIL(error, BC_ERROR_SYSTEM, "%s", sf_strerror(file)));
    }
    free(pressures);
    free(frames);
    return is_written;
}

static bool write_wav(scene *sim, const scene_spec *spec, const take_rig *mics, SF_INFO format,
                      const char *path, bc_error *error)
{
    output out;
    if (!output_open(&out, path, error))
        return false;
    SNDFILE *file = sf_open_fd(fileno(out.file), SFM_WRITE, &format, SF_FALSE);
    bool is_whole = file || FAIL(error, BC_ERROR_SYSTEM, "%s", sf_strerror(NULL));
    if (file) {
        /* The file is a plain WAV unless it passes 4 GiB. */
        sf_command(file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
        is_whole = write_frames(sim, mics, llround(spec->duration_s * spec->rate_hz), file,
                                format.channels, error);
        const int status = sf_close(file);
        is_whole = is_whole &&
                   (status == 0 || FAIL(error, BC_ERROR_SYSTEM, "%s", sf_error_number(status)));
    }
    if (!is_whole)
        error_prefix(error, "cannot write %s", path);
    return output_close(&out, is_whole, error);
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
    SF_INFO format = {.samplerate = (int)spec.rate_hz, .format = SF_FORMAT_RF64 | SF_FORMAT_FLOAT};
    if (!rig_load(&r, opts, error) || !count_channels(&r.mics, &format.channels, error) ||
        !options_check_outputs(opts, error))
        return false;
    report_warning(r.mics.array.warning);
    scene *sim = scene_create(&spec, &r.mics.array, error);
    const bool is_done = sim && write_wav(sim, &spec, &r.mics, format, opts->outputs[0], error);
    scene_destroy(sim);
    return is_done;
}
