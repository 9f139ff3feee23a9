/* A folder with a mono WAV for each talker, named by the id. Each is in step with the input from
 * its first sample, and is written in place, so it opens after a crash. The silence before a talker
 * is a hole in the file, which costs no time and on most disks no room. */
#ifndef BEAMCAM_VOICE_FILES_H
#define BEAMCAM_VOICE_FILES_H

#include "src/common/error.h"

typedef struct voice_files voice_files;

/* Makes the folder if it is missing, and borrows its name. It refuses a folder with a numbered WAV
 * that is no voice of an earlier run. */
voice_files *voice_files_create(const char *folder, double rate_hz, int64_t max_frames,
                                bc_error *error);

/* Whether a path is one that it may replace: a numbered WAV in that folder. */
bool voice_files_may_replace(const char *folder, const char *path);

/* `first_frame` never goes back for an id. */
bool voice_files_write(voice_files *files, int id, int64_t first_frame, const float *samples,
                       int n_frames, bc_error *error);

/* The highest number of an earlier run's files, if it is above all ids so far; else 0. */
int voice_files_find_older(const voice_files *files);

/* Pads them to a length, and frees all, whatever it returns. Accepts NULL. */
bool voice_files_close(voice_files *files, int64_t n_frames, bc_error *error);

#endif
