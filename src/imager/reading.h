/* The last update, brought to the host when somebody asks, and what can be trusted in it. */
#ifndef BEAMCAM_READING_H
#define BEAMCAM_READING_H

#include "src/imager/mapper.h"
#include "src/imager/peaks.h"

typedef struct {
    bool is_current, has_spectra;
    analysis_tally tally;
    float *map;                     /* [height][width] */
    float *spectra;                 /* [n_mics][block / 2 + 1] */
    double *mean_spectrum;          /* over the microphones */
    double mic_powers[BC_MAX_MICS]; /* in the band */
    double band_power;              /* their mean */
    double n_looks;                 /* independent ones, over the blocks and the band */
    int top_pixel;
    peak_search *search;
} reading;

reading *reading_create(const setup *s, bc_error *error);
void reading_destroy(reading *r);

void reading_fetch_spectra(reading *r, const engine *e, const setup *s, const analysis *a);

/* Does nothing while is_current. */
bool reading_fetch(reading *r, const engine *e, const setup *s, const analysis *a, const mapper *m,
                   bc_error *error);

/* Whether the top pixel is louder than independent noise at the microphones would make any pixel.
 */
bool reading_stands_out(const reading *r, const setup *s);

bc_spot reading_spot(const reading *r, const setup *s, int pixel);

#endif
