/* beamcam listen: the sound that a source at one point causes at the origin, as long as the input.
 */
#include "src/cli/areas.h"
#include "src/cli/commands.h"
#include "src/cli/progress.h"
#include "src/cli/report.h"
#include "src/io/wav_output.h"

#include <stdlib.h>

typedef struct {
    rig microphones;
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

static bool pass_all(listener *ear, bc_error *error)
{
    progress bar = progress_start("listening");
    bool is_fine = true;
    ear->n_to_skip = bc_beam_latency(ear->beam);
    for (player_state now; now = player_look(ear->place), is_fine && !now.has_ended;) {
        player_piece piece;
        is_fine = player_take(ear->place, INT64_MAX, &piece, error) &&
                  pass_on(ear, piece.samples, piece.n_frames, error);
        progress_show(&bar, now.position, now.end);
    }
    progress_end(&bar);
    for (int frame = 0; is_fine && frame < bc_beam_latency(ear->beam); frame++)
        is_fine = pass_on(ear, ear->silence, 1, error);
    return is_fine;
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
    ear->beam = bc_beam_create(&ear->config, error);
    ear->place = ear->beam && bc_beam_aim(ear->beam, point_m, error)
                     ? player_create(ear->input, error)
                     : NULL;
    if (!ear->place || !wav_output_open(&ear->wav, opts->outputs[0], 1, ear->config.rate_hz, error))
        return false;
    report_rig(&ear->microphones, ear->input);
    if (!wav_output_close(&ear->wav, pass_all(ear, error), error))
        return false;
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
    player_destroy(ear->place);
    sound_close(ear->input);
    free(ear);
    return is_done;
}
