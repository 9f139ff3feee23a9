#include "src/toolkit/checks/shift.h"

#include "src/io/text.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LEVEL_SHIFT = 16 };

int shift_channel(const take_rig *mics, int mic, int n_channels, int shift)
{
    return ((mics->channels[mic] + shift) % n_channels + n_channels) % n_channels;
}

static void mark_used(const take_rig *mics, int n_channels, int shift, bool is_used[BC_MAX_MICS])
{
    memset(is_used, 0, n_channels * sizeof *is_used);
    for (int m = 0; m < mics->array.n_mics; m++)
        is_used[shift_channel(mics, m, n_channels, shift)] = true;
}

/* How many dead channels a shift exchanges for live ones; 0 if it does anything else. */
static int count_mended(const take_rig *mics, const bool *is_live, int n_channels, int shift)
{
    for (int m = 0; m < mics->array.n_mics; m++)
        if (mics->channels[m] + shift < 0 || mics->channels[m] + shift >= n_channels)
            return 0;
    bool was_used[BC_MAX_MICS], is_used[BC_MAX_MICS];
    mark_used(mics, n_channels, 0, was_used);
    mark_used(mics, n_channels, shift, is_used);
    int count = 0;
    for (int c = 0; c < n_channels; c++) {
        if (is_used[c] != was_used[c] && is_used[c] != is_live[c])
            return 0;
        count += is_used[c] && !was_used[c];
    }
    return count;
}

int shift_find_by_level(const take_rig *mics, const health *heard, int n_channels)
{
    bool is_live[BC_MAX_MICS];
    if (n_channels == mics->array.n_mics || health_find_live(heard, is_live) == n_channels)
        return 0;
    int best = 0, most = 0;
    for (int shift = -MAX_LEVEL_SHIFT; shift <= MAX_LEVEL_SHIFT; shift++) {
        const int count = count_mended(mics, is_live, n_channels, shift);
        best = count > most ? shift : best;
        most = count > most ? count : most;
    }
    return best;
}

/* An option may name only channels that microphones are on, so it loses those that are left behind.
 */
static void word_list(const take_rig *mics, const bool *is_marked, const bool *is_used,
                      const char *option, char *text, size_t size)
{
    int kept[BC_MAX_MICS], n_kept = 0, n_marked = 0;
    for (int m = 0; m < mics->array.n_mics; m++) {
        n_marked += is_marked[m];
        if (is_marked[m] && is_used[mics->channels[m]])
            kept[n_kept++] = mics->channels[m];
    }
    char list[TEXT_CHANNELS_SIZE] = "none";
    if (n_kept > 0)
        text_list_channels(kept, n_kept, list, sizeof list);
    const size_t length = strlen(text);
    if (n_kept < n_marked)
        snprintf(text + length, size - length, " %s %s", option, list);
}

void shift_word_remedy(const take_rig *mics, int n_channels, int shift, char *text, size_t size)
{
    int channels[BC_MAX_MICS];
    bool is_used[BC_MAX_MICS];
    mark_used(mics, n_channels, shift, is_used);
    for (int m = 0; m < mics->array.n_mics; m++)
        channels[m] = shift_channel(mics, m, n_channels, shift);
    const int length = snprintf(text, size, "--channels ");
    text_list_channels(channels, mics->array.n_mics, text + length, size - length);
    word_list(mics, mics->is_excluded, is_used, "--exclude", text, size);
    word_list(mics, mics->is_inverted, is_used, "--invert", text, size);
}
