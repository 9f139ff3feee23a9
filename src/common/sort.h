/* Sorting real numbers, for the library and the program alike. */
#ifndef BEAMCAM_SORT_H
#define BEAMCAM_SORT_H

#include <stdlib.h>

static inline int sort_compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline void sort_ascending(double *values, int count)
{
    qsort(values, count, sizeof *values, sort_compare);
}

/* Sorts its argument. */
static inline double sort_median(double *values, int count)
{
    sort_ascending(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif
