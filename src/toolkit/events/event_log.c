#include "src/toolkit/events/event_log.h"

#include "src/common/calendar.h"
#include "src/io/export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION = 1, MAX_PLACE = 1 << 20, BLOCK_BYTES = 4096 };
static const char format_name[] = "beamcam watch";
static const int64_t max_number = 1LL << 50;

const char *event_log_name(const event_log *log, const char *name, char path[PATH_MAX])
{
    return output_join(log->folder, name, path);
}

const char *event_log_name_file(const event_log *log, int64_t number, event_file kind,
                                char path[PATH_MAX])
{
    char name[48];
    snprintf(name, sizeof name, "event-%06lld.%s", (long long)number,
             kind == EVENT_TAKE ? "wav" : "png");
    return event_log_name(log, name, path);
}

/* A regular file's size and its FNV-1a hash. A link is nobody's event. */
static bool measure_file(const char *path, bool syncs, int64_t *size, uint32_t *checksum)
{
    unsigned char bytes[16 * BLOCK_BYTES];
    struct stat status;
    const int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    ssize_t count = -1;
    *checksum = 2166136261U;
    while (is_regular && (count = read(descriptor, bytes, sizeof bytes)) > 0)
        for (ssize_t i = 0; i < count; i++)
            *checksum = (*checksum ^ bytes[i]) * 16777619U;
    const bool is_read = count == 0 && (!syncs || fsync(descriptor) == 0);
    close(descriptor);
    *size = is_read ? status.st_size : 0;
    return is_read;
}

/* With what the file system rounds up. */
static int64_t count_taken(int64_t size)
{
    return size > 0 ? size + BLOCK_BYTES : 0;
}

static void read_files(event_log *log, const json_t *stored, logged_event *event)
{
    for (event_file kind = 0; log->folder && kind < N_EVENT_FILES; kind++) {
        json_int_t size, checksum;
        struct stat status;
        char path[PATH_MAX];
        if (json_unpack(json_array_get(stored, kind), "{sI sI}", "bytes", &size, "checksum",
                        &checksum) != 0 ||
            lstat(event_log_name_file(log, event->number, kind, path), &status) != 0 ||
            status.st_size != size)
            continue;
        event->sizes[kind] = size;
        event->checksums[kind] = (uint32_t)checksum;
        log->n_bytes[kind] += count_taken(size);
    }
}

/* A line that is no event, such as one that a crash has cut short, is passed over. */
static bool take_line(event_log *log, json_t *line, bc_error *error)
{
    logged_event event = {.level_db = -INFINITY};
    json_int_t number;
    const char *unit;
    if (json_unpack(line, "{sI sF si ss}", "number", &number, "time_s", &event.time_s, "place",
                    &event.place, "unit", &unit) != 0 ||
        number < 1 || number > max_number)
        return true;
    double *at_m = event.position_m;
    if (event.place < 0 || event.place > MAX_PLACE ||
        json_unpack(json_object_get(line, "peak"), "{sF sF sF sF}", "x_m", &at_m[0], "y_m",
                    &at_m[1], "z_m", &at_m[2], "level_db", &event.level_db) != 0)
        event.place = 0;
    event.number = number;
    event.is_on_edge = json_is_true(json_object_get(json_object_get(line, "peak"), "edge"));
    event.clock_s =
        calendar_parse(json_string_value(json_object_get(line, "clock")), &event.zone_s);
    if (log->count == log->room) {
        logged_event *grown = realloc(log->events, sizeof *grown * (2 * log->room + 64));
        if (!grown)
            return FAIL_MEMORY(error);
        log->events = grown;
        log->room = 2 * log->room + 64;
    }
    read_files(log, json_object_get(line, "stored"), &event);
    log->events[log->count++] = event;
    log->last_number = number > log->last_number ? number : log->last_number;
    snprintf(log->unit, sizeof log->unit, "%s", unit);
    log->reference_m = json_number_value(json_object_get(line, "reference_distance_m"));
    return true;
}

static bool check_heading(json_t *line, const char *path, bc_error *error)
{
    const char *format = "";
    int version = 0;
    if (json_unpack(line, "{ss si}", "format", &format, "version", &version) != 0 ||
        strcmp(format, format_name) != 0)
        return FAIL(error, BC_ERROR_INPUT, "%s is no log of beamcam's watch; name another folder",
                    path);
    return version <= VERSION ||
           FAIL(error, BC_ERROR_INPUT,
                "%s has format version %d, and this program knows %d; update beamcam", path,
                version, VERSION);
}

static bool read_lines(event_log *log, const char *path, bc_error *error)
{
    char *text = NULL;
    size_t room = 0;
    bool is_read = true;
    for (int64_t i = 0; is_read && getline(&text, &room, log->file) >= 0; i++) {
        json_t *line = json_loads(text, 0, NULL);
        is_read = i == 0 ? check_heading(line, path, error) : take_line(log, line, error);
        json_decref(line);
    }
    free(text);
    return is_read && (feof(log->file) ||
                       FAIL(error, BC_ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno)));
}

bool event_log_read(event_log *log, const char *folder, bc_error *error)
{
    char path[PATH_MAX];
    log->folder = folder;
    log->file = fopen(event_log_name(log, EVENT_LOG_NAME, path), "re");
    if (!log->file)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    return read_lines(log, path, error);
}

