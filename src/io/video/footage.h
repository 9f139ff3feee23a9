/* Pictures from a photo, a video or a camera, as ffmpeg decodes them. */
#ifndef BEAMCAM_FOOTAGE_H
#define BEAMCAM_FOOTAGE_H

#include "src/io/video/ffmpeg.h"

typedef struct {
    const char *name;
    bool is_live;        /* a V4L2 device, a named pipe, a URL, or a file at its own pace */
    double start_s, fps; /* of a file, whatever its own rate is */
    int map_width;       /* the pictures get a width that suits it */
} footage_spec;

typedef struct {
    int width, height;
    uint32_t *pixels; /* 0xFFRRGGBB; freed by free() */
} footage_picture;

bool footage_start(ffmpeg *run, const footage_spec *spec, bc_error *error);

/* Returns false at the end, whatever brought it. */
bool footage_read(ffmpeg *run, footage_picture *picture);

/* Stops the process if it has more to give, and is otherwise like ffmpeg_finish. */
bool footage_finish(ffmpeg *run, bc_error *error);

#endif
