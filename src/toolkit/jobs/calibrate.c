/* calibrate: each channel's factor, from the level at which it heard a calibrator. */
#include "src/common/sort.h"
#include "src/toolkit/checks/calibrator_tones.h"
#include "src/toolkit/rig/rig.h"

#include <string.h>

/* Healthy channels of real arrays lie up to 16 dB from the median. */
static const double odd_db = 6, absurd_db = 20;

typedef struct {
    bc_session *session;
    const settings *set;
    const sound_facts *facts;
    bc_error stop; /* why reading ended early, unless BC_OK */
    int n_channels;
    double gain_pa;
    bool is_needed[BC_MAX_MICS];
    calibrator_tone tones[BC_MAX_MICS];
} calibration_job;

static bool mark_channels(calibration_job *s, const channel_list *list, bool is_needed,
                          const char *option, bc_error *error)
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
static bool choose_channels(calibration_job *s, const sound_facts *facts, bc_error *error)
{
    const settings *set = s->set;
    take_rig stored;
    const bool has_rig = facts->stored_rig && take_decode_rig(facts->stored_rig, &stored, error);
    s->n_channels = facts->n_channels;
    s->gain_pa = set->gain_pa > 0                ? set->gain_pa
                 : has_rig && stored.gain_pa > 0 ? stored.gain_pa
                                                 : 1;
    for (int channel = 0; channel < s->n_channels; channel++)
        s->is_needed[channel] = set->channels.count == 0 && !has_rig;
    for (int m = 0; has_rig && set->channels.count == 0 && m < stored.array.n_mics; m++)
        s->is_needed[stored.channels[m]] = !stored.is_excluded[m] || IS_GIVEN(set, excluded);
    return mark_channels(s, &set->channels, true, "--channels", error) &&
           mark_channels(s, &set->excluded, false, "--exclude", error);
}

static double find_median(const calibration_job *s, bool of_tones)
{
    double values[BC_MAX_MICS] = {0};
    int count = 0;
    for (const calibrator_tone *heard = s->tones; heard < s->tones + s->n_channels; heard++)
        if (s->is_needed[heard - s->tones] && heard->power > 0)
            values[count++] = of_tones ? heard->tone_hz : heard->power;
    sort_ascending(values, count);
    return values[count / 2];
}

static void doubt_seating(const calibration_job *s, int channel, double against_db)
{
    notice odd;
    notice_set(&odd, NOTICE_ODD_GAIN,
               "channel %d heard the calibrator at %+.1f dB against the median; was it seated?",
               channel + 1, against_db);
    notice_set_channel(&odd, channel);
    session_tell(s->session, &odd);
}

/* A calibrator that is carried from one microphone to the next is heard faintly by them all, and a
 * steady tone of another pitch is hum. */
static bool check_tones(const calibration_job *s, bc_error *error)
{
    const double median = find_median(s, false), tone_hz = find_median(s, true);
    char missing[200] = "";
    int n_missing = 0;
    for (int channel = 0; channel < s->n_channels; channel++) {
        const calibrator_tone *heard = &s->tones[channel];
        const double against_db = 10 * log10(heard->power / median);
        if (!s->is_needed[channel])
            continue;
        const bool is_tone = fabs(heard->tone_hz / tone_hz - 1) <= 0.05;
        if (heard->is_clipped && is_tone)
            return FAIL(error, BC_ERROR_INPUT,
                        "the calibrator clips channel %d at %.1f s; lower the recorder's gain or "
                        "the calibrator's level, and record again",
                        channel + 1, s->set->start_s + heard->start_s);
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
            doubt_seating(s, channel, against_db);
    }
    return n_missing == 0 ||
           FAIL(error, BC_ERROR_INPUT,
                "no steady calibrator was heard on channel%s %s; hold it still on each microphone "
                "for a second or more, or leave channels out with --exclude",
                n_missing == 1 ? "" : "s", missing);
}

static double find_factor(const calibration_job *s, int channel)
{
    return s->is_needed[channel]
               ? sqrt(level_to_power(LEVEL_SPL, s->set->calibrator_db) / s->tones[channel].power) /
                     s->gain_pa
               : 1;
}

static void write_text(const calibration_job *s, FILE *file)
{
    fprintf(file, "# Pascals at sample value 1, from a calibrator of %g dB SPL\n",
            s->set->calibrator_db);
    fprintf(file, "# " CALIBRATION_GAIN_MARK "%.10g\n", s->gain_pa);
    fputs("channel,factor\n", file);
    for (int channel = 0; channel < s->n_channels; channel++) {
        const calibrator_tone *heard = &s->tones[channel];
        fprintf(file, "%d,%#.6g  # ", channel + 1, find_factor(s, channel));
        if (s->is_needed[channel])
            fprintf(file, "%.2f dB FS at %.0f Hz, for %.1f s from %.1f s\n",
                    level_from_power(LEVEL_FS, heard->power), heard->tone_hz, heard->duration_s,
                    s->set->start_s + heard->start_s);
        else
            fputs("not measured\n", file);
    }
}

static void write_xml(const calibration_job *s, FILE *file)
{
    fputs("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<Calib name=\"beamcam\">\n", file);
    for (int channel = 0; channel < s->n_channels; channel++)
        fprintf(file, "  <pos Name=\"Point %d\" factor=\"%.6g\"/>\n", channel + 1,
                find_factor(s, channel));
    fprintf(file, "  <!-- " CALIBRATION_GAIN_MARK "%.10g -->\n</Calib>\n", s->gain_pa);
}

/* Any name but FILE.xml gets the table. */
static bool write_factors(void *state, const char *format, FILE *file, bc_error *error)
{
    (void)error;
    if (has_extension(format, ".xml"))
        write_xml(state, file);
    else
        write_text(state, file);
    return true;
}

/* A card is heard until the caller stops it. */
static bool goes_on(void *context, int64_t n_frames_read)
{
    calibration_job *s = context;
    const double sound_s = (double)n_frames_read / s->facts->rate_hz;
    if (s->facts->origin == SOUND_CARD)
        return session_goes_on(s->session, "calibrating", sound_s);
    const double share =
        s->facts->origin == SOUND_FILE ? (double)n_frames_read / (double)s->facts->n_frames : NAN;
    return session_proceed(s->session, "reading", share, sound_s, &s->stop);
}

static bool find_tones(calibration_job *s, sound *input, bc_error *error)
{
    s->facts = sound_describe(input);
    session_tell_bunch(s->session, &s->facts->warnings);
    if (!choose_channels(s, s->facts, error) ||
        !calibrator_find_tones(input, (calibrator_watch){goes_on, s}, s->tones, error))
        return false;
    *error = s->stop;
    return error->status == BC_OK;
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    calibration_job *s = state;
    const settings *set = s->set = &session->used;
    s->session = session;
    if (set->outputs.count == 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "calibrate needs an output: -o FILE.txt, or FILE.xml for Acoular");
    int n_asked = 0;
    for (int i = 0; i < set->channels.count; i++)
        n_asked = set->channels.channels[i] < n_asked ? n_asked : set->channels.channels[i] + 1;
    if (set->n_inputs > 0 && sound_is_card(set->inputs[0]) && n_asked == 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "say which channels of %s have microphones, such as --channels 1-16",
                    set->inputs[0]);
    sound *input = rig_open_sound(set, n_asked, error);
    const bool is_heard = input && find_tones(s, input, error);
    sound_close(input);
    return is_heard && check_tones(s, error) && session_save_outputs(session, error);
}

bool bc_session_calibrate(bc_session *session, bc_error *error)
{
    static const job_kind kind = {CALIBRATE, sizeof(calibration_job), run, .formats = ".txt|.xml",
                                  .write = write_factors};
    return session_run(session, &kind, error) != NULL;
}
