/* Finds the peaks whose sound is a later copy of a louder peak's. docs/maths.md has the rule. */
#ifndef BEAMCAM_ECHOES_H
#define BEAMCAM_ECHOES_H

#include "src/toolkit/maps/mapping.h"

typedef struct echoes echoes;

/* For one map it keeps the loudest second of the sound, and for a moving one a recent stretch. */
echoes *echoes_create(const bc_config *config, bc_error *error);
void echoes_destroy(echoes *search);

void echoes_hear(echoes *search, const float *samples, int64_t n_frames);

/* Marks the peaks of the last update. */
bool echoes_mark(echoes *search, mapping *map, bc_error *error);

#endif
