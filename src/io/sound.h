/* A recording, read as a stream through libsndfile. */
#ifndef BEAMCAM_SOUND_H
#define BEAMCAM_SOUND_H

#include "src/error.h"

typedef struct sound sound;

typedef struct {
    int n_channels;
    double rate_hz;
    int64_t n_frames;  /* in the chosen stretch, as the header has it */
    char warning[256]; /* or "" */
} sound_facts;

/* Opens the stretch that begins at start_s and lasts at most duration_s. Borrows `path`. */
sound *sound_open(const char *path, double start_s, double duration_s, bc_error *error);
void sound_close(sound *input);

const sound_facts *sound_describe(const sound *input);

/* Reads up to max_frames, which stay at `*samples` until the next call. Returns their count: 0 at
 * the end of the stretch, and -1 on failure. */
int64_t sound_read(sound *input, int64_t max_frames, const float **samples, bc_error *error);

/* Goes back to the start of the stretch. */
bool sound_rewind(sound *input, bc_error *error);

#endif
