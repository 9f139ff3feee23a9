/* The steady sound that is taken away: a baseline from a file, or from sound just heard. */
#ifndef BEAMCAM_STEADY_H
#define BEAMCAM_STEADY_H

#include "src/io/capture/player.h"
#include "src/toolkit/rig/rig.h"

/* Freed by free(). */
typedef struct {
    bc_baseline given; /* it points to the rest */
    int mics[BC_MAX_MICS];
    double frequencies_hz[BC_MAX_BINS];
    float matrices[];
} steady_sound;

typedef struct {
    int64_t first, end;
} frame_span;

/* What a baseline must serve. */
typedef struct {
    const bc_config *config;
    const bc_info *info;
    const double *gains; /* as the user gave them, so that a channel may still recover */
    bool may_move;       /* the band may change, so all the spectrum is kept if it fits */
} steady_use;

/* The configuration of an imager that only hears what another would. It maps one pixel, on the CPU.
 */
bc_config steady_make_config(const bc_config *from, const double *gains);

/* From what a feed still holds of some frames; and from a player's place on. With no whole block,
 * each fails with BC_ERROR_INPUT. */
steady_sound *steady_learn(const steady_use *use, feed *sounds, const frame_span *spans,
                           int n_spans, bc_error *error);
steady_sound *steady_hear(const steady_use *use, player *place, int64_t end, bc_session *session,
                          bc_error *error);

/* From the setting "subtract". */
steady_sound *steady_read(const steady_use *use, const rig *r, bc_session *session,
                          const char *path, bc_error *error);

/* Warns if less of the baseline is found in an imager's sound than scatter explains. */
bool steady_compare(const steady_sound *steady, const bc_config *config, bc_imager *imager,
                    notice *warning, bc_error *error);

#endif
