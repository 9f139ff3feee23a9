/* map --bands: a map for each band of a series, by a further imager on the one analysis. */
#ifndef BEAMCAM_BANDS_H
#define BEAMCAM_BANDS_H

#include "src/toolkit/maps/average.h"
#include "src/toolkit/maps/regions.h"
#include "src/toolkit/maps/scenery.h"

/* Starts as zeros. Only bands that hold a bin count. */
typedef struct {
    int count;
    bc_imager *imager;
    mapping *maps; /* [count] */
    float *powers; /* this and the layers are [count][n_pixels] */
    uint32_t *layers;
    double nominal_hz[SERIES_MAX_BANDS];
    level_unit units[SERIES_MAX_BANDS];
    picture tiles[SERIES_MAX_BANDS];
    char titles[SERIES_MAX_BANDS][32];
    const bc_map *list[SERIES_MAX_BANDS + 1];
} band_results;

/* The whole series has just been mapped. That map gains each new kind of notice that a band has. */
bool bands_make(band_results *bands, average *whole, const series *wanted,
                const region_levels *levels, scenery *behind, bc_error *error);
void bands_end(band_results *bands);

#endif
