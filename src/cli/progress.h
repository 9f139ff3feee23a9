/* A bar with the time that is left, for long work, on a terminal only. */
#ifndef BEAMCAM_PROGRESS_H
#define BEAMCAM_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *job;
    double start_s, due_s;
    bool is_shown;
} progress;

progress progress_start(const char *job);

/* A total of 2^62 or more is unknown. */
void progress_show(progress *bar, int64_t done, int64_t total);

/* Clears the line. */
void progress_end(progress *bar);

#endif
