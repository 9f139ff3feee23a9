/* The log of a watch's folder, and the files that it owns. docs/hunting.md has the format. */
#ifndef BEAMCAM_EVENT_LOG_H
#define BEAMCAM_EVENT_LOG_H

#include "src/common/error.h"
#include "src/io/json.h"

#include <limits.h>

#define EVENT_LOG_NAME "events.jsonl"
#define EVENT_SUMMARY_NAME "summary.png"

typedef enum { EVENT_TAKE, EVENT_PICTURE, N_EVENT_FILES } event_file;

typedef struct {
    int64_t number;
    double time_s, clock_s; /* clock_s is NaN for a file, and else as in calendar.h */
    double zone_s, level_db, position_m[3];
    bool is_on_edge;
    int place; /* from 1; 0 if it has no peak */
    /* Of each file as it was written. A size of 0 stands for one that is no longer there. */
    int64_t sizes[N_EVENT_FILES];
    uint32_t checksums[N_EVENT_FILES];
} logged_event;

/* Starts as zeros, and then keeps events without a folder. */
typedef struct {
    const char *folder;
    FILE *file; /* locked while it is written to */
    int64_t count, room, last_number;
    logged_event *events;
    char unit[16];
    double reference_m; /* of its levels, or 0 */
    int64_t n_bytes[N_EVENT_FILES], oldest[N_EVENT_FILES];
} event_log;

/* Opening makes the folder and the log if they are missing, and reading changes nothing. The name
 * is borrowed. It is closed after a failure too. */
bool event_log_read(event_log *log, const char *folder, bc_error *error);
bool event_log_open(event_log *log, const char *folder, bc_error *error);
void event_log_close(event_log *log);
/* Lets the folder go, and keeps the events. */
void event_log_release(event_log *log);

/* Both return `path`. */
const char *event_log_name(const event_log *log, const char *name, char path[PATH_MAX]);
const char *event_log_name_file(const event_log *log, int64_t number, event_file kind,
                                char path[PATH_MAX]);

/* The next one whose files would replace nothing. */
int64_t event_log_choose_number(const event_log *log);

/* Removes its own oldest takes, and pictures if those fill half, so that so many more bytes fit.
 * Where they would not fit even then, it removes nothing and returns false. */
bool event_log_make_room(event_log *log, double keep_bytes, double more_bytes);

/* Puts an event's line and its files, if it has any, safely on the disk. */
bool event_log_add(event_log *log, json_t *line, bool has_files, bc_error *error);

#endif
