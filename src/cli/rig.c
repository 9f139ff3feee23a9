#include "src/cli/rig.h"

#include "src/common/sort.h"

#include <stdio.h>
#include <string.h>

static const double odd_factor = 6.4; /* 16 dB, which healthy channels of real arrays reach */

static bool choose_channels(rig *r, const options *opts, bc_error *error)
{
    const int n_mics = r->mics.array.n_mics, count = opts->channels.count;
    if (count > 0 && count != n_mics)
        return FAIL(error, BC_ERROR_SETTING,
                    "--channels names %d channel%s but the array has %d microphones; give one for "
                    "each, and leave any out with --exclude",
                    count, count == 1 ? "" : "s", n_mics);
    r->has_channels = count > 0;
    for (int m = 0; m < n_mics; m++)
        r->mics.channels[m] = r->has_channels ? opts->channels.channels[m] : m;
    return true;
}

bool rig_load(rig *r, const options *opts, bc_error *error)
{
    if (!opts->array.name)
        return FAIL(
            error, BC_ERROR_SETTING,
            "%s needs the microphones' positions; give --array with a text file or a preset "
            "such as uma16",
            opts->command_name);
    r->mics = (take_rig){.is_mirrored = opts->array.mirror,
                         .rotate_rad = opts->array.rotate_rad,
                         .gain_pa = opts->gain_pa};
    return array_load(&opts->array, &r->mics.array, error) && choose_channels(r, opts, error);
}

/* Each option that the user gave takes the place of its stored value. Another --array comes with
 * its own orientation, and keeps the stored channels if it has as many microphones. */
static bool merge_stored(rig *r, const options *opts, const take_rig *stored, bc_error *error)
{
    take_rig *mics = &r->mics;
    if (!opts->array.name) {
        *mics = (take_rig){
            stored->array, options_has(opts, "mirror") ? opts->array.mirror : stored->is_mirrored,
            options_has(opts, "rotate") ? opts->array.rotate_rad : stored->rotate_rad};
        if (mics->is_mirrored != stored->is_mirrored || mics->rotate_rad != stored->rotate_rad) {
            array_orient(&mics->array, false, -stored->rotate_rad);
            array_orient(&mics->array, mics->is_mirrored != stored->is_mirrored, mics->rotate_rad);
        }
        if (opts->array.unit_m > 0 && opts->array.unit_m != 1)
            snprintf(
                mics->array.warning, sizeof mics->array.warning,
                "--unit is for an array's file or shape, and the array stored in the recording "
                "keeps its own size; give --array too, or --unit m");
        if (!choose_channels(r, opts, error))
            return false;
    }
    mics->gain_pa = opts->gain_pa > 0 ? opts->gain_pa : stored->gain_pa;
    mics->cal = stored->cal;
    if (!r->has_channels && mics->array.n_mics == stored->array.n_mics) {
        r->has_channels = true;
        memcpy(mics->channels, stored->channels, sizeof mics->channels);
    }
    for (int m = 0; m < mics->array.n_mics; m++)
        for (int old = 0; old < stored->array.n_mics; old++) {
            const bool is_same = stored->channels[old] == mics->channels[m];
            mics->is_excluded[m] |=
                is_same && stored->is_excluded[old] && !options_has(opts, "exclude");
            mics->is_inverted[m] |=
                is_same && stored->is_inverted[old] && !options_has(opts, "invert");
        }
    return true;
}

static bool complete(rig *r, const options *opts, const sound_facts *facts, bc_error *error)
{
    take_rig stored;
    if (!facts->stored_rig)
        return opts->array.name || rig_load(r, opts, error);
    if (take_decode_rig(facts->stored_rig, &stored, error))
        return merge_stored(r, opts, &stored, error);
    error_prefix(error, "%s", facts->name);
    return opts->array.name != NULL;
}

/* A file may count its channels from 0 or from 1, so its list is only compared. */
static void check_listed(take_rig *mics)
{
    mic_array *array = &mics->array;
    const int base = array->listed_channels[0] - mics->channels[0];
    for (int m = 0; m < array->n_mics && array->has_listed; m++)
        if (array->listed_channels[m] - mics->channels[m] != base || base < 0 || base > 1) {
            snprintf(array->warning, sizeof array->warning,
                     "the array's file lists channel %d for a microphone that is read from channel "
                     "%d; that column is not used, so give the same list with --channels",
                     array->listed_channels[m], mics->channels[m] + 1);
            return;
        }
}

