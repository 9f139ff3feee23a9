/* What datafile.c asks of each format. */
#ifndef BEAMCAM_DATA_FORMAT_H
#define BEAMCAM_DATA_FORMAT_H

#include "src/io/data/datafile.h"

typedef struct {
    const char *path;
    const char *variable; /* that the user named, or NULL */
    data_kind wanted;
} data_request;

/* Each keeps its own state in `state_size` bytes, which start as zeros. `close` may be NULL, and is
 * called after a failed `open` too. */
typedef struct {
    size_t state_size;
    size_t window_bytes; /* that are best fetched at once */
    /* Fills in the type and the shape, and what else the file states. */
    bool (*open)(void *state, const data_request *request, data_facts *facts, bc_error *error);
    void (*close)(void *state);
    /* `part` comes with its type and shape, and begins at the index `first`. It gets its values,
     * which lie in `room` or in the state. */
    bool (*fetch)(const void *state, const int64_t *first, void *room, number_view *part,
                  bc_error *error);
} data_format;

extern const data_format format_npy, format_mat, format_mat73, format_hdf5;

/* Fills in facts->found, with the file's own name for the type. */
void datafile_name_values(data_facts *facts, const char *type_name);

#endif
