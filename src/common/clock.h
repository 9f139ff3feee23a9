/* Time that only goes forward, in seconds. */
#ifndef BEAMCAM_CLOCK_H
#define BEAMCAM_CLOCK_H

#include <math.h>
#include <time.h>

static inline double clock_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline struct timespec clock_to_timespec(double time_s)
{
    return (struct timespec){(time_t)time_s, (long)((time_s - floor(time_s)) * 1e9)};
}

static inline void clock_sleep_until(double time_s)
{
    const struct timespec until = clock_to_timespec(time_s);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

#endif