/* A line is there whole or not at all, and begins anew after one that a crash has cut short. */
static bool append(const event_log *log, json_t *line, bc_error *error)
{
    const int descriptor = fileno(log->file);
    const off_t end = lseek(descriptor, 0, SEEK_END);
    char last = '\n', path[PATH_MAX];
    char *text = line ? json_dumps(line, JSON_REAL_PRECISION(12)) : NULL;
    if (!text)
        return FAIL_MEMORY(error);
    const bool is_written = (end == 0 || pread(descriptor, &last, 1, end - 1) == 1) &&
                            dprintf(descriptor, "%s%s\n", last == '\n' ? "" : "\n", text) > 0 &&
                            fsync(descriptor) == 0;
    const int cause = errno;
    free(text);
    if (is_written)
        return true;
    const bool is_undone = ftruncate(descriptor, end) == 0;
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s%s: %s",
                event_log_name(log, EVENT_LOG_NAME, path),
                is_undone ? "" : ", whose last line is cut short", strerror(cause));
}

bool event_log_open(event_log *log, const char *folder, bc_error *error)
{
    char path[PATH_MAX];
    log->folder = folder;
    if (mkdir(folder, 0777) == 0 || errno == EEXIST)
        log->file = fopen(event_log_name(log, EVENT_LOG_NAME, path), "a+e");
    if (!log->file)
        return FAIL(error, BC_ERROR_SYSTEM, "cannot use %s as the folder for events: %s", folder,
                    strerror(errno));
    if (flock(fileno(log->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(error, BC_ERROR_SYSTEM,
                    "another watch is using %s; stop that, or name another folder", folder);
    rewind(log->file);
    if (!read_lines(log, path, error))
        return false;
    if (ftell(log->file) > 0)
        return true;
    json_t *heading = json_pack("{ss si}", "format", format_name, "version", VERSION);
    const bool is_begun = append(log, heading, error);
    json_decref(heading);
    return is_begun;
}

void event_log_release(event_log *log)
{
    if (log->file)
        fclose(log->file);
    log->file = NULL;
}

void event_log_close(event_log *log)
{
    event_log_release(log);
    free(log->events);
    *log = (event_log){0};
}

static bool is_taken(const event_log *log, int64_t number)
{
    char path[PATH_MAX];
    struct stat status;
    for (event_file kind = 0; log->folder && kind < N_EVENT_FILES; kind++)
        if (lstat(event_log_name_file(log, number, kind, path), &status) == 0)
            return true;
    return false;
}

int64_t event_log_choose_number(const event_log *log)
{
    int64_t number = log->last_number + 1;
    while (is_taken(log, number))
        number++;
    return number;
}

/* A file that is no longer as it was written is the user's now, and no longer counts. */
static void remove_oldest(event_log *log, event_file kind)
{
    while (log->events[log->oldest[kind]].sizes[kind] == 0)
        log->oldest[kind]++;
    logged_event *event = &log->events[log->oldest[kind]];
    char path[PATH_MAX];
    int64_t size;
    uint32_t checksum;
    event_log_name_file(log, event->number, kind, path);
    if (measure_file(path, false, &size, &checksum) && size == event->sizes[kind] &&
        checksum == event->checksums[kind])
        unlink(path);
    log->n_bytes[kind] -= count_taken(event->sizes[kind]);
    event->sizes[kind] = 0;
}

bool event_log_make_room(event_log *log, double keep_bytes, double more_bytes)
{
    const int64_t *used = log->n_bytes;
    const double room =
        keep_bytes - more_bytes - (double)count_taken(lseek(fileno(log->file), 0, SEEK_END));
    while (room >= 0 && (double)(used[EVENT_TAKE] + used[EVENT_PICTURE]) > room) {
        const bool has_many_pictures = (double)used[EVENT_PICTURE] > keep_bytes / 2;
        remove_oldest(log, has_many_pictures || used[EVENT_TAKE] == 0 ? EVENT_PICTURE : EVENT_TAKE);
    }
    return room >= 0;
}

/* So that the files' names outlive a power cut. Not every file system can. */
static void sync_folder(const event_log *log)
{
    const int descriptor = open(log->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

static bool store_files(const event_log *log, json_t *line, bool has_files, bc_error *error)
{
    const int64_t number = json_integer_value(json_object_get(line, "number"));
    json_t *names = json_array(), *stored = json_array();
    bool is_stored = true;
    for (event_file kind = 0; has_files && is_stored && kind < N_EVENT_FILES; kind++) {
        char path[PATH_MAX];
        int64_t size = 0;
        uint32_t checksum = 0;
        event_log_name_file(log, number, kind, path);
        is_stored = measure_file(path, true, &size, &checksum) ||
                    FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
        json_add(&names, json_string(basename(path)));
        json_add(&stored,
                 json_pack("{sI sI}", "bytes", (json_int_t)size, "checksum", (json_int_t)checksum));
    }
    sync_folder(log);
    const bool has_names = json_object_set_new(line, "files", names) == 0;
    const bool is_whole = json_object_set_new(line, "stored", stored) == 0 && has_names;
    return is_stored && (is_whole || FAIL_MEMORY(error));
}

bool event_log_add(event_log *log, json_t *line, bool has_files, bc_error *error)
{
    if (!line)
        return FAIL_MEMORY(error);
    if (log->file && !(store_files(log, line, has_files, error) && append(log, line, error)))
        return false;
    return take_line(log, line, error);
}
