/* What the side lobes of louder sources add to a region's level under delay and sum, or take from
 * it. */
#ifndef BEAMCAM_LEAKAGE_H
#define BEAMCAM_LEAKAGE_H

#include "src/toolkit/maps/mapping.h"

enum { LEAKAGE_MAX_SOURCES = 4 };

/* Starts as zeros. */
typedef struct {
    int n_sources;
    bc_spot sources[LEAKAGE_MAX_SOURCES];
    double *powers; /* [n_sources + 1][n_bins]; the last row is room to work in */
} leakage;

/* Finds the loudest sources of an updated map, and their spectra. Other methods than das have none.
 */
bool leakage_start(leakage *lobes, const mapping *map, bc_error *error);
void leakage_end(leakage *lobes);

/* Fills what they put into each bin at a region's loudest pixel. */
bool leakage_find(const leakage *lobes, const mapping *map, const bc_region *region, double *powers,
                  bc_error *error);

#endif
