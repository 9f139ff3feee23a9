/* A checked configuration, and all that follows from it before any sound. configure.c makes it. */
#ifndef BEAMCAM_SETUP_H
#define BEAMCAM_SETUP_H

#include "src/imager/analysis/band.h"
#include "src/imager/focus/focus.h"
#include "src/imager/methods/method.h"
#include "src/imager/propagation/propagation.h"

typedef struct {
    bc_config config; /* without its pointers; for all that the fields below do not hold */
    mic_set mics;
    propagation air;
    focus points;
    const method *method;
    int hop;
    frequency_band band;
    bool is_region; /* of a map: each bin is read by itself, and may be far below the loudest sound
                     */
} setup;

/* The kernels steer bin k at k times one spacing. They take given frequencies as bins 1, 2, 3 and
 * so on, one at a time, each with a spacing of its own. */
static inline int setup_first_steered_bin(const setup *s)
{
    return s->band.is_given ? 1 : s->band.first;
}

/* Up to `most` of the band's bins from `first` on, each for a layer. */
static inline bin_run setup_run(const setup *s, int first, int most)
{
    if (s->band.is_given)
        return (bin_run){first, 1, true,
                         s->band.frequencies_hz[first] / (1 + first) / s->air.speed_m_s};
    return (bin_run){first, s->band.count - first < most ? s->band.count - first : most, true};
}

/* The size |w_m| of each steering weight and the path r_m, at a point of the focus. */
static inline double setup_weights(const setup *s, focus_point point, double *amplitudes,
                                   double *paths_m)
{
    double position_m[3];
    focus_position(&s->points, point, position_m);
    return propagation_weights(&s->air, &s->mics, position_m, amplitudes, paths_m);
}

/* Whether clipping each bin can differ from clipping their sum. */
static inline bool setup_clips_bins(const setup *s)
{
    return s->method->is_linear && s->config.clip == BC_CLIP_BIN && s->config.remove_diagonal &&
           s->band.count > 1;
}

/* Whether the running average can be taken of steered values, in place of matrices. That lets a
 * frame steer its few new blocks alone. */
static inline bool setup_averages_steered(const setup *s)
{
    const bc_config *c = &s->config;
    return c->average_s > 0 && s->method->is_linear && c->weighting == BC_WEIGHTING_NONE &&
           !c->keep_matrices && !setup_clips_bins(s);
}

static inline bool setup_has_ratios(const setup *s)
{
    return s->method->facts.gives_ratios || s->config.weighting == BC_WEIGHTING_PHAT;
}

#endif
