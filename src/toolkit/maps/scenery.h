/* --background and --camera for files: a photo, or a video's pictures one by one, under the map.
 * Unlike the window, this waits for each, and fails if there is none. */
#ifndef BEAMCAM_SCENERY_H
#define BEAMCAM_SCENERY_H

#include "display/draw/overlay.h"
#include "src/io/video/footage.h"
#include "src/toolkit/maps/imaging.h"

/* Starts as zeros, which is no background. */
typedef struct {
    overlay *over;
    footage_spec spec;
    ffmpeg decoder;
    footage_picture shot;
    int64_t n_shots, n_early; /* read; and to be shown before the video begins */
    bool is_new;
    notice warning;
} scenery;

/* Takes the picture so long after the job's start, or a camera's of now. More follow at `fps`, in
 * the sound's time. */
bool scenery_open(scenery *behind, imaging *job, double time_s, double fps, bc_error *error);
/* Or takes a camera's picture over, and leaves zeros. One with no pixels shows as none. */
bool scenery_take(scenery *behind, imaging *job, footage_picture *shot, bc_error *error);
/* After a failure to open, makes a warning of the error and goes on with no background. */
void scenery_forgo(scenery *behind, imaging *job, bc_error *error);
void scenery_close(scenery *behind);
/* Ends the decoder, and keeps the picture. */
void scenery_stop(scenery *behind);

bool scenery_advance(scenery *behind, bc_error *error);
void scenery_lay_under(scenery *behind, const settings *set, picture *content);

#endif
