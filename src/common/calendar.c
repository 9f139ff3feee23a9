#include "src/common/calendar.h"

#include "src/common/clock.h"

#include <stdio.h>
#include <stdlib.h>

double calendar_from_clock(double clock_s)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - (clock_now_s() - clock_s);
}

const char *calendar_format(double time_s, char text[CALENDAR_SIZE])
{
    const time_t whole = (time_t)floor(time_s);
    struct tm local = {0};
    localtime_r(&whole, &local);
    const size_t length = strftime(text, CALENDAR_SIZE, "%Y-%m-%dT%H:%M:%S", &local);
    const int minutes = abs((int)local.tm_gmtoff) / 60;
    snprintf(text + length, CALENDAR_SIZE - length, ".%03d%c%02d:%02d",
             (int)(1e3 * (time_s - floor(time_s))), local.tm_gmtoff < 0 ? '-' : '+', minutes / 60,
             minutes % 60);
    return text;
}

double calendar_parse(const char *text, double *offset_s)
{
    struct tm local = {0};
    char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &local) : NULL;
    const double fraction_s = rest && *rest == '.' ? strtod(rest, &rest) : 0;
    if (!rest || !strptime(rest, "%z", &local))
        return NAN;
    *offset_s = (double)local.tm_gmtoff;
    return (double)timegm(&local) + fraction_s - *offset_s;
}
