#include "src/toolkit/rig/rig.h"

#include "src/common/focus_kinds.h"
#include "src/common/sort.h"
#include "src/io/video/take_video.h"
#include "src/toolkit/rig/channels.h"
#include "src/toolkit/rig/conditions.h"
#include "src/toolkit/settings/unused.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double odd_factor = 6.4; /* 16 dB, which healthy channels of real arrays reach */

static bool choose_channels(rig *r, const settings *set, bc_error *error)
{
    const int n_mics = r->mics.array.n_mics, count = set->channels.count;
    if (count > 0 && count != n_mics)
        return FAIL(error, BC_ERROR_SETTING,
                    "--channels names %d channel%s but the array has %d microphones; give one for "
                    "each, and leave any out with --exclude",
                    count, count == 1 ? "" : "s", n_mics);
    r->has_channels = count > 0;
    for (int m = 0; m < n_mics; m++)
        r->mics.channels[m] = r->has_channels ? set->channels.channels[m] : m;
    return true;
}

bool rig_load(rig *r, const settings *set, bc_error *error)
{
    if (!set->array)
        return FAIL(
            error, BC_ERROR_SETTING,
            "%s needs the microphones' positions; give --array with a text file or a preset "
            "such as uma16",
            set->command_name);
    const array_spec spec = settings_array(set);
    r->mics = (take_rig){.gain_pa = set->gain_pa};
    return array_load(&spec, &r->mics.array, error) && choose_channels(r, set, error);
}

static bool load_calibration(rig *r, const settings *set, bc_error *error)
{
    if (set->calibration && strcmp(set->calibration, "none") == 0) {
        r->mics.cal.n_channels = 0;
        return true;
    }
    return !set->calibration || calibration_load(set->calibration, &r->mics.cal, error);
}

bool rig_read_files(rig *r, const settings *set, bc_error *error)
{
    r->has_read_files = rig_load(r, set, error) && load_calibration(r, set, error);
    return r->has_read_files;
}

static void check_unit(const array_spec *spec, mic_array *stored)
{
    if (spec->unit_m > 0 && spec->unit_m != 1)
        bunch_raise(&stored->warnings, NOTICE_UNUSED_UNIT,
                    "--unit is for an array's file or shape, and the array stored in the recording "
                    "keeps its own size; give --array too, or --unit m");
}

/* Each option that the user gave takes the place of its stored value. Another --array comes with
 * its own orientation, and keeps the stored channels if it has as many microphones. */
static bool merge_stored(rig *r, const settings *set, const take_rig *stored, bc_error *error)
{
    take_rig *mics = &r->mics;
    const array_spec spec = settings_array(set);
    if (!set->array) {
        const array_pose *was = &stored->array.pose, *given = &spec.pose;
        *mics = (take_rig){stored->array};
        array_set_pose(&mics->array,
                       (array_pose){(IS_GIVEN(set, is_centred) ? given : was)->is_centred,
                                    (IS_GIVEN(set, is_mirrored) ? given : was)->is_mirrored,
                                    (IS_GIVEN(set, rotate_deg) ? given : was)->rotate_rad,
                                    (IS_GIVEN(set, tilt_deg) ? given : was)->tilt_rad});
        check_unit(&spec, &mics->array);
        if (!choose_channels(r, set, error))
            return false;
    }
    mics->gain_pa = set->gain_pa > 0 ? set->gain_pa : stored->gain_pa;
    mics->cal = stored->cal;
    if (!r->has_channels && mics->array.n_mics == stored->array.n_mics) {
        r->has_channels = true;
        memcpy(mics->channels, stored->channels, sizeof mics->channels);
    }
    for (int m = 0; m < mics->array.n_mics; m++)
        for (int old = 0; old < stored->array.n_mics; old++) {
            const bool is_same = stored->channels[old] == mics->channels[m];
            mics->is_excluded[m] |= is_same && stored->is_excluded[old] && !IS_GIVEN(set, excluded);
            mics->is_inverted[m] |= is_same && stored->is_inverted[old] && !IS_GIVEN(set, inverted);
        }
    return true;
}

static bool load_measured(rig *r, const settings *set, const char *name,
                          const measurement *measured, bc_error *error)
{
    const array_spec given = settings_array(set),
                     own = {name, 1, given.pose, measured->positions_m[0], measured->n_mics};
    if (!array_load(&own, &r->mics.array, error))
        return false;
    check_unit(&given, &r->mics.array);
    return choose_channels(r, set, error);
}

/* Where there is an --array, it has been loaded. `measured` may be NULL. */
static bool merge_measured(rig *r, settings *set, const char *name, const measurement *measured,
                           bc_error *error)
{
    const bool has_own_array = measured && measured->n_mics > 0;
    if (!set->array &&
        !(has_own_array ? load_measured(r, set, name, measured, error) : rig_load(r, set, error)))
        return false;
    if (!measured)
        return true;
    r->mics.gain_pa = set->gain_pa > 0 ? set->gain_pa : 1;
    return conditions_take(set, name, measured, &r->warnings, error);
}

