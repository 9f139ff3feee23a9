/* Bytes as they come, to a file or a named pipe. A pipe's reader may come late, stall or leave:
 * what it does not take is dropped in whole frames, and the next reader is served. */
#ifndef BEAMCAM_STREAM_OUTPUT_H
#define BEAMCAM_STREAM_OUTPUT_H

#include "src/common/error.h"

/* Starts as zeros, which stand for none. */
typedef struct {
    const char *path;
    int descriptor; /* -1 while a pipe has no reader */
    bool is_pipe;
    double patience_s; /* how long a reader is waited for, once */
    bool is_dropping, has_dropped;
} stream_output;

/* Whether there is a pipe or a device at a path, which writing does not replace. */
bool stream_output_is_special(const char *path);

/* Borrows `path`. */
bool stream_output_open(stream_output *out, const char *path, double patience_s, bc_error *error);
void stream_output_close(stream_output *out);

/* A frame's size must divide 512. */
bool stream_output_write(stream_output *out, const void *frames, size_t n_bytes, bc_error *error);

#endif
