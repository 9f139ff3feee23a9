#include "src/io/arrays/labels.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

double labels_read(const char *name)
{
    const char *digits = name + strlen(name);
    while (digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    return *digits ? strtod(digits, NULL) : NAN;
}

bool labels_are_numbering(const double *labels, int count)
{
    double least = INFINITY;
    bool seen[BC_MAX_MICS] = {false};
    for (int m = 0; m < count; m++)
        least = labels[m] < least ? labels[m] : least;
    for (int m = 0; m < count; m++) {
        const double place = labels[m] - least;
        if (!(least >= 0 && place < count) || labels[m] != floor(labels[m]) || seen[(int)place])
            return false;
        seen[(int)place] = true;
    }
    return true;
}

bool labels_check_order(const double *labels, const int *lines, int count, const char *where,
                        bc_error *error)
{
    if (!labels_are_numbering(labels, count))
        return true;
    for (int m = 1; m < count; m++)
        if (labels[m] < labels[m - 1])
            return FAIL(error, BC_ERROR_INPUT,
                        "line %d has microphone %g after %g in %s; sort the rows by channel, or "
                        "remove those numbers",
                        lines[m], labels[m], labels[m - 1], where);
    return true;
}