take_camera rig_describe_camera(const settings *set)
{
    const double *turn_deg = set->camera_turn_deg;
    return (take_camera){set->camera_fov_deg > 0 ? set->camera_fov_deg : set->fov_deg,
                         {set->camera_offset_m[0], set->camera_offset_m[1]},
                         {turn_deg[0], turn_deg[1], turn_deg[2]},
                         set->is_camera_mirrored};
}

/* The take's own video wins over the live camera of an option file. */
static void adopt_video(rig *r, settings *set, const take_camera *stored)
{
    if (stored->fov_deg == 0 || !(set->commands & PICTURING) || set->background ||
        (set->camera && !IS_FROM_FILE(set, camera)) || focus_kind_is_solid(settings_focus(set)))
        return;
    if (access(take_video_name(set->inputs[0], r->video_path), R_OK) != 0) {
        bunch_raise(
            &r->warnings, NOTICE_VIDEO_MISSING,
            "the take was recorded with a camera, but %.300s is missing; keep it beside the "
            "take, or give --background none",
            r->video_path);
        return;
    }
    set->background = r->video_path;
    set->camera = NULL;
    if (!IS_GIVEN(set, camera_fov_deg))
        set->camera_fov_deg = stored->fov_deg;
    if (!IS_GIVEN(set, camera_offset_m))
        memcpy(set->camera_offset_m, stored->offset_m, sizeof stored->offset_m);
    if (!IS_GIVEN(set, camera_turn_deg))
        memcpy(set->camera_turn_deg, stored->turn_deg, sizeof stored->turn_deg);
    if (!IS_GIVEN(set, is_camera_mirrored))
        set->is_camera_mirrored = stored->is_mirrored;
}

static bool complete(rig *r, settings *set, const sound_facts *facts, bc_error *error)
{
    take_rig stored;
    if (!facts->stored_rig)
        return merge_measured(r, set, facts->name, facts->measured, error);
    if (take_decode_rig(facts->stored_rig, &stored, error)) {
        adopt_video(r, set, &stored.camera);
        return merge_stored(r, set, &stored, error);
    }
    error_prefix(error, "%s", facts->name);
    return set->array != NULL;
}

/* A file may count its channels from 0 or from 1, so its list is only compared. */
static void check_listed(take_rig *mics)
{
    mic_array *array = &mics->array;
    const int base = array->listed_channels[0] - mics->channels[0];
    for (int m = 0; m < array->n_mics && array->has_listed; m++)
        if (array->listed_channels[m] - mics->channels[m] != base || base < 0 || base > 1) {
            bunch_raise(
                &array->warnings, NOTICE_LISTED_CHANNELS,
                "the array's file lists channel %d for a microphone that is read from channel "
                "%d; that column is not used, so give the same list with --channels",
                array->listed_channels[m], mics->channels[m] + 1);
            return;
        }
}

static void check_calibration(rig *r, const settings *set)
{
    const take_rig *mics = &r->mics;
    const double gain_pa = mics->gain_pa > 0 ? mics->gain_pa : 1;
    double sorted[BC_MAX_MICS];
    memcpy(sorted, mics->cal.factors, sizeof sorted);
    sort_ascending(sorted, mics->cal.n_channels);
    const double median = sorted[mics->cal.n_channels / 2];
    if (mics->cal.gain_pa > 0 && fabs(mics->cal.gain_pa / gain_pa - 1) > 1e-6)
        bunch_raise(
            &r->warnings, NOTICE_CALIBRATION_GAIN,
            "the calibration was made with --gain %g, and is used with %g, which shifts the "
            "levels by %+.1f dB",
            mics->cal.gain_pa, gain_pa, 20 * log10(gain_pa / mics->cal.gain_pa));
    else if (mics->cal.gain_pa == 0 && gain_pa != 1 && !set->calibration != (set->gain_pa == 0))
        bunch_raise(&r->warnings, NOTICE_APPLIED_TWICE,
                    "the %s stored in the recording is applied as well as --%s; %s leaves it out",
                    set->calibration ? "gain" : "calibration",
                    set->calibration ? "calibration" : "gain",
                    set->calibration ? "--gain 1" : "--calibration none");
    for (int m = 0; m < mics->array.n_mics; m++) {
        const double factor = fabs(r->gains[m]) / gain_pa;
        if (factor > 0 && fmax(factor / median, median / factor) > odd_factor) {
            notice *odd = bunch_raise(
                &r->warnings, NOTICE_ODD_GAIN,
                "channel %d has the calibration factor %g, against a median of %g; correct it "
                "if that is a slip, or leave the channel out with --exclude",
                mics->channels[m] + 1, factor, median);
            notice_set_channel(odd, mics->channels[m]);
            return;
        }
    }
}

