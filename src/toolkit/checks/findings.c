#include "src/toolkit/checks/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

fault *findings_add(fault_list *list, fault_kind kind, const int *channels, int n_channels,
                    const char *format, ...)
{
    list->n_faults += list->n_faults < MAX_FAULTS;
    fault *found = &list->faults[list->n_faults - 1];
    *found = (fault){kind, n_channels};
    for (int i = 0; i < n_channels; i++)
        found->channels[i] = channels[i];
    va_list args;
    va_start(args, format);
    vsnprintf(found->message, sizeof found->message, format, args);
    va_end(args);
    return found;
}

bc_notice findings_view(const fault *found)
{
    static const char *const kinds[] = {
        [FAULT_DEAD] = "dead",          [FAULT_NOISY] = "noisy",
        [FAULT_CLIPPED] = "clipped",    [FAULT_COPIED] = NOTICE_COPIED_CHANNELS,
        [FAULT_LATE] = "late",          [FAULT_SHIFTED] = "shifted",
        [FAULT_INVERTED] = "inverted",  [FAULT_SWAPPED] = "swapped",
        [FAULT_PICKUP] = NOTICE_PICKUP, [FAULT_MISMATCH] = "mismatch",
        [FAULT_MIRRORED] = "mirrored",  [FAULT_ROTATED] = "rotated",
    };
    return (bc_notice){sizeof(bc_notice), kinds[found->kind], found->message,
                       found->remedy,     found->channels,    found->n_channels};
}

channel_subject findings_name_channels(const int *channels, int count)
{
    channel_subject who = count > 1 ? (channel_subject){"channels ", "are", "them"}
                                    : (channel_subject){"channel ", "is", "it"};
    const size_t length = strlen(who.name);
    text_list_channels(channels, count, who.name + length, sizeof who.name - length);
    return who;
}

int findings_list_exclusions(const take_rig *mics, const bool *must_go, char *text, size_t size)
{
    int channels[BC_MAX_MICS], count = 0;
    for (int m = 0; m < mics->array.n_mics; m++)
        if (must_go[m] || mics->is_excluded[m])
            channels[count++] = mics->channels[m];
    text_list_channels(channels, count, text, size);
    return count;
}
