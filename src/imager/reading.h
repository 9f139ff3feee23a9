/* The last update, brought to the host when somebody asks, and what can be trusted in it. */
#ifndef BEAMCAM_READING_H
#define BEAMCAM_READING_H

#include "src/imager/focus/peaks.h"
#include "src/imager/mapper.h"

typedef struct {
    bool is_current, has_spectra;
    analysis_tally tally;
    float *map;   /* [height][width] */
    float *shown; /* the map itself, or its spots */
    int spot_radius;
    float *spectra;                 /* [n_mics][band.n_all] */
    double *mean_spectrum;          /* over the microphones */
    double band_power;              /* its sum */
    double mic_powers[BC_MAX_MICS]; /* in the band, weighted */
    double n_looks;                 /* independent ones, over the blocks and the band */
    int top_pixel;                  /* of `shown` */
    /* Whether some pixel is louder than independent noise at the microphones would make any. */
    bool stands_out;
    double plain_top; /* of delay and sum */
    peak_search *search;
} reading;

reading *reading_create(const solver *v, bc_error *error);
void reading_destroy(reading *r);

/* Says that there has been an update, from this analysis. */
void reading_renew(reading *r, const analysis *a);

/* Each does nothing if it has been done since. With no analysis, the spectra stay as they are. */
void reading_fetch_spectra(reading *r, const mapper *m, const analysis *a);
bool reading_fetch(reading *r, const mapper *m, const analysis *a, bc_error *error);

bc_spot reading_spot(const reading *r, const setup *s, int pixel);

/* For a summit of `shown`: its power, at the strongest of the pixels that make up its spot. */
bc_spot reading_peak(const reading *r, const setup *s, int summit);

#endif
