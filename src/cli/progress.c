#include "src/cli/progress.h"

#include "src/common/clock.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
static const double patience_s = 0.5, period_s = 0.2;

progress progress_start(const char *job)
{
    const double now_s = clock_now_s();
    return (progress){job, now_s, isatty(STDERR_FILENO) ? now_s + patience_s : INFINITY};
}

void progress_show(progress *bar, int64_t done, int64_t total)
{
    const double now_s = clock_now_s(), share = fmin(1, (double)done / (double)total);
    if (now_s < bar->due_s || done <= 0)
        return;
    bar->due_s = now_s + period_s;
    bar->is_shown = true;
    const bool is_known = total < 1LL << 62;
    const long seconds = lround((now_s - bar->start_s) * (is_known ? 1 / share - 1 : 1));
    fprintf(stderr, "\r%s ", bar->job);
    if (is_known)
        fprintf(stderr, "[%-*.*s] %3.0f %%, ", BAR_WIDTH, (int)(share * BAR_WIDTH),
                "##############################", floor(100 * share));
    fprintf(stderr, "%ld:%02ld %s\033[K", seconds / 60, seconds % 60, is_known ? "left" : "so far");
}

void progress_end(progress *bar)
{
    if (bar->is_shown)
        fputs("\r\033[K", stderr);
    bar->is_shown = false;
}
