/* listen: the sound that a source at one point causes at the origin, as long as the input. */
#include "src/io/capture/player.h"
#include "src/toolkit/jobs/sound_result.h"
#include "src/toolkit/maps/areas.h"
#include "src/toolkit/rig/screening.h"
#include "src/toolkit/tuner.h"

#include <string.h>

static const double line_width_hz = 50;

typedef struct {
    bc_session *session;
    rig microphones;
    screening channels;
    bc_config config;
    sound *input;
    player *place;
    bc_beam *beam;
    tuner *band; /* or NULL */
    sound_result made;
    notice_list found;
    int64_t n_to_skip; /* of the beam's latency */
    float out[SOUND_CHUNK_SAMPLES], silence[BC_MAX_MICS];
} listener;

static bool write_sound(void *context, const float *samples, int64_t count, bc_error *error)
{
    return sound_result_write(&((listener *)context)->made, samples, count, error);
}

static bool pass_on(listener *ear, const float *samples, int64_t n_frames, bc_error *error)
{
    const int64_t n_skipped = ear->n_to_skip < n_frames ? ear->n_to_skip : n_frames;
    bc_beam_process(ear->beam, samples, n_frames, ear->out);
    ear->n_to_skip -= n_skipped;
    if (ear->band)
        return tuner_hear(ear->band, ear->out + n_skipped, n_frames - n_skipped, error);
    return write_sound(ear, ear->out + n_skipped, n_frames - n_skipped, error);
}

/* Before there is a beam, this only screens the channels. */
static bool pass_all(listener *ear, bc_error *error)
{
    const bool is_screened = ear->beam && sound_describe(ear->input)->origin == SOUND_FILE;
    const char *task = ear->beam ? "listening" : "looking through";
    for (player_state now = player_look(ear->place); !now.has_ended;
         now = player_look(ear->place)) {
        player_piece piece;
        if (!session_proceed(ear->session, task, now.share, now.time_s, error) ||
            !player_take(ear->place, INT64_MAX, &piece, error))
            return false;
        if (ear->beam && !pass_on(ear, piece.samples, piece.n_frames, error))
            return false;
        if (!is_screened)
            health_hear(ear->channels.samples, piece.first_frame, piece.samples, piece.n_frames);
    }
    screening_judge(&ear->channels);
    for (int frame = 0; ear->beam && frame < bc_beam_latency(ear->beam); frame++)
        if (!pass_on(ear, ear->silence, 1, error))
            return false;
    return !ear->beam || !ear->band || tuner_finish(ear->band, error);
}

static bool make_tuner(listener *ear, const settings *set, const bc_info *info, bc_error *error)
{
    const bc_config *c = &ear->config;
    tuner_spec spec = {c->rate_hz, {c->band_hz[0], c->band_hz[1]}, set->shifts, write_sound, ear};
    if (!IS_GIVEN(set, band))
        return !set->shifts ||
               FAIL(error, BC_ERROR_SETTING,
                    "--shift needs the band to move, such as --band 28k:36k; one in "
                    "an option file does not count");
    if (c->band == BC_BAND_USEFUL)
        memcpy(spec.band_hz, info->useful_band_hz, sizeof spec.band_hz);
    if (c->band == BC_BAND_LINE) {
        spec.band_hz[0] = fmax(c->band_hz[0] - line_width_hz / 2, 0);
        spec.band_hz[1] = c->band_hz[0] + line_width_hz / 2;
    }
    if (!(spec.band_hz[0] >= 0 && spec.band_hz[0] < spec.band_hz[1]))
        return FAIL(error, BC_ERROR_SETTING, "--band is %g:%g; give the lower edge first",
                    spec.band_hz[0], spec.band_hz[1]);
    if (spec.band_hz[0] >= c->rate_hz / 2)
        return FAIL(error, BC_ERROR_INPUT,
                    "--band begins at %g Hz, and a rate of %g Hz holds nothing above %g; lower the "
                    "band, or record at a higher --rate",
                    spec.band_hz[0], c->rate_hz, c->rate_hz / 2);
    const double top_hz = fmin(
        c->rate_hz / 2, set->shifts ? spec.band_hz[0] + TUNER_TOP_HZ - TUNER_LOW_HZ : INFINITY);
    if (spec.band_hz[1] > top_hz)
        notices_raise(&ear->found, NOTICE_BAND_CUT,
                      "the band is cut at %g Hz, since the sample rate holds no more", top_hz);
    spec.band_hz[1] = fmin(spec.band_hz[1], top_hz);
    ear->band = tuner_create(&spec, error);
    return ear->band != NULL;
}