static bool calibrate(rig *r, const settings *set, int n_channels, bc_error *error)
{
    take_rig *mics = &r->mics;
    if (!r->has_read_files && !load_calibration(r, set, error))
        return false;
    if (mics->cal.n_channels > 0 && mics->cal.n_channels != n_channels)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has %d factor%s but the input has %d channels; give one for each channel, "
                    "in use or not",
                    set->calibration ? set->calibration : "the stored calibration",
                    mics->cal.n_channels, mics->cal.n_channels == 1 ? "" : "s", n_channels);
    for (int m = 0; m < mics->array.n_mics; m++) {
        const double factor =
            mics->channels[m] < mics->cal.n_channels ? mics->cal.factors[mics->channels[m]] : 1;
        r->gains[m] = mics->is_excluded[m] ? 0
                                           : (mics->is_inverted[m] ? -factor : factor) *
                                                 (mics->gain_pa > 0 ? mics->gain_pa : 1);
    }
    if (mics->cal.n_channels > 0)
        check_calibration(r, set);
    return true;
}

static bool mark_mics(const take_rig *mics, const channel_list *list, const char *option,
                      bool *is_marked, bc_error *error)
{
    for (int i = 0; i < list->count; i++) {
        int m = 0;
        while (m < mics->array.n_mics && mics->channels[m] != list->channels[i])
            m++;
        if (m == mics->array.n_mics)
            return FAIL(error, BC_ERROR_SETTING,
                        "%s names channel %d, which none of the %d microphones is on; count the "
                        "input's channels, from 1",
                        option, list->channels[i] + 1, mics->array.n_mics);
        is_marked[m] = true;
    }
    return true;
}

static bool connect_channels(rig *r, const settings *set, int n_channels, bc_error *error)
{
    take_rig *mics = &r->mics;
    const int n_mics = mics->array.n_mics;
    if (!r->has_channels && n_channels == mics->array.n_channels) {
        r->has_channels = r->has_own_channels = true;
        for (int m = 0; m < n_mics; m++)
            mics->channels[m] = mics->array.own_channels[m];
    }
    check_listed(mics);
    return mark_mics(mics, &set->excluded, "--exclude", mics->is_excluded, error) &&
           mark_mics(mics, &set->inverted, "--invert", mics->is_inverted, error) &&
           calibrate(r, set, n_channels, error);
}

int rig_count_channels(const rig *r)
{
    int count = r->has_channels ? 0 : r->mics.array.n_channels;
    for (int m = 0; m < r->mics.array.n_mics; m++)
        count = r->mics.channels[m] < count ? count : r->mics.channels[m] + 1;
    return count;
}

bc_config rig_config(const rig *r, const settings *set)
{
    bc_config config = settings_config(set);
    config.n_mics = r->mics.array.n_mics;
    config.positions_m = (const double *)r->mics.array.positions_m;
    config.gains = r->gains;
    config.channels = r->has_channels ? r->mics.channels : NULL;
    config.n_channels = r->n_channels;
    config.rate_hz = r->rate_hz;
    if (r->given) {
        config.frequencies_hz = r->given->frequencies_hz;
        config.n_frequencies = r->given->n_frequencies;
    }
    return config;
}

static sound *open_sound(const settings *set, int n_channels, bc_error *error)
{
    sound_spec spec = set->buffer.samples.values
                          ? set->buffer
                          : (sound_spec){.n_channels = n_channels, .rate_hz = set->rate_hz};
    spec.names = set->inputs;
    spec.n_names = set->n_inputs;
    spec.start_s = set->start_s;
    spec.duration_s = set->duration_s;
    spec.raw = set->raw;
    spec.is_rate_given = IS_GIVEN(set, rate_hz);
    return sound_open(&spec, error);
}

sound *rig_open_sound(const settings *set, int n_channels, bc_error *error)
{
    if (set->n_inputs == 0)
        error_set(error, BC_ERROR_SETTING,
                  "%s needs an input: a sound file, alsa:DEVICE, or - for standard input",
                  set->command_name);
    else if (set->matrices.values)
        error_set(error, BC_ERROR_SETTING, "%s needs sound; map and spectrum take matrices",
                  set->command_name);
    else if (set->frequencies)
        error_set(
            error, BC_ERROR_SETTING,
            "--frequencies describes a file of matrices; choose from the sound in %s with --band",
            set->inputs[0]);
    else if (outputs_check(set, error))
        return open_sound(set, n_channels, error);
    return NULL;
}

