/* An ffmpeg process that decodes pictures into a pipe. It is started without a shell. */
#ifndef BEAMCAM_FFMPEG_H
#define BEAMCAM_FFMPEG_H

#include "src/error.h"

#include <stdio.h>
#include <sys/types.h>

enum { FFMPEG_FPS = 30 }; /* of a file, whatever its own rate is */

typedef struct {
    pid_t process;
    FILE *pictures, *messages;
} ffmpeg;

typedef struct {
    int width, height;
    uint32_t *pixels; /* 0xFFRRGGBB; freed by free() */
} ffmpeg_picture;

/* Live: a V4L2 device, a named pipe, a URL, or a file at its own pace. Else a file from start_s. */
bool ffmpeg_start(ffmpeg *run, const char *name, bool is_live, double start_s, int width,
                  bc_error *error);

/* Returns false at the end, whatever brought it. */
bool ffmpeg_read(ffmpeg *run, ffmpeg_picture *picture);

/* Stops the process if need be. Fails, with ffmpeg's last words, unless it had ended well. */
bool ffmpeg_finish(ffmpeg *run, bc_error *error);

#endif
