/* beamcam listen: the sound that a source at one point causes at the origin, as long as the input.
 */
#include "src/cli/areas.h"
#include "src/cli/commands.h"
#include "src/cli/progress.h"
#include "src/cli/report.h"
#include "src/io/export/wav_output.h"

#include <stdlib.h>

typedef struct {
    rig microphones;
    screening channels;
    bc_config config;
    sound *input;
    player *place;
    bc_beam *beam;
    wav_output wav;
    int64_t n_to_skip; /* of the beam's latency */
    float out[SOUND_CHUNK_SAMPLES], silence[BC_MAX_MICS];
} listener;

static bool pass_on(listener *ear, const float *samples, int64_t n_frames, bc_error *error)
{
    const int64_t n_skipped = ear->n_to_skip < n_frames ? ear->n_to_skip : n_frames;
    bc_beam_process(ear->beam, samples, n_frames, ear->out);
    ear->n_to_skip -= n_skipped;
    return wav_output_write(&ear->wav, ear->out + n_skipped, n_frames - n_skipped, error);
}

/* Before there is a beam, this only screens the channels. */
static bool pass_all(listener *ear, bc_error *error)
{
    const bool is_screened = ear->beam && sound_describe(ear->input)->origin == SOUND_FILE;
    progress bar = progress_start(ear->beam ? "listening" : "looking through");
    bool is_fine = true;
    for (player_state now; now = player_look(ear->place), is_fine && !now.has_ended;) {
        player_piece piece;
        is_fine = player_take(ear->place, INT64_MAX, &piece, error) &&
                  (!ear->beam || pass_on(ear, piece.samples, piece.n_frames, error));
        if (is_fine && !is_screened)
            health_hear(ear->channels.samples, piece.first_frame, piece.samples, piece.n_frames);
        progress_show(&bar, now.position, now.end);
    }
    progress_end(&bar);
    screening_judge(&ear->channels);
    for (int frame = 0; is_fine && ear->beam && frame < bc_beam_latency(ear->beam); frame++)
        is_fine = pass_on(ear, ear->silence, 1, error);
    return is_fine;
}

/* A stream is heard only once, so its bad channels can be named but not left out. */
static bool make_beam(listener *ear, const options *opts, const double point_m[3], bc_error *error)
{
    const sound_facts *facts = sound_describe(ear->input);
    ear->place = player_create(ear->input, error);
    if (!ear->place || !rig_check(ear->config, NULL, error) ||
        !screening_start(&ear->channels, &ear->microphones, opts, facts, 0, error))
        return false;
    ear->channels.may_leave_out &= facts->origin == SOUND_FILE;
    if (facts->origin == SOUND_FILE && !(pass_all(ear, error) && player_seek(ear->place, 0, error)))
        return false;
    ear->beam = bc_beam_create(&ear->config, error);
    ear->n_to_skip = ear->beam ? bc_beam_latency(ear->beam) : 0;
    return ear->beam && bc_beam_aim(ear->beam, point_m, error);
}

static bool listen_to(listener *ear, const options *opts, bc_error *error)
{
    double point_m[3];
    ear->input =
        rig_check_end(opts, error) ? rig_open(&ear->microphones, opts, &ear->config, error) : NULL;
    if (!ear->input || !area_find_position(opts->areas, &ear->config, point_m, error))
        return false;
    /* A beam has no band, but a configuration needs one that holds a bin. */
    ear->config.band = BC_BAND_LINE, ear->config.band_hz[0] = ear->config.rate_hz / 4;
    if (!make_beam(ear, opts, point_m, error) ||
        !wav_output_open(&ear->wav, opts->outputs[0], 1, ear->config.rate_hz, error))
        return false;
    report_rig(&ear->microphones, ear->input);
    if (!wav_output_close(&ear->wav, pass_all(ear, error), error))
        return false;
    for (finding_kind kind = 0; kind < N_FINDINGS; kind++)
        report_warning(ear->channels.findings[kind].warning);
    const player_state heard = player_look(ear->place);
    if (heard.dropped_s > 0)
        fprintf(stderr, "beamcam: warning: %.3f s of sound were dropped\n", heard.dropped_s);
    fprintf(stderr, "beamcam: wrote %.2f s of the sound from %.3g,%.3g,%.3g m%s\n",
            (double)heard.position / ear->config.rate_hz, point_m[0], point_m[1], point_m[2],
            rig_is_calibrated(&ear->microphones) ? ", in pascals" : "");
    return true;
}

bool command_listen(options *opts, bc_error *error)
{
    if (opts->n_outputs != 1 || !has_extension(opts->outputs[0], ".wav"))
        return FAIL(error, BC_ERROR_SETTING, "listen needs one output: -o FILE.wav");
    if (opts->n_areas != 1)
        return FAIL(error, BC_ERROR_SETTING,
                    "listen needs one point, such as --at 0.2,0.1 or --at 10,5deg, and has %d",
                    opts->n_areas);
    if (opts->finds_distance)
        return FAIL(error, BC_ERROR_SETTING,
                    "listen needs --distance in metres; `beamcam map --distance auto` finds it");
    listener *ear = calloc(1, sizeof *ear);
    if (!ear)
        return FAIL_MEMORY(error);
    const bool is_done = listen_to(ear, opts, error);
    bc_beam_destroy(ear->beam);
    screening_end(&ear->channels);
    player_destroy(ear->place);
    sound_close(ear->input);
    free(ear);
    return is_done;
}
