/* Finds the bins that hold the direct sound of one source, and gives each a vote for its direction.
 *
 * A bin votes if it has just grown louder, stands above its steady noise, and fits one wave. An
 * echo comes after the onset, and mixed with the direct sound, so it seldom votes. */
#ifndef BEAMCAM_VOTES_H
#define BEAMCAM_VOTES_H

#include "src/toolkit/talkers/subarray.h"

typedef struct voter voter;

typedef struct {
    float azimuth_rad, elevation_rad;
    float weight;    /* up to 1 */
    float sharpness; /* likewise. At a low frequency, two voices at once vote for between them */
} vote;

typedef struct {
    int first, count;
    double bin_hz, hop_s;
} vote_bins;

/* The part of the voice's band in which this array tells directions. */
vote_bins votes_choose_bins(const subarray *set, double rate_hz, int block, int hop);

voter *votes_create(const subarray *set, vote_bins bins, bc_error *error);
void votes_destroy(voter *v);

/* Spectra are a vector as in hermitian.h. The votes are valid until the next call. */
int votes_cast(voter *v, const float *spectra, const vote **votes);

/* Whether much sound has come lately, and hardly any of it has fitted a direction. */
bool votes_fit_nothing(const voter *v);

/* The power that delay and sum finds in a direction. */
double votes_measure(const voter *v, const float *spectra, double azimuth_rad,
                     double elevation_rad);

#endif
