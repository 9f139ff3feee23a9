#include "src/io/export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signal handler can reach nothing but a global. */
static char partial_path[PATH_MAX];

static void remove_partial_and_die(int signal_number)
{
    unlink(partial_path);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* A command that catches them itself lets the file be finished. */
static void catch_interrupts(void)
{
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++) {
        struct sigaction was;
        if (sigaction(interrupts[i], NULL, &was) == 0 && was.sa_handler == SIG_DFL)
            signal(interrupts[i], remove_partial_and_die);
    }
    /* Past the limit on file size, a write then fails like one to a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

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

bool output_open(output *out, const char *path, bc_error *error)
{
    out->name = path;
    if (!realpath(path, out->path))
        snprintf(out->path, sizeof out->path, "%s", path);
    const char *slash = strrchr(out->path, '/');
    snprintf(partial_path, sizeof partial_path, "%.*s.beamcam-XXXXXX",
             slash ? (int)(slash + 1 - out->path) : 0, out->path);
    catch_interrupts();
    const int descriptor = mkostemp(partial_path, O_CLOEXEC);
    out->file = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (!out->file)
        return fail_to_write(path, error);
    /* mkstemp makes a private file. A file system with no modes refuses this, which does no harm.
     */
    const mode_t mask = umask(0);
    umask(mask);
    struct stat replaced;
    fchmod(descriptor, stat(out->path, &replaced) == 0 ? replaced.st_mode & 0777 : 0666 & ~mask);
    return true;
}

bool output_close(output *out, bool is_whole, bc_error *error)
{
    const bool is_written = !ferror(out->file);
    const bool is_closed = fclose(out->file) == 0;
    if (is_whole && !(is_written && is_closed && rename(partial_path, out->path) == 0))
        is_whole = fail_to_write(out->name, error);
    if (!is_whole)
        unlink(partial_path);
    partial_path[0] = '\0';
    return is_whole;
}

FILE *output_open_scratch(const char *path, bc_error *error)
{
    output out;
    if (!output_open(&out, path, error))
        return NULL;
    unlink(partial_path);
    partial_path[0] = '\0';
    return out.file;
}
