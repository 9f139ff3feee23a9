#include "src/live/folder.h"

#include "src/io/export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION = 1, BLOCK_BYTES = 4096 };
static const char format_name[] = "beamcam serve", name_start[] = "beamcam-";

static bool is_unchanged(const saved_file *file, const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size == file->n_bytes &&
           status->st_mtime == file->modified_s;
}

/* Returns whether the file is still there and the server's. An open one is measured anew. */
static bool check_file(const saved_folder *folder, saved_file *file)
{
    struct stat status;
    if (fstatat(folder->descriptor, file->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    if (file->is_open) {
        file->n_bytes = status.st_size;
        file->modified_s = status.st_mtime;
    }
    return is_unchanged(file, &status);
}

static int find_file(const saved_folder *folder, const char *name)
{
    int index = folder->count - 1;
    while (index >= 0 && strcmp(folder->files[index].name, name) != 0)
        index--;
    return index;
}

static void forget_file(saved_folder *folder, int index)
{
    saved_file *file = &folder->files[index];
    memmove(file, file + 1, (--folder->count - index) * sizeof *file);
}

static bool write_list(const saved_folder *folder, bc_error *error)
{
    json_t *files = json_array();
    for (const saved_file *file = folder->files; file < folder->files + folder->count; file++)
        json_add(&files,
                 json_pack("{ss sI sI sb}", "name", file->name, "bytes", (json_int_t)file->n_bytes,
                           "modified_s", (json_int_t)file->modified_s, "open", file->is_open));
    json_t *list =
        json_pack("{ss si so}", "format", format_name, "version", VERSION, "files", files);
    if (!list)
        return FAIL_MEMORY(error);
    char path[PATH_MAX];
    output out = {0};
    output_join(folder->path, FOLDER_LIST_NAME, path);
    bool is_written = output_open(&out, path, error);
    if (is_written) {
        json_dumpf(list, out.file, 0);
        is_written = output_close(&out, true, error);
    }
    json_decref(list);
    return is_written;
}

/* A file that a crash has left open counts as it is now. */
static void take_file(saved_folder *folder, json_t *item)
{
    const char *name;
    json_int_t n_bytes, modified_s;
    int is_open;
    if (folder->count == MAX_SAVED_FILES ||
        json_unpack(item, "{ss sI sI sb}", "name", &name, "bytes", &n_bytes, "modified_s",
                    &modified_s, "open", &is_open) != 0 ||
        strncmp(name, name_start, strlen(name_start)) != 0 || strlen(name) >= SAVED_NAME_SIZE ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")])
        return;
    saved_file *file = &folder->files[folder->count];
    *file = (saved_file){"", n_bytes, modified_s, is_open};
    snprintf(file->name, sizeof file->name, "%s", name);
    folder->count += check_file(folder, file);
    file->is_open = false;
}

static bool read_list(saved_folder *folder, bc_error *error)
{
    char path[PATH_MAX];
    output_join(folder->path, FOLDER_LIST_NAME, path);
    if (access(path, F_OK) != 0)
        return true;
    json_t *list = json_load_file(path, 0, NULL), *files = NULL;
    const char *format = "";
    int version = 0;
    json_unpack(list, "{ss si so}", "format", &format, "version", &version, "files", &files);
    const bool is_ours = strcmp(format, format_name) == 0;
    for (size_t i = 0; is_ours && i < json_array_size(files); i++)
        take_file(folder, json_array_get(files, i));
    json_decref(list);
    if (!is_ours)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s is no list of beamcam's serve; move it away, or name another folder", path);
    return version <= VERSION ||
           FAIL(error, BC_ERROR_INPUT,
                "%s has format version %d, and this program knows %d; update beamcam", path,
                version, VERSION);
}

bool folder_open(saved_folder *folder, const char *path, double keep_bytes, bc_error *error)
{
    const int descriptor = mkdir(path, 0777) == 0 || errno == EEXIST
                               ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                               : -1;
    if (descriptor < 0)
        return FAIL(error, BC_ERROR_SYSTEM, "cannot use %s as the folder to save to: %s", path,
                    strerror(errno));
    folder->path = path;
    folder->descriptor = descriptor;
    folder->keep_bytes = keep_bytes;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(error, BC_ERROR_SYSTEM,
                    "another server is using %s; stop that, or name another folder", path);
    return read_list(folder, error) && write_list(folder, error);
}

void folder_close(saved_folder *folder)
{
    if (folder->path)
        close(folder->descriptor);
}

static void remove_oldest(saved_folder *folder, double *n_bytes)
{
    int index = 0;
    while (folder->files[index].is_open)
        index++;
    saved_file *file = &folder->files[index];
    *n_bytes -= (double)file->n_bytes + BLOCK_BYTES;
    if (check_file(folder, file))
        unlinkat(folder->descriptor, file->name, 0);
    forget_file(folder, index);
}

bool folder_make_room(saved_folder *folder, double more_bytes)
{
    double open_bytes = more_bytes, closed_bytes = 0;
    for (saved_file *file = folder->files; file < folder->files + folder->count; file++) {
        if (file->is_open)
            check_file(folder, file);
        *(file->is_open ? &open_bytes : &closed_bytes) += (double)file->n_bytes + BLOCK_BYTES;
    }
    if (open_bytes > folder->keep_bytes)
        return false;
    while (open_bytes + closed_bytes > folder->keep_bytes)
        remove_oldest(folder, &closed_bytes);
    return true;
}

bool folder_begin(saved_folder *folder, const char *name, double n_bytes, bc_error *error)
{
    for (int i = folder->count - 1; i >= 0; i--)
        if (!folder->files[i].is_open && !check_file(folder, &folder->files[i]))
            forget_file(folder, i);
    if (!folder_make_room(folder, n_bytes))
        return FAIL(error, BC_ERROR_SETTING,
                    "the file needs up to %.1f MB, and --keep leaves less; raise that",
                    n_bytes / 1e6);
    if (folder->count == MAX_SAVED_FILES)
        remove_oldest(folder, &(double){0});
    saved_file *file = &folder->files[folder->count++];
    *file = (saved_file){.is_open = true};
    snprintf(file->name, sizeof file->name, "%s", name);
    const bool is_listed = write_list(folder, error);
    folder->count -= !is_listed;
    return is_listed;
}

/* If the list cannot be written, the one before still has the file, as open. */
void folder_end(saved_folder *folder, const char *name)
{
    const int index = find_file(folder, name);
    if (index < 0 || !folder->files[index].is_open)
        return;
    if (check_file(folder, &folder->files[index]))
        folder->files[index].is_open = false;
    else
        forget_file(folder, index);
    write_list(folder, &(bc_error){0});
}

json_t *folder_describe(const saved_folder *folder)
{
    json_t *list = json_array();
    for (int i = folder->count - 1; i >= 0; i--)
        if (!folder->files[i].is_open)
            json_add(&list, json_pack("{ss sI}", "name", folder->files[i].name, "bytes",
                                      (json_int_t)folder->files[i].n_bytes));
    return list;
}

int folder_read(saved_folder *folder, const char *name, bc_error *error)
{
    const int index = find_file(folder, name);
    if (index >= 0 && !folder->files[index].is_open) {
        struct stat status;
        const int descriptor =
            openat(folder->descriptor, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (descriptor >= 0 && fstat(descriptor, &status) == 0 &&
            is_unchanged(&folder->files[index], &status) && fcntl(descriptor, F_SETFL, 0) == 0)
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
        if (!check_file(folder, &folder->files[index]))
            forget_file(folder, index);
    }
    error_set(error, BC_ERROR_INPUT,
              "the server has no such file; `files` in its state lists them");
    return -1;
}