/* A stream is heard only once, so its bad channels can be named but not left out. */
static bool make_beam(listener *ear, const settings *set, const double point_m[3], bc_error *error)
{
    const sound_facts *facts = sound_describe(ear->input);
    ear->place = player_create(ear->input, error);
    if (!ear->place || !screening_start(&ear->channels, &ear->microphones, set, facts, 0, error))
        return false;
    ear->channels.may_leave_out &= facts->origin == SOUND_FILE;
    if (facts->origin == SOUND_FILE && !(pass_all(ear, error) && player_seek(ear->place, 0, error)))
        return false;
    ear->beam = bc_beam_create(&ear->config, error);
    ear->n_to_skip = ear->beam ? bc_beam_latency(ear->beam) : 0;
    return ear->beam && bc_beam_aim(ear->beam, point_m, error);
}

static bool listen_to(listener *ear, settings *set, bc_error *error)
{
    bc_session *session = ear->session;
    ear->input = rig_open(&ear->microphones, set, error);
    if (!ear->input)
        return false;
    ear->config = rig_config(&ear->microphones, set);
    bc_info info = {.size = sizeof info};
    double point_m[3];
    if (!bc_config_check(&ear->config, &info, error) ||
        !area_find_position(set->areas.items, &info, point_m, error) ||
        !make_tuner(ear, set, &info, error) || !make_beam(ear, set, point_m, error))
        return false;
    const double rate_hz = set->shifts ? TUNER_RATE_HZ : ear->config.rate_hz;
    const double max_frames =
        ceil((double)sound_describe(ear->input)->n_frames * rate_hz / ear->config.rate_hz);
    if (!sound_result_open(&ear->made, session, 1, rate_hz, (int64_t)fmin(max_frames, 0x1p62),
                           error))
        return false;
    rig_tell(&ear->microphones, ear->input, session);
    if (!sound_result_close(&ear->made, pass_all(ear, error), error))
        return false;
    rig_tell(&ear->microphones, ear->input, session);
    screening_add_new_notices(&ear->channels, &ear->found);
    const player_state heard = player_look(ear->place);
    if (heard.dropped_s > 0)
        notices_raise(&ear->found, NOTICE_DROPPED_SOUND, "%.3f s of sound were dropped",
                      heard.dropped_s);
    session_tell_new(session, &ear->found);
    session_say(session, "wrote %.2f s of the sound from %.3g,%.3g,%.3g m%s",
                (double)heard.position / ear->config.rate_hz, point_m[0], point_m[1], point_m[2],
                rig_is_calibrated(&ear->microphones) ? ", in pascals" : "");
    return true;
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    listener *ear = state;
    settings *set = &session->used;
    if (!sound_result_check(session, error))
        return false;
    if (set->areas.count != 1)
        return FAIL(error, BC_ERROR_SETTING,
                    "listen needs one point, such as --at 0.2,0.1 or --at 10,5deg, and has %d",
                    set->areas.count);
    if (set->distance.is_auto)
        return FAIL(error, BC_ERROR_SETTING,
                    "listen needs --distance in metres; `beamcam map --distance auto` finds it");
    ear->session = session;
    const bool is_done = rig_check_end(set, error) && listen_to(ear, set, error);
    bc_beam_destroy(ear->beam);
    tuner_destroy(ear->band);
    screening_end(&ear->channels);
    player_destroy(ear->place);
    sound_close(ear->input);
    return is_done;
}

bool bc_session_listen(bc_session *session, bc_error *error)
{
    static const job_kind kind = {LISTEN, sizeof(listener), run};
    return session_run(session, &kind, error) != NULL;
}
