/* simulate: writes a scene as a float WAV in which 1 is 1 Pa. */
#include "src/toolkit/jobs/sound_result.h"
#include "src/toolkit/rig/rig.h"
#include "src/toolkit/settings/unused.h"

#include <string.h>

enum { CHUNK_FRAMES = 4096 };
static const double default_duration_s = 2;

/* Channels that no microphone is on stay silent. */
static bool write_frames(bc_session *session, scene *sim, const take_rig *mics, int64_t n_frames,
                         sound_result *made, bc_error *error)
{
    const int n_mics = mics->array.n_mics, n_channels = made->n_channels;
    float *pressures = malloc(sizeof *pressures * CHUNK_FRAMES * n_mics);
    float *frames = calloc((size_t)CHUNK_FRAMES * n_channels, sizeof *frames);
    bool is_written = (pressures && frames) || FAIL_MEMORY(error);
    for (int64_t first = 0; is_written && first < n_frames; first += CHUNK_FRAMES) {
        const int count = n_frames - first < CHUNK_FRAMES ? (int)(n_frames - first) : CHUNK_FRAMES;
        is_written = session_proceed(session, "simulating", (double)first / (double)n_frames,
                                     (double)first / session->used.rate_hz, error) &&
                     scene_render(sim, first, count, pressures, error);
        for (int frame = 0; is_written && frame < count; frame++)
            for (int m = 0; m < n_mics; m++)
                frames[frame * n_channels + mics->channels[m]] = pressures[frame * n_mics + m];
        is_written = is_written && sound_result_write(made, frames, count, error);
    }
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

static bool run(void *state, bc_session *session, bc_error *error)
{
    rig *r = state;
    const settings *set = &session->used;
    if (!sound_result_check(session, error))
        return false;
    scene_spec spec = {
        .n_sources = set->sources.texts.count,
        .rate_hz = set->rate_hz,
        .duration_s = isfinite(set->duration_s) ? set->duration_s : default_duration_s,
        .speed_m_s = settings_config(set).speed_m_s,
        .noise_db = set->noise_db,
        .seed = (uint64_t)set->seed,
        .has_layer = !isnan(set->shear_layer_m),
        .layer_m = set->shear_layer_m,
    };
    memcpy(spec.sources, set->sources.items, sizeof spec.sources);
    memcpy(spec.mach, set->config.mach, sizeof spec.mach);
    if (spec.n_sources == 0 && isinf(spec.noise_db))
        return FAIL(error, BC_ERROR_SETTING,
                    "simulate needs something to hear, such as --source 0.5,0.2,2 or --noise 40");
    if (spec.rate_hz != round(spec.rate_hz))
        return FAIL(error, BC_ERROR_SETTING,
                    "--rate is %.10g, which a WAV file cannot state; give a whole number",
                    spec.rate_hz);
    int n_channels = 1;
    if (!rig_load(r, set, error) || !count_channels(&r->mics, &n_channels, error) ||
        !outputs_check(set, error))
        return false;
    unused_check_air(set, &r->mics.array.warnings);
    session_tell_bunch(session, &r->mics.array.warnings);
    scene *sim = scene_create(&spec, &r->mics.array, error);
    sound_result made;
    const int64_t n_frames = llround(spec.duration_s * spec.rate_hz);
    bool is_done =
        sim && sound_result_open(&made, session, n_channels, spec.rate_hz, n_frames, error);
    if (is_done) {
        if (made.wav.file)
            sf_set_string(made.wav.file, SF_STR_SOFTWARE, WAV_SIMULATOR);
        is_done = write_frames(session, sim, &r->mics, n_frames, &made, error);
        is_done = sound_result_close(&made, is_done, error);
    }
    scene_destroy(sim);
    return is_done;
}

bool bc_session_simulate(bc_session *session, bc_error *error)
{
    static const job_kind kind = {SIMULATE, sizeof(rig), run};
    return session_run(session, &kind, error) != NULL;
}
