/* Files in the tests' own working folder. What is returned lies in scratch memory. */
#ifndef BEAMCAM_TESTS_FILES_H
#define BEAMCAM_TESTS_FILES_H

#include "tests/support/check.h"

typedef struct {
    int width, height;
    float *values;
} map_file;

typedef struct {
    int width, height;
    uint32_t *pixels; /* 0x..RRGGBB */
} image;

typedef struct {
    int n_channels, rate_hz, n_frames;
    float *samples;
} sound_file;

void write_text(const char *path, const char *text);
/* Ends with a 0. `size` may be NULL. */
char *read_bytes(const char *path, size_t *size);
bool exists(const char *path);
bool have_same_bytes(const char *first, const char *second);

/* `format` is libsndfile's. */
void write_sound(const char *path, sound_file sound, int format);
sound_file read_sound(const char *path);

/* The last axis is the width, and all the others make up the height. */
map_file read_npy(const char *path);
image read_png(const char *path);
/* The text of a tEXt chunk. */
char *read_png_text(const char *path, const char *key);

/* The middle of all the pixels that have the default colour map's top colour, left of the bar. */
void find_hot_spot(image shot, int max_x, double *x, double *y);

/* A path in BEAMCAM_TEST_DATA; skips the test where that is not set. */
const char *find_data(const char *name);

typedef struct {
    int left, top, right, bottom;
} region;

int count_colour(image shot, region area, uint32_t colour);
/* The middle of the pixels of a colour; NaN if there are none. */
void find_colour(image shot, region area, uint32_t colour, double *x, double *y);
bool look_alike(image a, image b, region area);

#endif
