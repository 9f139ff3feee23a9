/* Finds the peaks that the array's response to louder ones explains: mirror images, grating lobes
 * and side lobes. docs/notices.md has the rules. */
#ifndef BEAMCAM_GHOSTS_H
#define BEAMCAM_GHOSTS_H

#include "src/imager/setup.h"

enum { GHOSTS_MAX_SOURCES = 16, GHOSTS_MAX_TONES = 8 };

typedef struct {
    bc_spot spot;
    focus_point point; /* which does not depend on the map's size */
    int number;        /* in the list of peaks, from 1 */
} ghost_place;

/* A lobe so high that it cannot be told from its source. */
typedef struct {
    double share; /* of the source; 0 if there is no such lobe */
    bc_spot source, lobe;
} ghost_pair;

typedef struct {
    const setup *s;           /* of delay and sum */
    bool has_side_lobes;      /* the peaks are those of delay and sum too */
    const double *bin_powers; /* [band.count]: the weighted mean over the microphones */
    double *shares;           /* [band.count], to work in */

    /* Since ghosts_start. */
    double band_power;
    int n_tones, n_sources;
    struct {
        int bin;
        double power;
    } tones[GHOSTS_MAX_TONES];
    ghost_place sources[GHOSTS_MAX_SOURCES];
    ghost_pair mirror, grating; /* the highest of each kind */
} ghost_search;

/* The first four fields are the caller's. */
void ghosts_start(ghost_search *search);

/* Takes the listed peaks, loudest first, and then any others with the number 0. Returns the number
 * of the peak whose ghost this one may be, or 0. If an earlier peak turns out to be this one's
 * mirror image, `displaced` gets it; else the number 0. */
int ghosts_judge(ghost_search *search, const ghost_place *peak, ghost_place *displaced);

#endif
