#include "src/live/listening.h"

#include "src/common/aperture.h"

#include <string.h>

enum { STRETCH = 1024 };
/* Loud sounds turn the gain down at once, and it comes back over this time. */
static const double recovery_s = 2, loudness = 0.3, least_envelope = 1e-7;
/* A loud sound outside the band clicks where the filter starts, which would turn the gain down. */
static const double muted_s = 0.03;
/* A band whose middle lies higher is moved down. */
static const double highest_heard_hz = 15000;

static bool is_above_hearing(const controller *c)
{
    const double *band_hz = c->job.map.info.band_hz;
    return !c->job.talk && (band_hz[0] + band_hz[1]) / 2 > highest_heard_hz;
}

static double find_rate_hz(const controller *c)
{
    return is_above_hearing(c) ? TUNER_RATE_HZ : c->job.map.config.rate_hz;
}

static bool play(controller *c, const float *samples, size_t count, bc_error *error)
{
    IN_CALLER_LOCALE(c->job.session);
    if (!c->ear.play)
        return FAIL(error, BC_ERROR_SETTING, "this view has no speaker");
    return c->ear.play(c->ear.context, samples, count, find_rate_hz(c), error);
}

void listening_choose_pixel(const controller *c, int *col, int *row)
{
    const bool has_peak = c->content.n_peaks > 0;
    *col = has_peak ? c->content.peaks[0].col : c->job.map.info.width / 2;
    *row = has_peak ? c->content.peaks[0].row : c->job.map.info.height / 2;
}

void listening_toggle(controller *c)
{
    listening *ear = &c->ear;
    if (ear->is_on) {
        bc_beam_destroy(ear->beam);
        tuner_destroy(ear->band);
        *ear = (listening){ear->play, ear->context};
        return;
    }
    bc_error error;
    const bool can_play = play(c, NULL, 0, &error);
    if (can_play && c->job.talk) {
        ear->is_on = true;
        controller_say(c, "Listening to one talker. Point at another to hear that one.");
        return;
    }
    ear->beam = can_play ? bc_beam_create(&c->job.map.config, &error) : NULL;
    ear->is_on = ear->beam != NULL;
    if (!ear->beam) {
        controller_say(c, "%s", error.message);
        return;
    }
    int col, row;
    listening_choose_pixel(c, &col, &row);
    listening_aim(c, col, row);
    controller_say(c, "Listening %s%s.",
                   c->remote ? "at the cross" : "where the cursor points in the map",
                   is_above_hearing(c) ? "; the band is moved down into hearing" : "");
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

/* Of samples that lie `stride` apart. Unless it `recovers`, the gain does not come back. */
static void play_levelled(controller *c, const float *samples, int64_t count, int stride,
                          bool recovers)
{
    listening *ear = &c->ear;
    const double fading = recovers ? exp(-1 / (recovery_s * find_rate_hz(c))) : 1;
    for (int64_t at = 0; at < count; at += STRETCH) {
        const size_t length = count - at < STRETCH ? count - at : STRETCH;
        float out[STRETCH];
        for (size_t i = 0; i < length; i++) {
            const float value = ear->n_muted-- > 0 ? 0 : samples[(at + i) * stride];
            ear->envelope = fmax(fabsf(value), fading * ear->envelope);
            out[i] = (float)(loudness * value / (ear->envelope + least_envelope));
        }
        play(c, out, length, &(bc_error){0});
    }
}

static bool play_band(void *context, const float *samples, int64_t count, bc_error *error)
{
    (void)error;
    play_levelled(context, samples, count, 1, true);
    return true;
}

/* In a talker's pauses, the gain would bring up what is left of the others. */
void listening_hear_voices(void *context, const float *voices, int n_frames, const talker *slots)
{
    controller *c = context;
    const int id = c->job.map.talkers.chosen_id;
    for (int slot = 0; c->ear.is_on && !c->time.is_rehearing && slot < BC_MAX_TALKERS; slot++)
        if (id > 0 && slots[slot].id == id && (slots[slot].is_speaking || c->ear.envelope > 0))
            play_levelled(c, voices + slot, n_frames, BC_MAX_TALKERS, slots[slot].is_speaking);
}

static void follow_band(controller *c)
{
    listening *ear = &c->ear;
    const double *band_hz = c->job.map.info.band_hz;
    if (band_hz[0] == ear->tuned.band_hz[0] && band_hz[1] == ear->tuned.band_hz[1])
        return;
    bc_error error;
    ear->tuned = (tuner_spec){
        c->job.map.config.rate_hz, {band_hz[0], band_hz[1]}, is_above_hearing(c), play_band, c};
    ear->n_muted = llround(muted_s * find_rate_hz(c));
    tuner_destroy(ear->band);
    ear->band = tuner_create(&ear->tuned, &error);
    if (!ear->band)
        controller_say(c, "%s", error.message);
}

void listening_hear(controller *c, const player_piece *piece)
{
    listening *ear = &c->ear;
    if (!ear->beam || c->time.is_rehearing)
        return;
    follow_band(c);
    for (int64_t at = 0; ear->band && at < piece->n_frames; at += STRETCH) {
        const int64_t count = piece->n_frames - at < STRETCH ? piece->n_frames - at : STRETCH;
        float out[STRETCH];
        bc_beam_process(ear->beam, piece->samples + at * c->job.map.config.n_channels, count, out);
        tuner_hear(ear->band, out, count, &(bc_error){0});
    }
}
