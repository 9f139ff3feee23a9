/* beamcam calibrate: each channel's factor, from the level at which it heard a calibrator. */
#include "src/cli/commands.h"
#include "src/cli/interrupt.h"
#include "src/cli/report.h"
#include "src/common/sort.h"
#include "src/io/export/output.h"
#include "src/toolkit/checks/calibrator_tones.h"

#include <string.h>

/* Healthy channels of real arrays lie up to 16 dB from the median. */
static const double odd_db = 6, absurd_db = 20;

typedef struct {
    const options *opts;
    int n_channels;
    double gain_pa;
    bool is_needed[BC_MAX_MICS];
    visit visits[BC_MAX_MICS];
} survey;

static bool mark_channels(survey *s, const channel_list *list, bool is_needed, const char *option,
                          bc_error *error)
{
    for (int i = 0; i < list->count; i++) {
        if (list->channels[i] >= s->n_channels)
            return FAIL(error, BC_ERROR_INPUT,
                        "%s names channel %d, but the sound has channels 1 to %d", option,
                        list->channels[i] + 1, s->n_channels);
        s->is_needed[list->channels[i]] = is_needed;
    }
    return true;
}

/* A take's own rig says which channels have microphones, and what gain the factors go with. */
static bool choose_channels(survey *s, const sound_facts *facts, bc_error *error)
{
    const options *opts = s->opts;
    take_rig stored;
    const bool has_rig = facts->stored_rig && take_decode_rig(facts->stored_rig, &stored, error);
    s->n_channels = facts->n_channels;
    s->gain_pa = opts->gain_pa > 0               ? opts->gain_pa
                 : has_rig && stored.gain_pa > 0 ? stored.gain_pa
                                                 : 1;
    for (int channel = 0; channel < s->n_channels; channel++)
        s->is_needed[channel] = opts->channels.count == 0 && !has_rig;
    for (int m = 0; has_rig && opts->channels.count == 0 && m < stored.array.n_mics; m++)
        s->is_needed[stored.channels[m]] = !stored.is_excluded[m] || options_has(opts, "exclude");
    return mark_channels(s, &opts->channels, true, "--channels", error) &&
           mark_channels(s, &opts->excluded, false, "--exclude", error);
}

static double find_median(const survey *s, bool of_tones)
{
    double values[BC_MAX_MICS] = {0};
    int count = 0;
    for (const visit *heard = s->visits; heard < s->visits + s->n_channels; heard++)
        if (s->is_needed[heard - s->visits] && heard->power > 0)
            values[count++] = of_tones ? heard->tone_hz : heard->power;
    sort_ascending(values, count);
    return values[count / 2];
}

/* A calibrator that is carried from one microphone to the next is heard faintly by them all, and a
 * steady tone of another pitch is hum. */
static bool check_visits(const survey *s, bc_error *error)
{
    const double median = find_median(s, false), tone_hz = find_median(s, true);
    char missing[200] = "";
    int n_missing = 0;
    for (int channel = 0; channel < s->n_channels; channel++) {
        const visit *heard = &s->visits[channel];
        const double against_db = 10 * log10(heard->power / median);
        if (!s->is_needed[channel])
            continue;
        const bool is_tone = fabs(heard->tone_hz / tone_hz - 1) <= 0.05;
        if (heard->is_clipped && is_tone)
            return FAIL(error, BC_ERROR_INPUT,
                        "the calibrator clips channel %d at %.1f s; lower the recorder's gain or "
                        "the calibrator's level, and record again",
                        channel + 1, s->opts->start_s + heard->start_s);
        if (against_db > absurd_db)
            return FAIL(
                error, BC_ERROR_INPUT,
                "channel %d heard a tone %.0f dB louder than most did, so those may have heard "
                "only its leakage; visit each microphone, or name the visited ones with --channels",
                channel + 1, against_db);
        if (!(against_db > -absurd_db) || !is_tone)
            snprintf(missing + strlen(missing), sizeof missing - strlen(missing), "%s%d",
                     n_missing++ ? "," : "", channel + 1);
        else if (fabs(against_db) > odd_db)
            fprintf(stderr,
                    "beamcam: warning: channel %d heard the calibrator at %+.1f dB against the "
                    "median; was it seated?\n",
                    channel + 1, against_db);
    }
    return n_missing == 0 ||
           FAIL(error, BC_ERROR_INPUT,
                "no steady calibrator was heard on channel%s %s; hold it still on each microphone "
                "for a second or more, or leave channels out with --exclude",
                n_missing == 1 ? "" : "s", missing);
}