sound *rig_open(rig *r, settings *set, bc_error *error)
{
    if (!r->has_read_files && set->n_inputs > 0 && (set->array || sound_is_card(set->inputs[0])) &&
        !rig_load(r, set, error))
        return NULL;
    sound *input = rig_open_sound(set, rig_count_channels(r), error);
    const sound_facts *facts = input ? sound_describe(input) : NULL;
    if (!facts || !complete(r, set, facts, error) ||
        !connect_channels(r, set, facts->n_channels, error) ||
        !channels_check(r, set, input, error)) {
        sound_close(input);
        return NULL;
    }
    r->n_channels = facts->n_channels;
    r->rate_hz = facts->rate_hz;
    unused_check(set, facts, &r->warnings);
    return input;
}

/* Matrices that lack just as many rows as --exclude names were saved without those microphones. */
static void restore_rows(const rig *r, const settings *set, matrix_file *given)
{
    const int n_mics = r->mics.array.n_mics;
    bool is_absent[BC_MAX_MICS] = {false};
    int n_absent = 0;
    for (int i = 0; i < set->excluded.count; i++) {
        const int channel = set->excluded.channels[i];
        if (channel >= n_mics || is_absent[channel])
            continue;
        is_absent[channel] = true;
        n_absent++;
    }
    if (!r->has_channels && given->n_channels + n_absent == n_mics)
        matrices_add_absent(given, is_absent, n_mics);
}

static bool check_matrices(const rig *r, const matrix_file *given, bc_error *error)
{
    const int n_mics = r->mics.array.n_mics;
    return given->n_channels == n_mics || (r->has_channels && given->n_channels > n_mics) ||
           FAIL(error, BC_ERROR_INPUT,
                "%s has matrices of %d microphones but the array has %d; give their --array%s",
                given->name, given->n_channels, n_mics,
                given->n_channels > n_mics ? ", or choose rows with --channels"
                                           : ", or name the missing ones with --exclude");
}

static matrix_spec describe_matrices(const settings *set)
{
    return (matrix_spec){set->inputs[0], set->frequencies, set->matrices};
}

bool rig_detect_matrices(const settings *set, bool *are_matrices, bc_error *error)
{
    const matrix_spec spec = describe_matrices(set);
    *are_matrices = false;
    return set->n_inputs != 1 || set->buffer.samples.values ||
           matrices_detect(&spec, are_matrices, error);
}

static bool connect_matrices(rig *r, settings *set, matrix_file *given, bc_error *error)
{
    const data_facts *data = datafile_describe(given->file);
    r->warnings = data->warnings;
    if (!merge_measured(r, set, given->name, data->measured, error))
        return false;
    restore_rows(r, set, given);
    return connect_channels(r, set, given->n_channels, error) && check_matrices(r, given, error);
}

matrix_file *rig_open_matrices(rig *r, settings *set, bc_error *error)
{
    *r = (rig){0};
    if ((set->array && !rig_load(r, set, error)) || !outputs_check(set, error))
        return NULL;
    const matrix_spec spec = describe_matrices(set);
    matrix_file *given = matrices_open(&spec, error);
    if (!given || !connect_matrices(r, set, given, error)) {
        matrices_close(given);
        return NULL;
    }
    const bool is_changed = set->channels.count > 0 || set->inverted.count > 0 ||
                            r->mics.cal.n_channels > 0 || (set->gain_pa > 0 && set->gain_pa != 1);
    if (is_changed && !datafile_describe(given->file)->measured)
        bunch_raise(&r->warnings, NOTICE_APPLIED_TWICE,
                    "--gain, --calibration, --invert and --channels are applied to the matrices; "
                    "those from "
                    "--save-csm have had them already");
    r->n_channels = given->n_channels;
    r->given = given;
    unused_check(set, NULL, &r->warnings);
    return given;
}

bool rig_check(const rig *r, const settings *set, bc_error *error)
{
    const bc_config config = rig_config(r, set);
    return bc_config_check(&config, &(bc_info){.size = sizeof(bc_info)}, error);
}

void rig_tell(const rig *r, const sound *input, bc_session *session)
{
    session_tell_bunch(session, &sound_describe(input)->warnings);
    session_tell_bunch(session, &r->mics.array.warnings);
    session_tell_bunch(session, &r->warnings);
}

bool rig_check_end(const settings *set, bc_error *error)
{
    return set->n_inputs == 0 || !sound_is_card(set->inputs[0]) || isfinite(set->duration_s) ||
           FAIL(error, BC_ERROR_SETTING,
                "%s never ends; say how long to listen, such as --duration 2", set->inputs[0]);
}

bool rig_is_calibrated(const rig *r)
{
    return r->mics.gain_pa > 0 || r->mics.cal.n_channels > 0;
}

level_unit rig_unit(const rig *r)
{
    return rig_is_calibrated(r) ? LEVEL_SPL : LEVEL_FS;
}
