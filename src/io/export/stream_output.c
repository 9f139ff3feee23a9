#include "src/io/export/stream_output.h"

#include "src/common/clock.h"
#include "src/io/broken_pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The most that Linux grants by default. */
enum { PIPE_BYTES = 1 << 20 };
static const double retry_s = 0.01;

bool stream_output_is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

static bool fail_to_write(const stream_output *out, int cause, bc_error *error)
{
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", out->path, strerror(cause));
}

/* A pipe with no reader does not open. */
static void find_reader(stream_output *out)
{
    out->descriptor = open(out->path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (out->descriptor >= 0)
        fcntl(out->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
}

bool stream_output_open(stream_output *out, const char *path, double patience_s, bc_error *error)
{
    struct stat status;
    *out =
        (stream_output){path, -1, stat(path, &status) == 0 && S_ISFIFO(status.st_mode), patience_s};
    if (!out->is_pipe)
        out->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    else
        find_reader(out);
    if (out->descriptor < 0 && !(out->is_pipe && errno == ENXIO))
        return fail_to_write(out, errno, error);
    for (const double end_s = clock_now_s() + patience_s;
         out->descriptor < 0 && clock_now_s() < end_s;) {
        clock_sleep_until(clock_now_s() + retry_s);
        find_reader(out);
    }
    return true;
}

void stream_output_close(stream_output *out)
{
    if (out->path && out->descriptor >= 0)
        close(out->descriptor);
    out->descriptor = -1;
}

/* Up to PIPE_BUF bytes go into a pipe whole or not at all. */
static void offer(stream_output *out, const char *bytes, size_t count)
{
    if (out->descriptor < 0)
        find_reader(out);
    if (out->descriptor >= 0 && !out->is_dropping)
        poll(&(struct pollfd){out->descriptor, POLLOUT}, 1, (int)(1e3 * out->patience_s));
    const pipe_guard guard = broken_pipe_hold();
    out->is_dropping = out->descriptor < 0 || write(out->descriptor, bytes, count) < 0;
    if (out->is_dropping && errno == EPIPE)
        stream_output_close(out);
    broken_pipe_release(&guard, out->is_dropping);
    out->has_dropped |= out->is_dropping;
}

bool stream_output_write(stream_output *out, const void *frames, size_t n_bytes, bc_error *error)
{
    const char *bytes = frames;
    while (out->path && n_bytes > 0) {
        ssize_t count = (ssize_t)(n_bytes < PIPE_BUF ? n_bytes : PIPE_BUF);
        if (out->is_pipe)
            offer(out, bytes, count);
        else
            count = write(out->descriptor, bytes, n_bytes);
        if (count < 0)
            return fail_to_write(out, errno, error);
        bytes += count;
        n_bytes -= count;
    }
    return true;
}
