/* A checked configuration, and all that follows from it before any sound. configure.c makes it. */
#ifndef BEAMCAM_SETUP_H
#define BEAMCAM_SETUP_H

#include "kernels/shear.h"
#include "src/imager/analysis/band.h"
#include "src/imager/focus/focus.h"
#include "src/imager/methods/method.h"
#include "src/imager/propagation/travel_times.h"

#include <string.h>

typedef struct {
    bc_config config; /* without its pointers; for all that the fields below do not hold */
    mic_set mics;
    propagation air;
    focus points;
    const method *method;
    int hop;
    frequency_band band;
    float *baseline; /* NULL, or the lower triangles of its matrices for this band and these mics */
    int64_t n_baseline_blocks;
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

/* What each microphone hears of a unit source at a point of the focus: a_m, complex. */
static inline void setup_transfer(const setup *s, focus_point point, double frequency_hz,
                                  double *transfer)
{
    double position_m[3], paths_m[BC_MAX_MICS], delays_m[BC_MAX_MICS];
    focus_position(&s->points, point, position_m);
    const double origin_m = propagation_paths(&s->air, &s->mics, position_m, paths_m);
    memcpy(delays_m, paths_m, s->mics.count * sizeof *paths_m);
    if (s->air.given)
        travel_times_add_detours(s->air.given, point, delays_m);
    for (size_t m = 0; m < (size_t)s->mics.count; m++) {
        const double phase = 2 * M_PI * frequency_hz / s->air.speed_m_s * (origin_m - delays_m[m]);
        transfer[2 * m] = origin_m / paths_m[m] * cos(phase);
        transfer[2 * m + 1] = origin_m / paths_m[m] * sin(phase);
    }
}

/* Whether a point of the focus lies in the flow beyond a shear layer. */
static inline bool setup_is_beyond_layer(const setup *s, focus_point point)
{
    double position_m[3];
    focus_position(&s->points, point, position_m);
    return shear_is_beyond(s->air.layer, position_m[2]);
}

/* Whether clipping each bin can differ from clipping their sum. */
static inline bool setup_clips_bins(const setup *s)
{
    return s->method->is_linear && s->config.clip == BC_CLIP_BIN && s->config.remove_diagonal &&
           s->band.count > 1;
}

/* Whether the air's absorption gives each bin a gain of its own at each pixel. */
static inline bool setup_absorbs(const setup *s)
{
    return s->config.reference_m > 0 && s->config.has_humidity;
}

/* Whether each bin needs its own layer of pixels. */
static inline bool setup_parts_bins(const setup *s)
{
    return !s->method->is_linear || setup_clips_bins(s) || setup_absorbs(s);
}

static inline size_t setup_count_matrix_values(const setup *s)
{
    return (size_t)2 * s->band.count * s->mics.count * s->mics.count;
}

static inline bool setup_subtracts(const setup *s)
{
    return s->baseline || s->config.new_s > 0;
}

/* The time constant whose average is as old, and as steady, as an even one over new_s. */
static inline double setup_earlier_average_s(const setup *s)
{
    return s->config.new_s / 2;
}

/* Whether the running average can be taken of steered values, in place of matrices. That lets a
 * frame steer its few new blocks alone. */
static inline bool setup_averages_steered(const setup *s)
{
    const bc_config *c = &s->config;
    return c->average_s > 0 && !setup_parts_bins(s) && c->weighting == BC_WEIGHTING_NONE &&
           !c->keep_matrices && !setup_subtracts(s);
}

static inline bool setup_has_ratios(const setup *s)
{
    return s->method->facts.gives_ratios || s->config.weighting == BC_WEIGHTING_PHAT;
}

#endif
