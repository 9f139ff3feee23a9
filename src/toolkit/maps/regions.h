/* The levels of the regions and points that the settings name, for `map` and `spectrum`. */
#ifndef BEAMCAM_REGIONS_H
#define BEAMCAM_REGIONS_H

#include "src/toolkit/maps/areas.h"
#include "src/toolkit/maps/series.h"

/* Starts as zeros. */
typedef struct {
    int count;
    char names[MAX_AREAS][AREA_NAME_SIZE];
    const char *name_list[MAX_AREAS + 1]; /* with the microphones' column, if there is one */
    placed_area places[MAX_AREAS];
    bool is_polygon[MAX_AREAS];
    int n_bins;
    double *powers; /* [count + 1][n_bins]: the last are the microphones'. Those of das may be
                       negative */
} region_levels;

/* Ask these two before the long work. The first gives the names, and refuses a bad polygon and a
 * method with no levels. The second refuses a region outside the view, wherever that is known by
 * then. */
bool regions_name(region_levels *levels, const settings *set, bc_error *error);
bool regions_check_view(const imaging *job, bc_error *error);

/* After the job's update. Its map and its session get the notices. `rows` has the bands in which
 * the levels will be given; with no bands, that is bin by bin. */
bool regions_measure(region_levels *levels, imaging *job, const series *rows, bc_error *error);
void regions_end(region_levels *levels);

/* Negative powers become 0 only after the sum. */
double regions_sum(const region_levels *levels, int index, int first_bin, int n_bins);

/* Gives a map, whose band is these bins, the regions for its picture and its result. */
void regions_give(const region_levels *levels, mapping *map, int first_bin, int n_bins);

#endif
