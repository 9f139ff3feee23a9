/* The folder that a server saves to, and the list of the files there that are its own. It hands out
 * and removes only those. A watch's log cannot serve here, since it holds events, each with
 * whole files. docs/serve.md has the list's format. */
#ifndef BEAMCAM_FOLDER_H
#define BEAMCAM_FOLDER_H

#include "src/common/error.h"
#include "src/io/json.h"

#include <limits.h>

#define FOLDER_LIST_NAME "saved.json"
enum { SAVED_NAME_SIZE = 64, MAX_SAVED_FILES = 1000 };

typedef struct {
    char name[SAVED_NAME_SIZE];
    /* As it was closed. A file that differs has been changed, and is then the user's. */
    int64_t n_bytes, modified_s;
    bool is_open;
} saved_file;

/* Starts as zeros, which stand for no folder. */
typedef struct {
    const char *path;
    int descriptor; /* locked */
    double keep_bytes;
    int count;
    saved_file files[MAX_SAVED_FILES]; /* the oldest first */
} saved_folder;

/* Makes the folder if it is missing, and borrows `path`. It is closed after a failure too. */
bool folder_open(saved_folder *folder, const char *path, double keep_bytes, bc_error *error);
void folder_close(saved_folder *folder);

/* Removes the oldest files until so many more bytes fit. Where they would not fit even then, it
 * removes nothing and returns false. */
bool folder_make_room(saved_folder *folder, double more_bytes);

/* Before a file is made, and after it is closed or given up. */
bool folder_begin(saved_folder *folder, const char *name, double n_bytes, bc_error *error);
void folder_end(saved_folder *folder, const char *name);

/* The closed files, newest first. */
json_t *folder_describe(const saved_folder *folder);

/* Opens one of those for reading; or returns -1. */
int folder_read(saved_folder *folder, const char *name, bc_error *error);

#endif
