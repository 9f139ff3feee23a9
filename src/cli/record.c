/* beamcam record: every channel unchanged, with the rig inside, until the input ends or Ctrl-C. */
#include "src/cli/commands.h"
#include "src/cli/interrupt.h"
#include "src/cli/report.h"
#include "src/common/clock.h"
#include "src/io/capture/recorder.h"

#include <stdlib.h>
#include <unistd.h>

/* How long the disk may stall. */
static const double history_s = 30;
static const double screening_memory_s = 1;

/* The recorder's thread has this to itself until it is finished. */
typedef struct {
    const sound_facts *facts;
    screening channels;
    int64_t n_heard, n_judged;
    float samples[SOUND_CHUNK_SAMPLES];
} watch;

static void warn(watch *w)
{
    screening_judge(&w->channels);
    for (finding_kind kind = 0; kind < N_FINDINGS; kind++)
        if (screening_take_news(&w->channels, kind))
            report_warning(w->channels.findings[kind].warning);
    w->n_judged = w->n_heard;
}

/* A bad channel is named while there is still time to mend it. */
static void hear(void *context, const sample *samples, int64_t n_frames)
{
    watch *w = context;
    samples_to_float(w->facts->kind, samples, n_frames * w->facts->n_channels, w->samples);
    health_hear(w->channels.samples, w->n_heard, w->samples, n_frames);
    w->n_heard += n_frames;
    if ((double)(w->n_heard - w->n_judged) > screening_memory_s * w->facts->rate_hz)
        warn(w);
}

static bool record_feed(feed *sounds, const char *path, watch *w, bc_error *error)
{
    recorder *rec = recorder_start(sounds, 0, path, &w->channels.microphones->mics,
                                   (recorder_tap){hear, w}, error);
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
    warn(w);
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

bool command_record(options *opts, bc_error *error)
{
    if (opts->n_outputs != 1 || !has_extension(opts->outputs[0], ".wav"))
        return FAIL(error, BC_ERROR_SETTING, "record needs one output: -o FILE.wav");
    rig r;
    bc_config config;
    sound *input = rig_open(&r, opts, &config, error);
    feed *sounds = NULL;
    watch *w = calloc(1, sizeof *w);
    if (input && (w || FAIL_MEMORY(error)) && rig_check(config, NULL, error) &&
        screening_start(&w->channels, &r, opts, sound_describe(input), screening_memory_s, error)) {
        w->facts = sound_describe(input);
        w->channels.may_leave_out = false;
        report_rig(&r, input);
        interrupt_catch();
        sounds = feed_create(input, history_s, true, error);
    }
    const bool is_done = sounds && record_feed(sounds, opts->outputs[0], w, error);
    feed_destroy(sounds);
    if (w)
        screening_end(&w->channels);
    free(w);
    sound_close(input);
    return is_done;
}
