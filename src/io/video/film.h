/* A video file with sound, which appears whole or not at all: MP4 (H.264, AAC) or WebM (VP9, Opus).
 */
#ifndef BEAMCAM_FILM_H
#define BEAMCAM_FILM_H

#include "src/io/export/output.h"
#include "src/io/video/encoders.h"

#define FILM_EXTENSIONS ".mp4|.webm"

typedef struct {
    output *out; /* this and the path are borrowed */
    const char *path;
    int width, height;
    double fps;
    int rate_hz; /* at which the sound is played */
    const char *title, *settings;
    const encoder_choice *encoders;
} film_spec;

typedef struct film film;

film *film_create(const film_spec *spec, bc_error *error);

/* 0x..RRGGBB, [height][width]. */
bool film_add_picture(film *reel, const uint32_t *pixels, bc_error *error);

/* One channel of frames of `stride` samples. It loses its offset, and is made loud enough to hear.
 */
void film_add_sound(film *reel, const float *samples, int64_t n_frames, int stride);

/* Writes the file if `is_whole`, and frees the film whatever it returns. Accepts NULL. */
bool film_close(film *reel, bool is_whole, bc_error *error);

#endif
