/* The sound at the cursor: a beam, cut to the band, and brought to a steady loudness. */
#include "src/cli/view/viewer.h"
#include "src/common/aperture.h"

#include <string.h>

enum { STRETCH = 1024 };
/* Loud sounds turn the gain down at once, and it comes back over this time. */
static const double recovery_s = 2, loudness = 0.3, least_envelope = 1e-7;

void listening_toggle(viewer *v)
{
    listening *ear = &v->ear;
    bc_error error = {BC_OK, ""};
    if (!ear->beam && speaker_open(&ear->out, v->job->config.rate_hz, &error) &&
        (ear->beam = bc_beam_create(&v->job->config, &error))) {
        const bool has_peak = v->content.n_peaks > 0;
        listening_aim(v, has_peak ? v->content.peaks[0].col : v->job->info.width / 2,
                      has_peak ? v->content.peaks[0].row : v->job->info.height / 2);
        viewer_notify(v, "Listening where the cursor points in the map.");
        return;
    }
    if (error.status != BC_OK)
        viewer_notify(v, "%s", error.message);
    bc_beam_destroy(ear->beam);
    speaker_close(&ear->out);
    *ear = (listening){0};
}

void listening_renew(viewer *v)
{
    bc_error error;
    bc_beam *beam = v->ear.beam ? bc_beam_create(&v->job->config, &error) : NULL;
    const bool is_aimed = beam && bc_beam_aim(beam, v->ear.aim_m, &error);
    bc_beam_destroy(is_aimed ? v->ear.beam : beam);
    v->ear.beam = is_aimed ? beam : v->ear.beam;
}

void listening_aim(viewer *v, int col, int row)
{
    bc_error error;
    bc_spot spot = {.size = sizeof spot};
    listening *ear = &v->ear;
    if (!ear->beam || !bc_imager_spot(v->job->imager, col, row, &spot, &error))
        return;
    const double point_m[3] = {spot.x_m, spot.y_m, spot.z_m};
    if (aperture_distance(point_m, ear->aim_m) > 0 && bc_beam_aim(ear->beam, point_m, &error))
        memcpy(ear->aim_m, point_m, sizeof point_m);
}

/* One step of a two-pole Butterworth filter, in the state-variable form that may be retuned at any
 * time. `tangent` is that of pi times the corner over the rate. */
static double filter(double state[2], double tangent, double value, bool passes_high)
{
    const double high =
        (value - (M_SQRT2 + tangent) * state[0] - state[1]) / (1 + tangent * (M_SQRT2 + tangent));
    const double middle = tangent * high + state[0], low = tangent * middle + state[1];
    state[0] = middle + tangent * high;
    state[1] = low + tangent * middle;
    return passes_high ? high : low;
}

void listening_hear(viewer *v, const player_piece *piece)
{
    listening *ear = &v->ear;
    const bc_config *config = &v->job->config;
    const double *band_hz = v->job->info.band_hz, fading = exp(-1 / (recovery_s * config->rate_hz));
    const double low = tan(M_PI * fmin(fmax(band_hz[0], 20) / config->rate_hz, 0.45));
    const double high = tan(M_PI * fmin(band_hz[1] / config->rate_hz, 0.49));
    for (int64_t at = 0; ear->beam && at < piece->n_frames; at += STRETCH) {
        const size_t count = piece->n_frames - at < STRETCH ? piece->n_frames - at : STRETCH;
        float out[STRETCH];
        bc_beam_process(ear->beam, piece->samples + at * config->n_channels, count, out);
        for (size_t i = 0; i < count; i++) {
            const double value =
                filter(ear->stages + 2, high, filter(ear->stages, low, out[i], true), false);
            ear->envelope =
                fabs(value) > fading * ear->envelope ? fabs(value) : fading * ear->envelope;
            out[i] = (float)(loudness * value / (ear->envelope + least_envelope));
        }
        speaker_play(&ear->out, out, count);
    }
}
