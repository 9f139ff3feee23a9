/* A camera's pictures beside a take, in step with its sound: Motion JPEG in Matroska, which costs a
 * small board little, and opens after a crash. One thread at a time may use it. */
#ifndef BEAMCAM_TAKE_VIDEO_H
#define BEAMCAM_TAKE_VIDEO_H

#include "src/io/capture/feed.h"
#include "src/io/video/camera.h"

#include <limits.h>

typedef struct take_video take_video;

/* take.wav has take.camera.mkv. Returns `path`. */
const char *take_video_name(const char *take_path, char path[PATH_MAX]);

/* For a take that begins at a frame of the feed. The camera must have given a picture, and both are
 * borrowed. The file is made when the first sound comes. */
take_video *take_video_create(const char *take_path, camera *cam, feed *sounds, int64_t first_frame,
                              bc_error *error);

/* Adds the pictures for so many more frames of sound. A failure ends the video, and is kept. */
void take_video_advance(take_video *video, int64_t n_frames);

/* Frees it, whatever it returns. Accepts NULL. */
bool take_video_close(take_video *video, bc_error *error);

#endif
