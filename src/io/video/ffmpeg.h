/* An ffmpeg process, started without a shell. Files reach it as descriptors, so that no part of a
 * name is taken for an option, a pattern or a protocol. */
#ifndef BEAMCAM_FFMPEG_H
#define BEAMCAM_FFMPEG_H

#include "src/common/error.h"

#include <stdio.h>
#include <sys/types.h>

enum { FFMPEG_MAX_WORDS = 64, FFMPEG_MAX_FILES = 3 };

typedef struct {
    pid_t process;
    FILE *pipe, *messages;
} ffmpeg;

typedef enum { FFMPEG_NO_PIPE, FFMPEG_FEEDS_US, FFMPEG_IS_FED } ffmpeg_pipe;

typedef struct {
    int n_words;
    const char *words[FFMPEG_MAX_WORDS];
    ffmpeg_pipe pipe;        /* which its words call pipe:1 or pipe:0 */
    bool outlives_interrupt; /* Ctrl-C does not reach it, so it ends only with its pipe */
    int n_files;
    int files[FFMPEG_MAX_FILES];
} ffmpeg_command;

/* Borrows the words. */
#define FFMPEG_ADD(command, ...) ffmpeg_add(command, (const char *[]){__VA_ARGS__, NULL})
void ffmpeg_add(ffmpeg_command *command, const char *const *words);

/* Returns the name under which ffmpeg opens that file anew. */
const char *ffmpeg_add_file(ffmpeg_command *command, int descriptor);

bool ffmpeg_start(ffmpeg *run, const ffmpeg_command *command, bc_error *error);

/* Writes to its pipe. Returns false if it has died, and raises no SIGPIPE then. */
bool ffmpeg_feed(ffmpeg *run, const void *bytes, size_t count);

/* Closes the pipe, and waits for the process or stops it. Fails, with what ffmpeg said, unless
 * it ended well. Accepts one that is all zeros. */
bool ffmpeg_finish(ffmpeg *run, bool must_stop, bc_error *error);

#endif
