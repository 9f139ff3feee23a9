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
    float *spectra;                 /* [n_mics][block / 2 + 1] */
    double *mean_spectrum;          /* over the microphones */
    double band_power;              /* its sum */
    double mic_powers[BC_MAX_MICS]; /* in the band, weighted */
    double n_looks;                 /* independent ones, over the blocks and the band */
    int top_pixel;                  /* of `shown` */
    /* Whether some pixel is louder than independent noise at the microphones would make any. */
    bool stands_out;
    double plain_top;   /* of delay and sum */
    float *eigenvalues; /* [n_bins][n_mics], for MUSIC alone */
    peak_search *search;
} reading;

reading *reading_create(const solver *v, bc_error *error);
void reading_destroy(reading *r);

void reading_fetch_spectra(reading *r, const engine *e, const setup *s, const analysis *a);

/* Does nothing while is_current. */
bool reading_fetch(reading *r, const engine *e, const setup *s, const analysis *a, const mapper *m,
                   bc_error *error);

bc_spot reading_spot(const reading *r, const setup *s, int pixel);

/* For a summit of `shown`: its power, at the strongest of the pixels that make up its spot. */
bc_spot reading_peak(const reading *r, const setup *s, int summit);

#endif
