#include "src/cli/rig.h"

#include <stdio.h>
#include <string.h>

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
        if (!choose_channels(r, opts, error))
            return false;
    }
    mics->gain_pa = opts->gain_pa > 0 ? opts->gain_pa : stored->gain_pa;
    if (!r->has_channels && mics->array.n_mics == stored->array.n_mics) {
        r->has_channels = true;
        memcpy(mics->channels, stored->channels, sizeof mics->channels);
    }
    for (int m = 0; m < mics->array.n_mics && !options_has(opts, "exclude"); m++)
        for (int old = 0; old < stored->array.n_mics; old++)
            mics->is_excluded[m] |=
                stored->is_excluded[old] && stored->channels[old] == mics->channels[m];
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

static bool connect_channels(rig *r, const options *opts, int n_channels, bc_error *error)
{
    take_rig *mics = &r->mics;
    const int n_mics = mics->array.n_mics;
    if (!r->has_channels && n_channels == mics->array.n_channels) {
        r->has_channels = true;
        for (int m = 0; m < n_mics; m++)
            mics->channels[m] = mics->array.first_channel + m;
    }
    for (int i = 0; i < opts->excluded.count; i++) {
        int m = 0;
        while (m < n_mics && mics->channels[m] != opts->excluded.channels[i])
            m++;
        if (m == n_mics)
            return FAIL(error, BC_ERROR_SETTING,
                        "--exclude names channel %d, which none of the %d microphones is on; count "
                        "the input's channels, from 1",
                        opts->excluded.channels[i] + 1, n_mics);
        mics->is_excluded[m] = true;
    }
    for (int m = 0; m < n_mics; m++)
        r->gains[m] = mics->is_excluded[m] ? 0 : mics->gain_pa > 0 ? mics->gain_pa : 1;
    check_listed(mics);
    return true;
}

static int count_channels_needed(const rig *r)
{
    int count = r->has_channels ? 0 : r->mics.array.n_channels;
    for (int m = 0; m < r->mics.array.n_mics; m++)
        count = r->mics.channels[m] < count ? count : r->mics.channels[m] + 1;
    return count;
}

sound *rig_open(rig *r, const options *opts, bc_config *config, bc_error *error)
{
    if (!opts->input) {
        error_set(error, BC_ERROR_SETTING,
                  "%s needs an input: a sound file, alsa:DEVICE, or - for standard input",
                  opts->command_name);
        return NULL;
    }
    *r = (rig){0};
    if (((opts->array.name || sound_is_card(opts->input)) && !rig_load(r, opts, error)) ||
        !options_check_outputs(opts, error))
        return NULL;
    const sound_spec spec = {
        opts->input,        opts->start_s, opts->duration_s, opts->raw, count_channels_needed(r),
        opts->scene.rate_hz};
    sound *input = sound_open(&spec, error);
    const sound_facts *facts = input ? sound_describe(input) : NULL;
    if (!facts || !complete(r, opts, facts, error) ||
        !connect_channels(r, opts, facts->n_channels, error)) {
        sound_close(input);
        return NULL;
    }
    *config = opts->config;
    config->rate_hz = facts->rate_hz;
    config->n_channels = facts->n_channels;
    config->n_mics = r->mics.array.n_mics;
    config->positions_m = (const double *)r->mics.array.positions_m;
    config->gains = r->gains;
    config->channels = r->has_channels ? r->mics.channels : NULL;
    return input;
}