static void check_calibration(rig *r, const options *opts)
{
    const take_rig *mics = &r->mics;
    const double gain_pa = mics->gain_pa > 0 ? mics->gain_pa : 1;
    double sorted[BC_MAX_MICS];
    memcpy(sorted, mics->cal.factors, sizeof sorted);
    sort_ascending(sorted, mics->cal.n_channels);
    const double median = sorted[mics->cal.n_channels / 2];
    if (mics->cal.gain_pa > 0 && fabs(mics->cal.gain_pa / gain_pa - 1) > 1e-6)
        snprintf(r->warning, sizeof r->warning,
                 "the calibration was made with --gain %g, and is used with %g, which shifts the "
                 "levels by %+.1f dB",
                 mics->cal.gain_pa, gain_pa, 20 * log10(gain_pa / mics->cal.gain_pa));
    else if (mics->cal.gain_pa == 0 && gain_pa != 1 && !opts->calibration != (opts->gain_pa == 0))
        snprintf(r->warning, sizeof r->warning,
                 "the %s stored in the recording is applied as well as --%s; %s leaves it out",
                 opts->calibration ? "gain" : "calibration",
                 opts->calibration ? "calibration" : "gain",
                 opts->calibration ? "--gain 1" : "--calibration none");
    for (int m = 0; m < mics->array.n_mics; m++) {
        const double factor = fabs(r->gains[m]) / gain_pa;
        if (factor > 0 && fmax(factor / median, median / factor) > odd_factor)
            snprintf(r->warning, sizeof r->warning,
                     "channel %d has the calibration factor %g, against a median of %g; correct it "
                     "if that is a slip, or leave the channel out with --exclude",
                     mics->channels[m] + 1, factor, median);
    }
}

static bool calibrate(rig *r, const options *opts, int n_channels, bc_error *error)
{
    take_rig *mics = &r->mics;
    if (opts->calibration && strcmp(opts->calibration, "none") == 0)
        mics->cal.n_channels = 0;
    else if (opts->calibration && !calibration_load(opts->calibration, &mics->cal, error))
        return false;
    if (mics->cal.n_channels > 0 && mics->cal.n_channels != n_channels)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has %d factor%s but the input has %d channels; give one for each channel, "
                    "in use or not",
                    opts->calibration ? opts->calibration : "the stored calibration",
                    mics->cal.n_channels, mics->cal.n_channels == 1 ? "" : "s", n_channels);
    for (int m = 0; m < mics->array.n_mics; m++) {
        const double factor =
            mics->channels[m] < mics->cal.n_channels ? mics->cal.factors[mics->channels[m]] : 1;
        r->gains[m] = mics->is_excluded[m] ? 0
                                           : (mics->is_inverted[m] ? -factor : factor) *
                                                 (mics->gain_pa > 0 ? mics->gain_pa : 1);
    }
    if (mics->cal.n_channels > 0)
        check_calibration(r, opts);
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

static bool connect_channels(rig *r, const options *opts, int n_channels, bc_error *error)
{
    take_rig *mics = &r->mics;
    const int n_mics = mics->array.n_mics;
    if (!r->has_channels && n_channels == mics->array.n_channels) {
        r->has_channels = true;
        for (int m = 0; m < n_mics; m++)
            mics->channels[m] = mics->array.own_channels[m];
    }
    check_listed(mics);
    return mark_mics(mics, &opts->excluded, "--exclude", mics->is_excluded, error) &&
           mark_mics(mics, &opts->inverted, "--invert", mics->is_inverted, error) &&
           calibrate(r, opts, n_channels, error);
}

static int count_channels_needed(const rig *r)
{
    int count = r->has_channels ? 0 : r->mics.array.n_channels;
    for (int m = 0; m < r->mics.array.n_mics; m++)
        count = r->mics.channels[m] < count ? count : r->mics.channels[m] + 1;
    return count;
}

static void point_config(const rig *r, const options *opts, int n_channels, bc_config *config)
{
    *config = opts->config;
    config->n_channels = n_channels;
    config->n_mics = r->mics.array.n_mics;
    config->positions_m = (const double *)r->mics.array.positions_m;
    config->gains = r->gains;
    config->channels = r->has_channels ? r->mics.channels : NULL;
}

