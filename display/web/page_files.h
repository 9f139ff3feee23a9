/* The files of page/, which are built into the program. */
#ifndef BEAMCAM_PAGE_FILES_H
#define BEAMCAM_PAGE_FILES_H

typedef struct {
    const char *path, *type, *text;
} page_file;

/* By a path such as "/main.js"; or NULL. */
const page_file *page_files_find(const char *path);

#endif
