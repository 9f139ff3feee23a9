#include "src/imager/microphones.h"

#include <string.h>

/* Keeps a phase within what kernels/path.h can reduce, at the coarsest bins and the least speed. */
static const double max_position_m = 1000;
static const double max_gain = 1e9;

static bool check_counts(const bc_config *c, bc_error *error)
{
    if (c->n_mics < 2 || c->n_mics > BC_MAX_MICS || !c->positions_m)
        return FAIL(error, BC_ERROR_INPUT, "the array has %d microphones; it needs 2 to %d",
                    c->positions_m ? c->n_mics : 0, BC_MAX_MICS);
    if (c->n_channels < 1 || c->n_channels > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT, "the sound has %d channels; it needs 2 to %d",
                    c->n_channels, BC_MAX_MICS);
    if (c->n_channels < c->n_mics)
        return FAIL(error, BC_ERROR_INPUT,
                    "the sound has %d channel%s but the array has %d microphones; give the --array "
                    "that it was recorded with",
                    c->n_channels, c->n_channels == 1 ? "" : "s", c->n_mics);
    if (!c->channels && c->n_channels != c->n_mics)
        return FAIL(error, BC_ERROR_INPUT,
                    "the sound has %d channels but the array has %d microphones; say which channel "
                    "each microphone is on, with --channels",
                    c->n_channels, c->n_mics);
    return true;
}

/* Comparisons are written so that NaN fails them. */
static bool add_mic(mic_set *mics, const bc_config *c, int m, bool *is_taken, bc_error *error)
{
    const double *at = c->positions_m + (size_t)3 * m;
    const double reach_m = aperture_distance(at, (const double[3]){0});
    const double gain = c->gains ? c->gains[m] : 1;
    const int channel = c->channels ? c->channels[m] : m;
    if (!(reach_m <= max_position_m))
        return FAIL(error, BC_ERROR_INPUT,
                    "microphone %d is %g m from the origin; measure from a point within %g m",
                    m + 1, reach_m, max_position_m);
    if (channel < 0 || channel >= c->n_channels)
        return FAIL(error, BC_ERROR_INPUT,
                    "--channels names channel %ld, but the sound has channels 1 to %d",
                    channel + 1L, c->n_channels);
    if (is_taken[channel])
        return FAIL(error, BC_ERROR_SETTING,
                    "--channels names channel %d twice; each microphone needs its own",
                    channel + 1);
    is_taken[channel] = true;
    if (gain == 0)
        return true;
    if (!(fabs(gain) >= 1 / max_gain && fabs(gain) <= max_gain))
        return FAIL(error, BC_ERROR_SETTING, "--gain is %g; give %g to %g", gain, 1 / max_gain,
                    max_gain);
    memcpy(mics->positions_m[mics->count], at, sizeof *mics->positions_m);
    mics->gains[mics->count] = gain;
    mics->channels[mics->count++] = channel;
    return true;
}

bool mics_resolve(mic_set *mics, const bc_config *config, bc_error *error)
{
    if (!check_counts(config, error))
        return false;
    bool is_taken[BC_MAX_MICS] = {false};
    mics->count = 0;
    for (int m = 0; m < config->n_mics; m++)
        if (!add_mic(mics, config, m, is_taken, error))
            return false;
    if (mics->count < 2)
        return FAIL(error, BC_ERROR_SETTING,
                    "--exclude leaves %d of %d microphones; a map needs at least 2", mics->count,
                    config->n_mics);
    mic_pair closest;
    aperture_find_pairs((const double *)mics->positions_m, mics->count, &closest, &mics->widest);
    if (closest.distance < APERTURE_SAME_PLACE_M)
        return FAIL(error, BC_ERROR_INPUT,
                    "the microphones on channels %d and %d are at one place; correct the array",
                    mics->channels[closest.first] + 1, mics->channels[closest.second] + 1);
    mics->form = symmetry_find((const double *)mics->positions_m, mics->count);
    return true;
}

bool mics_are_part(const mic_set *part, const mic_set *whole, int *places)
{
    for (int m = 0, place = 0; m < part->count; m++, place++) {
        while (place < whole->count && whole->channels[place] != part->channels[m])
            place++;
        if (place == whole->count || whole->gains[place] != part->gains[m])
            return false;
        places[m] = place;
    }
    return true;
}
