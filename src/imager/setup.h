/* A checked configuration, and all that follows from it before any sound. */
#ifndef BEAMCAM_SETUP_H
#define BEAMCAM_SETUP_H

#include "kernels/backend.h"
#include "src/common/aperture.h"
#include "src/common/error.h"

typedef struct {
    bc_config config; /* whole, and without its pointers */

    /* The microphones in use. */
    int n_mics;
    double mics_m[BC_MAX_MICS][3];
    double gains[BC_MAX_MICS];
    int channels[BC_MAX_MICS];
    mic_pair widest;

    int hop;
    double bin_hz;
    int first_bin, n_bins;
    bool has_given_bins; /* they are then numbered from 1, as if 1 Hz apart */
    int first_given;
    double frequencies_hz[BC_MAX_BINS]; /* [n_bins] */
    double band_hz[2], useful_band_hz[2];

    double across[2], up[2]; /* as in bc_info */
} setup;

/* Freed by free(). */
setup *setup_create(const bc_config *config, bc_error *error);

double setup_top_hz(const setup *s);

/* Up to `most` of the band's bins from `first` on, each for a layer. Given bins go one at a time.
 */
bin_run setup_run(const setup *s, int first, int most);

/* Whether the method bends each bin's form by a curve: Capon, functional and MUSIC. */
bool setup_sharpens(const setup *s);
/* Whether that curve is an inverse, which magnifies the error of deep minima. */
bool setup_inverts(const setup *s);

/* Whether clipping each bin can differ from clipping their sum. */
bool setup_clips_bins(const setup *s);

/* Whether the running average can be taken of steered values, in place of matrices. That lets a
 * frame steer its few new blocks alone. */
bool setup_averages_steered(const setup *s);

/* Whether the same sound gives `part` the matrices of `whole`, or some of their rows and columns.
 * Those are then listed in `mics`. */
bool setup_hears_part(const setup *part, const setup *whole, int *mics);

#endif