sound *rig_open_sound(const options *opts, int n_channels, bc_error *error)
{
    if (!opts->inputs[0])
        error_set(error, BC_ERROR_SETTING,
                  "%s needs an input: a sound file, alsa:DEVICE, or - for standard input",
                  opts->command_name);
    else if (has_extension(opts->inputs[0], ".npy"))
        error_set(error, BC_ERROR_SETTING,
                  "%s needs sound; map and spectrum take matrices such as %s", opts->command_name,
                  opts->inputs[0]);
    else if (opts->frequencies)
        error_set(
            error, BC_ERROR_SETTING,
            "--frequencies describes a .npy of matrices; choose from the sound in %s with --band",
            opts->inputs[0]);
    else if (options_check_outputs(opts, error))
        return sound_open(&(sound_spec){opts->inputs, opts->n_inputs, opts->start_s,
                                        opts->duration_s, opts->raw, n_channels,
                                        opts->scene.rate_hz},
                          error);
    return NULL;
}

sound *rig_open(rig *r, const options *opts, bc_config *config, bc_error *error)
{
    *r = (rig){0};
    if (opts->inputs[0] && (opts->array.name || sound_is_card(opts->inputs[0])) &&
        !rig_load(r, opts, error))
        return NULL;
    sound *input = rig_open_sound(opts, count_channels_needed(r), error);
    const sound_facts *facts = input ? sound_describe(input) : NULL;
    if (!facts || !complete(r, opts, facts, error) ||
        !connect_channels(r, opts, facts->n_channels, error)) {
        sound_close(input);
        return NULL;
    }
    point_config(r, opts, facts->n_channels, config);
    config->rate_hz = facts->rate_hz;
    return input;
}

static bool check_matrices(const rig *r, const matrix_file *given, bc_error *error)
{
    const int n_mics = r->mics.array.n_mics;
    return given->n_channels == n_mics || (r->has_channels && given->n_channels > n_mics) ||
           FAIL(error, BC_ERROR_INPUT,
                "%s has matrices of %d microphones but the array has %d; give their --array%s",
                given->path, given->n_channels, n_mics,
                given->n_channels > n_mics ? ", or choose rows with --channels" : "");
}

matrix_file *rig_open_matrices(rig *r, const options *opts, bc_config *config, bc_error *error)
{
    *r = (rig){0};
    if (!rig_load(r, opts, error) || !options_check_outputs(opts, error))
        return NULL;
    matrix_file *given = matrices_open(opts->inputs[0], opts->frequencies, error);
    if (!given || !connect_channels(r, opts, given->n_channels, error) ||
        !check_matrices(r, given, error)) {
        matrices_close(given);
        return NULL;
    }
    if (!r->warning[0] && (opts->channels.count > 0 || opts->inverted.count > 0 ||
                           r->mics.cal.n_channels > 0 || (opts->gain_pa > 0 && opts->gain_pa != 1)))
        snprintf(r->warning, sizeof r->warning,
                 "--gain, --calibration, --invert and --channels are applied to the matrices; "
                 "those from "
                 "--save-csm have had them already");
    point_config(r, opts, given->n_channels, config);
    config->frequencies_hz = given->frequencies_hz;
    config->n_frequencies = given->n_frequencies;
    return given;
}

bool rig_check(bc_config config, bc_info *info, bc_error *error)
{
    config.backend = BC_BACKEND_CPU;
    config.width = config.height = 1;
    config.band = BC_BAND_LINE;
    config.band_hz[0] = config.rate_hz / 4;
    bc_imager *imager = bc_imager_create(&config, error);
    if (imager && info) {
        info->size = sizeof *info;
        bc_imager_info(imager, info);
    }
    bc_imager_destroy(imager);
    return imager != NULL;
}

bool rig_check_end(const options *opts, bc_error *error)
{
    return opts->n_inputs == 0 || !sound_is_card(opts->inputs[0]) || isfinite(opts->duration_s) ||
           FAIL(error, BC_ERROR_SETTING,
                "%s never ends; say how long to listen, such as --duration 2", opts->inputs[0]);
}

bool rig_is_calibrated(const rig *r)
{
    return r->mics.gain_pa > 0 || r->mics.cal.n_channels > 0;
}

level_unit rig_unit(const rig *r)
{
    return rig_is_calibrated(r) ? LEVEL_SPL : LEVEL_FS;
}
