/* beamcam record: every channel unchanged, with the rig inside, until the input ends or Ctrl-C. */
#include "src/cli/commands.h"
#include "src/cli/interrupt.h"
#include "src/cli/report.h"
#include "src/clock.h"
#include "src/live/recorder.h"

#include <unistd.h>

/* How long the disk may stall. */
static const double history_s = 30;

static bool record_feed(feed *sounds, const char *path, const take_rig *mics, bc_error *error)
{
    recorder *rec = recorder_start(sounds, 0, path, mics, error);
    if (!rec)
        return false;
    const bool has_terminal = isatty(STDERR_FILENO);
    recorder_state state;
    while (state = recorder_look(rec), !state.is_done && !interrupt_has_come()) {
        if (has_terminal)
            fprintf(stderr, "\rrecording: %.1f s; Ctrl-C stops ", state.recorded_s);
        clock_sleep_until(clock_now_s() + 0.05);
    }
    if (has_terminal)
        fputc('\n', stderr);
    if (!recorder_finish(rec, &state, error))
        return false;
    const sound_facts *facts = feed_describe(sounds);
    if (state.lost_s > 0)
        fprintf(stderr,
                "beamcam: warning: the card dropped %.3f s of sound, which the recording lacks\n",
                state.lost_s);
    fprintf(stderr, "beamcam: recorded %.2f s of %d channels at %g Hz in %s\n", state.recorded_s,
            facts->n_channels, facts->rate_hz, path);
    *error = feed_look(sounds, 0, false).failure;
    return error->status == BC_OK;
}

/* A take whose rig does not fit its sound would be found out only after the event. */
static bool check_rig(bc_config config, bc_error *error)
{
    config.backend = BC_BACKEND_CPU;
    config.width = config.height = 1;
    config.band = BC_BAND_LINE;
    config.band_hz[0] = config.rate_hz / 4;
    bc_imager *imager = bc_imager_create(&config, error);
    bc_imager_destroy(imager);
    return imager != NULL;
}

bool command_record(options *opts, bc_error *error)
{
    if (opts->n_outputs != 1 || !has_extension(opts->outputs[0], ".wav"))
        return FAIL(error, BC_ERROR_SETTING, "record needs one output: -o FILE.wav");
    rig r;
    bc_config config;
    sound *input = rig_open(&r, opts, &config, error);
    feed *sounds = NULL;
    if (input && check_rig(config, error)) {
        report_rig(&r, input);
        interrupt_catch();
        sounds = feed_create(input, history_s, true, error);
    }
    const bool is_done = sounds && record_feed(sounds, opts->outputs[0], &r.mics, error);
    feed_destroy(sounds);
    sound_close(input);
    return is_done;
}
