/* Series of octave and third-octave bands, with the base-ten edges of IEC 61260, so that each bin
 * belongs to one band. */
#ifndef BEAMCAM_SERIES_H
#define BEAMCAM_SERIES_H

#include "src/toolkit/maps/imaging.h"

enum { SERIES_MAX_BANDS = 64 };

typedef struct {
    double nominal_hz, edges_hz[2];
    int first_bin, n_bins; /* counted in the job's band; there may be none */
} series_band;

typedef struct {
    int n_bands;
    series_band bands[SERIES_MAX_BANDS];
    notice warning;
} series;

/* Takes the bands of so many thirds whose middles lie in the job's band, or else the one round its
 * middle. Before the job hears anything, this moves its band to their outer edges. */
bool series_choose(series *list, imaging *job, int n_thirds, bc_error *error);

/* The rows of a table: the bands, or with no bands each of the job's bins. */
int series_count_rows(const series *list, int n_bins);
series_band series_find_row(const series *list, const bc_info *info, int row);

/* Of a third octave, counted from 1 Hz. */
double series_nominal_hz(int third);

#endif
