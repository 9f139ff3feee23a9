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

void findings_doubt(fault_list *list, const char *format, ...)
{
    list->n_doubts += list->n_doubts < MAX_DOUBTS;
    va_list args;
    va_start(args, format);
    vsnprintf(list->doubts[list->n_doubts - 1], FINDING_SIZE, format, args);
    va_end(args);
}

const char *findings_list_channels(const int *channels, int count, char *text, size_t size)
{
    size_t length = 0;
    text[0] = '\0';
    for (int first = 0, last; first < count; first = last + 1) {
        if (length + sizeof ",1023-1024,..." > size) {
            snprintf(text + length, size - length, ",...");
            break;
        }
        for (last = first; last + 1 < count && channels[last + 1] == channels[last] + 1;)
            last++;
        last = last - first > 1 ? last : first;
        length +=
            snprintf(text + length, size - length, "%s%d", first ? "," : "", channels[first] + 1);
        if (last > first)
            length += snprintf(text + length, size - length, "-%d", channels[last] + 1);
    }
    return text;
}

channel_subject findings_name_channels(const int *channels, int count)
{
    channel_subject who = count > 1 ? (channel_subject){"channels ", "are", "them"}
                                    : (channel_subject){"channel ", "is", "it"};
    const size_t length = strlen(who.name);
    findings_list_channels(channels, count, who.name + length, sizeof who.name - length);
    return who;
}

int findings_list_exclusions(const take_rig *mics, const bool *must_go, char *text, size_t size)
{
    int channels[BC_MAX_MICS], count = 0;
    for (int m = 0; m < mics->array.n_mics; m++)
        if (must_go[m] || mics->is_excluded[m])
            channels[count++] = mics->channels[m];
    findings_list_channels(channels, count, text, size);
    return count;
}
