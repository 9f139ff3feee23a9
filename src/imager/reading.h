/* The last update, brought to the host when somebody asks, and what can be trusted in it. */
#ifndef BEAMCAM_READING_H
#define BEAMCAM_READING_H

#include "src/imager/fetched.h"
#include "src/imager/gathering.h"
#include "src/imager/ghosts.h"
#include "src/imager/mapper.h"

/* The second is how many summits may turn out to be the scatter of a baseline. */
enum { LISTING_SUMMITS = 64, MAX_CHANCE_SUMMITS = 8 };

/* How far listing.c has come with the peaks. */
typedef struct {
    bool has_begun, has_ended;
    bool is_deep; /* its range holds all the high lobes */
    int count, n_by_chance;
    double range_share, least_power; /* with a baseline; the second follows from the loudest peak */
    int n_summits, summits[LISTING_SUMMITS]; /* of a list: the pixels so far, as a ring */
} reading_listing;

typedef struct {
    bool is_current, has_spectra;
    analysis_tally tally;
    double n_earlier_looks; /* of the baseline, once fetched; before that, only with new_s */
    fetched_map *map;
    fetched_map *shown; /* whose peaks count: the map itself, its spots, or the map at the origin */
    fetched_map
        *plain; /* of delay and sum: the map itself, or a coarse one beside another method's */
    int spot_radius;
    gathering *gathered;            /* NULL, or the peaks in place of those of `shown` */
    float *spectra;                 /* [n_mics][band.n_all] */
    double *mean_spectrum;          /* over the microphones */
    double band_power;              /* its sum */
    double *bin_weights;            /* [band.count] */
    double *bin_powers;             /* [band.count]: the mean over the microphones, weighted */
    bool is_silent;                 /* the band holds nothing, or only what an offset leaks */
    double mic_powers[BC_MAX_MICS]; /* in the band, weighted */
    double n_looks;                 /* independent ones, over the blocks and the band */

    /* Whether some pixel is louder than independent noise at the microphones would make any.
     * With a baseline, some summit must exceed the scatter of that too. */
    bool stands_out;
    reading_listing listing;
    bc_spot *peaks; /* that were last asked for */
    int peak_room;
    ghost_search ghosts;
} reading;

reading *reading_create(const mapper *m, bc_error *error);
void reading_destroy(reading *r);

/* Says that there has been an update, from this analysis. `earlier` may be NULL. */
void reading_renew(reading *r, const analysis *a, const analysis *earlier);

/* Each does nothing if it has been done since. With no analysis, the spectra stay as they are. */
void reading_fetch_spectra(reading *r, const mapper *m, const analysis *a);
bool reading_fetch(reading *r, const mapper *m, const analysis *a, bc_error *error);

#endif
