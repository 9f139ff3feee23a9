/* Sources in free air at an array of any form, and the array's response to them, all in float64 and
 * with none of the product. */
#ifndef BEAMCAM_TESTS_FIELD_H
#define BEAMCAM_TESTS_FIELD_H

#include "tests/support/files.h"

enum { FIELD_MAX_MICS = 64, FIELD_MAX_SOURCES = 3 };

typedef struct {
    double at_m[3];
    double level_db; /* against a root mean square of 0.05 */
    double tone_hz;  /* 0 for hiss */
} field_source;

typedef struct {
    int n_mics, n_sources, rate_hz;
    double mics_m[FIELD_MAX_MICS][3];
    field_source sources[FIELD_MAX_SOURCES];
    double snr_db; /* against that same root mean square */
} field;

/* An array in the x-y plane, at 16 kHz, with hiss from 0.5, 0.3, 2 m that is 40 dB above the noise.
 * That source lies at an azimuth of 14.0 and an elevation of 8.3 degrees. */
field field_ring(int n_mics, double diameter_m);
field field_spiral(int n_mics, double diameter_m);
field field_grid(int n_cols, int n_rows, double pitch_m);

/* Turns the array from one axis towards another. */
void field_turn(field *scene, int from, int to, double angle_deg);

/* Writes the positions as a table. */
void field_write_array(const field *scene, const char *path);

/* 16,384 frames. */
sound_file field_record(const field *scene, uint64_t seed);
/* As a float WAV. */
void field_write(const char *path, sound_file take);

/* Both at once, as take.wav and array.csv. */
sound_file field_save(const field *scene);
#define SAVED "take.wav --array array.csv --size 161x121 "

/* That a map's loudest peak lies where the source of those arrays does. */
#define CHECK_IN_PLACE(found)                                                                      \
    CHECK_NEAR(hypot((found).peaks[0].azimuth_deg - 14.0, (found).peaks[0].elevation_deg - 8.3),   \
               0, 0.5)

/* What delay and sum without the diagonal shows of a source at a point, in a band, as a mean
 * square. */
double field_respond(const field *scene, const field_source *source, const double band_hz[2],
                     const double at_m[3]);

/* How far the paths from two points differ, from microphone to microphone. */
double field_spread_m(const field *scene, const double one_m[3], const double other_m[3]);

#endif
