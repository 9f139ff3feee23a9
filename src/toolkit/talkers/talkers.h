/* Follows talkers in a stream of samples, and gives each one's voice alone. It looks at no sample
 * more than 64 ms ahead, and its results do not depend on how the stream is cut into pieces. */
#ifndef BEAMCAM_TALKERS_H
#define BEAMCAM_TALKERS_H

#include "src/toolkit/talkers/roster.h"

typedef struct talkers talkers;

/* Gets the voices, [n_frames][BC_MAX_TALKERS], in step with the input from its first sample. */
typedef void talkers_sink(void *context, const float *voices, int n_frames,
                          const talker slots[BC_MAX_TALKERS]);

/* It uses the configuration's array, gains, channels, rate and speed of sound. With no sink, it
 * only follows. */
talkers *talkers_create(const bc_config *config, talkers_sink *sink, void *context,
                        bc_error *error);
void talkers_destroy(talkers *t);

/* Takes over other gains or another speed. The talkers stay, and their voices are learnt anew.
 * After a failure, all is as it was. */
bool talkers_configure(talkers *t, const bc_config *config, bc_error *error);

void talkers_hear(talkers *t, const float *samples, int64_t n_frames);

/* Gives the sink the rest of what was heard, and then silence for so many lost frames. What is
 * heard next does not follow it. */
void talkers_break(talkers *t, int64_t n_lost);

typedef struct {
    const talker *slots; /* [BC_MAX_TALKERS] */
    const subarray *set;
    double band_hz[2];
    int n_frames_after; /* that were heard after the newest block */
    bool fits_nothing;  /* as in votes.h */
} talkers_state;

talkers_state talkers_look(const talkers *t);

#endif
