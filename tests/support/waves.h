/* Sound at a UMA-16, made with none of the product's geometry. */
#ifndef BEAMCAM_TESTS_WAVES_H
#define BEAMCAM_TESTS_WAVES_H

#include "tests/support/files.h"

/* Half a second of a tone from 0.6 m to the right, 0.4 m up and 2 m ahead. */
sound_file make_tone(double tone_hz, double rms, int rate_hz);

/* As a float WAV. */
void write_tone(const char *path, double tone_hz, double rms, int rate_hz);

/* The amplitude of a tone in one channel at 48 kHz. */
double measure_tone(const float *samples, int count, double tone_hz);

/* Where that source lies in the default view. */
#define TONE_COL (319.5 + 319.5 * 0.6 / (2 * tan(M_PI / 6)))
#define TONE_ROW (239.5 - 319.5 * 0.4 / (2 * tan(M_PI / 6)))

/* Where a picture's map begins and, at the default size, ends. */
enum { MAP_LEFT = 84, MAP_TOP = 104, MAP_RIGHT = MAP_LEFT + 640 };
/* The same in the window, at its default size. */
enum { SCREEN_LEFT = 46, SCREEN_TOP = 24, SCREEN_RIGHT = SCREEN_LEFT + 640 };

#endif
