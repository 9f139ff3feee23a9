#include "src/io/export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *path, bc_error *error)
{
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

bool output_check(const char *path, const char *const *inputs, int n_inputs, bc_error *error)
{
    struct stat target, input;
    if (stat(path, &target) != 0) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s", path);
        return (errno == ENOENT && access(dirname(folder), W_OK) == 0) ||
               fail_to_write(path, error);
    }
    if (!S_ISREG(target.st_mode))
        return FAIL(error, BC_ERROR_SETTING, "-o %s is a folder, a pipe or a device; name a file",
                    path);
    for (int i = 0; i < n_inputs; i++)
        if (stat(inputs[i], &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return FAIL(error, BC_ERROR_SETTING,
                        "-o %s would replace the input %s; name another file", path, inputs[i]);
    return access(path, W_OK) == 0 || fail_to_write(path, error);
}

/* Takes the first free name of this process. Unlike mkstemp, open() lets the umask set the mode. */
static int create_partial(output *out)
{
    const char *slash = strrchr(out->path, '/');
    const int folder_length = slash ? (int)(slash + 1 - out->path) : 0;
    for (int number = 0;; number++) {
        snprintf(out->partial_path, sizeof out->partial_path, "%.*s.beamcam-%d-%d", folder_length,
                 out->path, (int)getpid(), number);
        out->has_partial = true;
        const int descriptor = open(out->partial_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        out->has_partial = descriptor >= 0;
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

bool output_open(output *out, const char *path, bc_error *error)
{
    out->name = path;
    if (!realpath(path, out->path))
        snprintf(out->path, sizeof out->path, "%s", path);
    const int descriptor = create_partial(out);
    out->file = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (!out->file) {
        fail_to_write(path, error);
        close(descriptor);
        output_abandon(out);
        return false;
    }
    /* A file system with no modes refuses this, which does no harm. */
    struct stat replaced;
    if (stat(out->path, &replaced) == 0)
        fchmod(descriptor, replaced.st_mode & 0777);
    return true;
}

void output_abandon(output *out)
{
    if (out->has_partial)
        unlink(out->partial_path);
    out->has_partial = false;
}

bool output_close(output *out, bool is_whole, bc_error *error)
{
    const bool is_written = !ferror(out->file);
    const bool is_closed = fclose(out->file) == 0;
    if (is_whole && !(is_written && is_closed && rename(out->partial_path, out->path) == 0))
        is_whole = fail_to_write(out->name, error);
    if (is_whole)
        out->has_partial = false;
    output_abandon(out);
    return is_whole;
}

FILE *output_open_scratch(output *out, const char *path, bc_error *error)
{
    if (!output_open(out, path, error))
        return NULL;
    output_abandon(out);
    return out->file;
}
