/* What ffmpeg gets wrong about a phone's photos, in one version or another. */
#ifndef BEAMCAM_PHOTO_H
#define BEAMCAM_PHOTO_H

#include "src/io/video/ffmpeg.h"

/* Adds the options that go before a file's -i, and gives the filters that turn its picture upright,
 * each with a comma after it. Refuses a kind of photo that would be shown wrong. */
bool photo_prepare(ffmpeg_command *command, const char *path, int descriptor, const char **filters,
                   bc_error *error);

#endif
