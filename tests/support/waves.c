#include "tests/support/waves.h"

#include <sndfile.h>

sound_file make_tone(double tone_hz, double rms, int rate_hz)
{
    /* The channels as seen from behind, top row first, 42 mm apart. */
    static const int channels[4][4] = {
        {9, 10, 7, 8}, {11, 12, 5, 6}, {13, 14, 3, 4}, {15, 16, 1, 2}};
    const sound_file sound = {16, rate_hz, rate_hz / 2, scratch(sizeof(float) * 8 * rate_hz)};
    for (int row = 0; row < 4; row++)
        for (int col = 0; col < 4; col++) {
            const double path_m =
                hypot(hypot(0.6 - 0.042 * (col - 1.5), 0.4 - 0.042 * (1.5 - row)), 2);
            const double amplitude = M_SQRT2 * rms * hypot(hypot(0.6, 0.4), 2) / path_m;
            for (int i = 0; i < sound.n_frames; i++)
                sound.samples[16 * i + channels[row][col] - 1] =
                    (float)(amplitude *
                            sin(2 * M_PI * tone_hz * ((double)i / rate_hz - path_m / 343)));
        }
    return sound;
}

void write_tone(const char *path, double tone_hz, double rms, int rate_hz)
{
    write_sound(path, make_tone(tone_hz, rms, rate_hz), SF_FORMAT_WAV | SF_FORMAT_FLOAT);
}

double measure_tone(const float *samples, int count, double tone_hz)
{
    double re = 0, im = 0;
    for (int i = 0; i < count; i++) {
        re += samples[i] * cos(2 * M_PI * tone_hz * i / 48000);
        im += samples[i] * sin(2 * M_PI * tone_hz * i / 48000);
    }
    return 2 * hypot(re, im) / count;
}
