#include "src/io/export/output.h"

#include "src/io/data/datafile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *path, bc_error *error)
{
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

static bool is_one_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool find_folder(const char *path, struct stat *found)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    return stat(dirname(folder), found) == 0;
}

static const char *find_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *output_join(const char *folder, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    return path;
}

bool output_is_same(const char *one, const char *other)
{
    struct stat first, second;
    if (stat(one, &first) == 0 && stat(other, &second) == 0)
        return is_one_file(&first, &second);
    return strcmp(find_name(one), find_name(other)) == 0 && find_folder(one, &first) &&
           find_folder(other, &second) && is_one_file(&first, &second);
}

static bool fail_as_claimed(const char *path, bc_error *error)
{
    return FAIL(error, BC_ERROR_SYSTEM,
                "%s is being recorded; name another file, or stop that recording first", path);
}

/* On a file system that has no locks, no file counts as locked. */
static bool is_locked(int descriptor, int kind)
{
    return flock(descriptor, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool output_claim(int descriptor, const char *path, bc_error *error)
{
    struct stat opened, named;
    if (is_locked(descriptor, LOCK_EX) ||
        (fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
         !is_one_file(&opened, &named)))
        return fail_as_claimed(path, error);
    return true;
}

static bool check_unclaimed(const char *path, bc_error *error)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    const bool is_claimed = is_locked(descriptor, LOCK_SH);
    close(descriptor);
    return !is_claimed || fail_as_claimed(path, error);
}

bool output_check(const char *path, const char *const *inputs, int n_inputs, bc_error *error)
{
    struct stat target;
    if (stat(path, &target) != 0) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s", path);
        return (errno == ENOENT && access(dirname(folder), W_OK) == 0) ||
               fail_to_write(path, error);
    }
    if (!S_ISREG(target.st_mode))
        return FAIL(error, BC_ERROR_SETTING, "-o %s is a folder, a pipe or a device; name a file",
                    path);
    for (int i = 0; i < n_inputs; i++) {
        char input_path[PATH_MAX];
        datafile_split_name(inputs[i], input_path);
        if (output_is_same(path, input_path))
            return FAIL(error, BC_ERROR_SETTING,
                        "-o %s would replace the input %s; name another file", path, inputs[i]);
    }
    return access(path, W_OK) == 0 ? check_unclaimed(path, error) : fail_to_write(path, error);
}

/* Takes the first free name of this process. Unlike mkstemp, open() lets the umask set the mode. */
static int create_partial(output *out)
{
    const int folder_length = (int)(find_name(out->path) - out->path);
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

bool output_publish(output *out, bc_error *error)
{
    if (rename(out->partial_path, out->path) != 0)
        return fail_to_write(out->name, error);
    out->has_partial = false;
    return true;
}

bool output_close(output *out, bool is_whole, bc_error *error)
{
    const bool is_written = !ferror(out->file);
    const bool is_closed = fclose(out->file) == 0;
    if (is_whole && !(is_written && is_closed))
        is_whole = fail_to_write(out->name, error);
    /* A recording may have begun there while this was written. */
    is_whole = is_whole && check_unclaimed(out->path, error) && output_publish(out, error);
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
