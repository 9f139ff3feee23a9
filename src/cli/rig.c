#include "src/cli/rig.h"

#include <stdio.h>

bool rig_load(rig *mics, const options *opts, bc_error *error)
{
    if (!opts->array.name)
        return FAIL(
            error, BC_ERROR_SETTING,
            "%s needs the microphones' positions; give --array with a text file or a preset "
            "such as uma16",
            opts->command_name);
    if (!array_load(&opts->array, &mics->array, error))
        return false;
    const int n_mics = mics->array.n_mics;
    mics->has_channels = opts->channels.count > 0;
    if (mics->has_channels && opts->channels.count != n_mics)
        return FAIL(error, BC_ERROR_SETTING,
                    "--channels names %d channel%s but the array has %d microphones; give one for "
                    "each, and leave any out with --exclude",
                    opts->channels.count, opts->channels.count == 1 ? "" : "s", n_mics);
    for (int m = 0; m < n_mics; m++)
        mics->channels[m] = mics->has_channels ? opts->channels.channels[m] : m;
    return true;
}

/* A file may count its channels from 0 or from 1, so its list is only compared. */
static void check_listed(rig *mics)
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

bool rig_connect(rig *mics, const options *opts, int n_channels, bc_config *config, bc_error *error)
{
    const mic_array *array = &mics->array;
    const bool is_the_device = !mics->has_channels && n_channels == array->n_channels;
    for (int m = 0; m < array->n_mics; m++) {
        mics->channels[m] = is_the_device ? array->first_channel + m : mics->channels[m];
        mics->gains[m] = opts->gain_pa > 0 ? opts->gain_pa : 1;
    }
    for (int i = 0; i < opts->excluded.count; i++) {
        int m = 0;
        while (m < array->n_mics && mics->channels[m] != opts->excluded.channels[i])
            m++;
        if (m == array->n_mics)
            return FAIL(error, BC_ERROR_SETTING,
                        "--exclude names channel %d, which none of the %d microphones is on; count "
                        "the input's channels, from 1",
                        opts->excluded.channels[i] + 1, array->n_mics);
        mics->gains[m] = 0;
    }
    check_listed(mics);
    config->n_mics = array->n_mics;
    config->positions_m = (const double *)array->positions_m;
    config->gains = mics->gains;
    config->channels = mics->has_channels || is_the_device ? mics->channels : NULL;
    config->n_channels = n_channels;
    return true;
}
