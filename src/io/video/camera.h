/* Pictures from ffmpeg, read on a thread: the newest of a camera, or those of a photo or a video at
 * a given time. If ffmpeg is missing or dies, there are no new pictures and a message says why. */
#ifndef BEAMCAM_CAMERA_H
#define BEAMCAM_CAMERA_H

#include "src/io/video/footage.h"

typedef struct camera camera;

typedef struct {
    int width, height;
    const uint32_t *pixels; /* 0xFFRRGGBB; NULL where there is none */
    bool is_new;            /* since the last fetch */
} camera_picture;

/* A live one keeps history_s of smaller pictures. Borrows `name`. `width` is the map's. */
camera *camera_open(const char *name, bool is_live, int width, double history_s, bc_error *error);
void camera_close(camera *cam);

/* Waits for no picture. `time_s` is a video's own. For a live camera it is the clock's, and brings
 * back the picture of that moment while no more are kept; or INFINITY for the newest. Valid until
 * the next.
 */
camera_picture camera_fetch(camera *cam, double time_s);

/* Waits some seconds for the first picture, or for a failure. Returns whether there is one. */
bool camera_await(camera *cam);

/* Any thread may call this. It copies a live camera's picture of a moment on the clock, or else its
 * newest. A picture that has a size keeps it. */
bool camera_copy(camera *cam, double time_s, footage_picture *to, bc_error *error);

/* Why the pictures have stopped, or "". */
const char *camera_failure(camera *cam);

#endif