static double find_factor(const survey *s, int channel)
{
    return s->is_needed[channel] ? sqrt(level_to_power(LEVEL_SPL, s->opts->calibrator_db) /
                                        s->visits[channel].power) /
                                       s->gain_pa
                                 : 1;
}

static void write_text(const survey *s, FILE *file)
{
    fprintf(file, "# Pascals at sample value 1, from a calibrator of %g dB SPL\n",
            s->opts->calibrator_db);
    fprintf(file, "# " CALIBRATION_GAIN_MARK "%.10g\n", s->gain_pa);
    fputs("channel,factor\n", file);
    for (int channel = 0; channel < s->n_channels; channel++) {
        const visit *heard = &s->visits[channel];
        fprintf(file, "%d,%#.6g  # ", channel + 1, find_factor(s, channel));
        if (s->is_needed[channel])
            fprintf(file, "%.2f dB FS at %.0f Hz, for %.1f s from %.1f s\n",
                    level_from_power(LEVEL_FS, heard->power), heard->tone_hz, heard->duration_s,
                    s->opts->start_s + heard->start_s);
        else
            fputs("not measured\n", file);
    }
}

static void write_xml(const survey *s, FILE *file)
{
    fputs("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<Calib name=\"beamcam\">\n", file);
    for (int channel = 0; channel < s->n_channels; channel++)
        fprintf(file, "  <pos Name=\"Point %d\" factor=\"%.6g\"/>\n", channel + 1,
                find_factor(s, channel));
    fprintf(file, "  <!-- " CALIBRATION_GAIN_MARK "%.10g -->\n</Calib>\n", s->gain_pa);
}

static bool calibrate(survey *s, sound *input, bc_error *error)
{
    const sound_facts *facts = sound_describe(input);
    report_warning(facts->warning);
    if (facts->origin == SOUND_CARD) {
        fputs("beamcam: listening; hold the calibrator on each microphone in turn, and then press "
              "Ctrl-C\n",
              stderr);
        interrupt_catch();
    }
    if (!choose_channels(s, facts, error) ||
        !visits_find(input, interrupt_has_come, s->visits, error) || !check_visits(s, error))
        return false;
    for (int i = 0; i < s->opts->n_outputs; i++) {
        output out;
        if (!output_open(&out, s->opts->outputs[i], error))
            return false;
        (has_extension(out.name, ".xml") ? write_xml : write_text)(s, out.file);
        if (!output_close(&out, true, error))
            return false;
    }
    write_text(s, stdout);
    return true;
}

bool command_calibrate(options *opts, bc_error *error)
{
    if (opts->n_outputs == 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "calibrate needs an output: -o FILE.txt, or FILE.xml for Acoular");
    int n_asked = 0;
    for (int i = 0; i < opts->channels.count; i++)
        n_asked = opts->channels.channels[i] < n_asked ? n_asked : opts->channels.channels[i] + 1;
    if (opts->inputs[0] && sound_is_card(opts->inputs[0]) && n_asked == 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "say which channels of %s have microphones, such as --channels 1-16",
                    opts->inputs[0]);
    survey s = {opts};
    sound *input = rig_open_sound(opts, n_asked, error);
    const bool is_done = input && calibrate(&s, input, error);
    sound_close(input);
    return is_done;
}
