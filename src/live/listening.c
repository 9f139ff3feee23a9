#include "src/live/listening.h"

#include "src/common/aperture.h"

#include <string.h>

enum { STRETCH = 1024 };
/* Loud sounds turn the gain down at once, and it comes back over this time. */
static const double recovery_s = 2, loudness = 0.3, least_envelope = 1e-7;

static bool play(controller *c, const float *samples, size_t count, bc_error *error)
{
    IN_CALLER_LOCALE(c->job.session);
    if (!c->ear.play)
        return FAIL(error, BC_ERROR_SETTING, "this view has no speaker");
    return c->ear.play(c->ear.context, samples, count, c->job.map.config.rate_hz, error);
}

void listening_toggle(controller *c)
{
    listening *ear = &c->ear;
    if (ear->beam) {
        bc_beam_destroy(ear->beam);
        *ear = (listening){ear->play, ear->context};
        return;
    }
    bc_error error;
    if (play(c, NULL, 0, &error))
        ear->beam = bc_beam_create(&c->job.map.config, &error);
    if (!ear->beam) {
        controller_say(c, "%s", error.message);
        return;
    }
    const bool has_peak = c->content.n_peaks > 0;
    listening_aim(c, has_peak ? c->content.peaks[0].col : c->job.map.info.width / 2,
                  has_peak ? c->content.peaks[0].row : c->job.map.info.height / 2);
    controller_say(c, "Listening where the cursor points in the map.");
}

void listening_renew(controller *c)
{
    bc_error error;
    bc_beam *beam = c->ear.beam ? bc_beam_create(&c->job.map.config, &error) : NULL;
    const bool is_aimed = beam && bc_beam_aim(beam, c->ear.aim_m, &error);
    bc_beam_destroy(is_aimed ? c->ear.beam : beam);
    c->ear.beam = is_aimed ? beam : c->ear.beam;
}

void listening_aim(controller *c, int col, int row)
{
    bc_error error;
    bc_spot spot = {.size = sizeof spot};
    listening *ear = &c->ear;
    if (!ear->beam || !bc_imager_spot(c->job.map.imager, col, row, &spot, &error))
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

void listening_hear(void *context, const player_piece *piece)
{
    controller *c = context;
    if (!c->ear.beam || c->time.is_rehearing)
        return;
    listening *ear = &c->ear;
    const bc_config *config = &c->job.map.config;
    const double *band_hz = c->job.map.info.band_hz,
                 fading = exp(-1 / (recovery_s * config->rate_hz));
    const double low = tan(M_PI * fmin(fmax(band_hz[0], 20) / config->rate_hz, 0.45));
    const double high = tan(M_PI * fmin(band_hz[1] / config->rate_hz, 0.49));
    for (int64_t at = 0; at < piece->n_frames; at += STRETCH) {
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
        play(c, out, count, &(bc_error){0});
    }
}
